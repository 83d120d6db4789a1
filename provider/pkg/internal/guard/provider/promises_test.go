package provider_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const allow = "HOLDFAST_ALLOW"

func unknown() resource.Computed { return resource.Computed{Element: resource.NewProperty("")} }

func (th *thing) preview(vars env, program props) Result {
	return th.Preview(th.test.Context(), th.guarded(vars), resource.NewPropertyMapFromMap(program))
}

func (th *thing) take(vars env, turn Turn, program props) Outcome {
	turn.Program, turn.URN = resource.NewPropertyMapFromMap(program), cmp.Or(turn.URN, th.URN)
	return th.Take(th.test.Context(), th.guarded(vars), turn)
}

func respelled(t *testing.T) *thing {
	th := newThing(t, map[string]*schema.Schema{"owner": forceNew()})
	th.reports["owner"] = "A"
	th.must(nil, props{"owner": "a"}, Create)
	th.must(nil, props{"owner": "a"}, Same, "unchanged owner")
	return th
}

func TestWhatIsSettledHoldsOnlyForItsInput(t *testing.T) {
	for _, note := range []any{nil, "with a plain update"} {
		th, edited := respelled(t), props{"owner": "b", "note": note}
		wide := withRules("property: owner, then: same")
		th.must(wide, edited, Update, "same owner")
		th.must(wide, edited, Same, "same owner")
		th.must(nil, edited, Same, "unproven owner")
	}
}

func TestAKeepConditionSeesTheStoredInputOfAnEdit(t *testing.T) {
	th := respelled(t)
	th.must(withRules(`property: owner, when: 'old == "a"', then: keep`), props{"owner": "b"}, Same, "keep owner", "unchanged owner")
	th.must(withRules(`property: owner, when: 'old == "A"', then: keep`), props{"owner": "b"}, Replace, "replace owner")
}

func TestACascadeIsHeldToTheRules(t *testing.T) {
	const alias = rigURN + "2"
	for name, c := range map[string]struct {
		vars    env
		urn     resource.URN
		image   string
		refused bool
	}{
		"a denied property":           {withRules("property: image, then: deny"), "", "new", true},
		"one that does not change":    {withRules("property: image, then: deny"), "", "old", false},
		"one that is allowed":         {withRules("property: image, then: deny").and(env{allow: "**::thing#image"}), "", "new", false},
		"a deny for the new name":     {env{denyVariable: "**::thing2"}, alias, "old", true},
		"the hatch for the new name":  {env{hatchVariable: "**::thing2"}, alias, "old", true},
		"a new name with no settings": {nil, alias, "old", false},
	} {
		th := owned(t)
		th.must(nil, props{"owner": "a", "image": "old"}, Update)
		out := th.take(c.vars, Turn{Route: Cascade, Dependent: "owner", URN: c.urn, Preview: true}, props{"owner": unknown(), "image": c.image})
		if assert.Equal(t, c.refused, out.Err != nil, "%s: %v", name, out.Err) && c.refused {
			assert.ErrorContains(t, out.Err, "has already deleted it", name)
			assert.NotContains(t, out.Err.Error(), "touched", name)
		}
	}
}

func TestAnItemThatTakesAnothersPlace(t *testing.T) {
	for _, c := range []struct {
		kind  schema.ValueType
		rule  string
		after []any
		want  Op
	}{
		{schema.TypeSet, "when: new == null, then: deny", []any{"x"}, Stopped},
		{schema.TypeSet, "when: new == null, then: deny", []any{"z", "x"}, Stopped},
		{schema.TypeSet, "when: new == null, then: deny", []any{"z", "y", "x"}, Replace},
		{schema.TypeSet, "when: old == null, then: deny", []any{"x", "z"}, Stopped},
		{schema.TypeSet, "when: new != null, then: update", []any{"x", "z"}, Replace},
		{schema.TypeSet, "when: new == null, then: keep", []any{"x", "z"}, Same},
		{schema.TypeSet, "when: 'sameName(old, new)', then: same", []any{"x", "Y"}, Same},
		{schema.TypeList, "when: new == null, then: deny", []any{"x", "z"}, Replace},
		{schema.TypeList, "when: new > old, then: update", []any{"x", "z"}, Update},
	} {
		th := newThing(t, map[string]*schema.Schema{"tags": collection(c.kind, true)})
		th.must(nil, props{"tags": []any{"x", "y"}}, Create)
		result := th.preview(withRules("property: 'tags[*]', "+c.rule), props{"tags": c.after})
		assert.Equal(t, c.want, result.Op, "%v: %v", c, result.Err)
	}
}

func TestABlockThatTakesAnothersPlaceInASet(t *testing.T) {
	blocks := func(ips ...string) props {
		var all []any
		for _, ip := range ips {
			all = append(all, props{"ip": ip})
		}
		return props{"pairs": all}
	}
	for _, property := range []string{"pairs[*]", "pairs[*].ip"} {
		th := newThing(t, map[string]*schema.Schema{"pairs": {Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{"ip": optional()}}}})
		th.must(nil, blocks("x", "y"), Create)
		noRemoval := withRules("property: '" + property + "', when: new == null, then: deny")
		assert.Equal(t, Stopped, th.preview(noRemoval, blocks("z", "x")).Op, property)
		assert.Equal(t, Update, th.preview(noRemoval, blocks("z", "y", "x")).Op, property)
	}
}

func TestAChangeThatASameRuleHidIsNoRenewal(t *testing.T) {
	th, edited := owned(t), props{"owner": "b"}
	require.NoError(t, th.Up(t.Context(), th.guarded(withRules("property: owner, then: same")), resource.NewPropertyMapFromMap(edited)).Err)
	assert.ErrorContains(t, th.preview(deny, edited).Err, "not the one in the state")
}

func TestADroppedValueThatARuleAccountsForIsNoWarning(t *testing.T) {
	th, program := newThing(t, map[string]*schema.Schema{"owner": forceNew()}), props{"owner": "a"}
	th.reports["owner"] = ""
	th.must(nil, program, Create)
	th.must(withRules("property: owner, when: old == null || old != new, then: same"), program, Same, "unchanged owner")
	assert.False(t, th.said[0].Warn)
}

func TestASuggestedRuleSaysWhereItGoes(t *testing.T) {
	fixed := owned(t)
	fixed.declare(`immutable: ["THING#owner"]`)
	assert.ErrorContains(t, fixed.preview(withRules("property: owner, then: deny"), props{"owner": "b"}).Err, "add the rule above the one that matches now")
}

func TestFollowingAWarningsAdviceEndsIt(t *testing.T) {
	th, program := newThing(t, map[string]*schema.Schema{"owner": forceNew()}), props{"owner": "a"}
	th.reports["owner"] = ""
	th.must(nil, program, Create)
	th.must(nil, program, Same, "unchanged owner")
	require.True(t, th.said[0].Warn)

	th.must(env{"HOLDFAST_ADOPT": "**::thing#owner"}, program, Update, "adopted owner")
	th.refresh()
	th.must(nil, program, Same, "unchanged owner")
	assert.False(t, th.said[0].Warn)
}

func TestARefusalGivesTheLikeliestStepFirst(t *testing.T) {
	remedies := func(th *thing, program props) []string {
		err := th.preview(withRules("then: deny"), program).Err
		require.Error(t, err)
		all := strings.Split(err.Error(), "\n  - ")[1:]
		require.LessOrEqual(t, strings.Count(err.Error(), "\n"), 4, "a refusal is at most five lines")
		require.Contains(t, all[len(all)-1], allow+"='**::"+rigToken+"::thing'")
		return all
	}
	assert.Contains(t, remedies(owned(t), props{"owner": "A"})[0], `when: "sameName(old, new)", then: same`)
	const name = "**::" + rigToken + "::thing"
	assert.Contains(t, remedies(owned(t), props{"owner": "a", "region": "r"})[0], "HOLDFAST_ADOPT='"+name+"#region'")
	assert.Contains(t, remedies(owned(t), props{"owner": "b", "region": "r"})[0], hatchVariable+"='"+name+"#owner,"+name+"#region'")

	fixed := owned(t)
	fixed.declare(`immutable: ["THING#owner"]`)
	assert.NotContains(t, fmt.Sprint(remedies(fixed, props{"owner": "b"})), hatchVariable)
	assert.ErrorContains(t, fixed.preview(hatch, props{"owner": "b"}).Err, "known never to change in place")

	imported := owned(t)
	imported.reports["owner"] = "made up"
	require.NoError(t, imported.Import(t.Context(), imported.guarded(nil)))
	// It may as well be an edit, which an adoption would hide.
	assert.NotContains(t, remedies(imported, props{"owner": "a"})[0], "HOLDFAST_ADOPT")
	assert.NotContains(t, imported.preview(deny, props{"owner": "a"}).Err.Error(), "the program changed")
}

func TestAttachForgetsTheLastRun(t *testing.T) {
	th, program := owned(t), resource.NewPropertyMapFromMap(props{"owner": "a"})
	server := th.guarded(deny)
	for range 2 {
		// A run that ends after the Check, and then one that creates the resource anew.
		result, _ := Stack{URN: rigURN}.Plan(t.Context(), server, program)
		require.NoError(t, result.Err)
		_, _ = server.Attach(t.Context(), &pulumirpc.PluginAttach{Address: "127.0.0.1:1"})
	}
}

// keyed is a table whose key must be one of its attributes.
func keyed(t *testing.T) *thing {
	th := newThing(t, map[string]*schema.Schema{"key": forceNew(), "attribute": optional()}, func(r *schema.Resource) {
		r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			if config := d.GetRawConfig(); !config.GetAttr("key").RawEquals(config.GetAttr("attribute")) {
				return errors.New("the key is no attribute")
			}
			return nil
		}
	})
	th.must(nil, props{"key": "a", "attribute": "a"}, Create)
	return th
}

func TestAQuestionThatTheProviderRejectsShowsNothing(t *testing.T) {
	both := props{"key": "b", "attribute": "b"}
	keyed(t).must(nil, both, Replace, "replace key")
	keyed(t).must(deny, both, Stopped, "deny key")
	keyed(t).must(withRules("property: key, then: same"), both, Replace, "replace key")
	require.ErrorContains(t, keyed(t).up(nil, props{"key": "b", "attribute": "a"}, Stopped), "the key is no attribute")
}
