// Package bridge adds Holdfast's guard to a provider that is built with the Pulumi Terraform bridge
// over the Terraform Plugin SDK v2. Call [Main] where the provider called tfbridge.Main.
package bridge

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/holdfast-iac/holdfast/provider/pkg/guard"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/tfsdk"
	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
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
// provider, and exits the process if it cannot start. Unless GOGC or GOMEMLIMIT is set, it lets
// 12 MiB more garbage gather between collections.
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

// A server is the guarded bridge, with the engine's connection for the guard's messages.
type server struct {
	pulumirpc.ResourceProviderServer
	host atomic.Pointer[provider.HostClient]
}

func newServer(
	ctx context.Context, host *provider.HostClient, pkg, version string, prov tfbridge.ProviderInfo, pulumiSchema []byte, o options,
) (pulumirpc.ResourceProviderServer, error) {
	declarations, err := policy.ParseDeclarations("built-in "+pkg+".yaml", o.rules)
	if err != nil {
		return nil, err
	}
	prov.P = tfsdk.InPlace(prov.P)
	s := &server{}
	s.host.Store(host)
	s.ResourceProviderServer = guard.Wrap(tfsdk.NewBridge(ctx, host, pkg, version, prov, pulumiSchema), guard.Options{
		Name: pkg, Declarations: declarations, Log: s.log, InSet: tfsdk.InSet(prov),
	})
	return s, nil
}

// Attach is how a provider that was started by hand learns the engine's address.
func (s *server) Attach(ctx context.Context, req *pulumirpc.PluginAttach) (*emptypb.Empty, error) {
	host, err := provider.NewHostClient(req.GetAddress())
	if err != nil {
		return nil, err
	}
	s.host.Store(host)
	return s.ResourceProviderServer.Attach(ctx, req)
}

func (s *server) log(ctx context.Context, severity diag.Severity, urn resource.URN, message string) error {
	host := s.host.Load()
	if host == nil {
		return errors.New("no engine is attached")
	}
	return host.Log(ctx, severity, urn, message)
}
