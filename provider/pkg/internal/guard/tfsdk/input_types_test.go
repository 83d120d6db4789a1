package tfsdk

import (
	"encoding/json"
	"testing"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/typechecker"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const typedProperties = `{
	"description": {"type": "string", "description": "PROSE \"quoted\" \u00e9", "default": {"type": "array"}},
	"flag":   {"type": "boolean"},
	"size":   {"type": "integer"},
	"tags":   {"type": "array", "items": {"type": "string"}},
	"labels": {"type": "object", "additionalProperties": {"type": "array", "items": {"$ref": "#/types/tuned:index/Block:Block"}}},
	"block":  {"$ref": "#/types/tuned:index/Block:Block"},
	"tier":   {"$ref": "#/types/tuned:index/Tier:Tier"},
	"either": {"type": "string", "oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]},
	"any":    {"$ref": "pulumi.json#/Any"},
	"gr\u00f6\u00dfe": {"type": "number"}
}`

const typedSchema = `{
	"name": "tuned",
	"config": {"variables": ` + typedProperties + `},
	"resources": {"` + tunedToken + `": {"description": "PROSE", "inputProperties": ` + typedProperties + `, "properties": {"PROSE": {"type": "string"}}}},
	"types": {
		"tuned:index/Block:Block": {"type": "object", "properties": ` + typedProperties + `},
		"tuned:index/Tier:Tier": {"type": "string", "enum": [{"value": "gold", "description": "PROSE"}]}
	},
	"functions": {"tuned:index/getThing:getThing": {"description": "PROSE"}}
}`

func TestInputTypesKeepAllThatTheTypeCheckerReads(t *testing.T) {
	small := inputTypes([]byte(typedSchema))
	assert.NotContains(t, string(small), "PROSE")
	var whole, cut pschema.PackageSpec
	require.NoError(t, json.Unmarshal([]byte(typedSchema), &whole))
	require.NoError(t, json.Unmarshal(small, &cut))

	failures := 0
	values := []any{"text", 1, true, []any{"text"}, []any{[]any{}}, map[string]any{"size": true}, map[string]any{"a": []any{map[string]any{"flag": 1}}}}
	for name := range whole.Config.Variables {
		for _, value := range values {
			inputs := resource.NewPropertyMapFromMap(map[string]any{name: value})
			want := typechecker.New(whole, false).ValidateInputs(tunedToken, inputs)
			assert.Equal(t, want, typechecker.New(cut, false).ValidateInputs(tunedToken, inputs), "%v", inputs)
			assert.Equal(t, typechecker.New(whole, true).ValidateConfig(inputs), typechecker.New(cut, true).ValidateConfig(inputs), "%v", inputs)
			failures += len(want)
		}
	}
	assert.Greater(t, failures, 20, "the values should often have the wrong type")
}

func TestInputTypesLeaveWhatIsNotASchemaToTheBridge(t *testing.T) {
	for _, text := range [][]byte{nil, {}, []byte("[]"), []byte(`{"resources": 1}`), []byte(typedSchema[:200])} {
		assert.Equal(t, text, inputTypes(text))
	}
}
