package rules

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWipeGoesByItsCondition(t *testing.T) {
	d, err := ParseDeclarations("cloud.yaml", []byte(`
destructive:
  - cloud:index:Log#image
  - {resource: ["cloud:index:Log#days", "cloud:index:Log#spec.ttl"], when: "shorter(new, old)", reason: older events are deleted}
  - {resource: "cloud:index:Log#columns[*]", when: "new == null"}
  - {resource: "cloud:index:Log#broken", when: "new > 0"}
  - resource: cloud:index:Log#template
    when: cel.bind(now, parse(new), parse(old).exists(key, !(key in now) && holdsData(parse(old)[key].?type.orValue(''))))
`))
	require.NoError(t, err)
	type obj = map[string]any
	unknown := resource.Computed{Element: resource.NewProperty("")}
	const table = "{\n\t\"a\": {\"type\": \"aws-native:DynamoDB:Table\"}, \"b\": {}}"
	for _, c := range []struct {
		key      string
		old, new any
		want     string
	}{
		{"image", "a", unknown, "wipe"},
		{"days", 30, 7, "wipe"}, {"days", 7, 30, ""}, {"days", 7, nil, ""}, {"days", nil, 7, ""}, {"days", "30", 7.5, "wipe"},
		{"days", 30, unknown, "unknown"}, {"days", "forever", "7d", ""}, {"days", true, false, ""},
		{"days", "604800s", "6d", "wipe"}, {"days", "P1M", "PT1M", "wipe"}, {"days", "P1DT12H", "37h", ""}, {"days", "1h30m", "1h", "wipe"},
		{"spec", obj{"ttl": 2, "size": 1}, obj{"ttl": 1}, "wipe"}, {"spec", obj{"ttl": 2}, obj{"ttl": 2, "size": unknown}, ""},
		{"spec", obj{"ttl": 2}, unknown, "unknown"},
		{"columns", []any{"a", "b"}, []any{"b"}, "wipe"}, {"columns", []any{"a"}, []any{"b", "a"}, ""}, {"columns", []any{"a"}, nil, "wipe"},
		{"broken", 1, nil, "wipe"},
		{"template", table, "b: {name: !Ref x, list: !GetAtt [a, b]}", "wipe"}, {"template", table, "a: {}", ""},
		{"template", table, "{", "wipe"}, {"template", table, unknown, "unknown"},
	} {
		olds, news := resource.NewPropertyMapFromMap(obj{c.key: c.old}), resource.NewPropertyMapFromMap(obj{c.key: c.new})
		got := ""
		for _, w := range d.WipesAmong("urn:pulumi:a::b::cloud:index:Log::it", []resource.PropertyPath{{c.key}}, olds, nil, news) {
			got = map[bool]string{false: "wipe", true: "unknown"}[w.DependsOnUnknown]
		}
		assert.Equal(t, c.want, got, "%v", c)
	}
}
