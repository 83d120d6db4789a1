package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const (
	ownRule   = "- {resource: '**::db', then: deny} # ours\n"
	appended  = "- resource: holdfast:data\n  then: protect\n- resource: holdfast:routine\n  then: allow\n"
	flowRules = `{"resource": "holdfast:data", "then": "protect"}, {"resource": "holdfast:routine", "then": "allow"}`
)

func indented(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n  ") + "\n"
}

func TestTheDefaultRulesGoLastAndAllElseStays(t *testing.T) {
	utf16 := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		require.NoError(t, err)
		return encoded
	}
	const own = "# Why.\nrules:\n" + ownRule
	for before, want := range map[string]string{
		own:                           own + appended,
		strings.TrimSuffix(own, "\n"): own + appended,
		own + "...\n":                 own + appended + "...\n",
		"\ufeff" + own:                "\ufeff" + own + appended,
		"# caf\xe9\n" + own:           "# caf\xe9\n" + own + appended,
		utf16(own):                    utf16(own + appended),
		"rules:\n  " + ownRule:        "rules:\n" + indented(ownRule+appended),
		"rules:\n  # - resource: x\n": "rules:\n  # - resource: x\n" + indented(appended),
		"rules: [] # none\n":          "rules: # none\n" + indented(appended),
		"# Nothing yet.\n":            "# Nothing yet.\nrules:\n" + indented(appended),
		"rules: [{resource: 'a:b:C', then: deny}] # [x]\n": "rules: [{resource: 'a:b:C', then: deny}, " + flowRules + "] # [x]\n",
		`{"rules": []}`: `{"rules": [` + flowRules + `]}`,
		"rules:\n- {resource: holdfast:routine, then: allow}\n": "rules:\n- {resource: holdfast:routine, then: allow}\n- resource: holdfast:data\n  then: protect\n",
	} {
		after, err := appendMissingDefaults(before, "")
		require.NoError(t, err, before)
		assert.Equal(t, want, after)
		again, err := appendMissingDefaults(after, "")
		require.NoError(t, err, after)
		assert.Equal(t, after, again)
	}
}

func TestADefaultThatASharedFileHasIsNotAddedAndIsSummedUp(t *testing.T) {
	const own = "extends: [shared.yaml]\n"
	dir := t.TempDir()
	path := filepath.Join(dir, "holdfast.yaml")
	require.NoError(t, os.WriteFile(path, []byte(own), 0o600))
	for shared, want := range map[string]string{
		appended: own,
		ownRule:  own + "rules:\n" + indented(appended),
		"- {resource: holdfast:data, then: protect}": own + "rules:\n  - resource: holdfast:routine\n    then: allow\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "shared.yaml"), []byte("rules:\n"+shared), 0o600))
		after, err := appendMissingDefaults(own, path)
		require.NoError(t, err)
		assert.Equal(t, want, after)
		inForce, err := withSharedRules(after, path)
		require.NoError(t, err)
		assert.Contains(t, summary(inForce)[0], "Protected: whatever holds data")
	}
}
