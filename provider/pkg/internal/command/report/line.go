package report

import (
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
)

// A Line is our own prose with other people's text set into it.
type Line struct {
	format string
	names  []string
}

// Say returns a line. The prose must be our own; each %s in it stands for one of the names.
func Say(prose string, names ...string) Line { return Line{prose, names} }

func List(prose string, names []string) Line {
	return Line{prose + strings.TrimSuffix(strings.Repeat("%s, ", len(names)), ", "), names}
}

func Pasteable(texts []string) Line {
	return Line{strings.TrimSuffix(strings.Repeat("%s ", len(texts)), " "), texts}
}

// Quote returns a sentence of somebody else's, which unlike a name may be broken between its words.
func Quote(sentence string) Line { return Line{quoted, []string{sentence}} }

// quoted takes the place of a name, as %s does, and marks it as a sentence.
const quoted = "%s\x00"

func Join(separator string, lines ...Line) Line {
	var joined Line
	for _, l := range lines {
		if !joined.IsZero() && !l.IsZero() {
			joined.format += separator
		}
		joined.format, joined.names = joined.format+l.format, append(joined.names, l.names...)
	}
	return joined
}

func (l Line) IsZero() bool { return l.format == "" }

func (l Line) breakableWords() []string {
	sentences, i := strings.Split(l.format, "%s")[1:], -1
	words := strings.Split(l.render(func(name string) string {
		i++
		if strings.HasPrefix(sentences[i], "\x00") {
			return prose.Printable(name)
		}
		return strings.ReplaceAll(prose.Printable(name), " ", "\n") // Printable leaves no line break of its own.
	}), " ")
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "\n", " ")
	}
	return words
}

func (l Line) String() string { return l.render(prose.Printable) }

func (l Line) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

func (l Line) render(show func(string) string) string {
	var b strings.Builder
	rest := l.format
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
