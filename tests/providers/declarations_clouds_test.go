//go:build wild

package providers

import (
	"encoding/json"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/holdfast-iac/holdfast/provider/pkg/declarations"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestCloudDeclarationsNameWhatTheSchemasHave(t *testing.T) {
	for _, name := range []string{"aws", "azurerm", "digitalocean", "google"} {
		t.Run(name, func(t *testing.T) { checkNames(t, name, withoutOfficialTokens(t, name), terraformSchema(t, name)) })
	}
	t.Run("kubernetes", func(t *testing.T) {
		checkNames(t, "kubernetes", withoutOfficialTokens(t, "kubernetes"), schemaOf(harness.New(t), harness.KubernetesPlugin(t)))
	})
}

// Every type of the terraform-provider plugin is in the module index. pulumi-aws, -azure and -gcp have none there.
// Nor has a schema the kinds of an operator.
var officialToken = regexp.MustCompile(`^((aws|azure|gcp):([^i*]|i[^n])|\*:[\w.-]+:)`)

func withoutOfficialTokens(t *testing.T, name string) []byte {
	t.Helper()
	var file map[string]any
	require.NoError(t, yaml.Unmarshal(declarations.For(name), &file))
	for key, value := range file {
		if entries, ok := value.([]any); ok {
			file[key] = withoutOfficial(entries)
		}
	}
	data, err := json.Marshal(file)
	require.NoError(t, err)
	return data
}

func withoutOfficial(entries []any) []any {
	return slices.DeleteFunc(slices.Clone(entries), func(entry any) bool {
		rule, isRule := entry.(map[string]any)
		if several, ok := rule["resource"].([]any); ok {
			rule["resource"] = withoutOfficial(several)
			return len(rule["resource"].([]any)) == 0
		} else if isRule {
			entry = rule["resource"]
		}
		return officialToken.MatchString(entry.(string))
	})
}
