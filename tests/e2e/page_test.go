package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func readPage(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile(harness.Root("docs", name))
	require.NoError(t, err)
	return string(page)
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// blocks hands out the code blocks of some Markdown in order, and fails the test if one is left unused.
type blocks struct {
	t    *testing.T
	left [][]string
}

func blocksOf(t *testing.T, markdown string) *blocks {
	b := &blocks{t: t, left: fenced.FindAllStringSubmatch(markdown, -1)}
	t.Cleanup(func() {
		if !t.Failed() {
			assert.Empty(t, b.left, "the page has blocks that no test runs")
		}
	})
	return b
}

func (b *blocks) next(language string) string {
	b.t.Helper()
	require.NotEmpty(b.t, b.left, "the page lacks a %s block", language)
	block := b.left[0]
	b.left = b.left[1:]
	require.Equal(b.t, language, block[1], block[0])
	return block[2]
}

// sides returns the texts before and after a diff.
func sides(diff string) (before, after string) {
	for line := range strings.Lines(diff) {
		text := line
		if line != "\n" {
			text = line[1:]
		}
		if line[0] != '+' {
			before += text
		}
		if line[0] != '-' {
			after += text
		}
	}
	return before, after
}
