package plan

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

// Each suggestion, as it is shown, must reach the shell or the YAML parser as a selector for its resource.
func TestSuggestionsWorkWhateverTheName(t *testing.T) {
	for _, name := range []string{
		"db", "bob's db", `a"b\c`, "$(echo x) `echo y`; echo z", "a,b#c*", "${{ secrets.X }}", "line\n::error::x", "\x1b[2J\u202e",
		"trailing ", "a::b", "データ", "}, then: replace, x: {", strings.Repeat("é", 3000),
	} {
		path := resource.PropertyPath{"tags", name}
		entry := stepOf("replace", name, replacing(path.String()))
		urn := resource.URN(urnOf(name))
		covers := func(text string) {
			selector, err := rules.ParseSelector(text)
			require.NoError(t, err)
			assert.True(t, selector.Covers(urn, path), "%q", text)
		}
		settings := 0
		for _, remedy := range checked(t, document(entry)).Changes[0].Remedies {
			shown := prose.Printable(remedy.Setting)
			assert.NotContains(t, shown, "${")
			switch {
			case shown == "":
				continue
			case strings.HasPrefix(shown, "{"):
				var rule struct{ Resource, Then string }
				require.NoError(t, yaml.Unmarshal([]byte(shown), &rule))
				assert.Equal(t, "keep", rule.Then)
				covers(rule.Resource)
			case strings.HasPrefix(shown, "--allow "):
				assert.Equal(t, report.Passed, checked(t, document(entry), shellWord(t, shown[len("--allow "):])).Status)
			default:
				_, value, _ := strings.Cut(shellWord(t, shown), "=")
				for selector := range strings.SplitSeq(value, ",") {
					covers(selector)
				}
			}
			settings++
		}
		assert.Equal(t, 2, settings, "%q", name)
	}
}

// shellWord requires that a shell reads the text as one word, and returns it.
func shellWord(t *testing.T, text string) string {
	t.Helper()
	out, err := exec.Command("sh", "-c", `set -- `+text+`; test $# = 1 && printf %s "$1"`).Output()
	require.NoError(t, err, text)
	return string(out)
}
