package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// These tests follow docs/install.md and docs/guide.md. The unguarded build stands in for the official plugin.

// canary makes Holdfast fail, and means nothing to the official plugin.
const canary = "PROVIDER_DENY_REPLACEMENTS=canary"

func ids(s *harness.Stack) map[string]string {
	found := map[string]string{}
	for name, r := range s.Resources() {
		found[name] = string(r.ID)
	}
	return found
}

func shell(s *harness.Stack, script string) harness.Result {
	return s.Run(s.With("PULUMI_SKIP_CONFIRMATIONS=true").Exec("sh", "-ec", script))
}

func TestSwitchingFromTheOfficialSDK(t *testing.T) {
	t.Parallel()
	s := harness.OnCloud(t)
	copyExample(t, s, "typescript")
	run := prepareTypeScript(t, s)
	onOurSDK := s.ReadFile("bin/index.js")
	require.Contains(t, onOurSDK, "@holdfast-iac/openstack")
	onOfficialSDK := strings.ReplaceAll(onOurSDK, "@holdfast-iac/openstack", "@pulumi/openstack")

	s.WriteFile("bin/index.js", onOfficialSDK)
	official := s.Install("openstack", "3.15.2", harness.Stock(t))
	ours := installHoldfast(t, s)
	// Installing Holdfast is not enough: the official SDK asks for its own version.
	run(s.With(canary), "up").Succeeds().NeverSays("holdfast:")
	deployed := ids(s)

	// The first way keeps the official SDK, and gets our plugin through a shim.
	shell(s, "holdfast init --yes").Succeeds()
	s.Pulumi("config", "set", "credentialRegion", "RegionTwo").Succeeds()
	run(s.With(deny), "up").Succeeds().Says("holdfast: address region").NeverSays("expected to have version")
	s.Pulumi("config", "set", "deviceOwner", "red").Succeeds()
	run(s.With(hatch), "up").Succeeds().Says("holdfast: update deviceOwner")
	require.Equal(t, deployed, ids(s))

	// The second way changes the SDK. The official plugin is not needed for it.
	shell(s, "holdfast init --undo --yes").Succeeds()
	s.WriteFile("bin/index.js", onOurSDK)
	require.NoError(t, os.RemoveAll(official))
	run(s.With(deny), "up").Succeeds()
	s.Pulumi("config", "set", "deviceOwner", "green").Succeeds()
	run(s.With(hatch), "up").Succeeds().Says("holdfast: update deviceOwner")
	require.Equal(t, deployed, ids(s))

	// And back, with Holdfast gone.
	s.WriteFile("bin/index.js", onOfficialSDK)
	s.Install("openstack", "3.15.2", harness.Stock(t))
	require.NoError(t, os.RemoveAll(ours))
	run(s, "up").Succeeds()
	s.Refresh().Succeeds()
	assert.Equal(t, deployed, ids(s))
}

func TestSwitchingAProgramThatNamesNoVersion(t *testing.T) {
	t.Parallel()
	s := harness.OnCloud(t)
	s.UseStock()
	s.Program(`net: {type: "openstack:networking:Network"}
port: {type: "openstack:networking:Port", properties: {networkId: "${net.id}", deviceOwner: blue, description: one}}`)
	s.Up().Succeeds()
	s.With(canary).Preview().Succeeds()

	// An update reads this drift into the state, where nothing tells it from a respelling by the server.
	harness.LocalCloud(t).Call("PUT", "network", "/v2.0/ports/"+s.ID("port"), `{"port": {"device_owner": "by-hand"}}`)
	s.Edit("description: one", "description: two")
	s.Up().Succeeds()
	deployed := ids(s)

	// The highest version runs, and that is ours.
	installHoldfast(t, s)
	s.With(canary).Preview().Fails().Says("PROVIDER_DENY_REPLACEMENTS")

	shell(s, fenced(t, "install.md", "holdfast init")).Succeeds().Says("unproven port", "deviceOwner: not replacing", "HOLDFAST_ADOPT", "--replace")
	require.Equal(t, deployed, ids(s))

	s.Up("--replace", string(s.Resource("port").URN)).Succeeds()
	assert.Equal(t, "blue", s.Output("port", "deviceOwner"))
	deployed = ids(s)

	shell(s, "holdfast init --undo --yes").Succeeds()
	declaration, _, _ := strings.Cut(fenced(t, "install.md", "packageDeclarationVersion"), "downloadUrl:")
	s.WriteFile("sdks/openstack.yaml", strings.ReplaceAll(declaration, version(t), harness.OpenStackVersion))
	s.With(canary).Up().Succeeds()
	assert.Equal(t, deployed, ids(s))
}

func TestStatusShowsAResourceLeftOnTheOfficialPlugin(t *testing.T) {
	t.Parallel()
	s := harness.OnCloud(t)
	s.UseStock()
	installHoldfast(t, s)
	s.WriteFile("sdks/openstack.yaml", fenced(t, "install.md", "packageDeclarationVersion"))
	s.Program(`switched: {type: "openstack:identity:Project"}
pinned: {type: "openstack:identity:Project", options: {version: ` + harness.OpenStackVersion + `}}`)

	s.Up().Succeeds()

	shell(s, "holdfast status").Fails().Says("openstack@"+version(t)+": guarded", "openstack@"+harness.OpenStackVersion+": unguarded")
	shell(s, "holdfast init --yes; holdfast up --yes; holdfast status").Succeeds()
	shell(s, "holdfast destroy --yes --allow holdfast:data").Succeeds()
}

func TestPluginOnPathWinsUnlessIgnored(t *testing.T) {
	t.Parallel()
	s := harness.OnCloud(t)
	copyExample(t, s, "yaml")
	installHoldfast(t, s)
	s.Setenv(canary, "PATH="+strings.Join(
		[]string{filepath.Dir(harness.Stock(t)), filepath.Dir(harness.CLI(t)), os.Getenv("PATH")}, string(os.PathListSeparator)))

	s.Without("PULUMI_IGNORE_AMBIENT_PLUGINS").Pulumi("preview").Succeeds().Says("from $PATH")
	s.Pulumi("preview").Fails().Says("PROVIDER_DENY_REPLACEMENTS")
}

func TestImportRecipe(t *testing.T) {
	t.Parallel()
	s := harness.OnCloud(t)
	installHoldfast(t, s)
	created := harness.LocalCloud(t).Call("POST", "network", "/v2.0/networks", `{"network": {"name": "legacy", "mtu": 1400}}`)
	id := created.(map[string]any)["network"].(map[string]any)["id"].(string)

	s.Pulumi("import", "openstack:networking/network:Network", "legacy", id, "--protect=false", "--yes").Succeeds()
	// No Read returns valueSpecs, so the import cannot recover it.
	s.Program(`legacy: {type: "openstack:networking:Network", properties: {name: legacy, valueSpecs: {mtu: "1400"}}}`)
	s.With(deny).Pulumi("preview").Fails().Says("holdfast: deny valueSpecs")

	shell(s, fenced(t, "guide.md", "HOLDFAST_ADOPT='")).Succeeds().Says("valueSpecs: not replacing, and sending nothing")
	assert.Equal(t, id, s.ID("legacy"))
	s.With(deny).Preview().Leaves("legacy")
}
