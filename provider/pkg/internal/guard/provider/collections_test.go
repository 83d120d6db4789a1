package provider_test

import (
	"context"
	"errors"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
)

// ruleBlocks has blocks of one kind, each with a collection of another.
func ruleBlocks(outer, inner schema.ValueType) map[string]*schema.Schema {
	return map[string]*schema.Schema{"owner": forceNew(), "rule": {Type: outer, Optional: true, Elem: &schema.Resource{
		Schema: map[string]*schema.Schema{"name": optional(), "peer": collection(inner, true)},
	}}}
}

func TestWhatTheCloudMadeOfAListInASetIsUnprovenAtTheFirstRefresh(t *testing.T) {
	for name, c := range map[string]struct {
		asked, stored []any
		decisions     []string
	}{
		"filled in": {nil, []any{"any"}, []string{"unproven rules[0].peers"}},
		"dropped":   {[]any{"a", "b"}, nil, []string{"unproven rules[0].peers[0]", "unproven rules[0].peers[1]"}},
	} {
		t.Run(name, func(t *testing.T) {
			th := newThing(t, ruleBlocks(schema.TypeSet, schema.TypeList))
			th.reports["rule"] = []any{props{"name": "x", "peer": c.stored}}
			rule := props{"name": "x"}
			if c.asked != nil {
				rule["peers"] = c.asked
			}
			program := props{"rules": []any{rule}}
			th.must(nil, program, Create)
			th.refresh()
			th.must(nil, program, Same, c.decisions...)

			th.reports["rule"] = []any{props{"name": "x", "peer": []any{"p", "q", "r"}}}
			th.refresh()
			require.Equal(t, Replace, th.Preview(t.Context(), th.guarded(nil), resource.NewPropertyMapFromMap(program)).Op, "later it is drift")
		})
	}
}

func TestElementsThatTheCloudDroppedStaySettledThroughARefresh(t *testing.T) {
	th := newThing(t, ruleBlocks(schema.TypeList, schema.TypeList))
	th.reports["rule"] = []any{props{"name": "x", "peer": []any{}}}
	program := props{"rules": []any{props{"name": "x", "peers": []any{"a", "b"}}}}
	th.must(nil, program, Create)
	th.refresh()
	th.must(nil, program, Same, "unchanged rules[0].peers[0]", "unchanged rules[0].peers[1]")

	th.reports["rule"] = []any{props{"name": "x", "peer": []any{"a"}}}
	th.refresh()
	th.must(nil, program, Replace, "replace rules[0].peers[1]")
}

func TestAListThatWasEditedAndShortenedIsAdoptedWhole(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"peer": collection(schema.TypeList, true)})
	th.must(nil, props{"peers": []any{"a", "b"}}, Create)
	th.must(env{"HOLDFAST_ADOPT": "**:**#peers"}, props{"peers": []any{"c"}}, Update, "adopted peers")
	assert.Equal(t, []any{"c"}, th.output("peers"))
	assert.Zero(t, th.updates)
}

func TestAReplaceRuleHoldsWhenTheLiveReadChangesTheShapeOfItsValue(t *testing.T) {
	th := newThing(t, ruleBlocks(schema.TypeList, schema.TypeList))
	th.must(nil, props{"owner": "a", "rules": []any{props{"name": "x"}}}, Create)
	th.reports["rule"] = []any{props{"name": "x", "peer": []any{"p"}}}
	th.must(withRules(`property: "rules[*].peers", then: replace`), props{"owner": "b", "rules": []any{props{"name": "x", "peers": []any{"p"}}}},
		Replace, "replace owner", "replace rules[0].peers")
}

func TestAnUnknownSetInASetDoesNotCrashThePreview(t *testing.T) {
	th := newThing(t, ruleBlocks(schema.TypeSet, schema.TypeSet))
	th.must(nil, props{"owner": "a", "rules": []any{props{"name": "x", "peers": []any{"p"}}}}, Create)
	unknown := resource.Computed{Element: resource.NewProperty("")}
	program := resource.NewPropertyMapFromMap(props{"owner": "b", "rules": []any{props{"name": "x", "peers": unknown}}})
	result := th.Preview(t.Context(), th.guarded(withRules("property: owner, then: update")), program)
	require.NoError(t, result.Err)
	assert.Equal(t, Replace, result.Op)
	assert.Equal(t, []string{"replace rules[0].peers"}, th.outcomes())
}

func TestAPlainUpdateOfATypeWithDeclarationsGetsTheProvidersOwnAnswer(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"image": optional(), "disk": {
		Type: schema.TypeList, Optional: true, ForceNew: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{"name": optional()}},
	}})
	th.declare(`destructive: ["THING#image"]`)
	th.must(nil, props{"disks": disks("a")}, Create)
	program := resource.NewPropertyMapFromMap(props{"disks": disks("b")})
	stock, ours := th.Preview(t.Context(), th.stock, program), th.Preview(t.Context(), th.guarded(nil), program)
	require.Equal(t, []string{"disks"}, stock.Diff.GetStables(), "the bridge lists it, although it changes")
	assert.True(t, proto.Equal(stock.Diff, ours.Diff), "%v\n%v", stock.Diff, ours.Diff)
	th.must(nil, props{"disks": disks("b"), "image": "new"}, Update, "destructive image")
}

func TestAListThatTheCloudSortsIsBlamedAndNotTheSetAroundIt(t *testing.T) {
	th := newThing(t, ruleBlocks(schema.TypeSet, schema.TypeList))
	th.reports["rule"] = []any{props{"name": "x", "peer": []any{"a", "b"}}, props{"name": "y"}}
	program := props{"rules": []any{props{"name": "y"}, props{"name": "x", "peers": []any{"b", "a"}}}}
	th.must(nil, program, Create)
	th.refresh()
	th.must(nil, program, Same, "unproven rules[1].peers")
}

func TestABlockThatLeftASetIsDriftEvenAtTheFirstRead(t *testing.T) {
	for _, byStock := range []bool{false, true} {
		th := newThing(t, blocks(schema.TypeSet))
		program := props{"disks": disks("a@1", "b@2")}
		if byStock {
			th.stockUp(program)
		} else {
			th.must(nil, program, Create)
		}
		th.reports["disk"] = disks("a@1")
		th.refresh()
		th.must(nil, program, Replace, "replace disks[1]")
	}
}

func TestAnEmptyMapDoesNotHideTheCauseThatCustomizeDiffHas(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"size": optional(), "net": {
		Type: schema.TypeList, MaxItems: 1, Optional: true,
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{"name": optional(), "specs": collection(schema.TypeMap, true)}},
	}}, func(r *schema.Resource) {
		r.CustomizeDiff = customdiff.ForceNewIfChange("size", func(_ context.Context, before, after, _ any) bool { return before != after })
	})
	th.reports = props{"size": "20480M", "net": []any{props{"name": "n"}}}
	th.must(nil, props{"size": "20G", "net": props{"name": "n"}}, Create)
	th.must(nil, props{"size": "20G", "net": props{"name": "n"}}, Same, "unchanged size")
	th.must(nil, props{"size": "30G", "net": props{"name": "n"}}, Replace, "replace size")
}

func TestTheLiveReadDoesNotHideAnUnknownBehindAnEmptyValue(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"owner": forceNew(), "disk": {
		Type: schema.TypeList, MaxItems: 1, Optional: true,
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{"size": {Type: schema.TypeInt, Optional: true, ForceNew: true}}},
	}})
	th.must(nil, props{"owner": "a", "disk": props{"size": 1}}, Create)
	th.reports = props{"owner": "b", "disk": []any{props{"size": 0}}}
	program := resource.NewPropertyMapFromMap(props{"owner": "b", "disk": props{"size": resource.Computed{Element: resource.NewProperty("")}}})
	assert.Equal(t, Replace, th.Preview(t.Context(), th.guarded(nil), program).Op)
	assert.Equal(t, []string{"replace disk.size"}, th.outcomes())
}

func TestTheLiveReadDoesNotHideAnUnknownInAPlainUpdate(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"owner": forceNew(), "disk": {
		Type: schema.TypeList, MaxItems: 1, Optional: true,
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{"size": {Type: schema.TypeInt, Optional: true}}},
	}})
	th.must(nil, props{"owner": "a", "disk": props{"size": 1}}, Create)
	th.reports = props{"owner": "b", "disk": []any{props{"size": 0}}}
	program := resource.NewPropertyMapFromMap(props{"owner": "b", "disk": props{"size": resource.Computed{Element: resource.NewProperty("")}}})
	assert.ElementsMatch(t, []string{"disk", "owner"}, th.Preview(t.Context(), th.guarded(nil), program).Diff.GetDiffs())
	assert.Equal(t, []string{"stale owner"}, th.outcomes())
}

func TestARenewalIsFoundBehindACauseInASet(t *testing.T) {
	due := false
	fields := ruleBlocks(schema.TypeSet, schema.TypeSet)
	fields["rule"].ForceNew = true
	fields["serial"] = &schema.Schema{Type: schema.TypeString, Computed: true}
	th := newThing(t, fields, func(r *schema.Resource) {
		r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			if !due {
				return nil
			}
			return errors.Join(d.SetNew("serial", "next"), d.ForceNew("serial"))
		}
	})
	program := func(peer string) props {
		return props{"rules": []any{props{"name": "x", "peers": []any{peer}}, props{"name": "y", "peers": []any{"q"}}}}
	}
	th.reports["serial"] = "first"
	th.stockUp(program("old"))
	th.reports["rule"], due = []any{props{"name": "x"}, props{"name": "y", "peer": []any{"q"}}}, true
	result := th.Preview(t.Context(), th.guarded(withRules("property: rules, then: update")), resource.NewPropertyMapFromMap(program("new")))
	assert.Equal(t, Replace, result.Op)
	assert.Equal(t, []string{"replace serial"}, th.outcomes())
}

func TestAPlainChangeBesideACauseInASetIsNotCalledStale(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"disk": {Type: schema.TypeSet, Optional: true, ForceNew: true, Elem: &schema.Resource{
		Schema: map[string]*schema.Schema{"name": optional(), "tier": forceNew(), "zone": forceNew()},
	}}})
	th.must(nil, props{"disks": []any{props{"name": "a", "tier": "slow", "zone": "1"}}}, Create)
	th.refresh()
	th.reports["disk"] = []any{props{"name": "a", "tier": "fast", "zone": "1"}}
	unknown := resource.Computed{Element: resource.NewProperty("")}
	program := resource.NewPropertyMapFromMap(props{"disks": []any{props{"name": "b", "tier": "slow", "zone": unknown}}})
	assert.Equal(t, Update, th.Preview(t.Context(), th.guarded(hatch), program).Op)
	assert.Equal(t, []string{"update disks[0].name", "update disks[0].tier", "update disks[0].zone"}, th.outcomes())
}

func TestAnUnconfirmedUpdateSettlesNothing(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"specs": collection(schema.TypeMap, true)})
	th.must(nil, props{}, Create)
	th.reports["specs"] = props{"asked": "1", "stray": "2"}
	program := props{"specs": props{"asked": "1"}}
	require.ErrorContains(t, th.up(hatch, program, Update, "update specs.stray"), "does not report the new value")
	th.must(nil, program, Replace, "replace specs.stray")
}
