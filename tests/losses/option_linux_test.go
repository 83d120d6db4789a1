package losses

import (
	"encoding/json"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// The table lies in the database, which is deleted before its replacement is made.
const shop = `
server: {type: "native:index:Store"}
db: {type: "native:index:Store", properties: {zone: north}, options: {deleteBeforeReplace: true, dependsOn: ["${server}"]}}
table: {type: "native:index:Store", properties: {tier: "${db.id}"}}
app: {type: "native:index:Store", properties: {label: first}, options: {dependsOn: ["${table}"]}}`

// protected is the shop after `holdfast init`, with the protect option of its rules in the state.
func protected(t *testing.T, edits ...string) stack {
	s := deployed(t, strings.NewReplacer(edits...).Replace(shop))
	s.Stack = s.Through()
	s.holdfast("init", "--yes").Succeeds()
	s.Rules(`rules: [{resource: "**::db", then: protect}, {resource: "**::table", then: protect}]`)
	s.Up().Succeeds()
	s.hasOption("db", "table")
	return s
}

func (s stack) hasOption(names ...string) {
	s.t.Helper()
	var found []string
	for name, r := range s.Resources() {
		if r.Protect {
			found = append(found, name)
		}
	}
	require.ElementsMatch(s.t, names, found)
}

// keep leaves in the program the resources that the text has, and the plugins that init has listed.
func (s stack) keep(resources string) {
	rest := regexp.MustCompile(`(?m)^resources:.*\n( .*\n)*`).ReplaceAllString(s.ReadFile("Pulumi.yaml"), "")
	s.WriteFile("Pulumi.yaml", rest+"resources: {"+resources+"}\n")
}

func (s stack) needsApproval(args ...string) []string {
	var found struct{ NeedsApproval []string }
	r := s.holdfast(append(args, "--format", "json")...)
	require.NoError(s.t, json.Unmarshal([]byte(r.Stdout), &found), r.Text())
	r.NeverSays("pulumi state unprotect")
	return found.NeedsApproval
}

func TestOneReportHasAllThatTheOptionWouldHide(t *testing.T) {
	t.Parallel()
	s := protected(t)
	db := s.ID("db")
	assert.ElementsMatch(t, []string{"**::db", "**::table"}, s.needsApproval("destroy", "--preview-only"))

	s.Edit("north", "south")
	assert.ElementsMatch(t, []string{"**::db", "**::table"}, s.needsApproval("preview"))
	assert.Equal(t, 2, s.holdfast("up", "--yes", "--allow", "**::db", "--allow", "**::*").Code)
	s.holdfast("up", "--yes", "--allow", "**::db", "--allow", "**::table").Succeeds().NeverSays("holdfast: replace")
	assert.False(t, s.has(db))
	s.hasOption("db", "table")

	s.keep("")
	all := s.needsApproval("preview")
	assert.ElementsMatch(t, []string{"**::server", "**::db", "**::table", "**::app"}, all)
	s.With(allow+strings.Join(all, ",")).Pulumi("up", "--yes").Fails()
	s.Run(s.With(allow+strings.Join(all, ",")).Exec(harness.Holdfast(t), "up", "--yes")).Succeeds()
	assert.Empty(t, s.Resources())
}

func TestLosingProtectionNeedsApproval(t *testing.T) {
	t.Parallel()
	s := protected(t)
	s.Rules(`rules: [{resource: "native:**", then: allow}, {resource: "**::db", then: protect}]`)
	assert.Equal(t, 2, s.holdfast("up", "--yes", "--allow", "**::*").Says("2 would lose their protection").Code)
	assert.Equal(t, 2, s.holdfast("destroy", "--yes").Says("a rule that no longer applies").Code)
	s.hasOption("db", "table")
	s.holdfast("up", "--yes", "--allow", "**::db", "--allow", "**::table").Succeeds()
	s.hasOption()
}

func TestOneEditCannotBothDropARuleAndReplace(t *testing.T) {
	t.Parallel()
	s := protected(t)
	db := s.ID("db")
	s.Rules("rules: []")
	s.Pulumi("up", "--yes", "--replace", "**::db").Fails().Says("a rule that no longer applies")
	s.Edit("north", "south")
	s.Pulumi("up", "--yes").Fails().Says("a rule that no longer applies")
	assert.True(t, s.has(db))
	s.holdfast("up", "--yes", "--allow", "**::db", "--allow", "**::table").Succeeds()
	assert.False(t, s.has(db))
}

func TestAMisspeltPackageStopsTheRun(t *testing.T) {
	t.Parallel()
	s := protected(t)
	token := s.Resource("db").Type
	s.Rules(`rules: [{resource: "n` + string(token) + `", then: protect}]`)
	s.Pulumi("up", "--yes").Fails().Says("holdfast.yaml:1", "did you mean")
	s.hasOption("db", "table")
}

func TestNoApprovalLiftsTheProgramsOwnOption(t *testing.T) {
	t.Parallel()
	s := protected(t, "deleteBeforeReplace: true", "protect: true")
	s.holdfast("destroy", "--yes", "--allow", "**::db", "--allow", "**::table").Fails().Says("pulumi state unprotect")
	assert.Len(t, s.Resources(), 4)
	s.hasOption("db", "table")
}

func TestRunStopsADestroyBeforeAnythingGoes(t *testing.T) {
	t.Parallel()
	s := deployed(t, shop)
	s.Rules(`rules: [{resource: "**::db", then: protect}]`)
	s.Destroy().Fails().Says("HOLDFAST_ALLOW='**::db'", "nothing was changed")
	assert.Len(t, s.Resources(), 4)
	s.Destroy("--target", "**::app").Succeeds()
	s.With(allow + "**::db").Destroy().Succeeds()
}

func TestWhatSurvivesAStoppedRunIsProtected(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		stop, label string
		signal      syscall.Signal
	}{{"Ctrl-C", "lingers", syscall.SIGINT}, {"kill -9", "lingers", syscall.SIGKILL}, {"a failure", "stuck", 0}} {
		for _, command := range []string{"destroy", "up"} {
			t.Run(c.stop+" in "+command, func(t *testing.T) {
				t.Parallel()
				s := protected(t, "first", c.label)
				s.keep("")
				cmd := s.Exec(harness.Holdfast(t), command, "--yes", "--allow", "**::db", "--allow", "**::table", "--allow", "**::*")
				cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
				require.NoError(t, cmd.Start())
				if c.signal != 0 {
					require.Eventually(t, func() bool { return s.has("busy") }, 2*time.Minute, 20*time.Millisecond)
					require.NoError(t, syscall.Kill(-cmd.Process.Pid, c.signal))
				}
				require.Error(t, cmd.Wait())
				s.hasOption("db", "table")
			})
		}
	}
}
