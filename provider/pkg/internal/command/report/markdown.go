package report

import (
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
)

// maxMarkdown leaves room for a few lines of the user's own in a GitHub comment, which holds 65,536 characters.
const maxMarkdown = 60_000

type boundedComment struct {
	strings.Builder
	omitted int
}

func (c *boundedComment) addIfItFits(heading *string, block string) {
	if c.omitted > 0 || c.Len()+len(*heading)+len(block) > maxMarkdown {
		c.omitted++
		return
	}
	c.WriteString(*heading + block)
	*heading = ""
}

func (c *boundedComment) addFolded(summary, start string, fill func(heading *string)) {
	heading := "\n<details><summary>" + summary + "</summary>\n\n" + start
	fill(&heading)
	if heading == "" {
		c.WriteString("\n</details>\n")
	}
}

func (r Report) writeMarkdown(out output) {
	var c boundedComment
	c.WriteString("### ")
	if r.Groups == nil {
		c.WriteString(r.Command + ": ")
	}
	c.WriteString(r.Summary.render(codeSpan) + "\n")
	table := "\n" + tableHead()
	for _, group := range r.Groups {
		if !group.OneLinePerRow {
			c.rows(&table, group.Rows)
		}
	}
	for _, note := range r.Notes {
		c.addIfItFits(new(""), "\n> "+note.render(codeSpan)+"\n")
	}
	for _, section := range r.Sections {
		heading := "\n#### " + section.Title + "\n\n"
		for _, item := range section.Items {
			c.addIfItFits(&heading, item.markdown())
		}
	}
	c.addFolded("Details, and what to do", "", func(heading *string) {
		for _, group := range r.Groups {
			for _, row := range group.Rows {
				if len(row.Details)+len(row.Remedies) > 0 {
					c.addIfItFits(heading, Item{Title: List("", row.Names), Details: row.Details, Remedies: row.Remedies}.markdown())
				}
			}
		}
	})
	for _, group := range r.Groups {
		if group.OneLinePerRow {
			title := group.Title.render(func(name string) string { return "<code>" + html.EscapeString(prose.Printable(name)) + "</code>" })
			c.addFolded(title+" ("+strconv.Itoa(len(group.Rows))+")", tableHead(), func(heading *string) { c.rows(heading, group.Rows) })
		}
	}
	if c.omitted > 0 {
		c.WriteString("\n" + strconv.Itoa(c.omitted) + " more did not fit in a comment. The other formats list everything.\n")
	}
	out.line(strings.TrimSuffix(c.String(), "\n"))
}

func tableHead() string {
	head := "|"
	for _, column := range columns {
		head += " " + column.title + " |"
	}
	return head + "\n|" + strings.Repeat("---|", len(columns)) + "\n"
}

const maxNamesInRow = 100

func (c *boundedComment) rows(heading *string, rows []Row) {
	for _, row := range rows {
		for row.Names = range slices.Chunk(row.Names, maxNamesInRow) {
			line := "|"
			for _, column := range columns {
				// A bar ends a cell even in a code span.
				line += " " + column.cell(row).render(func(name string) string { return codeSpan(strings.ReplaceAll(name, "|", `\x7c`)) }) + " |"
			}
			c.addIfItFits(heading, line+"\n")
		}
		c.rows(heading, row.Followers)
	}
}

func (i Item) markdown() string {
	var b strings.Builder
	b.WriteString("- " + i.Title.render(codeSpan) + "\n")
	for _, line := range i.body() {
		b.WriteString("  - " + line.render(codeSpan) + "\n")
	}
	return b.String()
}

var backticks = regexp.MustCompile("`+")

// codeSpan sets text as code. Backslashes would not do: GitHub still turns an escaped @name, #12 or
// URL into a mention or a link.
func codeSpan(text string) string {
	text = prose.Printable(text)
	longest := slices.Max(append(slice.Map(backticks.FindAllString(text, -1), utf8.RuneCountInString), 0))
	// Markdown takes one space off each end, which also parts a backtick from the fence.
	if longest > 0 || text == "" || text != strings.TrimSpace(text) {
		text = " " + text + " "
	}
	fence := strings.Repeat("`", longest+1)
	return fence + text + fence
}

// The runner decodes these in the message of a workflow command.
var escapeMessage = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")

func (r Report) writeGitHub(out output) {
	annotate := func(level Level, message string) {
		command := [...]string{Info: "notice", Warning: "warning", Blocking: "error"}[level]
		out.line("::", command, " title=", r.Command, "::", escapeMessage.Replace(message))
	}
	// GitHub shows only a step's first ten annotations of each level, so the verdict leads.
	if r.Status == Passed {
		annotate(Info, r.Summary.String())
	} else {
		annotate(Blocking, r.Summary.String())
	}
	for _, note := range r.Notes {
		annotate(Info, note.String())
	}
	list := func(title string, item Item) {
		lines := append([]string{strings.TrimPrefix(title+": ", ": ") + item.Title.String()}, slice.Map(item.body(), Line.String)...)
		annotate(item.Level, strings.Join(lines, "\n"))
	}
	for _, group := range r.Groups {
		for _, row := range group.Rows {
			list(group.Title.String(), row.item())
		}
	}
	for _, section := range r.Sections {
		for _, item := range section.Items {
			list(section.Title, item)
		}
	}
}
