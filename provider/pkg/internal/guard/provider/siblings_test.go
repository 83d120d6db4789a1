package provider_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const onlyToAZone = "property: 'disks[*].zone', when: 'new != null', then: update"

// The bridge numbers a set's elements in the order of their hashes, so each key takes its turn.
var turns = map[string]string{"a": "b", "b": "a"}

func withDisks(t *testing.T, zone *schema.Schema, disks ...any) *thing {
	th := newThing(t, map[string]*schema.Schema{"disk": {Type: schema.TypeSet, Optional: true, Elem: &schema.Resource{
		Schema: map[string]*schema.Schema{"key": optional(), "label": optional(), "zone": zone, "kind": forceNew()},
	}}})
	th.must(nil, props{"disks": disks}, Create)
	return th
}

func TestAnUpdateInASetHidesNoLossInAnotherElement(t *testing.T) {
	for key, other := range turns {
		sibling := props{"key": other, "zone": "south"}
		th := withDisks(t, forceNew(), props{"key": key, "zone": "north"}, sibling)
		preview := func(disks ...any) Op {
			return th.preview(withRules(onlyToAZone, "property: 'disks[*].kind', then: update"), props{"disks": disks}).Op
		}
		moved := props{"key": key, "zone": "east"}
		assert.Equal(t, Update, preview(moved, sibling), "%s moves alone", key)
		assert.Equal(t, Update, preview(moved, props{"key": other, "zone": "west"}), "both move")
		assert.Equal(t, Replace, preview(moved), "%s is removed", other)
		assert.Equal(t, Replace, preview(moved, props{"key": other}), "%s loses its zone", other)
		assert.Equal(t, Replace, preview(moved, props{"key": other, "kind": "fast"}), "%s loses its zone beside an update", other)

		result := th.preview(withRules("property: 'disks[*].zone', then: update"), props{"disks": []any{props{"key": key, "zone": unknown()}}})
		assert.Equal(t, Replace, result.Op, "%s is removed beside an unknown", other)
	}
}

func TestAnUpdateInASetHidesNoDriftInAnotherElement(t *testing.T) {
	for key, other := range turns {
		th := withDisks(t, forceNew(), props{"key": key, "zone": "north"}, props{"key": other})
		th.refresh()
		th.reports["disk"] = []any{props{"key": key, "zone": "north"}, props{"key": other, "zone": "drifted"}}
		th.preview(withRules(onlyToAZone), props{"disks": []any{props{"key": key, "zone": "east"}, props{"key": other}}})
		assert.Equal(t, []string{"replace disks[1].zone"}, th.outcomes(), key)
	}
}

func TestAPlainEditOfAnotherElementLeavesAnUpdateInPlace(t *testing.T) {
	hashed := forceNew()
	hashed.StateFunc = func(v any) string { return "hash of " + v.(string) }
	for key, other := range turns {
		for _, zone := range []*schema.Schema{forceNew(), hashed} {
			th, moved := withDisks(t, zone, props{"key": key, "zone": "north"}, props{"key": other}), props{"key": key, "zone": "east"}
			for _, disks := range [][]any{{moved, props{"key": other, "label": "new"}}, {moved, props{"key": other}, props{"key": "added"}}} {
				th.preview(withRules(onlyToAZone), props{"disks": disks})
				assert.Equal(t, []string{"update disks[0].zone"}, th.outcomes(), disks)
			}
		}
	}
}

func TestAnAdoptionInASetStopsTheRemovalOfAnotherElement(t *testing.T) {
	program := props{"disks": []any{props{"key": "a", "zone": "north"}}}
	th := withDisks(t, forceNew(), props{"key": "a", "zone": "north"})
	th.reports["disk"] = []any{props{"key": "a"}}
	require.NoError(t, th.Import(t.Context(), th.guarded(nil)))
	th.reports["disk"] = []any{props{"key": "a"}, props{"key": "b", "zone": "south"}}
	err := th.preview(env{"HOLDFAST_ADOPT": "**::thing#disks[*].zone", "PROVIDER_DISABLE_REPLACEMENTS": "true"}, program).Err
	assert.ErrorContains(t, err, "Adopt in a run of its own")
}

func TestAnUpdateInASetHidesNoRemovalOfAnotherElement(t *testing.T) {
	th := newThing(t, ruleBlocks(schema.TypeSet, schema.TypeSet))
	th.must(nil, props{"rules": []any{props{"name": "p", "peers": []any{"p1", "p2"}}, props{"name": "q", "peers": []any{"q1", "q2"}}}}, Create)
	for _, name := range []string{"p", "q"} {
		for _, peer := range []any{"new", unknown()} {
			program := props{"rules": []any{props{"name": name, "peers": []any{name + "1", peer}}}}
			assert.Equal(t, Replace, th.preview(withRules("property: 'rules[*].peers', then: update"), program).Op, program)
		}
	}
}
