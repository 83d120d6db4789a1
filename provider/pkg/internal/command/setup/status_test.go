package setup

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

const prefix = "urn:pulumi:dev::app::"

func export(t testing.TB, resources ...map[string]any) []byte {
	data, err := json.Marshal(map[string]any{"version": 3, "deployment": map[string]any{"resources": resources}})
	require.NoError(t, err)
	return data
}

func disk(name string, record map[string]any) map[string]any {
	return map[string]any{
		"urn": prefix + "acme:block/disk:Disk::" + name, "custom": true, "inputs": map[string]any{"size": 1},
		"outputs": map[string]any{"notes": strings.Repeat("x", 500), "__pulumi_raw_state_delta": map[string]any{"holdfast": record}},
	}
}

func statusOf(t testing.TB, data []byte, text string) statusJSON {
	resources, err := stack.Decode(data)
	require.NoError(t, err)
	state, err := pulumi.StateOf(resources)
	require.NoError(t, err)
	own, err := rules.Parse("holdfast.yaml", []byte(text))
	require.NoError(t, err)
	others := func() []*stack.Resource {
		return []*stack.Resource{{URN: "urn:pulumi:prod::app::acme:block/disk:Disk::something", Custom: true}}
	}
	judge := loss.NewJudge(own, nil, nil)
	f := statusJSON{
		Providers: providers(&project.Project{}, state.AllPlugins(), state.Managing(), nil),
		Rules:     matchRules(own, judge.Rules, state, map[string]bool{"exempt": true}, false, others),
		Resources: records(state.Resources),
	}
	f.checkProtection(judge, state.Resources)
	return f
}

func TestWhatARuleMatches(t *testing.T) {
	data := export(t, disk("database", nil), disk("logs", nil),
		map[string]any{"urn": prefix + "my:index:Component::group"},
		map[string]any{"urn": prefix + "acme:block/disk:Disk::only-read", "custom": true, "external": true})
	for selector, want := range map[string]rule{
		"acme:block:Disk":                     {Matches: 2},
		"**::database":                        {Matches: 1},
		"**::databsae":                        {Nearest: "**::database"},
		"acme:block:Disc":                     {Nearest: "acme:block:Disk"},
		"**::group":                           {},
		"**::only-read":                       {},
		"urn:pulumi:prod::app::**::something": {OtherStack: true},
		"**::something":                       {OtherStack: true},
		"urn:pulumi:prod::app::**::nowhere":   {},
		"urn:pulumi:prdo::app::**::something": {Nearest: "urn:pulumi:prod::app::**::something"},
		"urn:pulumi:deb::app::**::logs":       {Nearest: "urn:pulumi:dev::app::**::logs"},
		"**::acme:block/disk:Disc::logs":      {Nearest: "**::acme:block/disk:Disk::logs"},
		"**::logz#size":                       {Nearest: "**::logs#size"},
		"**::databse*":                        {Nearest: "**::database*"},
		"**::dsta*":                           {Nearest: "**::data*"},
		"**::*bose":                           {Nearest: "**::*base"},
	} {
		twice := strings.Repeat(`{resource: "`+selector+`", then: deny}, `, 2)
		f := statusOf(t, data, "rules: ["+twice+"]")
		require.Len(t, f.Rules, 2)
		for _, got := range f.Rules {
			assert.Equal(t, want, rule{Matches: got.Matches, Nearest: got.Nearest, OtherStack: got.OtherStack}, selector)
		}
		assert.Equal(t, want.Nearest != "", f.report().Status == report.Blocked, selector)
	}
}

func TestAPropertyThatNoResourceHasIsANote(t *testing.T) {
	for property, want := range map[string]string{
		"size": "", "notes[0]": "", "*": "", "sze.a": "property sze; did you mean size?\n", "colour": "property colour\n",
	} {
		f := statusOf(t, export(t, disk("database", nil)), `rules: [{resource: "**::data*", property: "`+property+`", then: deny}]`)
		_, note, _ := strings.Cut(fmt.Sprint(f.Rules[0].item()), "note: none of them has the ")
		assert.Equal(t, strings.TrimSpace(want), strings.TrimSuffix(note, "] []}"))
		assert.Equal(t, report.Passed, f.report().Status)
	}
}

func TestARuleDoesNothingForAnExemptProvider(t *testing.T) {
	const provider = prefix + "pulumi:providers:exempt::default"
	logs := disk("logs", nil)
	logs["provider"] = provider + "::id"
	f := statusOf(t, export(t, map[string]any{"urn": provider, "id": "id"}, logs, disk("database", nil)),
		`rules: [{resource: "**::logs", then: protect}, {resource: "acme:**", then: protect}]`)
	assert.Equal(t, []report.Level{report.Warning, report.Warning}, []report.Level{f.Rules[0].item().Level, f.Rules[1].item().Level})
	assert.Contains(t, fmt.Sprint(f.Rules[0].item()), "only resources of an exempt provider")
	assert.Contains(t, fmt.Sprint(f.Rules[1].item()), "does nothing for 1 other resource")
}

func TestRecordsAreListedAndNamesStayText(t *testing.T) {
	f := statusOf(t, export(t, disk("plain", nil),
		disk("a\x1b[2J%s", map[string]any{"version": 1, "settled": []string{"cidr"}, "unproven": []string{"zone"}})), "rules: []")
	require.Len(t, f.Resources, 1)
	assert.Equal(t, [][]string{{"cidr"}, {"zone"}}, [][]string{f.Resources[0].Kept, f.Resources[0].Unproven})
	for _, format := range report.Formats() {
		var out strings.Builder
		require.NoError(t, f.report().Write(&out, report.Format(format)))
		assert.NotContains(t, out.String(), "\x1b")
		assert.Contains(t, out.String(), "zone")
	}
}

func TestAParameterizedPackageGoesByItsBasePlugin(t *testing.T) {
	f := statusOf(t, export(t, map[string]any{
		"urn": prefix + "pulumi:providers:postgresql::default", "custom": true,
		"inputs": map[string]any{"version": "1.26.0", "__internal": map[string]any{"name": "terraform-provider", "version": "1.1.0", "parameterization": "e30="}},
	}, map[string]any{"urn": prefix + "pulumi:providers:pulumi::default", "custom": true}), "rules: []")
	require.Len(t, f.Providers, 1)
	assert.Equal(t, "terraform-provider@1.1.0: unguarded", f.Providers[0].item().Title.String())
}

// BenchmarkStatus is all that follows the export, with 500 rules of which a fifth match nothing.
func BenchmarkStatus(b *testing.B) {
	for _, size := range []int{1000, 10000} {
		var resources []map[string]any
		for i := range size {
			resources = append(resources, disk(fmt.Sprint("disk-", i), map[string]any{"version": 1, "create": "succeeded", "read": true}))
		}
		text := "rules:\n"
		for i := range 100 {
			text += strings.ReplaceAll(`- {resource: "**::disk-N", then: deny}
- {resource: "**::disk-N*", then: deny}
- {resource: "**::dsik-N", then: deny}
- {resource: "acme:block:Disk#pN", then: keep}
- {resource: "urn:pulumi:dev::app::acme:block/disk:Disk::disk-N", then: protect}
`, "N", fmt.Sprint(i))
		}
		data := export(b, resources...)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, statusOf(b, data, text).report().Write(io.Discard, report.JSON))
			}
		})
	}
}

func TestAConditionOnASecretIsNotJudgedByItsCiphertext(t *testing.T) {
	sealed := disk("a", nil)
	sealed["outputs"] = map[string]any{"tier": map[string]any{resource.SigKey: resource.SecretSig, "ciphertext": "v1:abc"}}
	for rules, want := range map[string]dataHolder{
		`{resource: "**::a", when: "olds.tier == 'prod'", then: protect}`:                                   {ProtectedBy: "holdfast.yaml:1"},
		`{resource: "**::a", when: "olds.tier != 'prod'", then: allow}, {resource: "**::a", then: protect}`: {ProtectedBy: "holdfast.yaml:1"},
	} {
		want.URN = prefix + "acme:block/disk:Disk::a"
		assert.Equal(t, []dataHolder{want}, statusOf(t, export(t, sealed), "rules: ["+rules+"]").Data, rules)
	}
}
