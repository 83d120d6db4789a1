package oldestcli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/store"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const shop = `
db: {type: "native:index:Store", properties: {zone: north}, options: {version: 1.0.0}}
app: {type: "native:index:Store", properties: {label: first}, options: {version: 1.0.0, dependsOn: ["${db}"]}}`

const protectDB = `rules: [{resource: "**::db", then: protect}]`

func newStack(t *testing.T) *harness.Stack {
	t.Parallel()
	s := harness.New(t)
	s.UseOldestCLI()
	s.Setenv(store.DirVariable + "=" + t.TempDir())
	s.Install("native", "1.0.0", harness.Build(t, "./tests/internal/fixture/native"))
	s.Program(shop)
	s.Rules(protectDB)
	s.Pulumi("version").Says("3.246")
	return s
}

func TestAPlainPulumiIsGuarded(t *testing.T) {
	s := newStack(t)
	s.Run(s.Exec(harness.Holdfast(t), "init", "--yes")).Succeeds()
	s.Rules(protectDB) // The default rules would take the fixture's other stores for data too.
	s.Up().Succeeds()
	assert.True(t, s.Resource("db").Protect)
	s.Run(s.Exec(harness.Holdfast(t), "status")).Succeeds()

	s.Edit("first", "second")
	s.Updates("app")
	s.Edit("north", "south")
	s.Refuses("db").Says("holdfast: deny zone")
	s.Pulumi("destroy", "--yes").Fails()
	assert.Len(t, s.Resources(), 2)

	// A rename with no alias is handed over, by what the guard itself has seen.
	s.Edit("south", "north", "{label: second}", "{storeName: app}")
	s.Up().Succeeds()
	s.Edit("app:", "web:")
	s.Up().Succeeds().Says("the very same object")
}

func TestRunStopsADestroy(t *testing.T) {
	s := newStack(t).Through(harness.Holdfast(t), "run", "--")
	s.Up().Succeeds()
	s.Destroy().Fails().Says("the run would reach what is protected")
	assert.Len(t, s.Resources(), 2)
	s.With("HOLDFAST_ALLOW=**::db").Destroy().Succeeds()
}

func TestTheCommandsSayWhichPulumiTheyNeed(t *testing.T) {
	s := newStack(t)
	for _, command := range []string{"preview", "up", "destroy"} {
		r := s.Run(s.Exec(harness.Holdfast(t), command, "--yes")).Says("needs Pulumi 3.256 or newer", "is 3.246.0").NeverSays("Previewing")
		assert.Equal(t, 1, r.Code)
	}
	assert.Empty(t, s.Export().Resources)
}
