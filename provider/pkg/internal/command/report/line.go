package report

import (
	"strconv"
	"strings"
	"unicode"
)

// A Line is our own prose with other people's text set into it.
type Line struct {
	prose string
	names []string
}

// Say returns a line. The prose must be our own; each %s in it stands for one of the names.
func Say(prose string, names ...string) Line { return Line{prose, names} }

// List returns a line of prose followed by names.
func List(prose string, names []string) Line {
	return Line{prose + strings.TrimSuffix(strings.Repeat("%s, ", len(names)), ", "), names}
}

// Words returns a line of texts that are each to be pasted whole.
func Words(texts []string) Line {
	return Line{strings.TrimSuffix(strings.Repeat("%s ", len(texts)), " "), texts}
}

// Quote returns a sentence of somebody else's, which unlike a name may be broken between its words.
func Quote(sentence string) Line { return Line{quoted, []string{sentence}} }

// quoted takes the place of a name, as %s does, and marks it as a sentence.
const quoted = "%s\x00"

// Join returns the lines that are not empty as one.
func Join(separator string, lines ...Line) Line {
	var joined Line
	for _, l := range lines {
		if !joined.IsZero() && !l.IsZero() {
			joined.prose += separator
		}
		joined.prose, joined.names = joined.prose+l.prose, append(joined.names, l.names...)
	}
	return joined
}

// IsZero reports whether the line is empty.
func (l Line) IsZero() bool { return l.prose == "" }

// words splits the line where it may be broken.
func (l Line) words() []string {
	sentences, i := strings.Split(l.prose, "%s")[1:], -1
	words := strings.Split(l.render(func(name string) string {
		i++
		if strings.HasPrefix(sentences[i], "\x00") {
			return Printable(name)
		}
		return strings.ReplaceAll(Printable(name), " ", "\n") // Printable leaves no line break of its own.
	}), " ")
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "\n", " ")
	}
	return words
}

// String returns the line as it is safe to show in a terminal or a CI log.
func (l Line) String() string { return l.render(Printable) }

// MarshalText lets a line stand in JSON as a string.
func (l Line) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

func (l Line) render(show func(string) string) string {
	var b strings.Builder
	rest := l.prose
	for _, name := range l.names {
		var before string
		before, rest, _ = strings.Cut(rest, "%s")
		b.WriteString(before)
		b.WriteString(show(name))
		rest = strings.TrimPrefix(rest, "\x00")
	}
	b.WriteString(rest)
	return b.String()
}

// Printable escapes whatever could act on a terminal or a CI log: control characters, changes of
// writing direction, and ##, which starts a command anywhere in a line of GitHub's or Azure's logs.
// The escapes mean the same inside a double-quoted YAML string.
func Printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) && !strings.Contains(text, "##") {
		return text
	}
	var b strings.Builder
	var last rune
	for _, r := range text {
		switch {
		case r == '#' && last == '#':
			b.WriteString(`\x23`)
		case unicode.IsGraphic(r):
			b.WriteRune(r)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
		last = r
	}
	return b.String()
}
