package provider_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

// sending notes in sent each of the fields that an Update finds changed.
func sending(sent *[]string, fields ...string) func(*schema.Resource) {
	return func(r *schema.Resource) {
		update := r.UpdateContext
		r.UpdateContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			for _, name := range fields {
				if d.HasChange(name) {
					*sent = append(*sent, name)
				}
			}
			return update(ctx, d, meta)
		}
	}
}

func TestKeepLeavesAPlainValueThatMovedInTheCloud(t *testing.T) {
	var sent []string
	th := newThing(t, map[string]*schema.Schema{"owner": forceNew(), "size": optional()}, sending(&sent, "note", "size"))
	th.must(nil, props{"owner": "a", "size": "small"}, Create)
	th.reports = props{"owner": "b", "size": "large"}

	program := props{"owner": "b", "size": "large", "note": "x"}
	th.must(withRules("property: size, then: keep"), program, Update, "keep size", "stale owner")
	assert.Equal(t, []string{"note"}, sent)
	th.must(withRules("property: size, then: keep"), program, Same, "keep size")
}

func TestKeepSendsNoDefaultForAValueThatAnImportLeftOut(t *testing.T) {
	for _, replaces := range []bool{false, true} {
		var sent []string
		th := newThing(t, map[string]*schema.Schema{
			"tier": {Type: schema.TypeString, Optional: true, Default: "basic", ForceNew: replaces},
		}, sending(&sent, "note", "tier"))
		th.must(nil, props{"tier": "gold"}, Create)
		require.NoError(t, th.Import(t.Context(), th.guarded(nil)))

		th.must(withRules("property: tier, then: keep"), props{"tier": "gold", "note": "x"}, Update, "keep tier")
		assert.Equal(t, []string{"note"}, sent)
		assert.Nil(t, th.output("tier"), "the cloud has not said what it is")
	}
}

func TestKeepLeavesAKeyThatOnlyTheCloudHas(t *testing.T) {
	var sent []string
	th := newThing(t, map[string]*schema.Schema{"specs": collection(schema.TypeMap, false)}, sending(&sent, "specs"))
	th.reports["specs"] = props{"a": "respelled", "b": "filled"}
	th.must(nil, props{"specs": props{"a": "1"}}, Create)
	th.must(withRules("property: 'specs[*]', then: keep"), props{"specs": props{"a": "1"}, "note": "x"}, Update, "keep specs.a", "keep specs.b")
	assert.Empty(t, sent)
}

func TestKeepLeavesASetThatMovedBeforeTheFirstRefresh(t *testing.T) {
	pairs := func(addresses ...string) (all []any) {
		for _, address := range addresses {
			all = append(all, props{"address": address})
		}
		return all
	}
	for name, c := range map[string]struct {
		property, field string
		first, byHand   []any
	}{
		"of strings":            {"tags", "tag", []any{"a", "b"}, []any{"c"}},
		"of strings, emptied":   {"tags", "tag", []any{"a"}, []any{}},
		"of blocks":             {"pairs", "pair", pairs("1", "2"), pairs("2", "3")},
		"of blocks, shortened":  {"pairs", "pair", pairs("1", "2"), pairs("2")},
		"a field of its blocks": {"pairs[*].address", "pair", pairs("1"), pairs("7")},
	} {
		t.Run(name, func(t *testing.T) {
			var sent []string
			th := newThing(t, map[string]*schema.Schema{"tag": collection(schema.TypeSet, false), "pair": {
				Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{"address": optional()}},
			}}, sending(&sent, "note", c.field))
			th.must(nil, props{c.field + "s": c.first}, Create)
			th.reports[c.field] = c.byHand
			th.refresh()
			keep := withRules("property: '" + c.property + "', then: keep")
			result := th.Up(t.Context(), th.guarded(keep), resource.NewPropertyMapFromMap(props{c.field + "s": c.first, "note": "x"}))
			require.NoError(t, result.Err)
			assert.Equal(t, []string{"note"}, sent)
			require.NotEmpty(t, th.said)
			assert.Equal(t, rules.Keep, th.said[0].Outcome)
		})
	}
}

func TestAKeepRulesConditionSeesOnlyTheInputs(t *testing.T) {
	var sent []string
	th := newThing(t, map[string]*schema.Schema{"size": {Type: schema.TypeInt, Optional: true}}, sending(&sent, "size"))
	th.reports["size"] = 16
	th.must(nil, props{"size": 10}, Create)
	neverShrink := withRules("property: size, when: new < old, then: keep")
	th.must(neverShrink, props{"size": 8, "note": "x"}, Update, "keep size")
	assert.Empty(t, sent)
	th.must(neverShrink, props{"size": 12, "note": "x"}, Update)
	assert.Equal(t, []string{"size"}, sent)
}

func TestKeepSaysNothingOfAValueThatTheProviderRenewsItself(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"version": {Type: schema.TypeString, Optional: true, Computed: true}}, func(r *schema.Resource) {
		r.CustomizeDiff = customdiff.ComputedIf("version", func(_ context.Context, d *schema.ResourceDiff, _ any) bool { return d.HasChange("note") })
	})
	th.reports["version"] = "1"
	th.must(nil, props{}, Create)
	th.must(withRules("property: version, then: keep"), props{"note": "x"}, Update)
	th.must(withRules("property: version, then: keep"), props{"note": "x", "version": "2"}, Same, "keep version")
}

func TestKeepOnAnEmptyMapStopsNoOtherUpdate(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"net": {
		Type: schema.TypeList, MaxItems: 1, Optional: true,
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{"name": optional(), "specs": collection(schema.TypeMap, true)}},
	}})
	th.reports["net"] = []any{props{"name": "n"}}
	th.must(nil, props{"net": props{"name": "n"}}, Create)
	th.must(withRules("property: net.specs, then: keep"), props{"net": props{"name": "n"}, "note": "x"}, Update)
	filled := props{"net": props{"name": "n", "specs": props{"a": "1"}}, "note": "x"}
	th.must(withRules("property: net.specs, then: keep"), filled, Same, "keep net.specs")
}

func TestKeepStopsAnUpdateOfAListThatGoesByPosition(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"disk": {
		Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{"name": optional(), "kind": optional(), "tier": optional()}},
	}})
	disk := func(name, both string) props { return props{"name": name, "kind": both, "tier": both} }
	program := props{"disks": []any{disk("a", "x"), disk("b", "y")}}
	th.reports["disk"] = []any{disk("a", "y"), disk("b", "x")}
	th.must(nil, program, Create)
	assert.ErrorContains(t, th.preview(withRules("property: 'disks[*].tier', then: keep"), program).Err, "deny disks[0].tier")
}
