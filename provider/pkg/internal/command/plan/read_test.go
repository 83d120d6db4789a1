package plan

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
)

var sample = []obj{
	stepOf("replace", "a", replacing("region")),
	stepOf("delete", "b", nil),
	decided("c", "keep", "size", "a rule keeps it"),
}

func TestEachWayToSaveAPreviewReadsTheSame(t *testing.T) {
	want := checked(t, document(sample...))
	require.Equal(t, 2, want.Destroyed)
	require.Len(t, want.Decisions, 1)

	var compact bytes.Buffer
	require.NoError(t, json.Compact(&compact, []byte(document(sample...))))
	const chatter = "> shop@1.0.0 preview\n[resource plugin cloud-1.0.0] installing\nwarning: a new version {1} is out\n   $ curl\n\n"
	for name, text := range map[string]string{
		"stream":              stream(sample...),
		"compact":             compact.String(),
		"CRLF":                strings.ReplaceAll(document(sample...), "\n", "\r\n"),
		"stream with CRLF":    strings.ReplaceAll(stream(sample...), "\n", "\r\n"),
		"stream on one line":  strings.ReplaceAll(stream(sample...), "\n", ""),
		"text around":         chatter + document(sample...) + chatter,
		"text between events": strings.ReplaceAll(stream(sample...), "\n", "\n"+chatter),
		"a stream that succeeds with an error printed": stream(append([]obj{said("info#err", "a", "Error: retrying")}, sample...)...),
		"an event of the future":                       `{"sequence": 0, "futureEvent": {}}` + "\n" + stream(sample...),
	} {
		t.Run(name, func(t *testing.T) {
			if strings.Contains(text, "preludeEvent") { // It has every resource, so its selectors can be shorter.
				assert.Equal(t, written(t, checked(t, stream(sample...)), report.JSON, true), written(t, checked(t, text), report.JSON, true))
			} else {
				assert.Equal(t, written(t, want, report.JSON, true), written(t, checked(t, text), report.JSON, true))
			}
		})
	}
}

func TestAnEventLogListsStepsThatItsSummaryDoesNotCount(t *testing.T) {
	for _, op := range []string{"create", "update", "replace", "delete"} {
		hidden := `{"sequence": 0, "resourcePreEvent": {"metadata": {"op": "` + op + `", "urn": "urn:pulumi:prod::shop::pulumi:providers:cloud::default_1_0_0"}}}`
		assert.Equal(t, written(t, checked(t, stream(sample...)), report.JSON, true), written(t, checked(t, hidden+"\n"+stream(sample...)), report.JSON, true), op)
	}
}

func TestRefusals(t *testing.T) {
	good, events := document(sample...), stream(sample...)
	edit := func(text, old, replacement string) string {
		require.Contains(t, text, old)
		return strings.Replace(text, old, replacement, 1)
	}
	for name, c := range map[string]struct{ text, want string }{
		"nothing":               {"", "it is empty"},
		"blank lines":           {"\n\r\n  \n\n", "it is empty"},
		"an empty object":       {"{}", "neither steps nor events"},
		"other JSON":            {`{"version": 3, "deployment": {}}`, "neither steps nor events"},
		"other JSON after":      {good + `{"ok": true}`, "neither steps nor events"},
		"an array":              {"[\n" + good + "]", "not the output of"},
		"null":                  {"null", "no JSON object"},
		"the table":             {"Previewing update (prod):\n +- db replace\n", "was --json left out"},
		"no summary":            {`{"steps": []}`, "no change summary"},
		"an empty summary":      {`{"steps": [], "changeSummary": {}}`, "no change summary"},
		"steps of a wrong kind": {`{"steps": {}, "changeSummary": {"same": 1}}`, "not the output of"},
		"a null step":           {`{"steps": [null], "changeSummary": {"same": 1}}`, "operation"},
		"a field of a wrong kind": {
			edit(good, `"id": "id-a"`, `"id": 424242`), "field oldState.id holds the wrong kind of JSON value, at step 1",
		},
		"broken JSON":            {edit(good, `"`+planted, planted), "not valid JSON, at step 1"},
		"a count as text":        {edit(good, `"same": 1`, `"same": "1"`), "(in changeSummary)"},
		"too deep":               {`{"steps": [{"x": ` + strings.Repeat("[", 20_000), "not valid JSON"},
		"an unknown step":        {document(stepOf("shred", "a", nil)), `operation "shred"`},
		"an unknown count":       {edit(good, `"same": 1`, `"shred": 1`), `operation "shred"`},
		"a bad URN":              {document(stepOf("delete", "a", obj{"urn": "a"})), "step 1 has no valid URN"},
		"a lost step":            {edit(good, `"delete": 1`, `"delete": 2`), "counts 2 delete steps, but it lists 1"},
		"an uncounted step":      {edit(good, `"replace": 1`, `"replace": 0`), "counts 0 replace steps, but it lists 1"},
		"a lost inner step":      {edit(good, `"same": 1`, `"delete-replaced": 1`), "counts 1 delete-replaced step"},
		"two documents":          {document() + good, "more than one preview"},
		"two streams":            {stream() + events, "more than one preview"},
		"a document and events":  {document() + events, "more than one preview"},
		"an update":              {edit(events, `"isPreview":true`, `"isPreview":false`), "already run"},
		"an error":               {document(said("error", "a", "no such size: "+planted)), "Database a: error"},
		"an error in the stream": {stream(said("error", "a", planted)), "the preview failed"},
		"a cancelled stream":     {edit(events, "succeeded", "canceled"), "the preview failed"},
		"an error event":         {events + `{"errorEvent": {"error": "` + planted + `"}}`, "the preview failed"},
		"an error beside":        {good + "\x1b[31merror: " + planted + "\n", "the preview failed"},
		"an error that the program printed": {
			document(said("info#err", "a", "\x1b[31mError\x1b[0m: "+planted)), "the program printed an error",
		},
		"a refusal": {
			document(decided("a", "deny", "region", "it is denied"), said("error", "a", "error: diffing: holdfast: keep x: "+planted)),
			"Database a: holdfast: deny region: it is denied",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Read(strings.NewReader(c.text), catalog)
			require.ErrorContains(t, err, c.want)
			assert.NotContains(t, err.Error(), planted)
			assert.NotContains(t, err.Error(), "424242")
		})
	}
}

func TestOnlyTheRefreshItselfIsRefused(t *testing.T) {
	stack := func(op string) obj {
		return stepOf(op, "", obj{"urn": "urn:pulumi:prod::shop::pulumi:pulumi:Stack::shop-prod"})
	}
	refresh, deletion := stepOf("refresh", "a", nil), stepOf("delete", "a", nil)
	for _, text := range []string{document(stack("refresh"), deletion), stream(stack("refresh"), refresh)} {
		_, err := Read(strings.NewReader(text), catalog)
		require.ErrorContains(t, err, "the preview of a refresh")
	}
	assert.Zero(t, checked(t, document(stack("refresh"), refresh, stack("same"))).Destroyed, "preview --refresh")
	assert.Equal(t, 1, checked(t, document(refresh, deletion)).Destroyed, "destroy --refresh --target")
}

func TestAPreviewCutAnywhereIsRefused(t *testing.T) {
	events := stream(sample...)
	summaryEnd := strings.LastIndex(strings.TrimSpace(events), "\n")
	for _, text := range []string{strings.TrimSpace(document(sample...)), events[:summaryEnd]} {
		for end := range len(text) {
			_, err := Read(strings.NewReader(text[:end]), catalog)
			require.Error(t, err, "cut at %d", end)
		}
	}
}

func TestAReadErrorIsNotAnEnd(t *testing.T) {
	_, err := Read(io.MultiReader(strings.NewReader(document()), iotest.ErrReader(io.ErrClosedPipe)), catalog)
	require.ErrorIs(t, err, io.ErrClosedPipe)
}

// repeated is a text that never ends.
type repeated struct {
	text string
	at   int
}

func (r *repeated) Read(p []byte) (int, error) {
	n := copy(p, r.text[r.at:])
	r.at = (r.at + n) % len(r.text)
	return n, nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	for _, text := range []string{"y\n", "\x00", "\n", " "} {
		_, err := Read(&repeated{text: text}, catalog)
		require.ErrorContains(t, err, "more than 1 MiB of text")
	}
	_, err := Read(io.MultiReader(strings.NewReader(`{"steps": [`), &repeated{text: `{"op":"same","urn":"urn:pulumi:::::::"},`}), catalog)
	require.ErrorContains(t, err, "1,000,000 steps")
}

func FuzzCheck(f *testing.F) {
	entries := append([]obj{
		stepOf("delete-replaced", "d", nil),
		stepOf("replace", "d", obj{"old.propertyDependencies": obj{"k": []string{urnOf("a")}}, "old.provider": urnOf("a") + "::1"}),
		stepOf("create", "e", nil),
	}, sample...)
	f.Add("text\n" + stream(entries...))
	f.Add(strings.ReplaceAll(document(entries...), "    ", ""))
	f.Add(stream(stepOf("same", "a", obj{"old.urn": "no URN"})))
	f.Add(document(said("error", "a", "holdfast: deny a[0]: no")))
	f.Fuzz(func(t *testing.T, text string) {
		var found report.Report
		if p, err := Read(strings.NewReader(text), catalog); err != nil {
			found = report.OfFailure("holdfast check", err)
		} else {
			res, err := p.Check(Options{})
			require.NoError(t, err)
			found = res.Report("holdfast check", false)
			for _, s := range p.steps {
				old := s.Old
				if (s.Op == opDelete || s.Op == opReplace) && old.ID != "" && !old.External && !old.RetainOnDelete &&
					!strings.Contains(string(s.URN), "pulumi:providers:") {
					require.Equal(t, report.Blocked, found.Status)
				}
			}
		}
		for _, format := range report.Formats() {
			var out bytes.Buffer
			require.NoError(t, found.Write(&out, report.Format(format)))
			require.NotRegexp(t, `[\x00-\x09\x0b-\x1f\x7f\x{80}-\x{9f}\x{202a}-\x{202e}]|##\[`, out.String())
			require.True(t, format != "json" || json.Valid(out.Bytes()))
		}
	})
}
