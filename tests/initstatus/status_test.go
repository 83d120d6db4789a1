package initstatus

import (
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestStatusNamesARuleThatMatchesNothing(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	c.init()
	c.Rules(`rules:
  - {resource: "**::db#tier", then: update, run: [touch, ran]}
  - {resource: "native:index:Stoer", then: protect}
`)
	c.status(2).Says("did you mean native:index:Store?", "1 rule misspelt")

	// The variables that set the CLI's flags choose the project, but must not send the export to a file.
	elsewhere := c.with("PULUMI_OPTION_CWD="+c.Dir, "PULUMI_OPTION_FILE=ran")
	elsewhere.Dir = t.TempDir()
	assert.JSONEq(t, `{
		"status": "blocked",
		"providers": [{"name": "native", "version": "1.0.0", "state": "guarded", "detail": "by the shim in .holdfast/native@1.0.0"}],
		"rules": [
			{"source": "holdfast.yaml:2", "selector": "**::db#tier", "then": "update", "matches": 1,
			 "examples": ["urn:pulumi:test::app::native:index:Store::db"]},
			{"source": "holdfast.yaml:3", "selector": "native:index:Stoer", "then": "protect", "matches": 0, "examples": [],
			 "nearest": "native:index:Store"}
		],
		"data": [{"urn": "urn:pulumi:test::app::native:index:Store::db"}],
		"resources": []
	}`, elsewhere.holdfast("status", "--format", "json").Stdout)
	assert.NoFileExists(t, filepath.Join(c.Dir, "ran"))

	c.holdfast("status", "--stack", "prod", "--format", "json").Fails().Says(`"status": "failed"`, "prod")
}

func TestStatusGoesByThisMachine(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	c.Rules(denyDB)
	c.initUnprotected()
	c.with("HOLDFAST_EXEMPT=native").status(0).Says("native@1.0.0: exempt", "only resources of an exempt provider")
	c.with("HOLDFAST_ALLOW=**::db").status(0).Says("note: HOLDFAST_ALLOW is set")
	c.with("PULUMI_DEBUG_PROVIDERS=native:1").status(2).Says("native@1.0.0: unguarded", "PULUMI_DEBUG_PROVIDERS")
	c.with("PROVIDER_DENY_REPLACEMENTS=ture").status(1).Says("PROVIDER_DENY_REPLACEMENTS")
	c.with("PULUMI_NATIVE_DISABLE_REPLACEMENTS=ture").status(1).Says("PULUMI_NATIVE_DISABLE_REPLACEMENTS")
	c.withoutHoldfast().status(2).Says("native@1.0.0: stops", "finds no holdfast on PATH")
}

func TestStatusSaysWhichOpenStackPluginRuns(t *testing.T) {
	t.Parallel()
	c := on(t, harness.New(t))
	c.Program(`net: {type: "openstack:networking:Network"}`)
	c.Install("openstack", "5.5.1", harness.Stock(t))
	c.init()
	c.status(0).Says("this machine runs the official plugin, behind the shim")
	c.Install("openstack", "100.1.0", harness.Provider(t))
	c.status(0).Says("this machine runs Holdfast's own plugin")
	c.with("HOLDFAST_EXEMPT=openstack").status(0).Says("openstack: guarded")
}

func TestRulesAreForEveryStack(t *testing.T) {
	t.Parallel()
	const volume = "openstack:blockstorage/volume:Volume"
	c := deployed(t)
	c.EditState(func(d *apitype.DeploymentV3) {
		d.Resources[len(d.Resources)-1].URN, d.Resources[len(d.Resources)-1].Type = "urn:pulumi:test::app::"+volume+"::db", volume
	})
	c.status(2).Says("db ("+volume+"): not protected", "a new `holdfast init` would protect this project better")

	dev := c
	dev.Stack = c.Without("PULUMI_STACK")
	dev.Pulumi("stack", "init", "dev").Succeeds()
	dev.init()
	c.status(2).Says("db ("+volume+"): protected by holdfast.yaml:4", "not yet in the state").NeverSays("a new `holdfast init`")

	// The default rules, once removed, stay so.
	dev.Rules("rules:\n  - {resource: '**::db', then: deny}\n  - {resource: '**::nowhere', then: protect}\n")
	dev.init().Says("Nothing to change", "Protected: what is selected by 1 protect rule of yours.")
	dev.status(0).Says("for another stack", "matches nothing yet")
	for zone, says := range map[string]string{"north": "protected by holdfast.yaml:1", "south": "not protected"} {
		c.Rules(`rules: [{resource: "**::db", when: 'olds.zone == "` + zone + `"', then: protect}]`)
		c.status(0).Says(says).NeverSays("not yet in the state")
	}
}
