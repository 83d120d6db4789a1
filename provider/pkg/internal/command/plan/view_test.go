package plan

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const (
	defaults = "\n" + `{resource: "holdfast:data", then: protect},` + "\n\n" + `{resource: "holdfast:routine", then: allow}`

	database  = "postgresql:index/database:Database"
	pgSchema  = "postgresql:index/schema:Schema"
	job       = "kubernetes:batch/v1:Job"
	configMap = "kubernetes:core/v1:ConfigMap"
	workload  = "kubernetes:apps/v1:Deployment"
	claim     = "kubernetes:core/v1:PersistentVolumeClaim"
)

func urnAs(token, name string) string { return "urn:pulumi:prod::shop::" + token + "::" + name }

// stepAs is a step from one set of inputs to another. What holds data has a rule's protect option in the state.
func stepAs(op, token, name string, old, now obj, fields ...obj) obj {
	urn := urnAs(token, name)
	all := obj{
		"urn": urn, "old.urn": urn, "new.urn": urn, "old.inputs": old, "old.outputs": old, "new.inputs": now,
		"old.protect": op != "create" && (class.HoldsData(token) || strings.Contains(token, "$")),
	}
	for _, more := range fields {
		all = with(all, more)
	}
	return stepOf(op, name, all)
}

// previewed is `holdfast preview` in a project after `holdfast init`.
func previewed(t *testing.T, own string, entries []obj, allow ...string) *Result {
	t.Helper()
	return previewedWith(t, nil, own, entries, allow...)
}

func previewedWith(t *testing.T, words []string, own string, entries []obj, allow ...string) *Result {
	t.Helper()
	p, err := Read(strings.NewReader(stream(entries...)), catalog)
	require.NoError(t, err)
	options := optionsOf(t, own, allow...)
	options.Args = pulumi.ParseArgs(words, nil)
	options.State = func() (pulumi.State, error) {
		stored := map[resource.URN]*stack.Resource{}
		for _, s := range slices.Backward(p.steps) {
			if !s.creates() {
				stored[s.URN] = new(*s.Old)
			}
			if !s.creates() && !strings.HasPrefix(s.URN.Name(), "blockedByProtect") {
				stored[s.URN].AdditionalSecretOutputs = append(s.Old.AdditionalSecretOutputs, stack.ProtectMark)
			}
		}
		return pulumi.StateOf(slices.Collect(maps.Values(stored)))
	}
	options.Runtime = "yaml"
	options.HasGuard = func(project.Plugin) bool { return !strings.Contains(own, "exempt") }
	res, err := p.Check(options)
	require.NoError(t, err)
	return res
}

func written(t *testing.T, res *Result, format report.Format, showValues bool) string {
	var out strings.Builder
	require.NoError(t, res.Report("holdfast preview", showValues).Write(&out, format))
	return out.String()
}

func TestGoldenReports(t *testing.T) {
	release := []obj{
		stepAs("replace", job, "migrate", obj{"image": "shop:41"}, obj{"image": "shop:42"}, replacing("image")),
		stepAs("replace", configMap, "settings", obj{"data": obj{"mode": "a"}}, obj{"data": obj{"mode": "b"}}, replacing("data.mode")),
		stepAs("update", workload, "web", obj{"image": "shop:41"}, obj{"image": "shop:42"}),
		stepAs("update", workload, "worker", obj{"image": "shop:41"}, obj{"image": "shop:42"}),
	}
	orders := stepAs("same", database, "orders", obj{"encoding": "UTF8"}, obj{"encoding": "UTF8"})
	var renames, many []obj
	for i := range 8 {
		inputs, token := obj{"class": "fast", "size": fmt.Sprint(i+1, "Gi")}, claim
		if i >= 6 {
			token = "shop:index:Store$" + claim
		}
		renames = append(renames, stepAs("delete", claim, fmt.Sprint("disk-", i), inputs, nil))
		renames = slices.Insert(renames, 0, stepAs("create", token, fmt.Sprint("volume-", 7-i), nil, inputs))
	}
	for i := 1; i <= 300; i++ {
		if name, old := fmt.Sprint("tenant-", i), (obj{"encoding": "UTF8"}); i%10 == 0 {
			many = append(many, stepAs("replace", database, name, old, obj{"encoding": "LATIN1"}, replacing("encoding")))
		} else {
			many = append(many, stepAs("same", database, name, old, old))
		}
	}
	for name, c := range map[string]struct {
		rules   string
		entries []obj
		status  report.Status
		lines   int
	}{
		"nothing-at-risk": {defaults, append([]obj{orders, stepAs("create", configMap, "flags", nil, obj{})}, release[2:]...), report.Passed, 1},
		"routine":         {defaults, append([]obj{orders}, release...), report.Passed, 5},
		"database": {defaults, append(slices.Clip(release),
			stepAs("replace", database, "orders", obj{"encoding": "UTF8"}, obj{"encoding": "LATIN1"}, replacing("encoding"), obj{"first": true}),
			stepAs("replace", pgSchema, "sales", obj{"database": "id-orders"}, obj{}, replacing("database"), obj{"first": true}),
		), report.Blocked, 25},
		"lost-protection": {`{resource: "holdfast:routine", then: allow}`, append([]obj{orders}, release[2:]...), report.Blocked, 10},
		"renames":         {defaults, renames, report.Blocked, 65},
		"thirty-refusals": {defaults, many, report.Blocked, 25},
	} {
		res := previewed(t, c.rules, c.entries)
		assert.Equal(t, c.status, res.Status, name)
		for _, format := range report.Formats() {
			// A terminal has the values. The other formats get posted.
			got := written(t, res, report.Format(format), format == "text")
			golden := filepath.Join("testdata", name+"."+format+".golden")
			if *update {
				require.NoError(t, os.WriteFile(golden, []byte(got), 0o644))
			}
			want, err := os.ReadFile(golden)
			require.NoError(t, err)
			assert.Equal(t, string(want), got, golden)
		}
		text := written(t, res, report.Text, true)
		assert.LessOrEqual(t, strings.Count(text, "\n"), c.lines, name)
		assert.NotRegexp(t, `(?m)^.{101,}$`, text, name)
		if name == "database" {
			assert.Regexp(t, `^prod: .*\n\n  replace  orders `, text)
		}
		assert.Equal(t, report.Passed, previewed(t, c.rules, c.entries, res.NeedsApproval...).Status, "%s, with what it asks for", name)
	}
}

func TestASecretIsNeverShown(t *testing.T) {
	const hush = "hush-hush"
	revealed := obj{resource.SigKey: resource.SecretSig, "plaintext": `"` + hush + `"`}
	for name, fields := range map[string]obj{
		"in the program":     {"old.inputs": obj{"key": obj{"a": hush}}, "new.inputs": obj{"key": obj{"a": "[secret]"}}},
		"in the state":       {"old.inputs": obj{"key": revealed}, "new.inputs": obj{"key": obj{"a": hush}}},
		"among the outputs":  {"old.outputs": obj{"key": obj{"a": revealed}}},
		"among the new ones": {"new.outputs": obj{"key": revealed}},
		"by an option":       {"old.additionalSecretOutputs": []string{"key"}},
		"by the schema":      nil,
	} {
		var event protocol.Event
		if fields == nil {
			event.Secrets = []string{"key"}
		}
		res := previewed(t, "", []obj{with(said("debug", "", event.Encode()), obj{"urn": urnAs(job, "a")}), stepAs("replace", job, "a", obj{"key": obj{"a": hush + "1"}}, obj{"key": obj{"a": hush + "2"}}, replacing("key.a"), fields)})
		for _, format := range report.Formats() {
			assert.NotContains(t, written(t, res, report.Format(format), true), "hush", name)
		}
	}
}

func TestALongValueIsCutToWhereItDiffers(t *testing.T) {
	start, end := strings.Repeat("a", 500), strings.Repeat("z", 500)
	res := previewed(t, "", []obj{stepAs("replace", job, "a", obj{"key": start + "old" + end}, obj{"key": start + "new\n" + end}, replacing("key"))})
	assert.Regexp(t, `key: …a+oldz+… → …a+new\\nz+…\n`, written(t, res, report.Text, true))
	assert.NotContains(t, written(t, res, report.JSON, false), "aaa")
}

func TestNoApprovalLiftsTheProgramsOwnBit(t *testing.T) {
	for name, entry := range map[string]obj{
		"a removal":     stepAs("delete", database, "blockedByProtect", obj{}, nil),
		"a replacement": stepAs("replace", database, "blockedByProtect", obj{}, obj{}, obj{"new.protect": true}),
	} {
		res := previewed(t, defaults, []obj{entry}, "**::blockedByProtect")
		_, ok := res.Questions()
		assert.False(t, ok, name)
		assert.Empty(t, res.NeedsApproval, name)
	}
}

func TestANameThatWouldBeTakenTwiceIsAWarning(t *testing.T) {
	for want, fields := range map[*bool]obj{new(true): {}, new(false): {"first": true}, new(false): {"new.inputs": obj{"name": "other"}}} {
		entry := stepAs("replace", database, "a", obj{"name": "id-a"}, obj{"name": "id-a"}, replacing("encoding"), fields)
		assert.Equal(t, *want, previewed(t, "", []obj{entry}).Changes[0].SameName, fields)
	}
}

func TestARenameMustFitOnePair(t *testing.T) {
	old := resource.URN(urnAs(claim, "a=b"))
	stored := []*stack.Resource{{URN: old}, {URN: resource.URN(urnAs(claim, "twin"))}, {URN: resource.URN(urnAs("x:y:Z$"+claim, "twin"))}}
	for text, to := range map[string]string{"a=b=c": "c", string(old) + "=" + urnAs(claim, "c"): urnAs(claim, "c")} {
		aliases, err := Aliases([]string{text}, stored)
		require.NoError(t, err)
		assert.Equal(t, map[string][]resource.URN{to: {old}}, aliases)
	}
	for _, texts := range []string{"twin=c", "a=b=c a=b=c"} {
		_, err := Aliases(strings.Fields(texts), stored)
		assert.ErrorContains(t, err, "more than one pair")
	}

	p, err := Read(strings.NewReader(stream(
		stepAs("same", claim, "c", obj{}, obj{}, obj{"old.urn": old}),
		stepAs("delete", claim, "d", obj{}, nil), stepAs("create", claim, "e", nil, obj{}), stepAs("create", job, "job", nil, obj{}),
	)), catalog)
	require.NoError(t, err)
	renamed, err := p.Renamed([]string{"a=b=c"})
	require.NoError(t, err)
	assert.Equal(t, []Rename{{From: old, To: resource.URN(urnAs(claim, "c"))}}, renamed)
	for text, says := range map[string]string{"a": "fits nothing", "c=a=b": "fits nothing", "d=job": "different types", "d=e": "needs the shim"} {
		_, err := p.Renamed([]string{text})
		assert.ErrorContains(t, err, says)
	}
}

func TestTheUpdateIgnoresProtectOnlyIfThePlanNeedsThat(t *testing.T) {
	protected := obj{"new.protect": true}
	for name, c := range map[string]struct {
		entry obj
		want  bool
	}{
		"a removal":                {stepAs("delete", database, "a", obj{}, nil), true},
		"a replacement":            {stepAs("replace", database, "a", obj{}, obj{}, protected), true},
		"one that drops it":        {stepAs("replace", database, "a", obj{}, obj{}), false},
		"no change":                {stepAs("same", database, "a", obj{}, obj{}, protected), false},
		"an old half":              {stepAs("delete-replaced", database, "a", obj{}, nil, obj{"old.delete": true}), false},
		"a removal with no option": {stepAs("delete", job, "a", obj{}, nil), false},
	} {
		assert.Equal(t, c.want, previewed(t, defaults, []obj{c.entry}, "**::a").IgnoresProtect(), name)
	}
}

func TestWhatNoGuardHoldsMustBeNamedIfProtectIsIgnored(t *testing.T) {
	const own = `{resource: "holdfast:data", then: protect, reason: exempt}`
	bystander := stepAs("same", claim, "files", obj{}, obj{}, obj{"new.protect": true})
	removal := []obj{bystander, stepAs("delete", database, "a", obj{}, nil)}
	assert.Equal(t, []string{"**::files"}, previewed(t, own, removal, "**::a", "**::*").NeedsApproval)
	assert.Equal(t, report.Passed, previewed(t, own, removal, "**::a", "**::files").Status)
	assert.Equal(t, report.Passed, previewed(t, own, []obj{bystander, stepAs("delete", job, "a", obj{}, nil)}, "**::a").Status)
}

func TestARetainOnDeleteThatComesWithTheReplacementDoesNotCount(t *testing.T) {
	res := previewed(t, defaults, []obj{stepAs("replace", database, "a", obj{}, obj{}, obj{"new.retainOnDelete": true})})
	assert.Equal(t, 1, res.Destroyed)
	assert.Contains(t, written(t, res, report.Text, false), "its new retainOnDelete does not save it")
}

func TestWhatIsGoneNeedsNoApproval(t *testing.T) {
	res := previewed(t, defaults, []obj{
		stepAs("replace", database, "a", obj{}, obj{}, obj{"old.pendingReplacement": true, "new.protect": true}),
		with(decided("a", "deny", "size", "no."), obj{"urn": urnAs(database, "a")}),
	})
	assert.Equal(t, []any{report.Passed, 1, 0, true}, []any{res.Status, res.Created, res.Destroyed, res.IgnoresProtect()})
	assert.False(t, res.UpdateRequest().Approved[resource.URN(urnAs(database, "a"))][0].MayDestroy)
}

func TestARenameIsOfferedOnlyForTheSameObject(t *testing.T) {
	const own = `{resource: "holdfast:data", then: protect}`
	for name, c := range map[string]struct {
		before, after obj
		renamed       bool
	}{
		"the same name":                   {obj{"name": "shop"}, obj{"name": "shop", "owner": "b"}, true},
		"another name":                    {obj{"name": "acme", "owner": "a"}, obj{"name": "globex", "owner": "a"}, false},
		"names that Pulumi has made up":   {obj{"name": "old-0a1b2c3"}, obj{"name": "new-9f8e7d6"}, true},
		"a chosen name and a made-up one": {obj{"name": "acme"}, obj{"name": "new-9f8e7d6"}, false},
		"another value that the ID is":    {obj{"label": "first"}, obj{"label": "second"}, false},
	} {
		res := previewed(t, own, []obj{stepAs("create", database, "new", nil, c.after), stepAs("delete", database, "old", c.before, nil, obj{"old.id": "first"})})
		assert.Equal(t, c.renamed, len(res.LikelyRenames()) == 1, name)
	}

	aliased := stepAs("update", database, "new", obj{"name": "acme"}, obj{"name": "globex"}, obj{"old.urn": urnAs(database, "old")})
	assert.Contains(t, fmt.Sprint(previewed(t, own, []obj{aliased}).Notes), "its name in the cloud changes too (name)")
}

func TestTheStepOfAnExtensionIsOfNoResource(t *testing.T) {
	events := `{"resourcePreEvent": {"metadata": {"op": "extend-parameterize", "urn": ""}}}` + "\n" + stream(stepAs("create", database, "new", nil, obj{}))
	p, err := Read(strings.NewReader(events), catalog)
	require.NoError(t, err)
	assert.Len(t, p.steps, 1)
}
