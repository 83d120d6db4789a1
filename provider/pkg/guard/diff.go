package guard

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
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
	kept, _ := noted.([]policy.Decision)
	a := &asker{guard: g, policy: p, req: req, memo: &memo{kept: kept}}
	urn := resource.URN(req.GetUrn())

	first, err := a.ask(ctx, req)
	if err != nil {
		return nil, err
	}
	if !p.Concerns(urn, first) {
		if planning && source(first).GetChanges() != pulumirpc.DiffResponse_DIFF_NONE {
			a.memo.untouched = true
			g.diffed.Store(req.GetUrn(), a.memo)
		}
		return source(first), g.log(ctx, urn, kept)
	}
	r, err := a.resource()
	if err != nil {
		return nil, err
	}
	if !planning && !r.News.ContainsUnknowns() {
		// An error would fail the refresh for the sake of its display.
		if quiet, err := p.Quieten(ctx, r, first, a); err == nil {
			return source(quiet), nil
		}
		return source(first), nil
	}

	plan, err := a.decide(ctx, r, first)
	switch {
	case err != nil:
		return nil, err
	case !planning:
		return g.probe(ctx, r, plan, first)
	case !plan.Has(policy.Replace):
		plan.Decisions = slices.Concat(kept, plan.Decisions)
		g.diffed.Store(req.GetUrn(), a.memo)
	}
	return respond(plan, first), g.log(ctx, urn, plan.Decisions)
}

// decide is how both Diff and Update reach their decision.
func (a *asker) decide(ctx context.Context, r policy.Resource, first policy.Answer) (policy.Plan, error) {
	plan, err := a.policy.Decide(ctx, r, first, a)
	if err != nil {
		return plan, stop(err)
	}
	if plan.Has(policy.Deny) {
		return plan, refusal(r.URN, plan.Decisions)
	}
	return plan, nil
}

// refusal names the resource, because the engine shows a Diff's error on the stack or on the parent.
func refusal(urn resource.URN, decisions []policy.Decision) error {
	lines := []string{policy.Refused(urn)}
	for _, d := range decisions {
		lines = append(lines, d.String())
	}
	return errors.New(strings.Join(lines, "\n"))
}

// probe answers whether the resource must be deleted because something that it depends on is about to
// be. To say no for an update in place would leave it holding on to that, and to say yes would destroy it.
func (g *guard) probe(ctx context.Context, r policy.Resource, plan policy.Plan, first policy.Answer) (*pulumirpc.DiffResponse, error) {
	if plan.Has(policy.Replace) {
		return respond(plan, first), g.log(ctx, r.URN, plan.Decisions)
	}
	if refused := plan.RefuseCascade(); refused != nil {
		return nil, refusal(r.URN, refused)
	}
	return respond(plan, first), nil
}
