package bridge

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/holdfast-iac/holdfast/provider/pkg/guard"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/tfsdk"
	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
)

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
