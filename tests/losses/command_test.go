package losses

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const threeStores = `
a: {type: "native:index:Store", properties: {zone: north}}
b: {type: "native:index:Store", properties: {zone: north}}
c: {type: "native:index:Store", properties: {label: first}}
`

func TestPreviewReportsEveryLossAtOnce(t *testing.T) {
	t.Parallel()
	s := deployed(t, threeStores+`
guarded: {type: "native:index:Store"}
locked: {type: "native:index:Store", options: {protect: true}}
plain: {type: "native:index:Store"}
before: {type: "native:index:Store"}`)
	s.Rules(`rules:
- {resource: "**::c#label", then: deny}
- {resource: "**::guarded", then: protect}
- {resource: "**::before", then: deny}`)
	s.Program(threeStores + `after: {type: "native:index:Store", options: {aliases: ["` + storeURN + `before"]}}`)
	s.Edit("north", "south", "first", "second")
	s.Setenv(deny)

	r := s.holdfast("preview", "--format", "json", "--refresh")
	var found struct {
		Changes []struct {
			Name, Action string
			Refusals     []string
		}
		OrphanedRules []struct{ Rule string }
	}
	require.NoError(t, json.Unmarshal([]byte(r.Stdout), &found), r.Text())
	got := map[string]string{}
	for _, c := range found.Changes {
		got[c.Name] = fmt.Sprint(c.Action, " ", len(c.Refusals))
	}
	assert.Equal(t, map[string]string{
		"a": "replace 1", "b": "replace 1", "c": "update 1", "guarded": "delete 1", "locked": "delete 1", "plain": "delete 0",
	}, got)
	assert.Len(t, found.OrphanedRules, 1)
	assert.Equal(t, 2, r.Code)
	assert.True(t, json.Valid([]byte(s.holdfast("preview", "--json").Says("to destroy").Stdout)))
	s.holdfast("up", "--yes", "--allow", "native:**").Fails().Says("pulumi state unprotect", "nothing was changed")
}

func TestUpChangesNothingUnlessAllIsApproved(t *testing.T) {
	t.Parallel()
	s := deployed(t, threeStores)
	a, b := s.ID("a"), s.ID("b")
	s.Edit("north", "south", "first", "second")
	assert.Equal(t, 2, s.holdfast("up", "--yes", "--allow", "**::a").Code)
	assert.Equal(t, 1, s.holdfast("up", "--allow", "native:**").Says("pass --yes").Code)
	assert.Equal(t, []any{a, b, "first"}, []any{s.ID("a"), s.ID("b"), s.Output("c", "label")})

	elsewhere := s.Without("PULUMI_STACK").With(deny).Exec(harness.Holdfast(t),
		"up", "-yC", s.Dir, "--stack", harness.StackName, "--refresh", "--target", "**::a", "--target", "**::c", "--allow", "**::a#zone")
	elsewhere.Dir = s.Home
	s.Run(elsewhere).Succeeds()
	assert.Equal(t, []any{false, true, "second"}, []any{s.has(a), s.has(b), s.Output("c", "label")})

	s.Program(`x: {type: "native:index:Store", properties: {zone: "${missing.zone}"}}`)
	assert.Equal(t, 1, s.holdfast("up", "--yes").Says("the preview failed").Code)
}

// The default provider comes and goes with its resources, in steps that Pulumi does not count.
func TestUpCreatesAndEmptiesAStack(t *testing.T) {
	t.Parallel()
	s := deployed(t, "{}")
	s.Program(threeStores)
	s.holdfast("up", "--yes").Succeeds()
	require.Len(t, s.Resources(), 3)

	s.Program("{}")
	assert.Equal(t, 2, s.holdfast("up", "--yes").Says("3 to destroy").Code)
	s.holdfast("up", "--yes", "--allow", "native:**").Succeeds()
	assert.Empty(t, s.Resources())
}

// The inner run has no approval, and is no preview of the command's either.
func TestARequestDoesNotReachAPulumiThatARecipeStarts(t *testing.T) {
	t.Parallel()
	s, inner := deployed(t, threeStores), deployed(t, threeStores)
	inner.Rules(`rules: [{resource: "**::a", then: deny}]`)
	inner.Edit("first", "second")
	s.WriteFile("recipe", `cd `+inner.Dir+`; export PULUMI_BACKEND_URL=`+inner.Getenv("PULUMI_BACKEND_URL")+` FIXTURE_CLOUD=`+string(inner.cloud)+`
pulumi up --yes --skip-preview; sed -i s/north/south/ Pulumi.yaml; pulumi up --yes --skip-preview >refused 2>&1`)
	s.Rules(`rules: [{resource: "**::b#zone", then: update, run: [sh, recipe]}]`)
	s.Edit(`b: {type: "native:index:Store", properties: {zone: north}}`, `b: {type: "native:index:Store", properties: {zone: south}}`)
	s.holdfast("up", "--yes", "--allow", "**::a").Fails()
	assert.Equal(t, "second", inner.Output("c", "label"))
	assert.Contains(t, inner.ReadFile("refused"), "holdfast: deny zone")
}

func TestAProtectedResourceThatIsNotFoundIsNotMadeAnew(t *testing.T) {
	t.Parallel()
	s := deployed(t, threeStores)
	s.Rules(`rules: [{resource: "**::a", then: protect}]`)
	a := s.ID("a")
	require.NoError(t, errors.Join(s.cloud.Delete(a), s.cloud.Delete(s.ID("b"))))
	assert.Equal(t, 2, s.holdfast("up", "--yes", "--refresh").Says("1 to create, 1 to destroy", "does not find it").Code)
	s.Up("--refresh").Fails().Says("an empty one would take its place")
	assert.Equal(t, a, s.ID("a"))
	s.holdfast("up", "--yes", "--refresh", "--allow", "**::a").Succeeds()
	assert.True(t, s.has(s.ID("a")))
}

func TestAConditionalProtectHoldsOnlyWhereItsConditionDoes(t *testing.T) {
	t.Parallel()
	s := deployed(t, threeStores)
	s.Rules(`rules: [{resource: "native:**", when: "has(olds.label)", then: protect}]`)
	s.Program("{}")
	s.holdfast("up", "--yes", "--allow", "**::*").Fails().Says("to go ahead: --allow '**::c'\n")
}
