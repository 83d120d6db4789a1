package provider_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/provider"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/tfsdk"
	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
)

const (
	rigToken = "rig:index/rule:Rule"
	rigURN   = "urn:pulumi:test::test::" + rigToken + "::thing"
)

// A rig runs one SDKv2 resource through the real bridge, with and without the guard.
type rig struct {
	Stack
	t            require.TestingT
	dir          string
	info         tfbridge.ProviderInfo
	stock, inner pulumirpc.ResourceProviderServer
	declarations policy.Declarations
	// said holds the decisions of the latest guarded run.
	said []explain.Decision
	// printed is what it showed of a command's output.
	printed string
	// installed tells the guard only as much as the proxy can.
	installed bool
	// left is an old half that the next run finds in the state.
	left *Stack
}

type env map[string]string

// set gives the next guard these variables, and no other that it reads.
func (vars env) set() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "HOLDFAST_") || strings.HasSuffix(name, "_REPLACEMENTS") {
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range vars {
		_ = os.Setenv(name, value)
	}
}

func newRig(t require.TestingT, dir string, r *schema.Resource) *rig {
	ctx := context.Background()
	info := tfbridge.ProviderInfo{
		Name: "rig", P: shimv2.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"rig_thing": r}}),
		Resources: map[string]*tfbridge.ResourceInfo{"rig_thing": {Tok: rigToken}},
	}
	sdk, _ := info.P.(shim.ProviderWithRawStateSupport)
	g := &rig{t: t, dir: dir, info: info, Stack: Stack{URN: rigURN}}
	g.stock = tfbridge.NewProvider(ctx, nil, "rig", "1.0.0", sdk, info, nil)
	info.P = tfsdk.InPlace(sdk)
	g.inner = tfsdk.NewBridge(ctx, nil, "rig", "1.0.0", info, nil)
	_, err := g.stock.Configure(ctx, &pulumirpc.ConfigureRequest{AcceptSecrets: true})
	require.NoError(t, err)
	g.declarations, err = policy.ParseDeclarations("rig.yaml", []byte("identity: []"))
	require.NoError(t, err)
	return g
}

// guarded starts a guard, as each run of the CLI does. The key "rules" is the text of holdfast.yaml.
func (g *rig) guarded(vars env) pulumirpc.ResourceProviderServer {
	g.said, g.printed = nil, ""
	file := filepath.Join(g.dir, fmt.Sprintf("%x.yaml", sha256.Sum256([]byte(vars["rules"]))))
	if _, err := os.Stat(file); err != nil {
		require.NoError(g.t, os.WriteFile(file, []byte(vars["rules"]), 0o600))
	}
	vars.set()
	require.NoError(g.t, os.Setenv("HOLDFAST_RULES", file))
	opts := provider.Options{
		Name: "rig", Declarations: g.declarations, InSet: tfsdk.InSet(g.info),
		Log: func(_ context.Context, severity diag.Severity, _ resource.URN, message string) error {
			if strings.HasPrefix(message, "holdfast: running ") || strings.HasPrefix(message, "holdfast: the provider cannot preview") {
				return nil
			}
			if strings.HasPrefix(message, "holdfast: the command's output") {
				g.printed += message
				return nil
			}
			found := decisionsIn(message)
			if severity == diag.Debug {
				g.said = append(g.said, found...)
				return nil
			}
			require.Len(g.t, found, 1, message)
			found[0].Warn = severity == diag.Warning
			require.NotContains(g.t, g.said, found[0], "each decision is logged once")
			g.said = append(g.said, found[0])
			return nil
		},
	}
	if g.installed {
		opts.InSet = nil
	}
	state := []*stack.Resource{stack.Resource{URN: g.URN, ID: g.ID}.With(g.Inputs, g.Outputs)}
	if old := g.left; old != nil {
		state, g.left = append(state, stack.Resource{URN: old.URN, ID: old.ID, IsOldHalf: old.URN == g.URN}.With(old.Inputs, old.Outputs)), nil
	}
	server := provider.WrapUnder(cli{export: func(bool) ([]*stack.Resource, error) { return state, nil }}, g.inner, opts)
	// A bad setting shows in the run too.
	_, _ = server.Configure(context.Background(), &pulumirpc.ConfigureRequest{AcceptSecrets: true})
	return server
}

// outcomes returns the decisions of the latest run as "outcome property".
func (g *rig) outcomes() []string {
	var all []string
	for _, d := range g.said {
		all = append(all, string(d.Outcome)+" "+d.Property)
	}
	slices.Sort(all)
	return all
}
