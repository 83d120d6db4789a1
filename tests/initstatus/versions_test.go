package initstatus

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestEachVersionRunsItsOwnPlugin(t *testing.T) {
	t.Parallel()
	c := on(t, harness.New(t))
	for _, version := range []string{"1.0.0", "2.0.0", "3.0.0"} {
		c.Install("native", version, native(t))
	}
	c.Program(oneStore)
	c.Up().Succeeds()
	// YAML reports one version of a package, so the other comes from the state.
	c.Program(`new: {type: "native:index:Store", properties: {tier: cold}, options: {version: 2.0.0}}`)
	c.initUnprotected()
	c.Edit("  new:", `  old: {type: "native:index:Store", properties: {zone: north}, options: {version: 1.0.0}}`+"\n  new:")

	colleague := c.clone()
	colleague.Up().Succeeds()
	assert.Equal(t, []any{"1.0.0", "2.0.0"}, []any{c.servedBy("old"), c.servedBy("new")})
	isGuarded(colleague.Stack)
}

func TestAnUpgradeNeedsNoInit(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	c.initUnprotected()
	for _, version := range []string{"2.0.0", "3.0.0", "4.0.0"} {
		c.Install("native", version, native(t))
	}
	c.Edit("cold, zone: north}, options: {version: 1.0.0}}", "hot, zone: north}, options: {version: 3.0.0}}\n"+
		`  pinned: {type: "native:index:Store", properties: {label: {"fn::secret": hush}}, options: {version: 2.0.0}}`)
	c.status(0).Says("native@1.0.0: guarded")
	c.Up().Succeeds().NeverSays("expected to have version")
	assert.Equal(t, []any{"3.0.0", "2.0.0"}, []any{c.servedBy("db"), c.servedBy("pinned")})
	object, err := c.cloud.Load(c.ID("db"))
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(c.Home, "plugins", "resource-native-v3.0.0"), object["folder"], "the plugin gets its handshake")
	isGuarded(c.Stack)
	c.Pulumi("package", "get-schema", "native@4.0.0").Succeeds().Says(`"version": "4.0.0"`)

	// The version in the state is needed, exactly, to delete its resources.
	require.NoError(t, os.RemoveAll(filepath.Join(c.Home, "plugins", "resource-native-v2.0.0")))
	c.Destroy().Fails().Says("native@2.0.0 is not installed")
	c.Install("native", "2.0.0", native(t))
	c.Destroy().Succeeds()
}

func TestAParameterizedPackageGetsItsExactPlugin(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	c.initUnprotected()
	declare := func(base string) string {
		c.WriteFile("sdks/acme.yaml", "{packageDeclarationVersion: 1, name: native, version: "+base+
			", parameterization: {name: acme, version: 9.0.0, value: e30=}}")
		return c.Install("native", base, native(t))
	}
	older := declare("2.0.0")
	c.Edit("  db:", `  first: {type: "acme:index:Store", properties: {tier: cold}}`+"\n  db:")
	c.Up().Succeeds()
	assert.Equal(t, "2.0.0", c.servedBy("first"))

	declare("3.0.0")
	require.NoError(t, os.RemoveAll(older))
	c.Destroy().Fails().Says("native@2.0.0 is not installed")
	c.Edit("first", "second")
	c.Install("native", "2.0.0", native(t))
	c.Up().Succeeds()
	assert.Equal(t, "3.0.0", c.servedBy("second"))
}

func TestARequestWithNoVersionGetsTheHighestThatInitSaw(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	c.Install("native", "2.0.0", native(t))
	c.Program(`new: {type: "native:index:Store", properties: {tier: cold}}`)
	c.initUnprotected()
	c.Install("native", "3.0.0", native(t))
	c.Up().Succeeds()
	assert.Equal(t, "2.0.0", c.servedBy("new"))
}

func TestInitAgainKeepsTheVersionThatTheTeamHas(t *testing.T) {
	t.Parallel()
	c := on(t, harness.New(t))
	install := func(version string) { c.Install("openstack", version, harness.Stock(t)) }
	c.Program(`net: {type: "openstack:networking:Network"}`)
	install("100.1.0")
	c.init().Says("gets 100.1.0: that is Holdfast's own plugin")
	c.init("--undo")

	c.init("openstack@5.5.1").Says("gets 5.5.1 on every machine").NeverSays("100.1.0")
	c.init().Says("Nothing to change").NeverSays("note:")
	install("6.0.0")
	c.init().Says("Nothing to change").NeverSays("note:")
	c.init("openstack@6.0.0").Says("gets 6.0.0 on every machine")
}
