package policy

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

const maxSelectorBytes = 4096

// A Selector names resources by type token or URN, with the * and ** of `pulumi --target`.
// It may end in #property. A type may be written in full (openstack:networking/port:Port) or as
// the CLI shows it (openstack:networking:Port).
type Selector struct {
	pattern  string
	glob     *regexp.Regexp // nil if the pattern has no wildcard
	literal  string         // the longest run without a wildcard, which rules out most URNs cheaply
	property resource.PropertyPath
}

// ParseSelector reads one selector.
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
	if err := checkPattern(s.pattern); err != nil {
		return Selector{}, fmt.Errorf("%q is not a selector: %w", text, err)
	}
	if named {
		path, err := parsePath(property)
		if err != nil {
			return Selector{}, fmt.Errorf("%q is not a selector: %w", text, err)
		}
		s.property = path
	}
	if strings.Contains(s.pattern, "*") {
		expr := strings.NewReplacer(`\*\*`, `.*`, `\*`, `[^:]*`).Replace(regexp.QuoteMeta(s.pattern))
		glob, err := regexp.Compile("(?s)^" + expr + "$")
		if err != nil {
			return Selector{}, fmt.Errorf("%q is not a selector: %w", text, err)
		}
		s.glob = glob
		for part := range strings.SplitSeq(s.pattern, "*") {
			if len(part) > len(s.literal) {
				s.literal = part
			}
		}
	}
	return s, nil
}

// checkPattern refuses what could never match, since such a selector would protect nothing.
func checkPattern(pattern string) error {
	const example = "such as openstack:networking/port:Port or **::name"
	colons := strings.Count(pattern, ":")
	switch {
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

// Matches reports whether the selector names the resource, whatever its property.
func (s Selector) Matches(urn resource.URN) bool {
	if s.matchesText(string(urn)) {
		return true
	}
	return !strings.Contains(s.pattern, "::") && urn.IsValid() && s.matchesType(string(urn.Type()))
}

// Covers reports whether the selector names the resource and either no property, or the given
// property path, or one that contains it.
func (s Selector) Covers(urn resource.URN, property resource.PropertyPath) bool {
	return covers(s.property, property) && s.Matches(urn)
}

// String returns the selector as a user would write it.
func (s Selector) String() string {
	if s.property == nil {
		return s.pattern
	}
	return s.pattern + "#" + pathString(s.property)
}

// namesOne reports whether the selector ends in a resource's name, spelled out.
func (s Selector) namesOne() bool {
	at := strings.LastIndex(s.pattern, "::")
	return at >= 0 && !strings.Contains(s.pattern[at:], "*")
}

func (s Selector) matchesType(token string) bool {
	if s.matchesText(token) {
		return true
	}
	slash, last := strings.IndexByte(token, '/'), strings.LastIndexByte(token, ':')
	return 0 < slash && slash < last && s.matchesText(token[:slash]+token[last:])
}

func (s Selector) matchesText(text string) bool {
	if s.glob == nil {
		return text == s.pattern
	}
	return strings.Contains(text, s.literal) && s.glob.MatchString(text)
}
