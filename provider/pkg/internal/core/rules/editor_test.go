package rules

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/condition"
)

func TestEditorSchemaAgreesWithTheParser(t *testing.T) {
	schema, err := jsonschema.Compile("../../../../../docs/holdfast.schema.json")
	require.NoError(t, err)
	fields := schema.Properties["rules"].Items.(*jsonschema.Schema).Ref.Properties
	assert.ElementsMatch(t, ruleKeys, slices.Collect(maps.Keys(fields)))
	assert.ElementsMatch(t, ruleOutcomes, fields["then"].Enum)

	entries := []map[string]any{{}}
	for key, choices := range map[string][]any{
		"resource": {"a:b:C", "a:b:C#d", "C", "holdfast:data", "holdfast:routine#d", "holdfast:date"},
		"property": {"d", nil},
		"when":     {"olds.a > news.a", true, " "},
		"then":     {"same", "update", "deny", "protect", "allow", "backup", "stale"},
		"run":      {[]any{"a", 1}, "a"},
		"timeout":  {"5m"},
		"reason":   {7, []any{}},
		"other":    {"x"},
	} {
		for _, entry := range entries {
			for _, choice := range choices {
				longer := maps.Clone(entry)
				longer[key] = choice
				entries = append(entries, longer)
			}
		}
	}
	files := []string{`null`, `{}`, `[]`, `{"rules": null}`, `{"rules": {}}`, `{"rules": [null]}`, `{"x-a": 1}`, `{"a": 1}`,
		`{"extends": ["a.yaml"]}`, `{"extends": "a.yaml"}`, `{"extends": [" "]}`, `{"extends": null}`}
	for _, entry := range entries {
		data, err := json.Marshal(map[string]any{"rules": []any{entry}})
		require.NoError(t, err)
		files = append(files, string(data))
	}
	for _, file := range files {
		var document any
		require.NoError(t, json.Unmarshal([]byte(file), &document))
		_, err := Parse("f", []byte(file))
		assert.Equal(t, err == nil, schema.Validate(document) == nil, "%s: %v", file, err)
	}
}

func TestTheGuidesRulesParse(t *testing.T) {
	page, err := os.ReadFile("../../../../../docs/guide.md")
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```yaml\r?\n(.*?)```").FindAllSubmatch(page, -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		_, err := Parse("guide.md", block[1])
		assert.NoError(t, err)
	}
}

func TestRulesReferenceIsTrue(t *testing.T) {
	page, err := os.ReadFile("../../../../../docs/rules.md")
	require.NoError(t, err)
	find := func(pattern string) [][]string {
		found := regexp.MustCompile(pattern).FindAllStringSubmatch(string(page), -1)
		require.NotEmpty(t, found, pattern)
		return found
	}
	for _, m := range find("(?s)```yaml\r?\n(.*?)```") {
		_, err := Parse("rules.md", []byte(m[1]))
		assert.NoError(t, err)
	}
	var documented []string
	for _, m := range find("(?m)^\\| `(same\\w+)` \\| [^|]+ \\| `([^`]+)`, `([^`]+)` \\| `([^`]+)`, `([^`]+)` \\|") {
		documented = append(documented, m[1])
		holds, err := condition.New(m[1]+"("+m[2]+", "+m[3]+") && !"+m[1]+"("+m[4]+", "+m[5]+")").
			Eval(resource.NewNullProperty(), resource.NewNullProperty(), nil, nil)
		require.NoError(t, err)
		assert.True(t, holds, m[0])
	}
	assert.Len(t, documented, 7)
}
