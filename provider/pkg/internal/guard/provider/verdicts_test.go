package provider_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func owned(t *testing.T, edits ...func(*schema.Resource)) *thing {
	th := newThing(t, map[string]*schema.Schema{"owner": forceNew(), "region": forceNew(), "image": optional()}, edits...)
	th.must(nil, props{"owner": "a"}, Create)
	return th
}

func TestWhichVerdictWins(t *testing.T) {
	const denied = "property: owner, then: deny"
	const update, replace, keep = "property: owner, then: update", "property: owner, then: replace", "property: owner, then: keep"
	for name, c := range map[string]struct {
		vars env
		op   Op
		said string
	}{
		"nothing":                                 {nil, Replace, "replace owner"},
		"the hatch over deny":                     {hatch.and(deny), Update, "update owner"},
		"a property's deny over the bare hatch":   {hatch.and(withRules(denied)), Stopped, "deny owner"},
		"the same after a replace rule":           {hatch.and(withRules(replace, denied)), Stopped, "deny owner"},
		"the same over a hatch for all":           {env{hatchVariable: "**::*,rig:**#*"}.and(withRules(denied)), Stopped, "deny owner"},
		"a hatch that names the resource":         {env{hatchVariable: "**::thing"}.and(withRules(denied)), Update, "update owner"},
		"a hatch that names the property":         {env{hatchVariable: "**:**#owner"}.and(withRules(denied)), Update, "update owner"},
		"the bare hatch, once allowed":            {hatch.and(withRules(denied)).and(env{"HOLDFAST_ALLOW": "**::thing"}), Update, "update owner"},
		"the bare hatch over the resource's deny": {hatch.and(withRules("then: deny")), Update, "update owner"},
		"the hatch over a replace rule":           {hatch.and(withRules(replace)), Update, "update owner"},
		"keep over the hatch":                     {hatch.and(withRules(keep)), Same, "keep owner"},
		"the provider's own hatch, off":           {hatch.and(env{"PULUMI_RIG_DISABLE_REPLACEMENTS": "no"}), Replace, "replace owner"},
		"a hatch for another resource":            {env{"PROVIDER_DISABLE_REPLACEMENTS": "**::other"}, Replace, "replace owner"},
		"a hatch for another property":            {env{"PROVIDER_DISABLE_REPLACEMENTS": "**:**#region"}, Stopped, "deny owner"},
		"deny for another property":               {env{"PROVIDER_DENY_REPLACEMENTS": "**:**#region"}, Replace, "replace owner"},
		"deny over a replace rule":                {deny.and(withRules(replace)), Stopped, "deny owner"},
		"the first rule":                          {withRules(replace, update), Replace, "replace owner"},
		"the first rule that matches":             {withRules(replace+`, when: "new == 'c'"`, update), Update, "update owner"},
		"update over the resource's deny":         {withRules("then: deny", update), Update, "update owner"},
		"a later deny rule over replace":          {withRules(replace, "then: deny"), Stopped, "deny owner"},
		"same over deny":                          {deny.and(withRules("property: owner, then: same")), Same, "same owner"},
		"a replace rule over an earlier same":     {withRules("property: owner, then: same", replace), Replace, "replace owner"},
	} {
		t.Run(name, func(t *testing.T) {
			th := owned(t)
			result := th.Preview(t.Context(), th.guarded(c.vars), resource.NewPropertyMapFromMap(props{"owner": "b"}))
			require.Equal(t, c.op, result.Op, result.Err)
			if c.op == Stopped {
				require.ErrorContains(t, result.Err, "holdfast: "+c.said+": ")
			} else {
				require.Equal(t, []string{c.said}, th.outcomes())
			}
			assert.Zero(t, th.updates)
		})
	}
}

func TestRulesActOnPlainUpdates(t *testing.T) {
	th := owned(t)
	edited := props{"owner": "a", "note": "x"}
	th.must(withRules("property: note, then: deny"), edited, Stopped, "deny note")
	th.must(deny.and(withRules("property: note, then: replace")), edited, Stopped, "deny note")
	th.must(hatch.and(withRules("property: note, then: replace")), edited, Update)
	th.must(withRules("then: deny"), props{"owner": "a", "note": "y"}, Update)
	th.must(withRules("property: note, then: replace"), edited, Replace, "replace note")
}

func TestAFailingConditionStopsTheRun(t *testing.T) {
	th := owned(t)
	err := th.up(withRules(`property: owner, when: "int(new) > 1", then: update`), props{"owner": "secret"}, Stopped)
	require.ErrorContains(t, err, ".yaml:2")
	assert.NotContains(t, err.Error(), "secret")
}

func TestTheHatchRefusesWhatCannotWork(t *testing.T) {
	for name, c := range map[string]struct {
		declared string
		program  props
		denied   string
		because  string
	}{
		"a locator":               {"locators: ['THING#owner']", props{"owner": "b"}, "owner", "cannot move it"},
		"an identity":             {"identity: ['THING#owner']", props{"owner": "b"}, "owner", "another object"},
		"an identity by glob":     {`identity: ['THING#["*ner"]']`, props{"owner": "b"}, "owner", "another object"},
		"what Update never sends": {"inPlace: ['THING#image']", props{"owner": "b"}, "owner", "never sends"},
		"a destructive update":    {"destructive: ['THING#image']", props{"owner": "b", "image": "x"}, "image", "wipes"},
	} {
		t.Run(name, func(t *testing.T) {
			th := owned(t)
			th.declare(c.declared)
			require.ErrorContains(t, th.up(hatch, c.program, Stopped, "deny "+c.denied), c.because)
		})
	}
	t.Run("no Update function", func(t *testing.T) {
		th := owned(t, func(r *schema.Resource) {
			r.UpdateContext = nil
			for _, s := range r.Schema {
				s.ForceNew = true
			}
		})
		require.ErrorContains(t, th.up(hatch, props{"owner": "b"}, Stopped, "deny owner"), "has no update")
	})
	t.Run("a resource that is gone", func(t *testing.T) {
		th := owned(t)
		th.gone = true
		require.ErrorContains(t, th.up(hatch, props{"owner": "b"}, Stopped, "deny owner"), "no longer has")
	})
}

func TestADestructiveUpdateWarnsOnItsOwn(t *testing.T) {
	th := owned(t)
	th.declare("destructive: ['THING#image']")
	th.must(nil, props{"owner": "a", "image": "x"}, Update, "destructive image")
	assert.True(t, th.said[0].Warn)
}

func TestAddress(t *testing.T) {
	const locator = "locators: ['THING#region']\n"
	for name, c := range map[string]struct {
		declared string
		before   props
		gone     bool
		op       Op
		said     string
	}{
		"pinned later":              {locator, props{}, false, Update, "address region"},
		"pinned where it is not":    {locator, props{}, true, Replace, "replace region"},
		"pinned, with a chosen ID":  {locator + "chosenIds: [THING]", props{}, false, Replace, "replace region"},
		"an ID that was not chosen": {locator + "chosenIds: ['THING#note']", props{}, false, Update, "address region"},
		"moved":                     {locator, props{"region": "one"}, false, Replace, "replace region"},
		"global":                    {locator + "global: [THING]", props{"region": "one"}, false, Update, "address region"},
	} {
		t.Run(name, func(t *testing.T) {
			th := newThing(t, map[string]*schema.Schema{"region": forceNew()})
			th.declare(c.declared)
			th.must(nil, c.before, Create)
			// Read takes an empty region from the provider's configuration.
			th.gone, th.reports["region"] = c.gone, "two"
			th.must(nil, props{"region": "two"}, c.op, c.said)
			assert.Equal(t, "two", th.output("region"))
			assert.Zero(t, th.updates)
		})
	}
}

func TestStaleTakesOneReadAndNoUpdate(t *testing.T) {
	th := owned(t)
	th.reports["owner"] = "b"
	th.must(env{"HOLDFAST_LIVE": "off"}.and(deny), props{"owner": "b"}, Stopped, "deny owner")
	require.Zero(t, th.reads)
	th.must(nil, props{"owner": "b"}, Update, "stale owner")
	assert.Equal(t, []any{1, 0, "b"}, []any{th.reads, th.updates, th.output("owner")})
	th.must(nil, props{"owner": "b"}, Same)
}

func TestDriftThatTheLookUncoversIsReal(t *testing.T) {
	th := owned(t)
	th.reports = props{"owner": "b", "region": "drifted"}
	th.must(nil, props{"owner": "b"}, Replace, "replace region")
}

func TestAdoptionNeedsOneRun(t *testing.T) {
	hashed := forceNew()
	hashed.StateFunc = func(v any) string { return "hash of " + v.(string) }
	th := newThing(t, map[string]*schema.Schema{"script": hashed, "zone": forceNew()})
	th.reports["zone"] = "Z"
	program := props{"script": "one", "zone": "z"}
	th.must(nil, program, Create)
	require.NoError(t, th.Import(t.Context(), th.guarded(nil)))

	th.must(env{"HOLDFAST_ADOPT": "**::thing"}, program, Update, "adopted script", "adopted zone")
	assert.Equal(t, []any{"hash of one", "Z", 0}, []any{th.output("script"), th.output("zone"), th.updates})
	th.refresh()
	// The cloud contradicts the new zone, as it would a real change, so that takes a second word.
	th.must(nil, program, Same, "unproven zone")
	th.must(env{"HOLDFAST_ADOPT": "**::thing#zone"}, program, Update, "adopted zone")
	th.must(nil, program, Same, "unchanged zone")
	th.must(nil, props{"script": "two", "zone": "z"}, Replace, "replace script")
}

func TestAdoptionNeverPointsTheStateAtAnotherObject(t *testing.T) {
	th := owned(t)
	th.declare("identity: ['THING#owner']")
	th.must(env{"HOLDFAST_ADOPT": "**::thing"}, props{"owner": "b"}, Stopped, "deny owner")
}

func TestAnAdoptionStopsBesideAnotherEdit(t *testing.T) {
	th, adopt := owned(t), env{"HOLDFAST_ADOPT": "**::thing#owner", "HOLDFAST_ALLOW": "**::thing"}
	require.ErrorContains(t, th.up(adopt, props{"owner": "b", "note": "x"}, Stopped), "the update of note may send it")
	th.must(adopt, props{"owner": "b"}, Update, "adopted owner")
	assert.Zero(t, th.updates)
}

func TestAChangeThatNobodyMadeWaitsForAnAdoption(t *testing.T) {
	th, program := owned(t), props{"owner": "b"}
	th.reports["image"] = "drifted"
	th.must(env{"HOLDFAST_ADOPT": "**::thing#owner"}, program, Update, "adopted owner", "keep image")
	assert.Zero(t, th.updates)
	th.must(nil, program, Update)
	assert.Equal(t, 1, th.updates)
}

func TestAGuessAtIdentityIsTriedBeforeAnAdoptionIsRefused(t *testing.T) {
	const guess = `identity: ['THING#["*ner"]']`
	adopt, program := env{"HOLDFAST_ADOPT": "**::thing#owner"}, props{"owner": "b"}
	th := owned(t)
	th.declare(guess)
	th.reports["owner"] = "a"
	assert.NotContains(t, th.up(hatch, program, Stopped, "deny owner").Error(), "finds the object by")
	th.must(adopt, program, Update, "adopted owner")

	th = owned(t, func(r *schema.Resource) {
		r.ReadContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			if d.Get("owner") != "a" {
				d.SetId("")
			}
			return nil
		}
	})
	th.declare(guess)
	require.ErrorContains(t, th.up(adopt, program, Stopped, "deny owner"), "finds the object by")
}

func TestASameRuleThatMayHideAChangeWarnsOnEveryRun(t *testing.T) {
	th := owned(t)
	for range 2 {
		th.must(withRules("property: owner, then: same"), props{"owner": "b"}, Same, "same owner")
		assert.True(t, th.said[0].Warn)
	}
	th.must(withRules(`property: owner, when: "sameName(old, new)", then: same`), props{"owner": "A"}, Same, "same owner")
	assert.False(t, th.said[0].Warn)

	th = newThing(t, map[string]*schema.Schema{"expiry": forceNew()})
	th.declare(`rules: [{resource: "THING#expiry", when: "new.startsWith(old)", then: same, warn: true}]`)
	th.reports["expiry"] = "noon"
	for _, op := range []Op{Create, Same} {
		th.must(nil, props{"expiry": "noon+2"}, op, "same expiry")
		assert.True(t, th.said[0].Warn)
	}
}

func TestAnOutputThatWentBlankCostsNothing(t *testing.T) {
	for _, stockRefresh := range []bool{false, true} {
		th := newThing(t, map[string]*schema.Schema{"flavor": forceNew(), "image": optional()})
		th.declare("blank: ['THING#flavor', 'THING#image']\nplaceholders: [not found]")
		program := props{"flavor": "small", "image": "debian"}
		th.must(nil, program, Create)
		th.reports = props{"flavor": "", "image": "not found"}
		outcome := "unchanged"
		if stockRefresh {
			_, err := th.Refresh(t.Context(), th.stock)
			require.NoError(t, err)
			outcome = "unproven"
		} else {
			th.refresh()
		}
		th.must(nil, program, Same, outcome+" flavor", outcome+" image")
		assert.True(t, th.said[0].Warn)
		th.must(nil, props{"flavor": "large", "image": "debian"}, Replace, "replace flavor")
	}
}

func TestTheProbeOfADeleteBeforeReplace(t *testing.T) {
	th := owned(t)
	probe := func(vars env) (*pulumirpc.DiffResponse, error) {
		news := resource.PropertyMap{"owner": resource.MakeComputed(resource.NewProperty(""))}
		return th.guarded(vars).Diff(t.Context(), th.DiffRequest(Encode(news)))
	}
	for _, vars := range []env{hatch, deny, withRules("property: owner, then: update")} {
		_, err := probe(vars)
		require.ErrorContains(t, err, "holdfast: deny owner", vars)
	}
	for want, vars := range map[bool]env{true: nil, false: withRules("property: owner, then: keep")} {
		diff, err := probe(vars)
		require.NoError(t, err)
		assert.Equal(t, want, Replaces(diff))
	}
}

func TestARefreshShowsDriftButNotARespelling(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"owner": forceNew()})
	th.reports["owner"] = "A"
	th.must(nil, props{"owner": "a"}, Create)
	diff, err := th.Refresh(t.Context(), th.guarded(deny))
	require.NoError(t, err)
	assert.Equal(t, pulumirpc.DiffResponse_DIFF_NONE, diff.GetChanges())

	th.reports["owner"] = "B"
	diff, err = th.Refresh(t.Context(), th.guarded(deny))
	require.NoError(t, err)
	assert.Equal(t, []string{"owner"}, diff.GetDiffs())
	assert.Equal(t, "B", th.Inputs["owner"].StringValue())
}

func TestKeepLeavesOutANewElement(t *testing.T) {
	for _, kind := range []schema.ValueType{schema.TypeList, schema.TypeSet} {
		th := newThing(t, blocks(kind))
		th.must(nil, props{"disks": disks("a@1")}, Create)
		grown := props{"disks": disks("a@1", "b@2", "c@3")}
		th.must(withRules("property: 'disks[*]', then: keep"), grown, Same, "keep disks[1]", "keep disks[2]")
		assert.Len(t, th.Inputs["disks"].ArrayValue(), 1)
		assert.Equal(t, Replace, th.Preview(t.Context(), th.guarded(nil), resource.NewPropertyMapFromMap(grown)).Op)
	}
}

func TestTheLookAtTheCloudNeverLeadsToAWipe(t *testing.T) {
	th := owned(t)
	th.declare("destructive: ['THING#image']")
	th.reports = props{"owner": "b", "image": "rebuilt by hand"}
	th.must(nil, props{"owner": "b"}, Stopped, "deny image")
	th.must(nil, props{"owner": "b", "image": "rebuilt by hand"}, Update, "stale owner")
	assert.Zero(t, th.updates)
}

func TestWhatAFailedCreateLeftIsReal(t *testing.T) {
	th := newThing(t, map[string]*schema.Schema{"source": forceNew()}, func(r *schema.Resource) {
		create := r.CreateContext
		r.CreateContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			return append(create(ctx, d, meta), diag.Errorf("the upload failed")...)
		}
	})
	th.reports["source"] = "placeholder"
	require.Error(t, th.up(nil, props{"source": "file"}, Create))
	require.Error(t, th.up(nil, props{"source": "file"}, Replace, "replace source"))
}
