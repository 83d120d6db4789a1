package protectoption

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/fake"
	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/store"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const oneStore = `db: {type: "native:index:Store", properties: {zone: north}, options: {version: 1.0.0}}`

func TestTheOptionFollowsTheRules(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Program(oneStore)
	p.Rules(protectDB)
	p.init()
	ends := func(s *harness.Stack, want string) {
		t.Helper()
		s.Up().Succeeds()
		assert.Equal(t, want, p.protections()["db"])
	}
	ends(p.Stack, byRule)

	for _, unreadable := range []string{"rules: [", ""} {
		p.Rules(unreadable)
		p.Up().Fails().Says("holdfast.yaml")
		assert.Equal(t, byRule, p.protections()["db"])
	}
	p.Rules(protectDB)

	old := p.ID("db")
	p.Edit("north", "south")
	p.With("HOLDFAST_ALLOW=**::*").FailsToUpdate("db")
	p.With("HOLDFAST_ALLOW=**::*").Up("--ignore-protect").Fails()
	p.With("HOLDFAST_ALLOW=**::db#zone").FailsToUpdate("db")
	p.With("HOLDFAST_ALLOW=**::db#zone").Up("--ignore-protect").Succeeds()
	assert.NotEqual(t, old, p.ID("db"))
	assert.Equal(t, byRule, p.protections()["db"])

	p.Rules("rules:\n  - {resource: '**::db#zone', then: allow}\n  - {resource: '**::db', then: protect}\n")
	ends(p.With("HOLDFAST_ALLOW=**::db"), byRule)

	p.Pulumi("state", "unprotect", "--yes", dbURN).Succeeds()
	assert.Equal(t, 2, p.Run(p.Exec(harness.Holdfast(t), "status")).Says("not yet in the state").Code)
	ends(p.Stack, byRule)
	p.Run(p.Exec(harness.Holdfast(t), "status")).Succeeds().NeverSays("not yet in the state")

	p.Rules("rules:\n  - {resource: '**::db', when: 'olds.zone == \"south\"', then: protect}\n")
	ends(p.Stack, nothing)
}

func TestAProviderWithNoShimObeysProtectAndStopsForTheRest(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Rules(protectDB)
	p.init()
	p.Edit("  {}", "  "+oneStore)
	p.Up().Succeeds()
	assert.Equal(t, byRule, p.protections()["db"])

	p.Rules(protectDB + "  - {resource: '**::db#zone', then: deny}\n")
	p.Up().Fails().Says("holdfast.yaml:3", "the provider native is not guarded", "holdfast init")
	p.With("HOLDFAST_EXEMPT=native").Up().Succeeds()
	p.Through(harness.Holdfast(t), "run", "--").Up().Succeeds()
}

func TestAProviderWithNoShimLosesNothingToAnImport(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Rules(protectDB)
	p.init()
	p.Edit("  {}", "  "+oneStore)
	p.Up().Succeeds()
	old := p.ID("db")
	require.NoError(t, p.cloud.Save("other", store.Object{"zone": "north"}))
	p.Edit("version: 1.0.0}", "version: 1.0.0, import: other}")
	for range 2 { // The first leaves it as an old half.
		p.Up().Fails().Says("nobody has named the protected db")
		object, err := p.cloud.Load(old)
		require.NoError(t, err)
		require.NotNil(t, object)
	}
	p.With("HOLDFAST_ALLOW=**::db").Up().Succeeds()
}

func TestAProviderWithNoShimStopsWhereAnUpdateCouldWipe(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.init()
	p.Install("openstack", harness.OpenStackVersion, harness.Stock(t))
	p.Edit("  {}", `  web: {type: "openstack:compute:Instance"}`)
	p.Preview().Fails().Says("the provider openstack is not guarded", "holdfast init")
}

func TestAShimPrefersTheProjectsOwnCommand(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.WriteFile("Pulumi.yaml", "name: app\nruntime: {name: yaml, options: {virtualenv: my env}}\n")
	p.init()
	above := filepath.Dir(p.Dir)
	// Each is nearer than the one before.
	for _, dir := range []string{above + "/.venv/bin", above + "/node_modules/.bin", p.Dir + "/venv/bin", p.Dir + "/my env/bin"} {
		require.NoError(t, os.MkdirAll(dir, 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "holdfast"), []byte("#!/bin/sh\necho \"$0\" \"$1\" \"$3\"\n"), 0o755))
		shim := p.Exec(filepath.Join(p.Dir, ".holdfast", "_program", "pulumi-language-yaml"), "an argument")
		assert.Equal(t, dir+"/holdfast shim an argument\n", p.Run(shim).Succeeds().Stdout)
	}
}

func TestAProvidersOwnDeclarationsReachTheStockCommand(t *testing.T) {
	t.Parallel()
	p := project{Stack: harness.New(t), t: t}
	cloud := fake.Install(t, p.Stack, "fixture")
	p.Setenv(store.DeclarationsVariable + `={holdsData: ["fixture:index:Balancer"], rules: [{resource: "fixture:index:Firewall", then: protect}]}`)
	p.Program(`
front: {type: "fixture:Balancer"}
wall: {type: "fixture:Firewall"}
plain: {type: "fixture:Certificate"}`)
	p.init()
	p.Up().Succeeds()
	assert.Equal(t, map[string]string{"front": byRule, "wall": byRule, "plain": nothing}, p.protections())

	front := p.ID("front")
	destroy := func(args ...string) harness.Result {
		return p.Run(p.Exec(harness.Holdfast(t), append([]string{"destroy", "--yes", "--allow", "**::*"}, args...)...))
	}
	assert.Equal(t, 2, destroy().Says("--allow '**::front'", "--allow '**::wall'").NeverSays("--allow '**::plain'").Code)
	require.NotNil(t, cloud.Object(front))
	destroy("--allow", "**::front", "--allow", "**::wall").Succeeds()
	assert.Nil(t, cloud.Object(front))
}
