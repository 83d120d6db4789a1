package proxy

import (
	host "github.com/pulumi/pulumi/pkg/v3/resource/provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/provider"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

// A wrapper puts the guard around a provider.
type wrapper func(rpc.ResourceProviderServer) rpc.ResourceProviderServer

// newGuard returns the guard for the provider called name. It logs to the engine at that address.
func newGuard(name, engine string, catalog *rules.Catalog, exempt project.Exemptions) (wrapper, error) {
	if exempt[name] { // A run has no shim for such a provider, but a project may.
		return func(inner rpc.ResourceProviderServer) rpc.ResourceProviderServer { return inner }, nil
	}
	client, err := host.NewHostClient(engine)
	if err != nil {
		return nil, err
	}
	opts := provider.Options{Name: name, Installed: true, Log: client.Log, DeclarationsOf: catalog.For}
	if opts.Declarations, err = catalog.For(name); err != nil {
		return nil, err
	}
	return func(inner rpc.ResourceProviderServer) rpc.ResourceProviderServer { return provider.Wrap(inner, opts) }, nil
}
