package rules

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

const maxSelectorBytes = 64 << 10

const dataClass = "holdfast:data"

var classes = map[string]func(token string) bool{dataClass: class.HoldsData, "holdfast:routine": class.IsRoutine}

// A Selector names resources by type token or URN, with the * and ** of `pulumi --target`.
// It may end in #property. A type may be written in full (openstack:networking/port:Port) or as
// the CLI shows it (openstack:networking:Port).
type Selector struct {
	pattern  string
	class    func(token string) bool
	glob     *regexp.Regexp // nil if the pattern has no wildcard
	literal  string         // the longest run without a wildcard, unescaped, which rules out most URNs cheaply
	property resource.PropertyPath
}

func ParseSelector(text string) (Selector, error) {
	if len(text) > maxSelectorBytes {
		return Selector{}, fmt.Errorf("a selector is limited to %d bytes", maxSelectorBytes)
	}
	text = strings.TrimSpace(text)
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return Selector{}, fmt.Errorf("%q is not a selector: it holds a character that is not text", text)
	}
	pattern, property, named := strings.Cut(text, "#")
	s := Selector{pattern: strings.TrimSpace(pattern)}
	s.class, s.literal = classes[s.pattern], unescape(s.pattern)
	if err := checkPattern(s.pattern); err != nil {
		return Selector{}, fmt.Errorf("%q is not a selector: %w", text, err)
	}
	if named {
		path, err := values.ParsePath(property)
		if err != nil {
			return Selector{}, fmt.Errorf("%q is not a selector: %w", text, err)
		}
		s.property = path
	}
	if strings.Contains(s.pattern, "*") {
		expr := patternPart.ReplaceAllStringFunc(s.pattern, func(part string) string {
			return cmp.Or(wildcards[part], regexp.QuoteMeta(unescape(part)))
		})
		glob, err := regexp.Compile("(?s)^" + expr + "$")
		if err != nil {
			return Selector{}, fmt.Errorf("%q is not a selector: %w", text, err)
		}
		s.glob, s.literal = glob, ""
		for part := range strings.SplitSeq(s.pattern, "*") {
			part = unescape(part)
			if len(part) > len(s.literal) {
				s.literal = part
			}
		}
	}
	return s, nil
}

var (
	patternPart = regexp.MustCompile(`\*\*?|[^*]+`)
	wildcards   = map[string]string{"**": ".*", "*": "[^:]*"}
)

// checkPattern refuses what could never match, since such a selector would protect nothing.
func checkPattern(pattern string) error {
	const example = "such as openstack:networking/port:Port or **::name"
	colons := strings.Count(pattern, ":")
	names := slices.Sorted(maps.Keys(classes))
	likeClass := strings.HasPrefix(strings.ToLower(pattern), "holdfast:") || prose.Nearest(pattern, names) != ""
	switch {
	case classes[pattern] != nil:
	case colons <= 1 && !strings.Contains(pattern, "**") && likeClass:
		return errors.New("there is no such class" + prose.HintOrChoices(pattern, names))
	case colons == 0:
		return errors.New("it needs a type token or a URN, " + example)
	case strings.ContainsAny(pattern[:1], "\"'`"):
		return errors.New("it starts with a quote")
	case strings.Contains(pattern, "**"):
		return nil
	case strings.HasPrefix(pattern, "urn:") || strings.Contains(pattern, "::"):
		if strings.Count(pattern, "::") < 3 {
			return errors.New("* stops at a colon, so only ** can stand for the rest of a URN, as in **::name")
		}
	case colons != 2 || strings.ContainsFunc(pattern, unicode.IsSpace):
		return errors.New("a type token has three parts, and ** stands for several, as in openstack:**")
	}
	return nil
}

func (s Selector) Matches(urn resource.URN) bool {
	if s.MatchesText(string(urn)) {
		return true
	}
	return !strings.Contains(s.pattern, "::") && urn.IsValid() && s.MatchesType(string(urn.Type()))
}

func (s Selector) Covers(urn resource.URN, property resource.PropertyPath) bool {
	return values.Covers(s.property, property) && s.Matches(urn)
}

func (s Selector) String() string {
	if s.property == nil {
		return s.pattern
	}
	return s.pattern + "#" + values.PathString(s.property)
}

func (s Selector) Pattern() string { return s.pattern }

func (s Selector) Property() resource.PropertyPath { return s.property }

func (s Selector) WithProperty(property resource.PropertyPath) Selector {
	s.property = property
	return s
}

func (s Selector) EndsInExactName() bool {
	at := strings.LastIndex(s.pattern, "::")
	return at >= 0 && !strings.Contains(s.pattern[at:], "*")
}

func (s Selector) MatchesType(token string) bool {
	if s.class != nil {
		return s.class(token)
	}
	return s.MatchesText(token) || s.MatchesText(TypeAsCLIShows(token))
}

func TypeAsCLIShows(token string) string {
	if slash, last := strings.IndexByte(token, '/'), strings.LastIndexByte(token, ':'); 0 < slash && slash < last {
		return token[:slash] + token[last:]
	}
	return token
}

// WithDeclaredData returns the selector with the types that their providers declare to hold data: in holdfast:data, and out of
// holdfast:routine.
func (s Selector) WithDeclaredData(declared func(token string) bool) Selector {
	if listed := classes[s.pattern]; listed != nil {
		s.class = func(token string) bool {
			if declared(token) {
				return s.pattern == dataClass
			}
			return listed(token)
		}
	}
	return s
}

func (s Selector) IsClass() bool { return s.class != nil }

func (s Selector) IsData() bool { return s.pattern == dataClass }

func (s Selector) SamePattern(other Selector) bool {
	sameType := s.literal == TypeAsCLIShows(other.literal) || TypeAsCLIShows(s.literal) == other.literal
	respelled := sameType && s.glob == nil && other.glob == nil
	return respelled || s.pattern == other.pattern
}

func (s Selector) ExactName() string {
	name := unescape(s.pattern)
	return name[strings.LastIndexByte(name, ':')+1:]
}

func (s Selector) MatchesText(text string) bool {
	if s.glob == nil {
		return text == s.literal
	}
	return strings.Contains(text, s.literal) && s.glob.MatchString(text)
}

type Selectors []Selector

func (l Selectors) Matches(urn resource.URN) bool { return l.Touches(urn, nil) }

// Covers reports whether a selector names all of the path. Only one with no property covers a nil path.
func (l Selectors) Covers(urn resource.URN, path resource.PropertyPath) bool {
	return slices.ContainsFunc(l, func(s Selector) bool { return s.Covers(urn, path) })
}

// Touches also counts a selector for part of the path, as when a whole block is added or unknown.
func (l Selectors) Touches(urn resource.URN, path resource.PropertyPath) bool {
	return slices.ContainsFunc(l, func(s Selector) bool { return values.Touches(s.property, path) && s.Matches(urn) })
}

func (l Selectors) CoversByProperty(urn resource.URN, path resource.PropertyPath) bool {
	return slices.ContainsFunc(l, func(s Selector) bool { return s.property != nil && s.Covers(urn, path) })
}

// escaped is a byte in hex. No other backslash means anything, so a name such as CORP\ann needs no escape.
var escaped = regexp.MustCompile(`\\x[0-9a-fA-F]{2}`)

// Escape spells a text so that, in a selector, it stands for itself alone. It also escapes ${, which a workflow file
// or a Pulumi YAML program would expand even in quotes.
func Escape(text string) string {
	var b strings.Builder
	end := len(strings.TrimRightFunc(text, unicode.IsSpace))
	for i, size := 0, 0; i < len(text); i += size {
		var r rune
		r, size = utf8.DecodeRuneInString(text[i:])
		expands := r == '{' && strings.HasSuffix(text[:i], "$")
		special := expands || strings.ContainsRune("#,*\ufffd", r) || strings.HasPrefix(text[i:], `\x`)
		plain := i < end && unicode.IsGraphic(r) && !special
		if plain {
			b.WriteRune(r)
			continue
		}
		for _, c := range []byte(text[i : i+size]) {
			fmt.Fprintf(&b, `\x%02x`, c)
		}
	}
	return b.String()
}

func unescape(text string) string {
	return escaped.ReplaceAllStringFunc(text, func(escape string) string {
		c, _ := hex.DecodeString(escape[2:]) // The pattern takes only hex.
		return string(c)
	})
}
