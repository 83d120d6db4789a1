package rules

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
)

const (
	// MaxBytes is the limit on a file.
	MaxBytes         = 1 << 20
	maxPropertyBytes = 4096
	// maxValues counts each alias as all that it stands for.
	maxValues = 100_000
)

// parseYAML returns the file's only document, or nil if it is empty or cannot be read.
func (r *reader) parseYAML(data []byte) *yaml.Node {
	if len(data) > MaxBytes {
		r.add(0, r.name, "the file is larger than the limit of 1 MiB")
		return nil
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		r.add(0, r.name, "the file is not text: "+err.Error())
		return nil
	}
	text := blankLine.ReplaceAllString(forLibrary.Replace(string(data)), "")
	if before, _, found := strings.Cut(text, "\x00"); found {
		r.failf(1+strings.Count(before, "\n"), "the file holds a NUL byte; save it as UTF-8")
		return nil
	}
	r.lines, r.text, r.lineStarts = strings.Split(text, "\n"), []rune(text), []int{0}
	for i, char := range r.text {
		if strings.ContainsRune("\n\u0085\u2028\u2029", char) { // The library takes each for the end of a line.
			r.lineStarts = append(r.lineStarts, i+1)
		}
	}
	documents, err := documentsIn(r.lines)
	if err != nil {
		// The library names the line on which the surrounding block starts, or none.
		line := sort.Search(len(r.lines), func(count int) bool {
			_, earlier := documentsIn(r.lines[:count])
			return earlier != nil && earlier.Error() == err.Error()
		})
		r.failf(line, "not valid YAML: %s%s", errorPrefix.ReplaceAllString(err.Error(), ""), r.syntaxHint(line))
		return nil
	}
	if len(documents) > 1 {
		r.failf(documents[1].Line, "a second YAML document starts here; put all rules in one list, with no --- between")
	}
	return append(documents, nil)[0]
}

// questionMark stands in for one while the library reads, since that ends a text in braces at it, as YAML 1.2 does not.
const questionMark = "\ue000"

var (
	forLibrary = strings.NewReplacer("\r\n", "\n", "\r", "\n", "%YAML 1.2", "%YAML 1.1", "?", questionMark)
	// The library takes no tab even on a blank line, or before a comment.
	blankLine   = regexp.MustCompile(`(?m)^ *\t[ \t]*(#.*)?$`)
	errorPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
)

// documentsIn leaves out the empty ones.
func documentsIn(lines []string) (found []*yaml.Node, _ error) {
	decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines, "\n")))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			found = append(found, root)
		}
	}
}

func (r *reader) syntaxHint(line int) string {
	var text string
	if 0 < line && line <= len(r.lines) {
		text = r.lines[line-1]
	}
	indent := text[:len(text)-len(strings.TrimLeft(text, " \t-"))]
	_, value, _ := strings.Cut(text, ": ")
	switch {
	case strings.Contains(indent, "\t"):
		return "; indent with spaces, not tabs"
	case strings.Contains(text, "\u00a0"), 1 < line && line <= len(r.lines) && strings.Contains(r.lines[line-2], "\u00a0"):
		return prose.NoBreakSpace
	case strings.HasPrefix(text, "```"):
		return "; remove the Markdown fence"
	case strings.Contains(value, ": ") || strings.IndexAny(strings.TrimSpace(value), "*!&'\"[{@`%") == 0:
		return "; put the whole value in quotes, since it starts with a symbol or holds a colon and a space"
	}
	return "; check the indentation, quotes and brackets here and on the line before"
}

const (
	maxFaults     = 100
	maxFaultRunes = 1000
)

// faults collects what is wrong with a file, so that one run shows all of it.
type faults struct {
	list []fault
}

type fault struct {
	line int // only for the order
	text string
}

func (f *faults) add(line int, source, message string) {
	// An alias repeats the faults of its anchor.
	found := fault{line, prose.Printable(fmt.Sprintf("%s: %.*s", source, maxFaultRunes, message))}
	if !f.full() && !slices.Contains(f.list, found) {
		f.list = append(f.list, found)
	}
}

func (f *faults) full() bool { return len(f.list) > maxFaults }

func (f *faults) err() error {
	if len(f.list) == 0 {
		return nil
	}
	slices.SortStableFunc(f.list, func(a, b fault) int { return cmp.Compare(a.line, b.line) })
	lines := make([]string, len(f.list))
	for i, found := range f.list {
		lines[i] = found.text
	}
	if f.full() {
		lines[maxFaults] = fmt.Sprintf("and more: only %d faults are shown", maxFaults)
	}
	return errors.New(strings.Join(lines, "\n"))
}
