package losses

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// watched puts a CLI before the real one, and returns what it was called with since the last look.
func (s stack) watched() (_ stack, calls func() []string) {
	bin := s.t.TempDir()
	script := fmt.Sprintf("#!/bin/bash\necho \"$PPID $*\" >>\"$0.calls\"\nexec -a \"$0\" %q \"$@\"\n", harness.CLI(s.t))
	require.NoError(s.t, os.WriteFile(filepath.Join(bin, "pulumi"), []byte(script), 0o700))
	s.Stack = s.With("PATH=" + bin + ":" + s.Getenv("PATH"))
	return s, func() []string {
		text, err := os.ReadFile(filepath.Join(bin, "pulumi.calls"))
		require.NoError(s.t, err)
		require.NoError(s.t, os.Remove(filepath.Join(bin, "pulumi.calls")))
		return strings.Split(strings.TrimSpace(string(text)), "\n")
	}
}

func TestACommandPreviewsOnceAndOnlyItsUpdateWrites(t *testing.T) {
	t.Parallel()
	s := protected(t)
	s, calls := s.watched()
	count := func(calls []string, words string) (n int) {
		for _, call := range calls {
			n += min(strings.Count(call, words), 1)
		}
		return n
	}

	s.Edit("first", "second")
	s.holdfast("up", "--yes").Succeeds()
	ordinary := calls()
	assert.Equal(t, []int{1, 1, 0}, []int{count(ordinary, " preview "), count(ordinary, "--ignore-protect"), count(ordinary, "stack export")}, ordinary)

	before := s.Export()
	s.Edit("north", "south")
	assert.Equal(t, 2, s.holdfast("up", "--yes", "--allow", "**::db").Code)
	assert.Equal(t, before, s.Export())

	s.holdfast("up", "--yes", "--allow", "**::db", "--allow", "**::table").Succeeds()
	all := calls()
	assert.Equal(t, []int{2, 3}, []int{count(all, " preview "), count(all, "--ignore-protect")}, all)
	assert.Zero(t, count(all, " state ")+count(all, "stack import"), all)
}

func TestASavedPlanFitsItsUpdate(t *testing.T) {
	t.Parallel()
	s := protected(t)
	s.Setenv("PULUMI_EXPERIMENTAL=true")
	s.Edit("first", "second")
	s.holdfast("preview", "--save-plan", "plan.json").Succeeds().NeverSays("~protect")
	s.holdfast("up", "--yes", "--plan", "plan.json").Succeeds()
	assert.Equal(t, "second", s.Output("app", "label"))
}

func TestTheCommandsTakeNoFlagForProtectFromTheShell(t *testing.T) {
	t.Parallel()
	s := protected(t)
	s.Setenv("PULUMI_OPTION_IGNORE_PROTECT=true")
	s.keep("")
	assert.Equal(t, 2, s.holdfast("up", "--yes", "--allow", "**::*").Code)
	s.Up().Fails()
	s.Destroy().Fails()
	assert.Len(t, s.Resources(), 4)
}

func TestWhatIsGoneNeedsNoApproval(t *testing.T) {
	t.Parallel()
	s := protected(t)
	s.Edit("{zone: north}", "{zone: south, label: refused}")
	db := s.ID("db")
	s.holdfast("up", "--yes", "--allow", "**::db", "--allow", "**::table").Fails()
	require.False(t, s.has(db))

	s.Edit("{zone: south, label: refused}", "{zone: north}")
	s.holdfast("up", "--yes").Succeeds().NeverSays("deleteBeforeReplace")
	assert.True(t, s.has(s.ID("db")) && s.has(s.ID("table")))
	s.hasOption("db", "table")
}

func TestTheReportSaysThatANewRetainOnDeleteComesTooLate(t *testing.T) {
	t.Parallel()
	s := protected(t)
	s.Edit("north", "south", "deleteBeforeReplace: true", "retainOnDelete: true")
	assert.Equal(t, 2, s.holdfast("up", "--yes").Says("its new retainOnDelete does not save it").Code)
}

// Neither of these gets a Delete.
func TestTheFlagLetsNothingGoThatWasNotNamed(t *testing.T) {
	t.Parallel()
	for _, option := range []string{"retainOnDelete: true", `deletedWith: "${server}"`} {
		t.Run(option, func(t *testing.T) {
			t.Parallel()
			s := protected(t, "deleteBeforeReplace: true", option)
			server := s.ID("server")
			s.keep("")
			named := s.With(allow + "**::table")
			named.Up("--ignore-protect").Fails().Says("db")
			named.Destroy("--ignore-protect").Fails().Says("db")
			assert.Len(t, s.Resources(), 4)
			assert.True(t, s.has(server))
		})
	}
}

func TestWhatIsDeletedWithAReplacedParentNeedsApproval(t *testing.T) {
	t.Parallel()
	s := protected(t, "deleteBeforeReplace: true", `deletedWith: "${server}"`, `server: {type: "native:index:Store"`, `server: {type: "native:index:Store", properties: {tier: small}`)
	server := s.ID("server")
	s.Edit("small", "large")
	assert.Subset(t, s.needsApproval("preview"), []string{"**::server", "**::db"})
	assert.Equal(t, 2, s.holdfast("up", "--yes", "--allow", "**::*").Code)
	s.Up().Fails()
	s.Up("--ignore-protect").Fails()
	assert.True(t, s.has(server))
}

func TestATargetedDestroyReportsWhatIsReplacedWithItsTarget(t *testing.T) {
	t.Parallel()
	s := protected(t, `dependsOn: ["${server}"]`, `replaceWith: ["${server}"]`)
	assert.Subset(t, s.needsApproval("destroy", "--preview-only", "--target", "**::server", "--target-dependents"), []string{"**::db", "**::table"})
}

func TestToImportTheOldHalfOfAReplacementKeepsIt(t *testing.T) {
	t.Parallel()
	const db = `db: {type: "native:index:Store", properties: {zone: north}}`
	s := protected(t, shop, db+"\n"+`table: {type: "native:index:Store"}`)
	old := s.ID("db")
	s.keep(strings.Replace(db, "north", "south", 1) + `, table: {type: "native:index:Store"},
  bad: {type: "native:index:Store", properties: {label: refused}, options: {dependsOn: ["${db}"]}}`)
	s.holdfast("up", "--yes", "--allow", "**::db").Fails()

	s.keep(`db: {type: "native:index:Store", properties: {zone: north}, options: {import: ` + old + `}}, table: {type: "native:index:Store"}`)
	s.holdfast("up", "--yes", "--allow", "**::db").Succeeds().Says("the very same object")
	assert.Equal(t, old, s.ID("db"))
	assert.True(t, s.has(old))
}

func TestToOnlyGetAProtectedResourceNeedsApproval(t *testing.T) {
	t.Parallel()
	s := protected(t)
	s.Edit(`properties: {tier: "${db.id}"}`, "get: {id: "+s.ID("table")+"}")
	assert.Equal(t, []string{"**::table"}, s.needsApproval("up", "--yes"))
	s.holdfast("up", "--yes", "--allow", "**::table").Succeeds()
	s.hasOption("db")
}

func TestARequestedReplacementStopsBeforeItChangesTheState(t *testing.T) {
	t.Parallel()
	for option, replaced := range map[string]string{"retainOnDelete: true": "db", `deletedWith: "${server}"`: "server"} {
		t.Run(option, func(t *testing.T) {
			t.Parallel()
			s := protected(t, "deleteBeforeReplace: true", option, `server: {`, `server: {options: {deleteBeforeReplace: true}, `)
			before := s.Resource("db")
			s.With(allow+"**::table").Up("--ignore-protect", "--replace", "**::"+replaced).Fails().NeverSays("__meta")
			assert.Equal(t, before, s.Resource("db"))

			s.Pulumi("state", "taint", "--yes", storeURN+replaced).Succeeds()
			before = s.Resource("db")
			s.With(allow + "**::table").Up("--ignore-protect").Fails()
			assert.Equal(t, before, s.Resource("db"))
		})
	}
}

func TestARemedyKeepsWhatThePersonHasGiven(t *testing.T) {
	t.Parallel()
	s := protected(t)
	s.With(allow+"**::db").Destroy("--ignore-protect").Fails().Says("HOLDFAST_ALLOW='**::db,**::native:index:Store::table'", "holdfast destroy --preview-only")
	require.NoError(t, s.cloud.Delete(s.ID("table")))
	s.Up("--refresh").Fails().Says("holdfast up '--refresh' --allow")
}

func TestCheckReportsAProtectedResourceThatLeaves(t *testing.T) {
	t.Parallel()
	s := protected(t)
	s.keep("")
	s.WriteFile("preview.json", s.Pulumi("preview", "--json", "--ignore-protect").Succeeds().Stdout)
	assert.Len(t, s.needsApproval("check", "preview.json"), 4)
}
