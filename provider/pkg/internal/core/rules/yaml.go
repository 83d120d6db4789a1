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

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/condition"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
)

const (
	MaxFileBytes      = 1 << 20
	maxPropertyBytes  = 4096
	maxExpandedValues = 100_000
)

func (r *reader) onlyDocument(data []byte) *yaml.Node {
	if len(data) > MaxFileBytes {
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
	documents, err := nonEmptyDocuments(r.lines)
	if err != nil {
		// The library names the line on which the surrounding block starts, or none.
		line := sort.Search(len(r.lines), func(count int) bool {
			_, earlier := nonEmptyDocuments(r.lines[:count])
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

func nonEmptyDocuments(lines []string) (found []*yaml.Node, _ error) {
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
	lines := slice.Map(f.list, func(found fault) string { return found.text })
	if f.full() {
		lines[maxFaults] = fmt.Sprintf("and more: only %d faults are shown", maxFaults)
	}
	return errors.New(strings.Join(lines, "\n"))
}

// A yamlNode is a YAML value with its aliases and merges resolved. The library's decoder is no use
// here: it stops at the first fault, forgets lines, and drops the ! of an unquoted condition as a tag.
type yamlNode struct {
	kind    yamlKind
	line    int
	text    string
	items   []*yamlNode
	entries []yamlEntry
	weight  int // how many values it stands for, with aliases expanded
}

type yamlEntry struct {
	key   string
	line  int
	value *yamlNode
}

type yamlKind string

const (
	yamlNull    yamlKind = "empty"
	yamlText    yamlKind = "text"
	yamlList    yamlKind = "a list"
	yamlMapping yamlKind = "a mapping"
	yamlBroken  yamlKind = "broken" // its fault is already reported
)

type reader struct {
	faults
	name  string
	lines []string
	// text is the file, and lineStarts has where each of its lines starts.
	text         []rune
	lineStarts   []int
	anchors      map[*yaml.Node]*yamlNode
	conditions   map[string]*condition.Condition
	declarations bool // the file is a provider's, whose conditions are compiled only when first used
	overweight   bool
	weight       int // of the whole file
}

func newReader(name string) *reader {
	return &reader{name: name, anchors: map[*yaml.Node]*yamlNode{}, conditions: map[string]*condition.Condition{}}
}

func (r *reader) source(line int) string { return fmt.Sprintf("%s:%d", r.name, line) }

func (r *reader) failf(line int, format string, args ...any) {
	r.add(line, r.source(line), fmt.Sprintf(format, args...))
}

// bareTag matches the start of a value that has a bare !. The library drops that tag, which would invert a condition.
var bareTag = regexp.MustCompile(`^(&\S+(\s+#.*)*\s+)?!`)

func (r *reader) hasForeignTag(node *yaml.Node) bool {
	if node.Style&yaml.TaggedStyle != 0 {
		return node.Tag != "!!str"
	}
	if node.Kind != yaml.ScalarNode || node.Line > len(r.lineStarts) {
		return false
	}
	rest := r.text[min(r.lineStarts[node.Line-1]+node.Column-1, len(r.text)):]
	start := string(rest[:min(len(rest), 1)])
	behindAnchor := start == "&" && bareTag.MatchString(string(rest[:min(len(rest), condition.MaxBytes)]))
	return start == "!" || behindAnchor
}

func (r *reader) resolve(node *yaml.Node) *yamlNode {
	if node == nil {
		return &yamlNode{kind: yamlNull, line: 1}
	}
	n := &yamlNode{kind: yamlBroken, line: node.Line, weight: 1}
	switch {
	case r.hasForeignTag(node):
		r.failf(n.line, "YAML reads a leading ! as a tag; put the whole value in quotes")
	case node.Kind == yaml.AliasNode && r.anchors[node.Alias] == nil:
		r.failf(n.line, "the alias *%s lies inside its own anchor", node.Value)
	case node.Kind == yaml.AliasNode:
		return r.anchors[node.Alias]
	case node.Tag == "!!null":
		n.kind = yamlNull
	case node.Kind == yaml.ScalarNode:
		n.kind, n.text = yamlText, strings.ReplaceAll(node.Value, questionMark, "?")
	case node.Kind == yaml.SequenceNode:
		n.kind = yamlList
		for _, value := range node.Content {
			item := r.resolve(value)
			n.items, n.weight = append(n.items, item), n.weight+item.weight
		}
	default:
		r.resolveMapping(n, node.Content)
	}
	if node.Anchor != "" {
		r.anchors[node] = n
	}
	if n.weight > maxExpandedValues && !r.overweight {
		r.overweight = true
		r.failf(n.line, "with its aliases expanded, the file is past the limit of %d values", maxExpandedValues)
	}
	if r.overweight {
		return &yamlNode{kind: yamlBroken, line: n.line}
	}
	return n
}

func (r *reader) resolveMapping(n *yamlNode, keysAndValues []*yaml.Node) {
	n.kind = yamlMapping
	var merged []*yamlNode
	lines := map[string]int{}
	for pair := range slices.Chunk(keysAndValues, 2) {
		key, value := r.resolve(pair[0]), r.resolve(pair[1])
		n.weight += value.weight
		if key.kind == yamlBroken {
			continue
		}
		if first, twice := lines[key.text]; twice {
			r.failf(key.line, "the key %q is already on line %d; remove one, or start a new rule with a dash", key.text, first)
			continue
		}
		lines[key.text] = key.line
		switch {
		case pair[0].Tag != "!!merge":
			n.entries = append(n.entries, yamlEntry{key.text, key.line, value})
		case value.kind == yamlList:
			merged = value.items
		default:
			merged = []*yamlNode{value}
		}
	}
	for _, other := range merged {
		if !r.expect(other, yamlMapping, "what << merges") {
			n.kind = yamlBroken
		}
		if n.weight > maxExpandedValues {
			return
		}
		for _, entry := range other.entries {
			if _, set := lines[entry.key]; !set {
				lines[entry.key] = entry.line
				n.entries = append(n.entries, entry)
			}
		}
	}
}

func (r *reader) expect(n *yamlNode, kind yamlKind, what string) bool {
	if n.kind != kind && n.kind != yamlBroken {
		hint := ""
		switch {
		case kind == yamlList:
			hint = "; start each entry with a dash and a space"
		case kind == yamlMapping && n.kind == yamlText:
			hint = "; write each key as key: value, with a space after the colon"
		case kind == yamlText && n.kind != yamlNull:
			hint = "; give one value, in quotes if it starts with a bracket or holds a colon and a space"
		}
		r.failf(n.line, "%s must be %s, but is %s%s", what, kind, n.kind, hint)
	}
	return n.kind == kind
}

// fields returns a mapping's values by key. A mistyped key is reported, and then read as the key
// that was meant, so that it is not reported as missing too.
func (r *reader) fields(entries []yamlEntry, keys []string) map[string]*yamlNode {
	found := map[string]*yamlNode{}
	for _, entry := range entries {
		if slices.Contains(keys, entry.key) {
			found[entry.key] = entry.value
			continue
		}
		r.failf(entry.line, "unknown key %q%s", entry.key, prose.HintOrChoices(entry.key, keys))
		if meant := prose.Nearest(entry.key, keys); meant != "" && found[meant] == nil {
			found[meant] = entry.value
		}
	}
	return found
}

// document returns the top-level values by key. Keys that start with x- are a place for anchors.
func (r *reader) document(data []byte, keys []string) map[string]*yamlNode {
	root := r.resolve(r.onlyDocument(data))
	r.weight = root.weight
	if root.kind == yamlList {
		r.failf(root.line, `the file is a bare list; put the line "rules:" above it`)
		return nil
	}
	if root.kind == yamlNull || !r.expect(root, yamlMapping, "the file") {
		return nil
	}
	return r.fields(slices.DeleteFunc(slices.Clone(root.entries), func(entry yamlEntry) bool {
		return strings.HasPrefix(entry.key, "x-")
	}), keys)
}

func (r *reader) items(n *yamlNode, key string) []*yamlNode {
	if n == nil || n.kind == yamlNull || !r.expect(n, yamlList, key) {
		return nil
	}
	return n.items
}
