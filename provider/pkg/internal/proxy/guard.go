package proxy

import (
	"context"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/holdfast-iac/holdfast/provider/pkg/guard"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/neighbour"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/proxy/launch"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/rules"
)

const guardHeader = guard.Header

// A wrapper puts the guard around a provider.
type wrapper func(rpc.ResourceProviderServer) rpc.ResourceProviderServer

// newGuard returns the guard for the provider called name. It logs to the engine at that address.
func newGuard(name, engine string, catalog rules.Catalog, exempt launch.Exemptions) (wrapper, error) {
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
	watch := sync.OnceFunc(func() {
		neighbour.Watch(exempt, func(message string) {
			_ = host.Log(context.Background(), diag.Warning, "", message) // It fails only when the engine has gone.
		})
	})
	return func(inner rpc.ResourceProviderServer) rpc.ResourceProviderServer {
		return guard.Wrap(watchful{inner, watch}, opts)
	}, nil
}

// watchful starts to watch at Configure, which a plugin that was only asked for its schema never gets.
type watchful struct {
	rpc.ResourceProviderServer
	watch func()
}

func (w watchful) Configure(ctx context.Context, req *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	w.watch()
	return w.ResourceProviderServer.Configure(ctx, req)
}
