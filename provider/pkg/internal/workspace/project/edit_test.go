package project

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"
)

var two = Shims{Runtime: "go", Providers: []Plugin{{Name: "aws", Version: "7.1.0"}, {Name: "aws"}}}

const (
	head    = "name: app\nruntime: go\n"
	entries = "- {name: aws, version: 7.1.0, path: .holdfast/aws@7.1.0}\n- {name: aws, path: .holdfast/aws}\n"
)

var layouts = map[string]string{
	"plain":             head,
	"comments":          "# top\nname: app # why\n\n# more\nruntime: go\n# end\n",
	"no last break":     "name: app\nruntime: go",
	"CRLF":              "name: app\r\nruntime: go\r\n",
	"CRLF, no last":     "name: app\r\nruntime: go",
	"byte order mark":   "\ufeff" + head,
	"indented":          "  name: app\n  runtime: go\n",
	"document marks":    "---\n" + head + "...\n",
	"two documents":     head + "---\nother: 1\n",
	"open text":         head + "description: |\n  text",
	"kept breaks":       head + "description: |+\n  text\n\n",
	"anchors":           head + "variables:\n  a: &a {x: 1}\n  b: *a\n  c: {<<: *a}\n",
	"dash alone":        head + "plugins:\n  providers:\n    -\n      name: a\n      path: ./a\n",
	"other kinds":       head + "plugins:\n    analyzers:\n        - {name: a, path: a}\n",
	"own providers":     head + "plugins:\n  providers: # mine\n    # first\n    - name: a\n      path: ./a\n",
	"unindented list":   head + "plugins:\n  providers:\n  - name: a\n    path: ./a\n",
	"own host":          head + "plugins:\n  languages:\n    - {name: go, path: ./host}\n",
	"flow map":          head + "plugins: {}\n",
	"flow list":         head + "plugins:\n  providers: []\n",
	"flow with own":     head + "plugins: {providers: [{name: é, path: a}]}\n",
	"JSON":              "{\n\t\"name\": \"app\",\n\t\"runtime\": \"go\"\n}\n",
	"JSON with plugins": `{"name":"äpp","plugins":{"providers":[]}}`,
	"JSON with own":     `{"name": "app", "plugins": {"providers": [{"name": "a", "path": "a"}]}}`,
}

// checkRoundTrip requires that Pulumi's own types see the entries first, and that they leave without a trace.
func checkRoundTrip(t *testing.T, text, edited string) {
	var found struct {
		Plugins struct{ Providers, Languages []any }
	}
	require.NoError(t, yaml.Unmarshal([]byte(edited), &found), edited)
	require.Subset(t, found.Plugins.Providers, []any{
		map[string]any{"name": "aws", "version": "7.1.0", "path": ".holdfast/aws@7.1.0"},
		map[string]any{"name": "aws", "path": ".holdfast/aws"},
	}, edited)
	require.Equal(t, map[string]any{"name": "go", "path": ".holdfast/_program"}, found.Plugins.Languages[0], edited)
	again, err := WithShims(edited, two)
	require.NoError(t, err)
	require.Equal(t, edited, again)
	undone, err := WithShims(edited, Shims{})
	require.NoError(t, err)
	require.Equal(t, text, undone)
}

func TestEveryLayoutComesBackByteForByte(t *testing.T) {
	for name, text := range layouts {
		t.Run(name, func(t *testing.T) {
			edited, err := WithShims(text, two)
			require.NoError(t, err)
			for _, first := range []Shims{{Providers: two.Providers[1:]}, {Runtime: "go"}, {Runtime: "python"}} {
				earlier, err := WithShims(text, first)
				require.NoError(t, err)
				later, err := WithShims(earlier, two)
				require.NoError(t, err)
				checkRoundTrip(t, text, later)
			}
			assert.Equal(t, json.Valid([]byte(text)), json.Valid([]byte(edited)), edited)
			if strings.Contains(text, "\r") {
				assert.NotRegexp(t, "[^\r]\n", edited)
			}
		})
	}
}

func TestTheEntriesReadWell(t *testing.T) {
	edited, err := WithShims(head, two)
	require.NoError(t, err)
	assert.Equal(t, head+"plugins: # holdfast init\n  languages: # holdfast init\n    - {name: go, path: .holdfast/_program}\n"+
		"  providers: # holdfast init\n    "+strings.Replace(entries, "\n-", "\n    -", 1), edited)
}

func TestLaterEditsSurviveAnUndo(t *testing.T) {
	edited, err := WithShims(head, two)
	require.NoError(t, err)
	for later, want := range map[string]string{
		"main: src\n":                        head + "main: src\n",
		"  analyzers: []\n":                  head + "plugins: # holdfast init\n  analyzers: []\n",
		"    - {name: mine, path: ./mine}\n": head + "plugins: # holdfast init\n  providers: # holdfast init\n    - {name: mine, path: ./mine}\n",
	} {
		undone, err := WithShims(edited+later, Shims{})
		require.NoError(t, err)
		assert.Equal(t, want, undone)
	}
	formatted := strings.NewReplacer("{", "{\n        ", "}", " }").Replace(edited)
	undone, err := WithShims(formatted, Shims{})
	require.NoError(t, err)
	assert.Equal(t, head, undone)
}

func TestAFileThatALibraryRewroteLosesItsEmptyKeys(t *testing.T) {
	const (
		block = "  - name: aws\n    path: .holdfast/aws@7.1.0\n    version: 7.1.0\n  - name: aws\n    path: .holdfast/aws\n"
		flow  = "  - {name: aws, path: .holdfast/aws}\n"
		own   = "  - name: a\n    path: ./a\n"
		start = "plugins:\n  providers:\n"
		other = "options:\n  providers:\n  - a\n"
	)
	for text, want := range map[string]string{
		start + block + head:                       head,
		head + other + start + flow:                head + other,
		head + start + block + own:                 head + start + own,
		head + start + block + "  analyzers: []\n": head + "plugins:\n  analyzers: []\n",
	} {
		undone, err := WithShims(text, Shims{})
		require.NoError(t, err, text)
		assert.Equal(t, want, undone)
		edited, err := WithShims(text, Shims{Providers: []Plugin{{Name: "b"}}})
		require.NoError(t, err, text)
		assert.NotContains(t, edited, "aws")
	}
}

func TestWhatCannotBeEditedIsNamed(t *testing.T) {
	for text, says := range map[string]string{
		"":                    "empty",
		"a: 1\rb: 2\r":        "CR alone",
		"name: [":             "line 1",
		"\xff\xfea\x00:\x00":  "UTF-8",
		head + "plugins: ~\n": "no safe place",
		head + "x: &p {providers: []}\nplugins: *p\n":                          "alias",
		head + "plugins: &p\n  providers: []\nx: *p\n":                         "anchor",
		head + "x: &p {plugins: {analyzers: [a]}}\n<<: *p\n":                   "merge",
		head + "plugins:\n  providers:\n    - path: >-\n        .holdfast/b\n": "by hand, and each of those two keys",
	} {
		_, err := WithShims(text, two)
		assert.ErrorContains(t, err, says, text)
	}
}

func TestPluginsSortFromTheHighestVersion(t *testing.T) {
	var last Plugin
	for _, text := range []string{"a@10.0.0", "a@9.0.0", "a@9.0.0-beta", "a@0.0.0", "a", "b@11.0.0"} {
		p, err := ParseNameAtVersion(text)
		require.NoError(t, err)
		assert.Negative(t, last.Compare(p), text)
		last = p
	}
	for _, text := range []string{"", "../a", "a b", "-a", "a@../1", "a@latest"} {
		_, err := ParseNameAtVersion(text)
		assert.Error(t, err, text)
	}
}

func FuzzWithShims(f *testing.F) {
	for _, text := range layouts {
		f.Add(text)
	}
	f.Add(byteOrderMark + byteOrderMark + "a:")
	f.Fuzz(func(t *testing.T, text string) {
		// A key with nothing under it, which Pulumi rejects, does not come back.
		bare, err := WithShims(text, Shims{})
		if err != nil || newList("providers", "a").removals(bare)[0] != bare || newList("languages", "a").removals(bare)[0] != bare {
			return
		}
		if edited, err := WithShims(bare, two); err == nil {
			checkRoundTrip(t, bare, edited)
		}
	})
}
