package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/secrets"
)

// Update tells the journal of the new properties, since they say which object a resource is and what it lies in.
func (g *guard) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	resp, err := g.update(ctx, req)
	if outputs := cmp.Or(resp.GetProperties(), partialStateOf(err).GetProperties()); outputs != nil && !req.GetPreview() {
		g.recordResult(stack.Step{Op: stack.Update, URN: resource.URN(req.GetUrn()), ID: req.GetId()}, req.GetNews(), outputs)
	}
	return resp, err
}

// update decides again, because the provider plans again: what Diff dropped must be dropped here too.
func (g *guard) update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	u, err := g.newUpdate(ctx, req)
	if err != nil {
		return nil, err
	}
	u.notes = cmp.Or(g.run.Load().progress.finish(req.GetUrn()).notes, u.notes)
	if err := u.refuseViews(ctx); err != nil {
		return nil, err
	}
	if err := u.refreshIgnored(ctx); err != nil {
		return nil, err
	}
	if u.notes.nothingToDecide && req.GetPreview() {
		return g.ResourceProviderServer.Update(ctx, req)
	}
	if u.resource, err = u.decode(); err != nil {
		return nil, err
	}
	if err := u.decide(ctx); err != nil {
		return nil, err
	}
	if !u.isPlain() {
		secrets.SearchOutputs(ctx)
	}
	if len(u.plan.Recipes()) > 0 {
		return u.updateByRecipes(ctx)
	}
	return u.finish(ctx)
}

func (g *guard) newUpdate(ctx context.Context, req *pulumirpc.UpdateRequest) (*update, error) {
	s, err := g.newCall(ctx, &pulumirpc.DiffRequest{
		Id: req.GetId(), Urn: req.GetUrn(), Name: req.GetName(), Type: req.GetType(),
		OldInputs: req.GetOldInputs(), Olds: req.GetOlds(), News: req.GetNews(), IgnoreChanges: req.GetIgnoreChanges(),
	})
	if err != nil {
		return nil, err
	}
	return &update{call: s, req: req}, refuseWriteInPreview(s.policy, req.GetPreview())
}

func (u *update) finish(ctx context.Context) (*pulumirpc.UpdateResponse, error) {
	switch {
	case u.isPlain():
		return u.passThroughWithRecord(ctx)
	case len(u.plan.StalePaths) > 0 && responseOf(u.plan.Answer).GetChanges() == pulumirpc.DiffResponse_DIFF_NONE, u.plan.HasUnconfirmedAdoptions():
		return u.writeState(ctx)
	default:
		return u.apply(ctx)
	}
}

type update struct {
	*call
	req      *pulumirpc.UpdateRequest
	resource decide.Resource
	plan     decide.Plan
}

func (u *update) isPlain() bool { return len(u.plan.Messages) == 0 && len(u.notes.keptByCheck) == 0 }

func (u *update) decide(ctx context.Context) error {
	u.plan = decide.Plan{Question: decide.Question{State: u.resource.State, News: u.resource.News}}
	if u.notes.nothingToDecide && len(u.notes.keptByCheck) == 0 {
		return nil
	}
	first, err := u.ask(ctx, u.call.req)
	if status.Code(err) == codes.Unimplemented {
		return nil
	}
	u.plan.Answer = first
	if err != nil || !u.policy.NeedsDecision(u.resource.URN, first) {
		return err
	}
	if u.plan, err = u.call.decide(ctx, u.resource, first); err != nil {
		return err
	}
	if u.plan.Has(rules.Replace) {
		return holdfastError(errors.New("the resource has come to need a replacement since this update was planned, and was not touched; run again"))
	}
	return u.logPlan(ctx, u.plan.Messages)
}

func (u *update) passThroughWithRecord(ctx context.Context) (*pulumirpc.UpdateResponse, error) {
	resp, err := u.guard.ResourceProviderServer.Update(ctx, u.req)
	if failed := partialStateOf(err); failed != nil && canHoldRecord(failed.GetProperties()) {
		failed.Properties = u.recorded(failed.GetProperties(), false)
		return nil, failWith(status.Code(err), status.Convert(err).Message(), failed)
	}
	if err == nil {
		resp.Properties = u.recorded(resp.GetProperties(), true)
	}
	return resp, err
}

func (u *update) recorded(outputs *structpb.Struct, succeeded bool) *structpb.Struct {
	if !canHoldRecord(outputs) {
		return outputs
	}
	return u.guard.withRecord(outputs, u.plan.Updated(u.resource, u.guard.wire().read(outputs), succeeded).Record)
}

// writeState answers an Update that has nothing to apply, as for a type that has no Update at all.
func (u *update) writeState(ctx context.Context) (*pulumirpc.UpdateResponse, error) {
	next := u.plan.Question.State
	if u.plan.HasUnconfirmedAdoptions() && !u.req.GetPreview() {
		// What the cloud does report stays as it reports it.
		var err error
		if next, err = u.actualState(ctx, next, true); err != nil {
			return nil, holdfastError(fmt.Errorf("could not read the resource, so nothing was adopted: %w", err))
		}
	}
	return u.succeed(next.OutputsWithRecord(), nil)
}

func (u *update) succeed(outputs resource.PropertyMap, resp *pulumirpc.UpdateResponse) (*pulumirpc.UpdateResponse, error) {
	if resp == nil {
		resp = &pulumirpc.UpdateResponse{}
	}
	w := u.guard.wire()
	resp.Properties = w.forEngine(outputs)
	return resp, w.err
}

func (u *update) apply(ctx context.Context) (*pulumirpc.UpdateResponse, error) {
	q := u.plan.Question
	if !u.req.GetPreview() {
		q = u.withoutNulls(ctx, q)
	}
	resp, err := u.send(ctx, q)
	forced := u.plan.Has(rules.Update)
	if forced && refusesInPlace(err) {
		resp, err = u.sendToStock(ctx, q)
	}
	switch {
	case forced && refusesInPlace(err) && u.req.GetPreview():
		return nil, explain.Refusal(u.resource.URN, u.plan.InPlaceRefusedByStockPlugin())
	case u.req.GetPreview():
		return resp, err
	case err != nil:
		return nil, u.readBackAfterFailure(ctx, err)
	case u.plan.NeedsReadBack(u.guard.wire().read(resp.GetProperties())):
		return u.confirmByReadBack(ctx, resp)
	}
	resp.Properties = u.recorded(resp.GetProperties(), true)
	return resp, nil
}

func (u *update) send(ctx context.Context, q decide.Question) (*pulumirpc.UpdateResponse, error) {
	asked, err := u.request(q)
	if err != nil {
		return nil, err
	}
	req := proto.CloneOf(u.req)
	req.OldInputs, req.Olds, req.News, req.IgnoreChanges = asked.GetOldInputs(), asked.GetOlds(), asked.GetNews(), asked.GetIgnoreChanges()
	if u.plan.Has(rules.Update) {
		ctx = context.WithValue(ctx, inPlaceKey{}, true)
	}
	if limit := time.Duration(req.GetTimeout() * float64(time.Second)); limit > 0 {
		// The bridge ignores customTimeouts for a type that declares no timeout of its own.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	return u.guard.ResourceProviderServer.Update(ctx, req)
}

type inPlaceKey struct{}

// IsInPlace reports whether a call belongs to an Update that must go ahead although the provider plans a replacement. It
// is for the Terraform provider in the same process.
func IsInPlace(ctx context.Context) bool { return ctx.Value(inPlaceKey{}) != nil }

// refreshIgnored gives the update of a protected resource the cloud's values for the properties in ignoreChanges. Many
// providers send every property, and would put the stored value in place of the one that somebody has set since.
func (u *update) refreshIgnored(ctx context.Context) error {
	if len(u.req.GetIgnoreChanges()) == 0 || u.req.GetPreview() || !u.policy.Settings.MayReadCloud {
		return nil
	}
	r, err := u.decode()
	if err != nil || !u.hasDataAtStake(r) {
		return err
	}
	live, found, err := u.Read(ctx, r.State)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return holdfastError(fmt.Errorf("could not read the present values of what is in ignoreChanges, so nothing was changed: %w", err))
	}
	if !found {
		return nil
	}
	state, refreshed := r.State, false
	for _, text := range u.req.GetIgnoreChanges() {
		path, _ := values.ParsePath(text) // The engine has checked it.
		fixed := path[:slices.Index(append(path, values.Wildcard), any(values.Wildcard))]
		if len(fixed) == 0 || values.EqualOrBothEmpty(values.Get(r.State.Outputs, fixed), values.Get(live.Outputs, fixed)) {
			continue
		}
		state, refreshed = state.PutBack(live, fixed), true
		if !values.Get(r.News, fixed).IsNull() || !values.Get(live.Inputs, fixed).IsNull() {
			path.Reset(live.Outputs, state.Inputs)
			path.Reset(live.Outputs, r.News)
		}
	}
	if !refreshed {
		return nil
	}
	w := u.guard.wire()
	u.req = proto.CloneOf(u.req)
	u.req.OldInputs, u.req.Olds, u.req.News = w.forProvider(state.Inputs), w.forProvider(state.Outputs), w.forProvider(r.News)
	u.call.req.OldInputs, u.call.req.Olds, u.call.req.News = u.req.GetOldInputs(), u.req.GetOlds(), u.req.GetNews()
	return w.err
}

func (u *update) hasDataAtStake(r decide.Resource) bool {
	return u.policy.Assess(r, loss.ReplaceOrRemove).Protected() || u.policy.Judge.Rules.Catalog.Of(r.URN).MayWipe(r.URN) ||
		u.guard.run.Load().journal().HasProgramsProtectOption(r.URN)
}
