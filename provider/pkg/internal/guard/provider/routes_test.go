package provider_test

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
)

// named is a thing whose ID is its name, and which counts its Deletes. made is what the cloud adds to each.
func named(t *testing.T, deletes *int, made func() string, changes ...func(*schema.Resource)) *thing {
	fields := map[string]*schema.Schema{
		"name": forceNew(), "region": forceNew(), "bucket": forceNew(), "image": optional(), "made": {Type: schema.TypeString, Computed: true},
	}
	th := newThing(t, fields, func(r *schema.Resource) {
		r.CreateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId(d.Get("name").(string))
			return diag.FromErr(d.Set("made", made()))
		}
		r.DeleteContext = func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
			*deletes++
			return nil
		}
		for _, change := range changes {
			change(r)
		}
	})
	th.declare(`{locators: ["THING#region"], uid: ["THING#made"]}`)
	th.must(nil, props{"name": "a", "region": "north", "bucket": "one"}, Create)
	return th
}

func nothing() string { return "" }

func TestTheEnginesOwnReplacements(t *testing.T) {
	edited := props{"name": "a", "region": "north", "bucket": "one", "image": "new"}
	for _, c := range []struct {
		route Route
		vars  env
		says  string // of the refusal, if there is one
	}{
		{OnChanges, nil, ""},
		{OnChanges, deny, "deny image: the resource would be replaced, because its replaceOnChanges"},
		{OnChanges, hatch, hatchVariable},
		{OnChanges, env{denyVariable: "**::thing#image"}, "deny image"},
		{OnChanges, env{denyVariable: "**::thing#bucket"}, ""},
		{OnChanges, withRules("property: image, then: update"), "asks for an update in place"},
		{OnChanges, withRules(`when: 'new == "new"', then: deny`), "deny image"},
		{OnChanges, deny.and(env{allow: "**::thing#image"}), ""},
		{OnChanges, deny.and(env{allow: "**::thing#bucket"}), allow},
		{Triggered, withRules("then: protect"), "replacementTrigger"},
		{Triggered, withRules("property: image, then: deny"), "deny image"},
		{Triggered, deny.and(env{allow: "**::thing#image"}), allow},
		{Triggered, deny.and(env{allow: "**::thing"}), ""},
		{Requested, deny.and(hatch), ""},
	} {
		out := named(t, new(int), nothing).take(c.vars, Turn{Route: c.route, Preview: true}, edited)
		if c.says == "" {
			assert.Equal(t, Outcome{Destroys: true}, out, c)
		} else {
			assert.ErrorContains(t, out.Err, c.says, c)
		}
	}
}

func TestProtectRefusesEachDeleteThatNobodyNamed(t *testing.T) {
	for _, c := range []struct {
		route   Route
		allowed string
		deletes int
	}{
		{Removed, "", 0}, {Requested, "", 0}, {Renamed, "", 0}, {Diffed, "", 0},
		{Removed, "**::thing#name", 0}, {Requested, "**::thing#name", 0}, {Removed, "**::other", 0},
		{Removed, "**::thing", 1}, {Requested, "**::thing", 1}, {Diffed, "**::thing#name", 1},
	} {
		deletes, turn := 0, Turn{Route: c.route}
		if c.route == Renamed {
			turn.URN = rigURN + "2"
		}
		out := named(t, &deletes, nothing).take(withRules("then: protect").and(env{allow: c.allowed}), turn, props{"name": "b", "region": "north", "bucket": "one"})
		assert.Equal(t, c.deletes, deletes, c)
		if c.deletes == 0 {
			assert.ErrorContains(t, out.Err, allow+"='**::"+rigToken+"::thing'", c)
		}
	}
	deletes := 0
	require.NoError(t, named(t, &deletes, nothing).take(withRules("then: deny").and(deny), Turn{Route: Removed}, nil).Err)
	assert.Equal(t, 1, deletes, "deny lets a removal pass")
}

func TestAnEqualIDIsNoProofOfTheSameObject(t *testing.T) {
	serial := 0
	fresh := func() string { serial++; return strconv.Itoa(serial) }
	for name, c := range map[string]struct {
		made           func() string
		region, bucket string
		reports        props
		deletes        int
		stops          bool
	}{
		"nothing differs":                {made: nothing, region: "north", bucket: "one"},
		"the creation wrote over it":     {made: nothing, region: "north", bucket: "two", reports: props{"bucket": "two"}},
		"another region":                 {made: nothing, region: "south", bucket: "one", deletes: 1},
		"the server tells them apart":    {made: fresh, region: "north", bucket: "one", deletes: 1},
		"only an input that Read echoes": {made: nothing, region: "north", bucket: "two", stops: true},
	} {
		deletes := 0
		th := named(t, &deletes, c.made)
		maps.Copy(th.reports, c.reports)
		program := props{"name": "a", "region": c.region, "bucket": c.bucket}
		out := th.take(env{allow: "**::thing"}, Turn{Route: Renamed, URN: rigURN + "2"}, program)
		assert.Equal(t, c.deletes, deletes, name)
		assert.Equal(t, c.stops, out.Err != nil, "%s: %v", name, out.Err)
	}
}

func TestAnIDMayBeANameWithinAParent(t *testing.T) {
	for bucket, want := range map[string]int{"two": 1, "arn:cloud:storage/One": 0} {
		deletes := 0
		th := named(t, &deletes, nothing)
		th.declare(`identity: ["THING#bucket"]`)
		out := th.take(nil, Turn{Route: Diffed}, props{"name": "a", "region": "north", "bucket": bucket})
		assert.Equal(t, []any{want, want == 0}, []any{deletes, out.Err != nil}, "%v: %v", bucket, out.Err)
	}
}

func TestADeleteLeftInDoubtWaitsForAPerson(t *testing.T) {
	deletes, program := 0, props{"name": "a", "region": "north", "bucket": "two"}
	th := named(t, &deletes, nothing)
	out := th.take(nil, Turn{Route: Diffed}, program)
	require.ErrorContains(t, out.Err, "cannot tell")
	require.ErrorContains(t, out.Err, allow+"='**::"+rigToken+"::thing,**::"+rigToken+"::thing#id'")
	for i, vars := range []env{nil, {allow: "**::thing"}, {allow: "**::thing#id"}} {
		want := i / 2 // To allow the replacement is not enough.
		th.left = out.Left
		server := th.guarded(vars)
		result, _ := th.Plan(t.Context(), server, resource.NewPropertyMapFromMap(program))
		require.Equal(t, Same, result.Op)
		assert.Equal(t, want == 0, out.Left.Delete(t.Context(), server) != nil)
		assert.Equal(t, want, deletes)
	}
}

func TestThePreviewsLeniencyReachesNoUpdate(t *testing.T) {
	deletes, reporting := 0, deny.and(asked(t, t.TempDir(), protocol.Request{Phase: protocol.Preview}))
	th := named(t, &deletes, nothing)
	renamed := props{"name": "b", "region": "north", "bucket": "one"}
	assert.Equal(t, Replace, th.preview(reporting, renamed).Op)
	assert.Equal(t, []string{"deny name"}, th.outcomes())
	for route, program := range map[Route]props{
		Diffed: renamed, Removed: nil, "an update": {"name": "a", "region": "north", "bucket": "one", "image": "x"},
	} {
		assert.ErrorContains(t, th.take(reporting, Turn{Route: route}, program).Err, "nothing may be changed", route)
	}
	assert.Equal(t, []any{"a", 0, 0}, []any{th.ID, deletes, th.updates})
}

func TestAnApprovalGoesNoFurtherThanWhatWasShown(t *testing.T) {
	deletes := 0
	th, bound := named(t, &deletes, nothing), env{}
	th.declare(`destructive: ["THING#image"]`)
	wiped := props{"name": "a", "region": "north", "bucket": "one", "image": "x"}
	approve := func(a loss.Approval) { bound = asked(t, t.TempDir(), approving(a, rigURN)) }
	// The last is for a replacement that retainOnDelete makes harmless.
	for _, less := range []loss.Approval{{}, {Wipes: []string{"bucket"}}, {Updates: []string{"image"}}, {MayReplaceOrRemove: true}} {
		approve(less)
		th.must(bound, wiped, Stopped, "deny image")
	}

	approve(loss.Approval{Wipes: []string{"image"}})
	th.must(bound, wiped, Update, "destructive image")
	assert.ErrorContains(t, th.take(bound, Turn{Route: Removed}, nil).Err, "no approval")
	assert.Zero(t, deletes)
}

func TestProtectRefusesAWipe(t *testing.T) {
	var deletes int
	th := named(t, &deletes, nothing)
	th.declare(`destructive: ["THING#image"]`)
	wiped := props{"name": "a", "region": "north", "bucket": "one", "image": "x"}
	th.must(withRules("then: protect"), wiped, Stopped, "deny image")
	th.must(withRules("then: protect").and(env{allow: "**::thing"}), wiped, Update, "destructive image")
}

func TestAProtectedResourceIsNotLeftOnOneThatIsDeleted(t *testing.T) {
	for vars, refused := range map[*env]bool{
		new(withRules("property: owner, then: keep")):                                               false,
		new(withRules("property: owner, then: keep", "then: protect")):                              true,
		new(withRules("property: owner, then: keep", "then: protect").and(env{allow: "**::thing"})): false,
	} {
		th := owned(t)
		_, err := th.guarded(*vars).Diff(t.Context(), &pulumirpc.DiffRequest{
			Id: th.ID, Urn: rigURN, Olds: wired(t, th.Outputs), OldInputs: wired(t, th.Inputs), News: wired(t, resource.NewPropertyMapFromMap(props{"owner": unknown()})),
		})
		assert.Equal(t, refused, err != nil, "%v: %v", *vars, err)
	}
	assert.NotContains(t, owned(t).preview(deny, props{"owner": unknown()}).Err.Error(), "then: keep")
}

func wired(t *testing.T, properties resource.PropertyMap) *structpb.Struct {
	encoded, err := plugin.MarshalProperties(properties, plugin.MarshalOptions{KeepUnknowns: true})
	require.NoError(t, err)
	return encoded
}

// A dryRunner fails the preview of a Create, as Kubernetes does for a claim that exists.
type dryRunner struct {
	pulumirpc.ResourceProviderServer
}

func (dryRunner) Create(context.Context, *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	return nil, errors.New("spec is immutable")
}

func TestARefusedReplacementCannotCostTheReport(t *testing.T) {
	deletes, preview := 0, asked(t, t.TempDir(), protocol.Request{Phase: protocol.Preview})
	th := named(t, &deletes, nothing)
	th.inner = dryRunner{th.inner}
	for refused, vars := range map[bool]env{true: deny.and(preview), false: preview} {
		server := th.guarded(vars)
		result, _ := th.Plan(t.Context(), server, resource.NewPropertyMapFromMap(props{"name": "b", "region": "north", "bucket": "one"}))
		require.Equal(t, Replace, result.Op)
		_, err := server.Create(t.Context(), &pulumirpc.CreateRequest{Urn: string(th.URN), Preview: true})
		assert.Equal(t, refused, err == nil, "%v", err)
	}
}
