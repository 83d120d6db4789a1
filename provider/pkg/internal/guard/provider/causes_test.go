package provider_test

import (
	"context"
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
)

type props = map[string]any

var (
	hatch = env{"PROVIDER_DISABLE_REPLACEMENTS": "true"}
	deny  = env{"PROVIDER_DENY_REPLACEMENTS": "true"}
)

func withRules(entries ...string) env {
	return env{"rules": "rules:\n- {resource: " + rigToken + ", " + strings.Join(entries, "}\n- {resource: "+rigToken+", ") + "}"}
}

func (e env) and(other env) env {
	both := maps.Clone(e)
	maps.Copy(both, other)
	return both
}

func optional() *schema.Schema { return &schema.Schema{Type: schema.TypeString, Optional: true} }

func forceNew() *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Optional: true, ForceNew: true}
}

// A thing is a rig over a cloud that stores what it is sent, and reports what reports says on top.
type thing struct {
	*rig
	test           *testing.T
	reports        props
	applies        func() // called by Update, to change reports
	gone           bool
	reads, updates int
}

func newThing(t *testing.T, fields map[string]*schema.Schema, edits ...func(*schema.Resource)) *thing {
	QuietBridge(t)
	th, creates := &thing{test: t, reports: props{}}, 0
	report := func(d *schema.ResourceData) diag.Diagnostics {
		for name, v := range th.reports {
			if err := d.Set(name, v); err != nil {
				return diag.FromErr(err)
			}
		}
		return nil
	}
	fields["note"] = optional()
	r := &schema.Resource{
		Schema: fields, DeleteContext: schema.NoopContext, Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			creates++
			d.SetId(strconv.Itoa(creates))
			return report(d)
		},
		ReadContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			th.reads++
			if th.gone {
				d.SetId("")
			}
			return report(d)
		},
		UpdateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			th.updates++
			if th.applies != nil {
				th.applies()
			}
			return report(d)
		},
	}
	for _, edit := range edits {
		edit(r)
	}
	th.rig = newRig(t, t.TempDir(), r)
	return th
}

func (th *thing) declare(yaml string) {
	if !strings.Contains(yaml, "identity:") && !strings.HasPrefix(yaml, "{") {
		yaml += "\nidentity: []"
	}
	var err error
	th.declarations, err = policy.ParseDeclarations("rig.yaml", []byte(strings.ReplaceAll(yaml, "THING", rigToken)))
	require.NoError(th.test, err)
}

// up runs the program, checks the op and the decisions, and returns the error.
func (th *thing) up(vars env, program props, op Op, decisions ...string) error {
	th.test.Helper()
	result := th.Up(th.test.Context(), th.guarded(vars), resource.NewPropertyMapFromMap(program))
	if op == Stopped && result.Err != nil {
		th.said = decisionsIn(result.Err.Error())
	}
	require.Equal(th.test, op, result.Op, "%v %v", th.said, result.Err)
	require.Equal(th.test, decisions, th.outcomes(), "%v", result.Err)
	return result.Err
}

func (th *thing) must(vars env, program props, op Op, decisions ...string) {
	th.test.Helper()
	if err := th.up(vars, program, op, decisions...); op != Stopped {
		require.NoError(th.test, err)
	}
}

func (th *thing) stockUp(program props) {
	require.NoError(th.test, th.Up(th.test.Context(), th.stock, resource.NewPropertyMapFromMap(program)).Err)
}

func (th *thing) refresh() {
	_, err := th.Refresh(th.test.Context(), th.guarded(nil))
	require.NoError(th.test, err)
}

func (th *thing) output(name string) any { return th.Outputs[resource.PropertyKey(name)].Mappable() }

func TestAFileThatChangedBehindItsPathIsReplaced(t *testing.T) {
	type file struct {
		field   func(content *string) *schema.Schema
		program props
		// stock is what a stack from the stock provider gets, where no record helps.
		stock Op
	}
	for name, f := range map[string]file{
		"hashed by a StateFunc": {func(content *string) *schema.Schema {
			s := forceNew()
			s.StateFunc = func(v any) string { return "hash of " + *content + " at " + v.(string) }
			return s
		}, props{"source": "path"}, Replace},
		"hashed by a StateFunc that lets a hash through": {func(content *string) *schema.Schema {
			s := forceNew()
			s.StateFunc = func(v any) string { return strings.Replace(v.(string), "path", "hash of "+*content, 1) }
			return s
		}, props{"source": "path"}, Same},
		"compared by a DiffSuppressFunc behind a default, as for a GCP bucket object": {func(content *string) *schema.Schema {
			s := forceNew()
			s.Default = "different hash"
			s.DiffSuppressFunc = func(_, old, _ string, _ *schema.ResourceData) bool { return old == "hash of "+*content }
			return s
		}, props{}, Replace},
	} {
		for _, byStock := range []bool{false, true} {
			t.Run(name+"/stock="+strconv.FormatBool(byStock), func(t *testing.T) {
				content := "one"
				th := newThing(t, map[string]*schema.Schema{"source": f.field(&content)})
				if len(f.program) == 0 {
					th.reports["source"] = "hash of one"
				}
				op, decision := Replace, "replace source"
				if byStock {
					th.stockUp(f.program)
					op = f.stock
					if op == Same {
						decision = "unproven source"
					}
				} else {
					th.must(nil, f.program, Create)
				}
				th.must(nil, f.program, Same)
				content = "two"
				th.must(nil, f.program, op, decision)
			})
		}
	}
}

func renewable(t *testing.T, due *bool) *thing {
	th := newThing(t, map[string]*schema.Schema{
		"region": forceNew(), "owner": forceNew(), "serial": {Type: schema.TypeString, Computed: true},
	}, func(r *schema.Resource) {
		r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			if !*due || d.Id() == "" {
				return nil
			}
			if err := d.SetNew("serial", "next"); err != nil {
				return err
			}
			return d.ForceNew("serial")
		}
	})
	th.reports = props{"region": "filled", "serial": "first"}
	th.must(nil, props{"owner": "a"}, Create)
	return th
}

func TestARenewalIsNotHiddenByAnotherCause(t *testing.T) {
	due := false
	th := renewable(t, &due)
	th.must(nil, props{"owner": "a", "note": "x"}, Update, "unchanged region")
	due = true
	th.must(env{"PROVIDER_DISABLE_REPLACEMENTS": "**:**#owner"}, props{"owner": "b"}, Stopped, "deny serial")
	th.must(withRules("property: owner, then: update"), props{"owner": "b"}, Replace, "replace serial")
	th.must(nil, props{"owner": "b", "note": "y"}, Replace, "replace serial")
}

func TestARenewalThatAnUpdateDoesNotPerformFails(t *testing.T) {
	due := false
	th := renewable(t, &due)
	due = true
	err := th.up(hatch, props{"owner": "a"}, Update, "unchanged region", "update serial")
	require.ErrorContains(t, err, "could not update serial in place")
	assert.Equal(t, "first", th.output("serial"))
}

func TestACustomizeDiffCauseIsNamedAmongPlainUpdates(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"size": {Type: schema.TypeInt, Optional: true}}, func(r *schema.Resource) {
		r.CustomizeDiff = customdiff.ForceNewIfChange("size", func(_ context.Context, before, after, _ any) bool { return after.(int) < before.(int) })
	})
	th.must(nil, props{"size": 2}, Create)
	th.must(nil, props{"size": 3, "note": "a"}, Update)
	th.must(nil, props{"size": 1, "note": "b"}, Replace, "replace size")
}

func blocks(kind schema.ValueType) map[string]*schema.Schema {
	return map[string]*schema.Schema{"disk": {Type: kind, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
		"name": optional(), "zone": forceNew(), "serial": {Type: schema.TypeString, Computed: true},
	}}}}
}

func disks(pairs ...string) []any {
	var all []any
	for _, pair := range pairs {
		name, zone, has := strings.Cut(pair, "@")
		disk := props{"name": name}
		if has {
			disk["zone"] = zone
		}
		all = append(all, disk)
	}
	return all
}

func TestASetWithAFilledFieldTakesANewElement(t *testing.T) {
	th := newThing(t, blocks(schema.TypeSet))
	th.reports["disk"] = disks("b@z2", "c@z1")
	th.must(nil, props{"disks": disks("c", "b")}, Create)
	th.must(nil, props{"disks": disks("b", "c")}, Same, "unchanged disks[0].zone", "unchanged disks[1].zone")

	grown := props{"disks": disks("c", "a", "b")}
	th.reports["disk"] = disks("a@z3", "b@z2", "c@z1")
	th.must(nil, grown, Update, "unchanged disks[0].zone", "unchanged disks[2].zone")
	th.refresh()
	// The SDK returned the new element as planned, so its zone came to light only in the refresh.
	th.must(nil, grown, Same, "unchanged disks[0].zone", "unchanged disks[2].zone", "unproven disks[1].zone")

	th.reports["disk"] = disks("a@z3", "b@moved", "c@z1")
	th.refresh()
	th.must(nil, grown, Replace, "replace disks[2].zone")
}

func TestOnlyWhatTheCloudHasAddedToAListStays(t *testing.T) {
	fields := func() map[string]*schema.Schema {
		return map[string]*schema.Schema{"tag": {Type: schema.TypeSet, Optional: true, Computed: true, ForceNew: true, Elem: &schema.Schema{Type: schema.TypeString}}}
	}
	one, two := props{"tags": []any{"a"}}, props{"tags": []any{"a", "b"}}

	th := newThing(t, fields())
	th.must(nil, one, Create)
	th.reports["tag"] = two["tags"]
	th.refresh()
	th.must(nil, one, Same, "unproven tags")

	// The program has removed it, and the rule that passed over that is gone.
	th = newThing(t, fields())
	th.must(nil, two, Create)
	th.must(withRules("property: tags, then: same"), one, Same, "same tags")
	th.must(nil, one, Replace, "replace tags")
}

func TestWhatTheFirstReadRevealsInASetIsUnproven(t *testing.T) {
	for kind, want := range map[schema.ValueType]string{schema.TypeSet: "unproven", schema.TypeList: "replace"} {
		fields := blocks(kind)
		delete(fields["disk"].Elem.(*schema.Resource).Schema, "serial")
		th := newThing(t, fields)
		program := props{"disks": disks("a@z")}
		th.must(nil, program, Create)
		th.reports["disk"] = disks("a@Z")
		th.refresh()
		op := map[string]Op{"unproven": Same, "replace": Replace}[want]
		th.must(nil, program, op, want+" disks[0].zone")
	}
}

func TestAListThatTheCloudReordersIsKeptUntilTheProgramReordersIt(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{
		"hosts": {Type: schema.TypeList, Optional: true, ForceNew: true, Elem: &schema.Schema{Type: schema.TypeString}},
	})
	th.reports["hosts"] = []any{"a", "b", "c"}
	th.must(nil, props{"hosts": []any{"c", "a", "b"}}, Create)
	th.refresh()
	th.must(nil, props{"hosts": []any{"c", "a", "b"}}, Same, "unchanged hosts")
	th.must(nil, props{"hosts": []any{"b", "a", "c"}}, Replace, "replace hosts")
}

func TestReorderingARespelledListIsReal(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{
		"hosts": {Type: schema.TypeList, Optional: true, ForceNew: true, Elem: &schema.Schema{Type: schema.TypeString}},
	})
	th.reports["hosts"] = []any{"X", "Y"}
	th.must(nil, props{"hosts": []any{"x", "y"}}, Create)
	th.must(nil, props{"hosts": []any{"x", "y"}}, Same, "unchanged hosts[0]", "unchanged hosts[1]")
	result, _ := th.Plan(t.Context(), th.guarded(nil), resource.NewPropertyMapFromMap(props{"hosts": []any{"y", "x"}}))
	assert.Equal(t, Replace, result.Op)
}

func TestAnUnknownValueIsNeverTheSame(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"owner": forceNew()})
	th.reports["owner"] = "A"
	th.must(nil, props{"owner": "a"}, Create)
	unknown := resource.PropertyMap{"owner": resource.MakeComputed(resource.NewProperty(""))}
	for _, vars := range []env{nil, withRules("property: owner, then: same"), {"HOLDFAST_ADOPT": "**:**"}} {
		assert.Equal(t, Replace, th.Preview(t.Context(), th.guarded(vars), unknown).Op, vars)
		assert.Equal(t, []string{"replace owner"}, th.outcomes(), vars)
	}
	assert.Zero(t, th.reads, "the cloud cannot speak to a value that is not known")
}

func TestAPropertyThatAnUpgradeAddsAndTheServerFillsIsUnproven(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"region": forceNew()})
	th.must(nil, props{}, Create)
	delete(th.Outputs, "region")
	th.reports["region"] = "filled"
	th.refresh()
	th.must(nil, props{}, Same, "unproven region")
}

func TestWithNoDeclarationsTheHatchTakesOnlyWhatItNames(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"function": forceNew()})
	th.declarations, th.reports["function"] = policy.Declarations{}, "first"
	th.must(nil, props{"function": "first"}, Create)
	for _, blanket := range []string{"true", "**::thing"} {
		err := th.up(env{"PROVIDER_DISABLE_REPLACEMENTS": blanket}, props{"function": "second"}, Stopped, "deny function")
		require.ErrorContains(t, err, "would go to another object")
	}
	assert.Zero(t, th.updates)
	th.applies = func() { th.reports["function"] = "second" }
	th.must(env{"PROVIDER_DISABLE_REPLACEMENTS": "**::thing#function"}, props{"function": "second"}, Update, "update function")
}

func TestAListThatOnlyTheCloudHasAddedTo(t *testing.T) {
	disk := func(device string, size int) props { return props{"device": device, "size": size} }
	program := props{"disks": []any{disk("f", 10)}}
	attached := func(computed bool, first props) *thing {
		th := newThing(t, map[string]*schema.Schema{"disk": {
			Type: schema.TypeSet, Optional: true, Computed: computed, ForceNew: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
				"device": forceNew(), "size": {Type: schema.TypeInt, Optional: true, ForceNew: true},
			}},
		}})
		th.must(nil, program, Create)
		for _, disks := range [][]any{{disk("f", 10)}, {first, disk("g", 5)}} {
			th.reports["disk"] = disks
			_, err := th.Refresh(t.Context(), th.guarded(nil))
			require.NoError(t, err)
		}
		return th
	}
	replaces := func(th *thing, program props) {
		assert.Equal(t, Replace, th.Preview(t.Context(), th.guarded(nil), resource.NewPropertyMapFromMap(program)).Op, th.said)
	}

	th := attached(true, disk("f", 10))
	th.must(nil, program, Same, "unproven disks")
	assert.True(t, th.said[0].Warn)
	th.must(nil, props{"disks": program["disks"], "note": "edited"}, Update, "unproven disks")
	replaces(th, props{"disks": []any{disk("f", 20)}})

	// Once the program has had the element, to take it out is a change.
	th.must(nil, props{"disks": []any{disk("f", 10), disk("g", 5)}, "note": "edited"}, Same)
	replaces(th, program)

	replaces(attached(false, disk("f", 10)), program)
	replaces(attached(true, disk("f", 99)), program)
}

func TestADefaultThatAnUpgradeAddedCanBeAdopted(t *testing.T) {
	fields := map[string]*schema.Schema{"length": forceNew()}
	th, program := newThing(t, fields), props{"length": "16"}
	th.must(nil, program, Create)
	fields["numeric"] = &schema.Schema{Type: schema.TypeBool, Optional: true, ForceNew: true, Default: true}
	upgraded := newThing(t, fields)
	upgraded.Stack = th.Stack

	err := upgraded.up(deny, program, Stopped, "deny numeric")
	require.ErrorContains(t, err, "after an upgrade of the provider")
	require.ErrorContains(t, err, "HOLDFAST_ADOPT='**::"+rigToken+"::thing#numeric'")
	upgraded.must(env{"HOLDFAST_ADOPT": "**::thing#numeric"}, program, Update, "adopted numeric")
	upgraded.must(deny, program, Same)
	assert.Zero(t, upgraded.updates)
}

func TestAnExtensionLeavesTheBasesPolicyInForce(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"owner": forceNew()})
	th.must(nil, props{"owner": "a"}, Create)
	th.inner = extending{th.inner}
	guard := th.guarded(env{"PULUMI_RIG_DENY_REPLACEMENTS": "true"})
	_, err := guard.Configure(t.Context(), &pulumirpc.ConfigureRequest{Type: new("pulumi:providers:rig")})
	require.NoError(t, err)
	_, err = guard.Parameterize(t.Context(), &pulumirpc.ParameterizeRequest{})
	require.NoError(t, err)
	assert.ErrorContains(t, th.Preview(t.Context(), guard, resource.NewPropertyMapFromMap(props{"owner": "b"})).Err, "PULUMI_RIG_DENY_REPLACEMENTS")
}

type extending struct {
	pulumirpc.ResourceProviderServer
}

func (extending) Parameterize(context.Context, *pulumirpc.ParameterizeRequest) (*pulumirpc.ParameterizeResponse, error) {
	return &pulumirpc.ParameterizeResponse{Name: "extra", Version: "1.0.0"}, nil
}
