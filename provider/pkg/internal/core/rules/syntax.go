package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
)

const (
	// MaxBytes is the limit on a file.
	MaxBytes         = 1 << 20
	maxPropertyBytes = 4096
	maxRulesTokens   = 100_000 // also bounds the values that aliases expand to
	// The YAML parser's work grows with the square of these three.
	maxRulesDepth = 32
	maxRulesKeys  = 1000
	maxKeyBytes   = 256
)

// parseYAML returns the file's only document, or nil if it is empty or cannot be read.
func (r *reader) parseYAML(data []byte) ast.Node {
	if len(data) > MaxBytes {
		r.add(0, r.name, "the file is larger than the limit of 1 MiB")
		return nil
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		r.add(0, r.name, "the file is not text: "+err.Error())
		return nil
	}
	// The lexer miscounts lines, and misreads folded text, at a carriage return.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	if before, _, found := strings.Cut(text, "\x00"); found {
		r.failf(1+strings.Count(before, "\n"), "the file holds a NUL byte; save it as UTF-8")
		return nil
	}
	r.lines = strings.Split(text, "\n")
	tokens := r.firstDocument(lexer.Tokenize(text))
	if len(tokens) == 0 || !r.withinLimits(tokens) {
		return nil
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		line, message := 1, err.Error()
		var syntax yaml.Error
		if errors.As(err, &syntax) && syntax.GetToken() != nil {
			line, message = syntax.GetToken().Position.Line, syntax.GetMessage()
		}
		r.failf(line, "not valid YAML: %s%s", message, r.syntaxHint(line))
		return nil
	}
	return file.Docs[0].Body
}

// firstDocument drops comments and markers. The parser would lose what follows two markers in a row.
func (r *reader) firstDocument(tokens token.Tokens) token.Tokens {
	var content token.Tokens
	ended, directiveLine := false, 0
	for _, t := range tokens {
		switch {
		case t.Type == token.CommentType || t.Position.Line == directiveLine:
		case t.Type == token.DirectiveType && len(content) == 0:
			directiveLine = t.Position.Line
		case t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType:
			ended = len(content) > 0
		case ended:
			r.failf(t.Position.Line, "a second YAML document starts here; put all rules in one list, with no --- between")
			return content
		default:
			content = append(content, t)
		}
	}
	return content
}

func (r *reader) withinLimits(tokens token.Tokens) bool {
	brackets, dashes, keys := 0, 0, 0
	for i, t := range tokens {
		line := t.Position.Line
		if i > 0 && tokens[i-1].Position.Line != line {
			dashes = 0
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets, keys = brackets+1, 0
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		case token.SequenceEntryType:
			dashes, keys = dashes+1, 0
		case token.MappingValueType:
			keys++
		}
		switch {
		case i >= maxRulesTokens:
			r.failf(line, "the file is past the limit of %d YAML tokens", maxRulesTokens)
		case brackets+dashes > maxRulesDepth:
			r.failf(line, "the nesting is deeper than the limit of %d", maxRulesDepth)
		case keys > maxRulesKeys:
			r.failf(line, "a mapping is past the limit of %d keys", maxRulesKeys)
		case t.Type == token.MappingValueType && i > 0 && len(tokens[i-1].Value) > maxKeyBytes:
			r.failf(line, "a key is longer than the limit of %d bytes%s", maxKeyBytes, r.syntaxHint(line))
		default:
			continue
		}
		return false
	}
	return true
}

// syntaxHint names the usual reason why a line is not YAML.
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
	case strings.Contains(text, "\u00a0"):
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

// err returns the faults, one a line, or nil.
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
