package initstatus

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// automate runs `up` through the Automation API, on the checkout's own program or on an inline one.
func (c checkout) automate(inline pulumi.RunFunc) error {
	root := c.t.TempDir()
	require.NoError(c.t, os.Symlink(filepath.Dir(harness.CLI(c.t)), filepath.Join(root, "bin")))
	cli, err := auto.NewPulumiCommand(&auto.PulumiCommandOptions{Root: root})
	require.NoError(c.t, err)
	options := []auto.LocalWorkspaceOption{auto.Pulumi(cli), auto.EnvVars(c.EnvVars())}
	if inline != nil {
		options = append(options, auto.Program(inline))
	}
	stack, err := auto.SelectStackLocalSource(c.t.Context(), harness.StackName, c.Dir, options...)
	require.NoError(c.t, err)
	_, err = stack.Up(c.t.Context())
	return err
}

func (c checkout) stopsWithoutHoldfast(name string) {
	bare := c.withoutHoldfast()
	for _, r := range []harness.Result{bare.FailsToUpdate(name), bare.Refresh().Fails()} {
		first, _, _ := strings.Cut(r.Stderr, "\n")
		assert.Regexp(c.t, "^This project is guarded by Holdfast.* not installed.*docs/install.md$", first)
	}
	assert.ErrorContains(c.t, bare.automate(nil), "the holdfast command is not installed")
}

// The project's own packages may be what has the command.
func TestAFreshCloneInstallsItsPackagesWithoutHoldfast(t *testing.T) {
	t.Parallel()
	c := on(t, harness.New(t))
	c.init()
	bare := c.clone().withoutHoldfast()
	bare = bare.with("PATH=" + bare.EnvVars()["PATH"] + ":/usr/bin:/bin")
	bare.Pulumi("install").Succeeds()
	bare.Pulumi("-C", bare.Dir, "--emoji=false", "install").Succeeds()
	bare.Up("--message", "pulumi install it").Fails().Says("the holdfast command is not installed")
}

func TestACloneIsGuardedOnOpenStack(t *testing.T) {
	t.Parallel()
	s := harness.OnCloud(t)
	s.UseStock()
	c := on(t, s)
	c.Program(`net: {type: "openstack:networking:Network"}
port: {type: "openstack:networking:Port", properties: {networkId: "${net.id}", deviceOwner: "test:one"}}`)
	c.Up().Succeeds()
	c.init()
	c.Rules("rules:\n  - {resource: '**::port', then: deny}\n")

	colleague := c.clone()
	colleague.status(0).Says("openstack: guarded", "deny **::port: 1 resource")
	colleague.Edit("test:one", "test:two")
	colleague.FailsToUpdate("port").Says("holdfast: deny deviceOwner")
	assert.ErrorContains(t, colleague.automate(nil), "holdfast: deny deviceOwner")
	colleague.stopsWithoutHoldfast("port")

	// Only Holdfast's own plugin can make this update.
	colleague.Rules("rules:\n  - {resource: '**::port#deviceOwner', then: update}\n")
	colleague.Install("openstack", "100.1.0", harness.Provider(t))
	colleague.Updates("port").SaysOnce("holdfast: update deviceOwner")
}

func TestACloneIsGuardedOnPostgreSQL(t *testing.T) {
	t.Parallel()
	c := on(t, harness.PostgreSQL(t))
	c.Program(`db: {type: "postgresql:index:Database", properties: {name: shop, encoding: utf8, lcCollate: C, lcCtype: C}, options: {deleteBeforeReplace: true}}`)
	c.Up().Succeeds()
	c.SQL("shop", "create table orders as select 42 as id")
	c.status(2).Says("terraform-provider@1.1.0: unguarded")
	c.init().Says("resource: holdfast:data", "then: protect")

	colleague := c.clone()
	colleague.Refresh().Succeeds()
	colleague.Edit("lcCtype: C", "lcCtype: C, connectionLimit: 5")
	colleague.Updates("db")
	colleague.status(0).Says("terraform-provider@1.1.0: guarded", "protect holdfast:data: 1 resource")

	colleague.Edit("utf8", "LATIN1")
	colleague.FailsToUpdate("db").Says("holdfast.yaml:4")
	assert.ErrorContains(t, colleague.automate(nil), "holdfast.yaml:4")
	colleague.Destroy().Fails().Says("because it is protected")
	colleague.stopsWithoutHoldfast("db")
	assert.Equal(t, "42", c.SQL("shop", "select id from orders"))
}

func TestAnInlineProgramIsGuarded(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	c.Rules(denyDB)
	c.init()
	assert.ErrorContains(t, c.clone().automate(func(ctx *pulumi.Context) error {
		return ctx.RegisterResource("native:index:Store", "db",
			pulumi.StringMap{"tier": pulumi.String("cold"), "zone": pulumi.String("south")}, &pulumi.CustomResourceState{}, pulumi.Version("1.0.0"))
	}), "holdfast: deny zone")
}
