package remedies

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// matchesIn returns the first group of each match, in the Go files below a folder that are tests, or that are not.
func matchesIn(t *testing.T, folder string, tests bool, pattern string) (found []string) {
	require.NoError(t, filepath.WalkDir(harness.Root(folder), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") != tests {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(source, -1) {
			found = append(found, string(match[1]))
		}
		return err
	}))
	return found
}

// A remedy's effect begins with "to", "if" or "only if". A test takes it from the output with follow or remedy, here or
// where it needs a provider that this suite lacks.
func TestEveryRemedyIsFollowed(t *testing.T) {
	const effect = `"((?:to|if|only if) [^"]+)"`
	printed := slices.Concat(
		matchesIn(t, "provider/pkg/internal/core/explain", false, `(?m)^[^/\n]*?(?:[(:=,] ?|^\t+)`+effect),
		matchesIn(t, "provider/pkg/internal/command", false, `(?m)^[^/\n]*?(?:[(:=,] *|^\t+)`+effect))
	followed := matchesIn(t, "tests", true, `\b(?:follow|remedy)\((?:t, \w+, )?`+effect)
	require.Greater(t, len(printed), 30)
	for _, one := range printed {
		assert.True(t, slices.Contains(followed, one), "no test follows %q", one)
	}
	assert.Empty(t, matchesIn(t, "provider/pkg/internal", false, `Effect: "((?:[^tio]|t[^o]|i[^f]|o[^n])[^"]*)"`), "these begin otherwise")
}
