package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
)

const (
	width = 100
	// indent puts a row's lines below its name.
	indent = "           "
)

func (r Report) writeText(out output) {
	if r.Groups != nil {
		out.wrap("", "  ", strings.Split(r.Summary.String(), " "), "")
	}
	for _, group := range r.Groups {
		group.writeText(out)
	}
	moreFollows := len(r.Notes) > 0 || slices.ContainsFunc(r.Sections, func(s Section) bool { return len(s.Items) > 0 })
	if r.Groups != nil && moreFollows {
		out.line()
	}
	for _, section := range r.Sections {
		if len(section.Items) == 0 {
			continue
		}
		out.line(section.Title, ":")
		for _, item := range section.Items {
			out.paragraph("  ", "    ", item.Title)
			for _, line := range item.Details {
				out.paragraph("      ", "        ", line)
			}
			out.remedies("      ", item.Remedies)
		}
		out.line()
	}
	for _, note := range r.Notes {
		out.paragraph("note: ", "      ", note)
	}
	// Without a table the verdict comes last, where a long report leaves it on the screen.
	if r.Groups == nil {
		out.line(r.Command, ": ", r.Summary.String())
	}
}

func (g Group) writeText(out output) {
	names, types := 0, 0
	for _, row := range g.Rows {
		names, types = max(names, min(24, columnsOf(List("", row.Names).String()))), max(types, min(30, columnsOf(prose.Printable(row.Type))))
	}
	for i, row := range g.Rows {
		if i == 0 || !g.OneLinePerRow {
			out.line()
		}
		if i == 0 && !g.Title.IsZero() {
			out.paragraph("  ", "  ", g.Title)
		}
		start := "  " + out.paint(row.Level, fmt.Sprintf("%-8s", row.Action)) + " "
		if g.OneLinePerRow {
			start += pad(List("", row.Names).String(), names) + "  " + pad(prose.Printable(row.Type), types) + "  "
			out.paragraph(start, indent, Join("; ", row.body()...))
			continue
		}
		out.paragraph(start, indent, Join("  ", List("", row.Names), Say("%s", row.Type), row.dataProtectionAndApproval()))
		for _, line := range row.body() {
			out.paragraph(indent, indent+"  ", line)
		}
		out.remedies(indent, row.Remedies)
	}
}

type output struct {
	w      *bufio.Writer
	colour bool
}

func (o output) line(parts ...string) { _, _ = o.w.WriteString(strings.Join(parts, "") + "\n") }

func (o output) paint(level Level, text string) string {
	if !o.colour || level == Info {
		return text
	}
	return map[Level]string{Warning: "\x1b[33m", Blocking: "\x1b[1;31m"}[level] + text + "\x1b[0m"
}

func (o output) paragraph(start, hang string, line Line) {
	o.wrap(start, hang, line.breakableWords(), "")
}

// remedies never breaks what is to be pasted, but between two flags.
func (o output) remedies(start string, remedies []explain.Remedy) {
	for _, r := range remedies {
		label := start + r.Effect + ": "
		switch flags := explain.AllowFlags(r.Selectors); {
		case r.Setting == "":
			o.paragraph(start, start+"  ", Say(r.Effect))
		case r.Variable == "" && len(flags) > 0:
			o.wrap(label, start+"  ", flags, ` \`)
		case columnsOf(label+prose.Printable(r.Setting)) <= width:
			o.line(label, prose.Printable(r.Setting))
		default:
			o.paragraph(start, start+"  ", Say(r.Effect+":"))
			o.line(start, "  ", prose.Printable(r.Setting))
		}
	}
}

// wrap fills lines with the words, and ends each but the last in more. No line starts with a colon or a #, which a CI
// runner could take for a command.
func (o output) wrap(start, hang string, words []string, more string) {
	line := start
	for i, word := range words {
		switch {
		case i == 0:
		case columnsOf(line+" "+word+more) > width && word != "" && !strings.ContainsAny(word[:1], ":#"):
			o.line(strings.TrimRight(line, " "), more)
			line = hang
		default:
			line += " "
		}
		line += word
	}
	o.line(strings.TrimRight(line, " "))
}

func pad(text string, to int) string { return text + strings.Repeat(" ", max(0, to-columnsOf(text))) }

var noPaint = strings.NewReplacer("\x1b[33m", "", "\x1b[1;31m", "", "\x1b[0m", "")

func columnsOf(text string) int { return uniseg.StringWidth(noPaint.Replace(text)) }

type Group struct {
	Title         Line
	OneLinePerRow bool
	Rows          []Row
}

type Row struct {
	Level                    Level
	Action                   string
	Names                    []string
	Type                     string
	HoldsData, DataIsGuessed bool
	Causes                   []Line
	ProtectedBy, Approval    Line
	Followers                []Row
	Details                  []Line
	Remedies                 []explain.Remedy
}

// columns are those of the table in Markdown. The other formats have a row's [Row.title] and [Row.body].
var columns = []struct {
	title string
	cell  func(Row) Line
}{
	{"Action", func(r Row) Line { return Say(r.Action) }},
	{"Resource", func(r Row) Line { return List("", r.Names) }},
	{"Type", func(r Row) Line { return Say("%s", r.Type) }},
	{"Data", func(r Row) Line { return r.data("**lost**") }},
	{"Cause", func(r Row) Line { return Join("; ", r.Causes...) }},
	{"Protected by", func(r Row) Line { return r.ProtectedBy }},
	{"Approval", func(r Row) Line { return r.Approval }},
}

func (r Row) data(sure string) Line {
	switch {
	case r.DataIsGuessed:
		return Say("may hold data")
	case r.HoldsData:
		return Say(sure)
	}
	return Line{}
}

func (r Row) dataProtectionAndApproval() Line {
	var protected Line
	if !r.ProtectedBy.IsZero() {
		protected = Join(" ", Say("protected by"), r.ProtectedBy)
	}
	if !protected.IsZero() && r.Level == Blocking {
		r.Approval = Line{} // That goes without saying.
	}
	return Join(", ", r.data("holds data"), protected, r.Approval)
}

func (r Row) title() Line {
	return Join("  ", Say(r.Action), List("", r.Names), Say("%s", r.Type), r.dataProtectionAndApproval())
}

func (r Row) body() []Line {
	lines := slices.Concat(r.Causes, r.Details)
	for _, other := range r.Followers {
		lines = append(lines, Join("", List("takes with it: ", other.Names), Say(" ("), Join(", ", Say("%s", other.Type), other.dataProtectionAndApproval()), Say(")")))
	}
	return lines
}

func (r Row) item() Item { return Item{r.Level, r.title(), r.body(), r.Remedies} }
