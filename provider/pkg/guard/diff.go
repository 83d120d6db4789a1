package guard

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/explain"
)

// Diff has three callers, and its request does not say which. After a Check it is the plan. Without
// one it is the engine's probe of what a delete-before-replace would take with it, if there are
// unknowns, and otherwise the display of a refresh.
func (g *guard) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	p, err := g.policy(ctx)
	if err != nil {
		return nil, err
	}
	noted, planning := g.checked.LoadAndDelete(req.GetUrn())
	kept, _ := noted.([]decision.Message)
	s := &subject{guard: g, policy: p, req: req, memo: &memo{kept: kept}}
	urn := resource.URN(req.GetUrn())

	first, err := s.ask(ctx, req)
	if err != nil {
		return nil, err
	}
	if !p.Concerns(urn, first) {
		if planning && source(first).GetChanges() != pulumirpc.DiffResponse_DIFF_NONE {
			s.memo.untouched = true
			g.diffed.Store(req.GetUrn(), s.memo)
		}
		return source(first), g.log(ctx, urn, kept)
	}
	r, err := s.decode()
	if err != nil {
		return nil, err
	}
	if !planning && !r.News.ContainsUnknowns() {
		// An error would fail the refresh for the sake of its display.
		if quiet, err := p.ForRefresh(ctx, r, first, s); err == nil {
			return source(quiet), nil
		}
		return source(first), nil
	}

	plan, err := s.decide(ctx, r, first)
	switch {
	case err != nil:
		return nil, err
	case !planning:
		return g.probe(ctx, r, plan, first)
	case !plan.Has(decision.Replace):
		plan.Messages = slices.Concat(kept, plan.Messages)
		g.diffed.Store(req.GetUrn(), s.memo)
	}
	return respond(plan, first), g.log(ctx, urn, plan.Messages)
}

// decide is how both Diff and Update reach their decision.
func (s *subject) decide(ctx context.Context, r decide.Resource, first decide.Answer) (decide.Plan, error) {
	plan, err := s.policy.Decide(ctx, r, first, s)
	if err != nil {
		return plan, stop(err)
	}
	if plan.Has(decision.Deny) {
		return plan, explain.Refusal(r.URN, plan.Messages)
	}
	return plan, nil
}

// probe answers whether the resource must be deleted because something that it depends on is about to
// be. To say no for an update in place would leave it holding on to that, and to say yes would destroy it.
func (g *guard) probe(ctx context.Context, r decide.Resource, plan decide.Plan, first decide.Answer) (*pulumirpc.DiffResponse, error) {
	if plan.Has(decision.Replace) {
		return respond(plan, first), g.log(ctx, r.URN, plan.Messages)
	}
	if refused := plan.RefuseCascade(); refused != nil {
		return nil, explain.Refusal(r.URN, refused)
	}
	return respond(plan, first), nil
}
