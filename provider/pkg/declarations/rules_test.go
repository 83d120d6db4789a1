package declarations_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/holdfast-iac/holdfast/provider/pkg/declarations"
	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
)

// file is a declarations file as plain data, with its anchors resolved.
type file struct {
	Global      []string            `yaml:"global"`
	ChosenIDs   []string            `yaml:"chosenIds"`
	Identity    []string            `yaml:"identity"`
	Destructive []any               `yaml:"destructive"`
	Blank       []string            `yaml:"blank"`
	Rules       []map[string]string `yaml:"rules"`
}

type schemaResource struct {
	Aliases         []struct{ Type string }
	InputProperties map[string]struct{ WillReplaceOnChanges bool }
}

func parse(t *testing.T, name string) policy.Declarations {
	t.Helper()
	d, err := policy.ParseDeclarations(name+".yaml", declarations.For(name))
	require.NoError(t, err)
	return d
}

func openstackFile(t *testing.T) file {
	t.Helper()
	var f file
	require.NoError(t, yaml.Unmarshal(declarations.For("openstack"), &f))
	require.NotEmpty(t, f.Rules)
	return f
}

func openstackSchema(t *testing.T) []byte {
	t.Helper()
	data, err := os.ReadFile("../../cmd/pulumi-resource-openstack/schema.json")
	require.NoError(t, err)
	return data
}

func openstackResources(t *testing.T) map[string]schemaResource {
	t.Helper()
	var schema struct{ Resources map[string]schemaResource }
	require.NoError(t, json.Unmarshal(openstackSchema(t), &schema))
	require.NotEmpty(t, schema.Resources)
	return schema.Resources
}

func TestEveryFileIsEmbeddedAndParses(t *testing.T) {
	paths, err := filepath.Glob("*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		name := strings.TrimSuffix(path, ".yaml")
		assert.NotEmpty(t, declarations.For(name), name)
		parse(t, name)
	}
}

func TestOtherProvidersHaveNoFile(t *testing.T) {
	for _, name := range []string{"acme", "", "../rules/openstack", "openstack.yaml"} {
		assert.Nil(t, declarations.For(name), name)
	}
}

func TestOpenStackNamesExist(t *testing.T) {
	assert.NoError(t, parse(t, "openstack").Check("openstack", openstackSchema(t)))
}

func TestOpenStackIdentityForcesReplacement(t *testing.T) {
	resources := openstackResources(t)
	for _, entry := range openstackFile(t).Identity {
		token, property, _ := strings.Cut(entry, "#")
		assert.True(t, resources[token].InputProperties[property].WillReplaceOnChanges, entry)
	}
}

// Keystone answers in every region, so a type in neither list could lose a real change of region.
func TestEveryKeystoneTypeIsDecided(t *testing.T) {
	f := openstackFile(t)
	for token := range openstackResources(t) {
		if strings.HasPrefix(token, "openstack:identity/") {
			assert.NotEqual(t, slices.Contains(f.Global, token), slices.Contains(f.ChosenIDs, token),
				"%s must be in either global or chosenIds", token)
		}
	}
}

func TestLegacyTokensMatchTheirSuccessors(t *testing.T) {
	f := openstackFile(t)
	lists := map[string][]string{
		"global": f.Global, "chosenIds": f.ChosenIDs, "identity": f.Identity,
		"blank": f.Blank,
	}
	for _, entry := range f.Destructive {
		if selector, ok := entry.(string); ok {
			lists["destructive"] = append(lists["destructive"], selector)
		}
	}
	for _, r := range f.Rules {
		lists["rules"] = append(lists["rules"], r["resource"]+"#"+r["property"]+" when "+r["when"])
	}
	declared := func(token string) (found []string) {
		for key, entries := range lists {
			for _, entry := range entries {
				if entryToken, rest, _ := strings.Cut(entry, "#"); entryToken == token {
					found = append(found, key+" "+rest)
				}
			}
		}
		return found
	}
	pairs := 0
	for token, r := range openstackResources(t) {
		for _, alias := range r.Aliases {
			assert.ElementsMatch(t, declared(token), declared(alias.Type), "%s and %s", token, alias.Type)
			pairs++
		}
	}
	assert.NotZero(t, pairs)
}
