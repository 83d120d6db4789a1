// Package report writes what `holdfast check` and `holdfast upgrade` found, as text, JSON, Markdown
// or GitHub annotations.
//
// Names come from other people's programs and schemas. A [Line] keeps them apart from our own prose,
// so that each format can make them inert in its own way.
package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"golang.org/x/term"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

type Status string

// The statuses, which stand for the exit codes 0, 2 and 1.
const (
	Passed  Status = "passed"
	Blocked Status = "blocked"
	Failed  Status = "failed"
)

type Level int

const (
	Info Level = iota
	Warning
	Blocking
)

type Report struct {
	Command  string // such as "holdfast check"
	Status   Status
	Summary  Line
	Groups   []Group
	Sections []Section
	Notes    []Line
	ForJSON  any
}

type Section struct {
	Title string
	Items []Item
}

type Item struct {
	Level    Level
	Title    Line
	Details  []Line
	Remedies []explain.Remedy
}

func remedyLine(r explain.Remedy) Line {
	if r.Setting == "" {
		return Say(r.Effect)
	}
	return Say(r.Effect+": %s", r.Setting)
}

type ListError struct {
	Summary string
	Items   []string
}

func (e ListError) Error() string {
	return strings.Join(append([]string{e.Summary}, e.Items...), "\n  - ")
}

func OfFailure(command string, err error) Report {
	lines := strings.Split(err.Error(), "\n")
	if list, ok := errors.AsType[ListError](err); ok {
		lines = append(lines[:1], list.Items...)
	}
	r := Report{Command: command, Status: Failed, Summary: Say("no verdict: %s", lines[0])}
	r.Notes = slice.Map(lines[1:], func(line string) Line { return Say("%s", line) })
	r.ForJSON = struct {
		Status Status `json:"status"`
		Error  string `json:"error"`
	}{Failed, err.Error()}
	return r
}

func Tally[T any](all []T, counts func(T) bool) int {
	return len(all) - len(slices.DeleteFunc(slices.Clone(all), counts))
}

func CountWithNoun(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

type Format string

const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	GitHub   Format = "github"
)

func Formats() []string {
	return []string{string(Text), string(JSON), string(Markdown), string(GitHub)}
}

func (f *Format) Set(name string) error {
	if !slices.Contains(Formats(), name) {
		return errors.New("the formats are " + strings.Join(Formats(), ", "))
	}
	*f = Format(name)
	return nil
}

func (f *Format) String() string { return string(*f) }

func (*Format) Type() string { return "FORMAT" }

func (r Report) Write(w io.Writer, format Format) error {
	if format == JSON {
		return writeJSON(w, r.ForJSON)
	}
	out := output{bufio.NewWriter(w), IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
	switch format {
	case Markdown:
		r.writeMarkdown(out)
	case GitHub:
		r.writeGitHub(out)
	default:
		r.writeText(out)
	}
	return out.w.Flush()
}

func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (i Item) body() []Line { return slices.Concat(i.Details, slice.Map(i.Remedies, remedyLine)) }

func writeJSON(w io.Writer, data any) error {
	var plain bytes.Buffer
	enc := json.NewEncoder(&plain)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(data); err != nil {
		return err
	}
	// JSON ends up in terminals and logs too, and the encoder leaves in some of what Printable takes
	// out. All of that lies inside strings, where an escape decodes to the same name.
	inert := make([]byte, 0, plain.Len())
	var last rune
	for _, r := range plain.String() {
		startsCommand := r == '#' && last == '#'
		if shown := unicode.IsGraphic(r) || r == '\n'; shown && !startsCommand {
			inert = utf8.AppendRune(inert, r)
		} else {
			for _, unit := range utf16.AppendRune(nil, r) {
				inert = fmt.Appendf(inert, `\u%04x`, unit)
			}
		}
		last = r
	}
	_, err := w.Write(inert)
	return err
}

type AllowList struct {
	Selectors rules.Selectors
	used      []bool
}

func ParseAllowList(texts []string) (*AllowList, error) {
	list := &AllowList{used: make([]bool, len(texts))}
	for _, text := range texts {
		// The guard's variables take such a list, which here would be one name that matches nothing.
		if strings.Contains(text, ",") {
			return nil, fmt.Errorf(`--allow takes one selector, and %q has a comma: repeat the flag, or write \x2c for a comma in a name`, text)
		}
		one, err := rules.ParseSelector(text)
		if err != nil {
			return nil, fmt.Errorf("--allow: %w", err)
		}
		list.Selectors = append(list.Selectors, one)
	}
	return list, nil
}

func (l *AllowList) MarkUsed(selectors rules.Selectors) {
	for i, s := range l.Selectors {
		l.used[i] = l.used[i] || slices.ContainsFunc(selectors, func(other rules.Selector) bool { return other.String() == s.String() })
	}
}

func (l *AllowList) AllowsAndMarksUsed(urn resource.URN, path resource.PropertyPath) bool {
	covering := slices.DeleteFunc(slices.Clone(l.Selectors), func(s rules.Selector) bool { return !s.Covers(urn, path) })
	l.MarkUsed(covering)
	return len(covering) > 0
}

func (l *AllowList) NotesOnUnused() []Line {
	var notes []Line
	for i, s := range l.Selectors {
		if !l.used[i] {
			notes = append(notes, Say("%s allowed nothing.", "--allow "+explain.ShellQuote(s.String())))
		}
	}
	return notes
}
