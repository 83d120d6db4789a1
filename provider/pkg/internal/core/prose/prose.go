// Package prose helps a message to name what a user has typed: safely, and with what they may have meant.
package prose

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
)

// Hint returns "; did you mean ...?" for the name nearest to a mistyped word, or "" if none is near.
func Hint(word string, names []string) string {
	if name := Nearest(word, names); name != "" {
		return fmt.Sprintf("; did you mean %q?", name)
	}
	return ""
}

func HintOrChoices(word string, names []string) string {
	hint := Hint(word, names)
	if hint == "" && 0 < len(names) && len(names) <= 40 {
		return "; the choices are " + strings.Join(names, ", ")
	}
	return hint
}

// Nearest ignores case, _ and -, so that Terraform's spelling finds Pulumi's. The first of equals wins.
func Nearest(word string, names []string) string {
	loose := strings.NewReplacer("_", "", "-", "")
	word = loose.Replace(strings.ToLower(word))
	best, limit := "", min(max(2, len(word)/3), 5, len(word)/2)
	for _, name := range names {
		other := loose.Replace(strings.ToLower(name))
		if other == word {
			return name
		}
		if len(other) > len(word)+limit || len(word) > len(other)+limit {
			continue
		}
		if distance := levenshtein.Distance(word, other, nil); distance <= limit {
			best, limit = name, distance-1
		}
	}
	return best
}

// What word processors and web pages leave in text that is pasted from them.
const (
	CurlyQuotes  = "“”‘’„"
	NoBreakSpace = "; the line holds a no-break space, so type its spaces again"
)

// Printable escapes whatever could act on a terminal or a CI log: control characters, changes of writing direction, Pulumi's
// colour directives, and ##, which starts a command anywhere in a line of GitHub's or Azure's logs. The escapes mean the
// same in a selector, and inside a double-quoted YAML string.
func Printable(text string) string {
	var b strings.Builder
	for i, r := range text {
		switch {
		case r == '#' && strings.HasSuffix(text[:i], "#"), r == '{' && strings.HasPrefix(text[max(0, i-1):], "<{%"):
			fmt.Fprintf(&b, `\x%x`, r)
		case unicode.IsGraphic(r):
			b.WriteRune(r)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

func PrintableErrorf(format string, args ...any) error {
	return errors.New(Printable(fmt.Sprintf(format, args...)))
}
