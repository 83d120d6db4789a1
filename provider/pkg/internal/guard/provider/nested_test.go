package provider_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func collection(kind schema.ValueType, forceNew bool) *schema.Schema {
	return &schema.Schema{Type: kind, Optional: true, ForceNew: forceNew, Elem: &schema.Schema{Type: schema.TypeString}}
}

func TestARuleOnAKeyHoldsWhenItsMapComesOrGoes(t *testing.T) {
	with, both := props{"specs": props{"a": "1"}}, props{"specs": props{"a": "1", "b": "2"}}
	for name, c := range map[string]struct {
		before, after props
		then          string
		op            Op
	}{
		"keep, coming":            {props{}, with, "keep", Same},
		"keep, going":             {with, props{}, "keep", Same},
		"update, coming":          {props{}, with, "update", Update},
		"same, going":             {with, props{}, "same", Same},
		"keep beside another key": {both, props{}, "keep", Replace},
		"same beside another key": {props{}, both, "same", Replace},
	} {
		t.Run(name, func(t *testing.T) {
			th := newThing(t, map[string]*schema.Schema{"specs": collection(schema.TypeMap, true)})
			th.must(nil, c.before, Create)
			result := th.Preview(t.Context(), th.guarded(withRules("property: specs.a, then: "+c.then)), resource.NewPropertyMapFromMap(c.after))
			assert.Equal(t, c.op, result.Op, "%v %v", th.said, result.Err)
		})
	}
}

func TestAConditionSeesTheItemThatWasRemoved(t *testing.T) {
	for removed, op := range map[string]Op{"prod": Stopped, "a": Update} {
		th := newThing(t, map[string]*schema.Schema{"tags": collection(schema.TypeSet, false)})
		th.must(nil, props{"tags": []any{"prod", "a"}}, Create)
		left := map[string]string{"prod": "a", "a": "prod"}[removed]
		guarded := th.guarded(withRules(`property: 'tags[*]', when: "old == 'prod' && new == null", then: deny`))
		assert.Equal(t, op, th.Preview(t.Context(), guarded, resource.NewPropertyMapFromMap(props{"tags": []any{left}})).Op, removed)
	}
}

func TestAReorderedListIsBlamedAndNotWhatTheServerFilledIn(t *testing.T) {
	th := newThing(t, blocks(schema.TypeList))
	th.reports["disk"] = disks("a@1", "b@2")
	th.must(nil, props{"disks": disks("a", "b")}, Create)
	th.must(nil, props{"disks": disks("b", "a")}, Replace, "replace disks")
}

func TestAFailureNamesWhatWasAppliedAllTheSame(t *testing.T) {
	th := owned(t)
	th.reports["region"] = ""
	th.applies = func() { th.reports["owner"] = "b" }
	err := th.up(hatch, props{"owner": "b", "region": "r"}, Update, "update owner", "update region")
	require.ErrorContains(t, err, "could not update region in place")
	require.ErrorContains(t, err, "has already changed owner.")
	assert.Equal(t, []any{"b", ""}, []any{th.output("owner"), th.output("region")})
}

func TestKeepWarnsThatTheOldValueMayBeAboutToGo(t *testing.T) {
	th := owned(t)
	unknown := resource.PropertyMap{"owner": resource.MakeComputed(resource.NewProperty(""))}
	require.Equal(t, Same, th.Preview(t.Context(), th.guarded(withRules("property: owner, then: keep")), unknown).Op)
	assert.Contains(t, th.said[0].Why, "may delete this resource with it")
}
