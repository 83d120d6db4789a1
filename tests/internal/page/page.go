// Package page gives tests the code blocks of the manual, so that they run what a reader would copy.
package page

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// Read returns a page of docs/.
func Read(t testing.TB, name string) string {
	t.Helper()
	page, err := os.ReadFile(harness.Root("docs", name))
	require.NoError(t, err)
	return string(page)
}

// Section returns what stands under one of a page's second-level headings.
func Section(t testing.TB, name, title string) string {
	t.Helper()
	_, rest, found := strings.Cut(Read(t, name), "\n## "+title+"\n")
	require.True(t, found, "docs/%s has no section %q", name, title)
	section, _, _ := strings.Cut(rest, "\n## ")
	return section
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// Prose returns some Markdown without its code blocks.
func Prose(markdown string) string { return fenced.ReplaceAllString(markdown, "") }

// Blocks hands out code blocks in order.
type Blocks struct {
	t    testing.TB
	left [][]string
}

// BlocksOf returns those of some Markdown, and fails the test if one is left unused.
func BlocksOf(t testing.TB, markdown string) *Blocks {
	b := &Blocks{t: t, left: fenced.FindAllStringSubmatch(markdown, -1)}
	t.Cleanup(func() {
		if !t.Failed() {
			assert.Empty(t, b.left, "the page has blocks that no test runs")
		}
	})
	return b
}

// Next returns the next block, which must be in the language.
func (b *Blocks) Next(language string) string {
	b.t.Helper()
	require.NotEmpty(b.t, b.left, "the page lacks a %s block", language)
	block := b.left[0]
	b.left = b.left[1:]
	require.Equal(b.t, language, block[1], block[0])
	return block[2]
}

// Program returns the next block as a whole Pulumi.yaml.
func (b *Blocks) Program() string {
	b.t.Helper()
	return "name: " + harness.Project + "\nruntime: yaml\n" + b.Next("yaml")
}

// Diff returns the texts before and after the next block, a diff.
func (b *Blocks) Diff() (before, after string) {
	b.t.Helper()
	return Sides(b.Next("diff"))
}

// Sides returns the texts before and after a diff.
func Sides(diff string) (before, after string) {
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
