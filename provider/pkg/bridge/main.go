// Package bridge adds Holdfast's guard to a provider that is built with the Pulumi Terraform bridge
// over the Terraform Plugin SDK v2. Call [Main] where the provider called tfbridge.Main.
package bridge

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/tfsdk"
)

// An Option changes how [Main] guards the provider.
type Option func(*options)

type options struct {
	rules []byte
}

// WithRules gives the guard what the provider declares about its resources, as YAML: built-in rules
// under the key rules, as in holdfast.yaml, and the lists locators, global, chosenIds, identity,
// destructive and blank. A user's own rules come first.
func WithRules(yaml []byte) Option {
	return func(o *options) { o.rules = yaml }
}

// Main is [tfbridge.Main] with the guard in front. It serves until the engine is done with the
// provider, and exits the process if it cannot start. Unless GOGC or GOMEMLIMIT is set, it lets a
// small heap grow by 12 MiB between garbage collections.
func Main(pkg, version string, prov tfbridge.ProviderInfo, pulumiSchema []byte, opts ...Option) {
	if slices.ContainsFunc(os.Args[1:], asksForInformation) {
		// If the bridge does not take it as such after all, it must not serve without the guard.
		os.Args = slices.DeleteFunc(os.Args, func(arg string) bool { return arg != os.Args[0] && !asksForInformation(arg) })
		tfbridge.Main(pkg, version, prov, pulumiSchema)
		return
	}
	tfsdk.PaceCollector()
	var o options
	for _, opt := range opts {
		opt(&o)
	}
	ctx := context.Background()
	prov.P.InitLogging(ctx)
	err := provider.Main(pkg, func(host *provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		return newServer(ctx, host, pkg, version, prov, pulumiSchema, o)
	})
	if err != nil {
		cmdutil.ExitError(err.Error())
	}
}

func asksForInformation(arg string) bool {
	name := strings.TrimSuffix(strings.TrimPrefix(arg, "-"), "=true")
	return name != arg && slices.Contains([]string{"version", "get-provider-info", "help", "h"}, strings.TrimPrefix(name, "-"))
}
