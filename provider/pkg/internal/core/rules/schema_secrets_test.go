package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnInputIsSecretIfAnyPartOfItIs(t *testing.T) {
	names := NewSchemaChecker("a", func() ([]byte, error) {
		return []byte(`{"name": "a", "resources": {"a:b:C": {"properties": {"key": {"secret": true}}, "inputProperties": {
			"name": {"type": "string"}, "key": {"type": "string"}, "tree": {"$ref": "#/types/a:b:Tree"},
			"users": {"type": "array", "items": {"$ref": "#/types/a:b:User"}}}}},
		"types": {"a:b:Tree": {"properties": {"next": {"$ref": "#/types/a:b:Tree"}}}, "a:b:User": {"properties": {"password": {"secret": true}}}}}`), nil
	}, nil)
	found, err := names.SecretInputs("a:b:C")
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"key", "users"}, found)
}
