//go:build sdks

package sdks

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/holdfast-iac/holdfast/provider/pkg/declarations"
	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestEveryNameIsInTheSDK(t *testing.T) {
	for pkg, version := range pins(t) {
		t.Run(pkg, func(t *testing.T) {
			schema := schemaOf(t, pkg, version)
			t.Run("lists", func(t *testing.T) { checkLists(t, pkg, schema) })
			if declarations.For(pkg) != nil {
				t.Run("declarations", func(t *testing.T) { assert.NoError(t, check(t, pkg, declarations.For(pkg), schema)) })
			}
		})
	}
}

func TestEveryDeclarationsFileHasAnSDK(t *testing.T) {
	files, err := filepath.Glob(harness.Root("provider", "pkg", "declarations", "*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		assert.Contains(t, pins(t), strings.TrimSuffix(filepath.Base(file), ".yaml"), "add its SDK to requirements.txt")
	}
}

// A reference that schema.py fails to resolve stands for any value, and would let every name below it pass.
func TestAWrongNameIsFound(t *testing.T) {
	for pkg, entry := range map[string]string{
		"aws":           "aws:s3:BucketLifecycleConfiguration#rules[*].expiration.wrong",
		"aws-native":    "aws-native:logs:LogGroup#tags[*].wrong",
		"azure-native":  "azure-native:cosmosdb:SqlResourceSqlContainer#resource.wrong",
		"google-native": "google-native:storage:Bucket#lifecycle.rule[*].wrong",
		"kafka":         "kafka:index:Topic#wrong",
		"kubernetes":    "kubernetes:apps/v1:StatefulSet#spec.template.metadata.wrong",
	} {
		err := check(t, pkg, []byte(`destructive: ["`+entry+`"]`), schemaOf(t, pkg, pins(t)[pkg]))
		assert.ErrorContains(t, err, "has no input property", entry)
	}
}

// pins returns the version of each package.
func pins(t *testing.T) map[string]string {
	t.Helper()
	text, err := os.ReadFile("requirements.txt")
	require.NoError(t, err)
	versions := map[string]string{}
	for _, pin := range regexp.MustCompile(`(?m)^pulumi-(.+)==(.+)$`).FindAllStringSubmatch(string(text), -1) {
		versions[pin[1]] = pin[2]
	}
	require.NotEmpty(t, versions)
	return versions
}

// schemaOf returns the schema that an SDK gives. Its wheel stays in .cache/sdks.
func schemaOf(t *testing.T, pkg, version string) []byte {
	t.Helper()
	folder := harness.Root(".cache", "sdks")
	wheel := filepath.Join(folder, "pulumi_"+strings.ReplaceAll(pkg, "-", "_")+"-"+version+"-py3-none-any.whl")
	if _, err := os.Stat(wheel); err != nil {
		python(t, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary", ":all:", "--dest", folder, "pulumi-"+pkg+"=="+version)
	}
	return python(t, "schema.py", pkg, wheel)
}

func python(t *testing.T, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("python3", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%sThis needs Python 3.10 or later as python3, with pip. On Debian: apt install python3-pip", stderr.String())
	return out
}

// elsewhere matches the types that no SDK here has: those of the terraform-provider plugin, where Pulumi's package has
// no module index, and the custom resources of Kubernetes. `make test_wild` checks the first kind.
var elsewhere = regexp.MustCompile(`^(aws:index|azurerm|google\*?|\*:[\w.-]+):`)

// check checks a declarations file, without what it says of types that are elsewhere.
func check(t *testing.T, pkg string, text, schema []byte) error {
	t.Helper()
	var file map[string]any
	require.NoError(t, yaml.Unmarshal(text, &file))
	for key, value := range file {
		if entries, ok := value.([]any); ok {
			file[key] = withoutElsewhere(entries)
		}
	}
	text, err := json.Marshal(file)
	require.NoError(t, err)
	parsed, err := policy.ParseDeclarations(pkg, text)
	require.NoError(t, err)
	return parsed.Check(pkg, schema)
}

func withoutElsewhere(entries []any) []any {
	return slices.DeleteFunc(slices.Clone(entries), func(entry any) bool {
		if mapping, ok := entry.(map[string]any); ok {
			if selectors, ok := mapping["resource"].([]any); ok {
				left := withoutElsewhere(selectors)
				mapping["resource"] = left
				return len(left) == 0
			}
			entry = mapping["resource"]
		}
		selector, _ := entry.(string)
		return elsewhere.MatchString(selector)
	})
}

// checkLists checks what `holdfast types` prints against the SDK's types.
func checkLists(t *testing.T, pkg string, schema []byte) {
	t.Helper()
	var sdk struct{ Resources map[string]struct{} }
	require.NoError(t, json.Unmarshal(schema, &sdk))
	types, modules := map[string]bool{}, map[string]bool{}
	for token := range sdk.Resources {
		parts := strings.Split(token, ":")
		module, _, _ := strings.Cut(parts[1], "/")
		types[module+":"+parts[2]], modules[module] = true, true
	}
	out, err := exec.Command(harness.Holdfast(t), "types", pkg).Output()
	require.NoError(t, err)
	require.NotEmpty(t, out)
	var missing []string
	for line := range strings.Lines(string(out)) {
		_, token, _ := strings.Cut(strings.TrimSpace(line), "\t")
		_, short, _ := strings.Cut(token, ":")
		module, _, _ := strings.Cut(short, ":")
		// pulumi-openstack has only a few legacy tokens in index.
		ofPlugin := module == "index" && (!modules[module] || pkg == "openstack")
		ofOperator := strings.Contains(module, ".") && !modules[module]
		if !types[short] && !ofPlugin && !ofOperator {
			missing = append(missing, token)
		}
	}
	assert.Empty(t, slices.DeleteFunc(missing, func(token string) bool { return slices.Contains(unchecked(t), token) }),
		"the SDK has no such types; correct the list, or say in unchecked.txt where they are from")
}

func unchecked(t *testing.T) []string {
	t.Helper()
	text, err := os.ReadFile("unchecked.txt")
	require.NoError(t, err)
	return strings.Fields(regexp.MustCompile(`#.*`).ReplaceAllString(string(text), ""))
}
