package provider

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/journal"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/secrets"
)

// WrapUnder is Wrap for a plugin that the engine has started. end does what the exit of its process would.
func WrapUnder(engine journal.Engine, inner pulumirpc.ResourceProviderServer, opts Options) (_ pulumirpc.ResourceProviderServer, end func()) {
	g := newGuard(inner, opts, engine)
	return secrets.Keep(g), func() { g.run.Load().journal().Close() }
}
