package condition

import (
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func evalCondition(text string, before, after any) (bool, error) {
	a, b := resource.NewPropertyValue(before), resource.NewPropertyValue(after)
	return New(text).Eval(a, b, resource.PropertyMap{"p": a}, resource.PropertyMap{"p": b, "__meta": b})
}

func TestConditionSeesValues(t *testing.T) {
	secret := &resource.Secret{Element: resource.NewProperty("x")}
	for _, c := range []struct {
		text          string
		before, after any
	}{
		{"new < old", 1400, 1300},
		{"type(old) == int && type(new) == double && old < new && old == 1.0 && 1 < 1.5", 1, 1.5},
		{"type(old) == double && old > new", 1e19, 1},
		{"old == null && new == ''", nil, ""},
		{"old", true, false},
		{"old == 'x' && new[0].k == 'x'", secret, []any{map[string]any{"k": secret}}},
		{"old == new", map[string]any{"k": 1}, map[string]any{"k": 1, "__defaults": []any{}}},
		{"old != new", map[string]any{}, map[string]any{"__mine": "x"}},
		{"olds.p == 1 && news == {'p': 2} && !has(news.q)", 1, 2},
		{"new.path == 'f'", nil, &resource.Asset{Path: "f"}},
		{"old.lowerAscii().split('_')[0] == new", "A_b", "a"},
		{"sameSize(old, new) && sameSize(1, 1.0)", "20G", "20480M"},
		{"samePairs(old, new)", "a=1 b=1G", "b=1024M a=1"},
		{"sameTime(old, new)", "2030-01-01T00:00:00Z", "2030-01-01T01:00:00+01:00"},
		{"sameCIDR(old, new)", "10.0.0.1", "10.0.0.1/32"},
		{"sameJSON(old, new)", `{"a": 1}`, `{"a":1}`},
		{"sameName(old, new)", "West Europe", "westeurope"},
		{"sameSet(old, new)", []any{nil, map[string]any{"k": 1}}, []any{map[string]any{"k": 1}, nil}},
		{"sameSet(old.split(','), new) && !sameSet([{1: 2}], [{3: 4}])", "a,b", []any{"b", "a"}},
	} {
		for text, want := range map[string]bool{c.text: true, "!(" + c.text + ")": false} {
			holds, err := evalCondition(text, c.before, c.after)
			require.NoError(t, err, text)
			assert.Equal(t, want, holds, text)
		}
	}
	for name := range helpers {
		holds, err := evalCondition(name+"(old, new)", nil, nil)
		require.NoError(t, err)
		assert.False(t, holds, name)
	}
}

func TestConditionWithUnknownsElsewhere(t *testing.T) {
	unknown := resource.Computed{Element: resource.NewProperty("")}
	olds := resource.NewPropertyMapFromMap(map[string]any{"a": "x", "list": []any{"x", "x"}})
	news := resource.NewPropertyMapFromMap(map[string]any{
		"a": unknown, "b": "x", "list": []any{"x", unknown}, "output": resource.Output{},
		"block": map[string]any{"known": 1, "later": &resource.Secret{Element: resource.NewPropertyValue(unknown)}},
	})
	eval := func(text string) (bool, error) {
		return New(text).Eval(resource.NewProperty("a"), resource.NewProperty(1.0), olds, news)
	}
	for _, text := range []string{
		"news.a == 'x'", "news.a != olds.a", "has(news.a)", "news[old] == 'x'", "news == olds", "news.output == null",
		"news.list == olds.list", "'y' in news.list", "news.list[new] == 'x'", "news.list[1.0] == 'x'",
		"news.list.all(i, i == 'x')", "sameSet(olds.list, news.list)", "sameName(news.a, 'x')",
		"news.block.later == 1", "[news.block] == [{'known': 1, 'later': 1}]", "(new == 1 ? news : olds).list == olds.list",
	} {
		_, err := eval(text)
		assert.ErrorIs(t, err, ErrUnknown, text)
	}
	for _, text := range []string{
		"news.b == 'x'", "news.list[0] == 'x'", "news.block.known == 1", "!has(news.c)",
		"news.a == 'x' || new == 1", "!(news.a == 'x' && new == 2)",
	} {
		holds, err := eval(text)
		require.NoError(t, err, text)
		assert.True(t, holds, text)
	}
}

func TestConditionErrorsHoldNoValue(t *testing.T) {
	const secret = "hunter2("
	for text, want := range map[string]string{
		"news[old] == 1":                  "a key that is not there",
		"old < new":                       "(old has the type string, and new null)",
		"new.startsWith(old)":             "a type that it does not take",
		"new.a == 1":                      "a key that is not there",
		"int(old) == 1":                   "cannot be converted",
		"timestamp(old) > timestamp(0)":   "cannot be converted",
		"'a'.matches(old)":                "regular expression",
		"old.substring(99) == ''":         "out of range",
		"old.split('u')[5] == ''":         "out of range",
		"1 / (size(old) - 8) == 1":        "divides by zero",
		"timestamp(0).getHours(old) == 1": "refused its arguments",
		"{old: 1, old: 2}.x == 1":         "the condition failed",
		"'%d'.format([old]) == ''":        "the condition failed",
		"old":                             "not a boolean but of type string",
	} {
		holds, err := evalCondition(text, secret, nil)
		assert.False(t, holds)
		if assert.ErrorContains(t, err, want, text) {
			assert.NotContains(t, err.Error(), "hunter")
		}
	}
}

func TestConditionCostLimit(t *testing.T) {
	long := make([]any, 1000)
	for _, text := range []string{"old.all(a, old.all(b, old.all(c, !(c in new))))", "old.all(a, !sameSet(old, new))"} {
		_, err := evalCondition(text, long, conditionNumbers(1000))
		assert.ErrorContains(t, err, "cost limit", text)
	}
	holds, err := evalCondition("old.all(a, a >= 0) && sameSet(old, new)", conditionNumbers(1000), conditionNumbers(1000))
	require.NoError(t, err)
	assert.True(t, holds)
}

func conditionNumbers(n int) []any {
	numbers := make([]any, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func TestConditionConcurrently(t *testing.T) {
	c := New("old < new")
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			holds, err := c.Eval(resource.NewProperty(float64(i)), resource.NewProperty(8.0), nil, nil)
			assert.NoError(t, err)
			assert.Equal(t, i < 8, holds)
		})
	}
	group.Wait()
}
