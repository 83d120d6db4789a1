package proxy

import (
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/holdfast-iac/holdfast/provider/pkg/guard"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/rules"
)

const guardHeader = guard.Header

// A wrapper puts the guard around a provider.
type wrapper func(rpc.ResourceProviderServer) rpc.ResourceProviderServer

// newGuard returns the guard for the provider called name. It logs to the engine at that address.
func newGuard(name, engine string, catalog rules.Catalog, exempt project.Exemptions) (wrapper, error) {
	if exempt[name] { // A run has no shim for such a provider, but a project may.
		return func(inner rpc.ResourceProviderServer) rpc.ResourceProviderServer { return inner }, nil
	}
	host, err := provider.NewHostClient(engine)
	if err != nil {
		return nil, err
	}
	opts := guard.Options{Name: name, Installed: true, Log: host.Log, DeclarationsOf: catalog.For}
	if opts.Declarations, err = catalog.For(name); err != nil {
		return nil, err
	}
	return func(inner rpc.ResourceProviderServer) rpc.ResourceProviderServer { return guard.Wrap(inner, opts) }, nil
}
