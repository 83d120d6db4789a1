//nolint:staticcheck // What is deprecated must go on working.
package api

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/bridge"
	"github.com/holdfast-iac/holdfast/provider/pkg/guard"
	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
)

const (
	urn      = "urn:pulumi:prod::shop::acme:index/disk:Disk::data"
	schema   = `{"name": "acme", "resources": {"acme:index/disk:Disk": {"inputProperties": {"size": {}, "image": {}, "zone": {}}}}}`
	declares = `
destructive: ["acme:index/disk:Disk#image"]
rules: [{resource: "acme:index/disk:Disk", property: size, when: "sameSize(old, new)", then: same}]`
)

var (
	size = resource.PropertyPath{"size"}

	_ func(string, string, tfbridge.ProviderInfo, []byte, ...bridge.Option) = bridge.Main
	_ func([]byte) bridge.Option                                            = bridge.WithRules

	_ = policy.Provider.Diff
	_ = policy.Provider.Read
	_ = policy.Provider.Planned
)

func sized(v string) resource.PropertyMap {
	return resource.PropertyMap{"size": resource.NewProperty(v)}
}

func declared(t *testing.T) policy.Declarations {
	d, err := policy.ParseDeclarations("acme.yaml", []byte(declares))
	require.NoError(t, err)
	return d
}

func TestVocabulary(t *testing.T) {
	assert.Equal(t, "holdfast-guard", guard.Header)
	assert.Equal(t,
		[]policy.Outcome{"unchanged", "same", "stale", "address", "adopted", "keep", "unproven", "update", "deny", "replace", "destructive"},
		[]policy.Outcome{
			policy.Unchanged, policy.Same, policy.Stale, policy.Address, policy.Adopted,
			policy.Keep, policy.Unproven, policy.Update, policy.Deny, policy.Replace, policy.Destructive,
		})
	d := policy.Decision{Property: "size", Outcome: policy.Keep, Why: "so", Warn: false}
	assert.Equal(t, "holdfast: keep size: so", d.String())
	assert.Equal(t, []policy.Decision{d}, policy.ParseDecisions(d.String()))
	assert.Equal(t, "Holdfast stopped the run at "+urn, policy.Refused(urn))

	var selector policy.Selector
	selector, err := policy.ParseSelector("**::data#size")
	require.NoError(t, err)
	assert.True(t, selector.Matches(urn) && selector.Covers(urn, size))
	assert.Equal(t, "**::data#size", selector.String())

	var none policy.Rules
	rules, err := policy.ParseRules("holdfast.yaml", []byte(`rules: [{resource: "**::data", then: deny}]`))
	require.NoError(t, err)
	assert.NotEqual(t, none, rules)
}

func TestDeclarations(t *testing.T) {
	d := declared(t)
	require.NoError(t, d.Check("acme", []byte(schema)))
	assert.True(t, d.Wipes(urn, resource.PropertyPath{"image"}))
	assert.False(t, policy.Declarations{}.Wipes(urn, size))
	same, err := d.Same(urn, size, sized("1024M"), sized("1G"))
	require.NoError(t, err)
	assert.True(t, same)
}

// comparing answers Diff, which is all that a program outside the library can implement of a Provider.
type comparing struct{ policy.Provider }

func (comparing) Diff(_ context.Context, q policy.Question) (policy.Answer, error) {
	if q.State.Outputs["size"].DeepEquals(q.News["size"]) || len(q.Ignore) > 0 {
		return policy.Answer{Source: "none"}, nil
	}
	return policy.Answer{Replace: true, Causes: []resource.PropertyPath{size}, Changes: []resource.PropertyPath{size}}, nil
}

func TestPolicy(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "holdfast.yaml"), []byte(`rules: [{resource: "**::data#zone", then: keep}]`), 0o600))
	var p *policy.Policy
	p, err := policy.Load(policy.Config{
		Provider: "acme", Declarations: declared(t), Installed: false, Dir: dir,
		Updatable: func(string) bool { return true },
		InSet:     func(string, resource.PropertyPath) bool { return false },
		Schema:    func() ([]byte, error) { return []byte(schema), nil },
		Getenv: func(name string) string {
			return map[string]string{"HOLDFAST_LIVE": "false", "PROVIDER_DISABLE_REPLACEMENTS": "true"}[name]
		},
	})
	require.NoError(t, err)
	assert.Equal(t, 2*time.Minute, p.ReadTimeout())
	keeps, err := p.Check(urn)
	require.NoError(t, err)
	assert.True(t, keeps)
	north := resource.PropertyMap{"zone": resource.NewProperty("north")}
	inputs, kept, err := p.Keep(urn, north, resource.PropertyMap{"zone": resource.NewProperty("south")})
	require.NoError(t, err)
	assert.Equal(t, north, inputs)
	assert.Len(t, kept, 1)

	r := policy.Resource{URN: urn, ID: "1", News: sized("2G")}
	r.State.Inputs, r.State.Outputs = sized("1G"), sized("1G")
	first, _ := comparing{}.Diff(ctx, policy.Question{State: r.State, News: r.News})
	assert.True(t, p.Concerns(urn, first))
	var plan policy.Plan
	plan, err = p.Decide(ctx, r, first, comparing{})
	require.NoError(t, err)
	assert.True(t, plan.Has(policy.Update) && plan.Answer.Replace && plan.NeedsReadBack(r.News))
	assert.False(t, plan.Adopts())
	assert.Len(t, plan.Decisions, 1)
	assert.Equal(t, r.News, plan.Question.News)
	assert.Empty(t, append(plan.Rewritten, plan.Promoted...))
	assert.Equal(t, "the update in place of size", plan.Describe())
	assert.Empty(t, plan.RefuseCascade())
	assert.Len(t, plan.RefuseStock(), 1)

	updated := plan.Updated(r, r.News, true)
	assert.Equal(t, r.State.Outputs, plan.Unproved(updated, true).Outputs)
	assert.Len(t, plan.PartlyApplied(p.ReadBack(r, plan, r.News, false)), 1)
	unconfirmed, err := p.Unconfirmed(ctx, r, plan, r.State, comparing{})
	require.NoError(t, err)
	assert.Len(t, unconfirmed, 1)
	assert.Equal(t, r.News, p.Refreshed(urn, r.State, updated).Outputs)
	quiet, err := p.Quieten(ctx, r, first, comparing{})
	require.NoError(t, err)
	assert.True(t, quiet.Replace)
	record, err := p.Created(ctx, r, first, comparing{})
	require.NoError(t, err)
	assert.False(t, record.CreateFailed())
}

type replacing struct {
	rpc.UnimplementedResourceProviderServer
}

func (replacing) Check(_ context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	return &rpc.CheckResponse{Inputs: req.GetNews()}, nil
}

func (replacing) Diff(_ context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	if req.GetOlds().AsMap()["size"] == req.GetNews().AsMap()["size"] {
		return &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE}, nil
	}
	return &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_SOME, Replaces: []string{"size"}}, nil
}

func TestWrap(t *testing.T) {
	t.Chdir(t.TempDir())
	var said []string
	server := guard.Wrap(replacing{}, guard.Options{
		Name: "acme", Declarations: declared(t), Installed: true,
		Updatable: func(string) bool { return true },
		InSet:     func(string, resource.PropertyPath) bool { return false },
		Getenv:    func(string) string { return "" },
		Log: func(_ context.Context, _ diag.Severity, _ resource.URN, message string) error {
			said = append(said, message)
			return nil
		},
	})
	olds, _ := structpb.NewStruct(map[string]any{"size": "1024M"})
	news, _ := structpb.NewStruct(map[string]any{"size": "1G"})
	_, err := server.Check(t.Context(), &rpc.CheckRequest{Urn: urn, Olds: olds, News: news})
	require.NoError(t, err)
	diff, err := server.Diff(t.Context(), &rpc.DiffRequest{Urn: urn, Id: "1", OldInputs: olds, Olds: olds, News: news})
	require.NoError(t, err)
	assert.Equal(t, rpc.DiffResponse_DIFF_NONE, diff.GetChanges())
	require.Len(t, said, 1)
	assert.Contains(t, said[0], "holdfast: same size: ")
}
