package report

import (
	"bytes"
	"encoding/json"
	"html"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
)

var hostile = []string{
	"`", "`` a ` b ```", " padded ", "</code><script>x</script>", "[link](https://example.com) @someone #1 **b**", "a|b",
	"\n# heading\n::error::x", "\r\x1b[2J\x1b]0;title\a", "\u202eevil\u0085\u2028\U000e0001", "%0A::stop-commands::x", "%s",
	"x ##[error]y ###vso[z]",
}

func written(t *testing.T, r Report, format Format) string {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, r.Write(&out, format))
	return out.String()
}

func reportOn(name string) Report {
	line := Say("before %s after %s", name, "end")
	return Report{
		Command: "holdfast check", Status: Blocked, Summary: line, Notes: []Line{line}, ForJSON: name,
		Sections: []Section{{"Title", []Item{{Blocking, line, []Line{line}, []explain.Remedy{{Effect: "do", Setting: name}}}}}},
	}
}

func TestNamesCannotActOnATerminalOrALog(t *testing.T) {
	for _, format := range Formats() {
		lines := strings.Count(written(t, reportOn("plain"), Format(format)), "\n")
		for _, name := range hostile {
			out := written(t, reportOn(name), Format(format))
			assert.Equal(t, lines, strings.Count(out, "\n"), out)
			assert.NotRegexp(t, `[\x00-\x09\x0b-\x1f\x{7f}-\x{9f}\x{2028}\x{202e}\x{e0001}]|##\[|##vso`, out)
		}
	}
}

func TestMarkdownShowsANameAsCode(t *testing.T) {
	render := func(name string) string {
		var out bytes.Buffer
		markdown := goldmark.New(goldmark.WithExtensions(extension.GFM))
		require.NoError(t, markdown.Convert([]byte(written(t, reportOn(name), Markdown)), &out))
		return out.String()
	}
	plain := render("NAME")
	require.Equal(t, 5, strings.Count(plain, "<code>NAME</code>"))
	for _, name := range hostile {
		assert.Equal(t, strings.ReplaceAll(plain, "NAME", html.EscapeString(prose.Printable(name))), render(name))
	}
}

func TestJSONKeepsANameExact(t *testing.T) {
	for _, name := range hostile {
		var got string
		require.NoError(t, json.Unmarshal([]byte(written(t, reportOn(name), JSON)), &got))
		assert.Equal(t, name, got)
	}
}

func TestAnAnnotationEscapesPercentSigns(t *testing.T) {
	assert.Contains(t, written(t, reportOn("%0A"), GitHub), "::error title=holdfast check::before %250A after end\n")
}

func TestMarkdownFitsInAComment(t *testing.T) {
	r := reportOn("db")
	for range 4999 {
		r.Sections[0].Items = append(r.Sections[0].Items, r.Sections[0].Items[0])
	}
	out := written(t, r, Markdown)
	assert.Less(t, len(out), 65_536)
	assert.Contains(t, out, "\n"+strconv.Itoa(5000-strings.Count(out, "\n- "))+" more did not fit")
}

func TestUnusedSelectorsAreNamed(t *testing.T) {
	list, err := ParseAllowList([]string{"**::a", "**::b"})
	require.NoError(t, err)
	assert.True(t, list.AllowsAndMarksUsed("urn:pulumi:s::p::x:y:Z::a", nil))
	require.Len(t, list.NotesOnUnused(), 1)
	assert.Equal(t, "--allow '**::b' allowed nothing.", list.NotesOnUnused()[0].String())
}

func TestAllowRefusesAList(t *testing.T) {
	_, err := ParseAllowList([]string{"**::a,**::b"})
	assert.ErrorContains(t, err, "repeat the flag")
}

func TestANameStaysInItsCell(t *testing.T) {
	for _, name := range hostile {
		row := Row{Action: "delete", Names: []string{name}, Type: name, Causes: []Line{Quote(name)}, Details: []Line{Quote(strings.Repeat(name+" ", 30))}}
		r := Report{Summary: Say("%s", name), Groups: []Group{{Rows: []Row{row}}, {Title: Say("by %s", name), OneLinePerRow: true, Rows: []Row{row}}}}
		var page bytes.Buffer
		require.NoError(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(written(t, r, Markdown)), &page))
		assert.Equal(t, 2*len(columns), strings.Count(page.String(), "<td>"), page.String())
		assert.Equal(t, 6, strings.Count(page.String(), "<td><code>"), page.String())
		assert.NotRegexp(t, `<(a|h1|script|strong)\b`, page.String())
		assert.NotRegexp(t, `(?m)^\s*(::|##)|\x1b`, written(t, r, Text))
	}
}
