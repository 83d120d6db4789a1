package provider

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/journal"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/secrets"
)

// WrapUnder is Wrap for a plugin that the engine has started.
func WrapUnder(engine journal.Engine, inner pulumirpc.ResourceProviderServer, opts Options) pulumirpc.ResourceProviderServer {
	return secrets.AcceptingSecrets(newGuard(inner, opts, engine))
}
