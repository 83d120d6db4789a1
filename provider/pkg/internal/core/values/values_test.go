package values

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
)

type props = map[string]any

var unknown = resource.MakeComputed(resource.NewProperty(""))

func TestEqual(t *testing.T) {
	v := resource.NewPropertyValue
	for name, c := range map[string]struct {
		a, b resource.PropertyValue
		want bool
	}{
		"an unknown and itself":   {unknown, unknown, false},
		"a nested unknown":        {v([]any{unknown}), v([]any{unknown}), false},
		"a secret and its value":  {resource.MakeSecret(v("a")), v("a"), true},
		"null and absent":         {v(props{"a": nil}), v(props{}), true},
		"null and empty":          {v(props{"a": ""}), v(props{}), false},
		"the marks of defaults":   {v(props{DefaultsKey: []any{"a"}}), v(props{}), true},
		"a user's key with __":    {v(props{"__mine": "a"}), v(props{"__mine": "b"}), false},
		"a list in another order": {v([]any{1, 2}), v([]any{2, 1}), false},
	} {
		assert.Equal(t, c.want, Equal(c.a, c.b), name)
		assert.Equal(t, c.want, Equal(c.b, c.a), name)
	}
}

func TestSecretsSurviveGetAndSet(t *testing.T) {
	m := resource.PropertyMap{"block": resource.MakeSecret(resource.NewPropertyValue(props{"key": "a"})), "plain": resource.NewProperty("b")}
	path := resource.PropertyPath{"block", "key"}
	assert.True(t, Get(m, path).IsSecret())

	edited := Set(m, path, resource.NewProperty("c"))
	assert.True(t, edited["block"].IsSecret())
	assert.Equal(t, "c", Plain(Get(edited, path)).StringValue())
	assert.Equal(t, "a", Plain(Get(m, path)).StringValue(), "the argument is not changed")
}

func TestRestoreBringsBackTheMarkOfADefault(t *testing.T) {
	was := resource.NewPropertyMapFromMap(props{"name": "auto", DefaultsKey: []any{"name"}})
	now := resource.NewPropertyMapFromMap(props{"name": "chosen", DefaultsKey: []any{}})
	assert.Equal(t, was, Restore(now, was, resource.PropertyPath{"name"}))
	assert.Equal(t, now.Mappable()["name"], Restore(was, now, resource.PropertyPath{"name"}).Mappable()["name"])
	assert.False(t, IsProviderDefault(Restore(was, now, resource.PropertyPath{"name"}), resource.PropertyPath{"name"}))
}

func TestDifferencesFollowTheElementsOfASet(t *testing.T) {
	set := func(elements ...any) resource.PropertyMap {
		return resource.NewPropertyMapFromMap(props{"s": elements})
	}
	was := set(props{"name": "b"}, props{"name": "a"})
	olds := set(props{"name": "a", "zone": "1"}, props{"name": "b", "zone": "2"})
	news := set(props{"name": "c"}, props{"name": "b"}, props{"name": "a", "zone": "3"})

	type found struct {
		path, stored string
		steady       bool
	}
	var all []found
	for _, d := range Differences(was, olds, news) {
		all = append(all, found{d.Path.String(), d.OutputPath.String(), d.Unedited})
	}
	assert.Equal(t, []found{{"s", "s", false}, {"s[0]", "s[2]", false}, {"s[1].zone", "s[1].zone", true}, {"s[2].zone", "s[0].zone", false}}, all)
}

func TestAnEditedBlockIsComparedWithTheOutputThatItResembles(t *testing.T) {
	list := func(blocks ...any) resource.PropertyMap {
		return resource.NewPropertyMapFromMap(map[string]any{"disks": blocks})
	}
	old, a, b := map[string]any{"name": "old", "zone": "0"}, map[string]any{"name": "a", "zone": "1"}, map[string]any{"name": "b"}
	found := Differences(list(old), list(b, a), list(a, b))
	if assert.Len(t, found, 1) {
		assert.True(t, found[0].StoredInOtherOrder, "the cloud has both blocks as they are asked for")
	}
}
