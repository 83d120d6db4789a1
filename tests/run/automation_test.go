package run

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const ownHome = "AUTOMATION_HOME"

// The test starts itself again through `holdfast run`, as an Automation API program with a home of its own.
func TestAutomationAPI(t *testing.T) {
	t.Parallel()
	if home := os.Getenv(ownHome); home != "" {
		automate(t, home)
		return
	}
	s := newStack(t)
	s.Install("native", "1.0.0", native(t))
	self, err := os.Executable()
	require.NoError(t, err)
	// An inline program runs in a folder of its own, which has no rules.
	s.Rules("rules:\n  - {resource: '**::db', then: deny}\n  - {resource: '**::kept', then: protect}\n")
	s.Setenv(ownHome+"="+s.Home, "PULUMI_HOME="+t.TempDir(), "PULUMI_STACK=", "HOLDFAST_RULES="+filepath.Join(s.Dir, "holdfast.yaml"))
	s.Run(s.Exec(harness.Holdfast(t), "run", "--", self, "-test.v", "-test.run=^TestAutomationAPI$")).Succeeds().Says("--- PASS")
}

func automate(t *testing.T, home string) {
	zone, kept := "north", true
	program := func(ctx *pulumi.Context) error {
		if kept {
			if err := ctx.RegisterResource("native:index:Store", "kept", nil, &pulumi.CustomResourceState{}); err != nil {
				return err
			}
		}
		return ctx.RegisterResource("native:index:Store", "db", pulumi.Map{"zone": pulumi.String(zone)}, &pulumi.CustomResourceState{})
	}
	stack, err := auto.NewStackInlineSource(t.Context(), "inline", "inline", program, auto.PulumiHome(home))
	require.NoError(t, err)
	_, err = stack.Up(t.Context())
	require.NoError(t, err)

	_, err = stack.Preview(t.Context())
	require.NoError(t, err)
	kept = false
	_, err = stack.Preview(t.Context())
	require.ErrorContains(t, err, "the run would reach what is protected")

	zone, kept = "south", true
	_, err = stack.Up(t.Context())
	require.ErrorContains(t, err, "holdfast: deny zone")

	// Project settings replace Pulumi.yaml, and with it any shims.
	stack, err = auto.SelectStackInlineSource(t.Context(), "inline", "inline", program, auto.PulumiHome(home), auto.WorkDir(t.TempDir()),
		auto.Project(workspace.Project{Name: "inline", Runtime: workspace.NewProjectRuntimeInfo("go", nil)}))
	require.NoError(t, err)
	_, err = stack.Up(t.Context())
	require.ErrorContains(t, err, "holdfast: deny zone")
}
