package provider

import (
	"cmp"
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// Check applies the keep rules, and notes that the resource's next Diff is the plan. It is also where a
// replacement shows that the provider did not ask for.
func (g *guard) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	p, err := g.policy(ctx)
	if err != nil {
		return nil, err
	}
	resp, err := g.ResourceProviderServer.Check(ctx, req)
	if err != nil || len(resp.GetFailures()) > 0 {
		return resp, err
	}
	urn, r := resource.URN(req.GetUrn()), g.run.Load()
	keeps, err := p.CheckResourceRules(urn)
	if err != nil {
		return nil, holdfastError(err)
	}
	now := &check{providerCauseAtCheck: r.configChange.latestReplacementCause.Load()}
	switch {
	case len(req.GetOlds().GetFields()) == 0:
		if err := g.checkWithoutOlds(ctx, p, req); err != nil {
			return nil, err
		}
	case keeps && !proto.Equal(req.GetOlds(), resp.GetInputs()):
		w := g.wire()
		var inputs resource.PropertyMap
		if inputs, now.keptByCheck, err = p.Keep(urn, w.read(req.GetOlds()), w.read(resp.GetInputs())); err != nil {
			return nil, holdfastError(err)
		}
		if len(now.keptByCheck) > 0 {
			resp.Inputs = w.forEngine(inputs)
		}
		if w.err != nil {
			return nil, w.err
		}
	}
	if p.MayRefuseReplacement(urn) {
		now.inputs, now.news = req.GetOlds(), resp.GetInputs()
	}
	r.progress.change(req.GetUrn(), func(p *progress) { p.check = now })
	return resp, nil
}

// checkWithoutOlds is for a Check with no old inputs. The first that a run sees of a resource is a creation, or a
// replacement that a person asked for with --replace or a taint. After another Check, or after a probe, it
// means that the engine is about to replace the resource.
// https://github.com/pulumi/pulumi/blob/v3.246.0/pkg/resource/deploy/step_generator.go#L1755
func (g *guard) checkWithoutOlds(ctx context.Context, p *decide.Policy, req *pulumirpc.CheckRequest) error {
	r, urn, w := g.run.Load(), resource.URN(req.GetUrn()), g.wire()
	u := decide.EngineReplacement{Resource: decide.Resource{URN: urn}}
	refusal := explain.Refusal
	known := r.progress.get(req.GetUrn())
	switch before, probe := known.check, known.cascadeProbe; {
	case before == nil && probe == nil:
		g.record(stack.Step{Op: stack.Check, URN: urn})
		if requested := g.args().AsksToReplace(urn); requested || g.args().IsOn(pulumi.IgnoreProtect) {
			return g.refuseAheadOfDelete(ctx, p, urn, requested)
		}
		return nil
	case before != nil && before.replaced:
		return nil
	case !p.MayRefuseReplacement(urn):
		return g.recordJudgedReplacement(ctx, p, urn, "")
	case before != nil:
		u.State, u.News = w.state(before.inputs, cmp.Or(before.outputs, before.inputs)), w.read(before.news)
		u.Route = explain.ByEngine
		if before.diffed {
			u.Route = explain.ByOption
		} else if cause := r.configChange.latestReplacementCause.Load(); cause != before.providerCauseAtCheck {
			u.Route, u.ProviderCause = explain.ByProvider, *cause
		}
	default:
		// Without the old inputs, a name that the provider makes up would look edited.
		with := proto.CloneOf(req)
		with.Olds = probe.req.GetOldInputs()
		resp, err := g.ResourceProviderServer.Check(ctx, with)
		if err != nil {
			return err
		}
		u.State, u.News = w.state(probe.req.GetOldInputs(), probe.req.GetOlds()), w.read(resp.GetInputs())
		u.Route, u.CausesJudged, refusal = explain.ByCascade, probe.answeredReplace, explain.RefusalAfterCascade
	}
	if w.err != nil {
		return w.err
	}
	return g.refuseEngineReplacement(ctx, p, u, refusal)
}

func (g *guard) refuseEngineReplacement(ctx context.Context, p *decide.Policy, u decide.EngineReplacement, refusal refusal) error {
	refusals, err := p.RefuseEngineReplacement(u)
	if err != nil {
		return holdfastError(err)
	}
	if err := g.refuse(ctx, p, u.URN, refusals, refusal); err != nil {
		return err
	}
	return g.recordJudgedReplacement(ctx, p, u.URN, "")
}

// Diff has three callers, and its request does not say which. After a Check it is the plan. Without
// one it is the engine's probe of what a delete-before-replace would take with it, if there are
// unknowns, and otherwise the display of a refresh.
// The probe is calculateDependentReplacements in https://github.com/pulumi/pulumi/blob/v3.246.0/pkg/resource/deploy/step_generator.go#L3007
func (g *guard) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	s, err := g.newCall(ctx, req)
	if err != nil {
		return nil, err
	}
	first, err := s.ask(ctx, req)
	if err != nil {
		return nil, err
	}
	if c := g.run.Load().progress.get(req.GetUrn()).check; c != nil && !c.diffed {
		if err := s.sendSecretInputNames(ctx, first); err != nil {
			return nil, err
		}
		return s.planRegistered(ctx, *c, first)
	}
	r, err := s.decode()
	switch {
	case err != nil:
		return nil, err
	case r.News.ContainsUnknowns():
		return s.probe(ctx, r, first)
	case s.policy.NeedsDecision(r.URN, first):
		// An error would fail the refresh for the sake of its display.
		if quiet, err := s.policy.ForRefresh(ctx, r, first, s); err == nil {
			return responseOf(quiet), nil
		}
	}
	return responseOf(first), nil
}

func (c *call) planRegistered(ctx context.Context, checked check, first decide.Answer) (*pulumirpc.DiffResponse, error) {
	run := c.guard.run.Load()
	c.notes.keptByCheck = checked.keptByCheck
	if err := c.checkSameObjectAfterConfigChange(ctx); err != nil {
		return nil, err
	}
	resp, replaced, err := c.answer(ctx, first)
	if err != nil {
		return nil, err
	}
	// With no change, the engine replaces only what an earlier run has deleted already.
	unchanged := resp.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE
	checked.diffed, checked.replaced = true, replaced || unchanged
	if checked.replaced {
		checked = check{diffed: true, replaced: true}
	} else if checked.news != nil {
		checked.outputs = c.req.GetOlds()
	}
	run.progress.change(c.req.GetUrn(), func(p *progress) {
		p.check = &checked
		mayUpdate := !unchanged || !c.notes.nothingToDecide
		if !replaced && mayUpdate {
			p.notes = c.notes
		}
	})
	if replaced {
		if err := c.policy.Schema.RefuseMisspeltTypes(resource.URN(c.req.GetUrn())); err != nil {
			return nil, holdfastError(err)
		}
		return resp, c.recordJudgedReplacement(ctx)
	}
	if run.engine.Args().Command != "destroy" { // With --run-program, it registers what it then deletes.
		c.guard.record(stack.Step{Op: stack.Same, URN: resource.URN(c.req.GetUrn()), ID: c.req.GetId()})
	}
	return resp, c.refuseDroppedChartObjects(ctx, readAnswer(c.req, resp))
}

func (c *call) answer(ctx context.Context, first decide.Answer) (resp *pulumirpc.DiffResponse, replaced bool, err error) {
	urn, taken := resource.URN(c.req.GetUrn()), c.guard.run.Load().progress.takenUnderAlias(c.req)
	c.notes.nothingToDecide = !taken && !c.policy.NeedsDecision(urn, first)
	if c.notes.nothingToDecide {
		return responseOf(first), false, c.guard.log(ctx, urn, c.notes.keptByCheck)
	}
	r, err := c.decode()
	if err != nil {
		return nil, false, err
	}
	if taken {
		return responseOf(first), true, c.guard.refuseEngineReplacement(ctx, c.policy, decide.EngineReplacement{Resource: r, Route: explain.ByCascade}, explain.RefusalAfterCascade)
	}
	plan, err := c.decide(ctx, r, first)
	switch {
	case err != nil:
		return nil, false, err
	case plan.Has(rules.Replace):
		return responseFor(plan, first), true, c.logPlan(ctx, plan.Messages)
	}
	return responseFor(plan, first), false, c.logPlan(ctx, slices.Concat(c.notes.keptByCheck, plan.Messages))
}

// decide is how both Diff and Update reach their decision. A refusal is its error. Where the run goes on past
// that, it returns the plan that a person could allow.
func (c *call) decide(ctx context.Context, r decide.Resource, first decide.Answer) (decide.Plan, error) {
	plan, err := c.policy.Decide(ctx, r, first, c)
	if err == nil && plan.Has(rules.Deny) {
		if err := c.guard.refuse(ctx, c.policy, r.URN, plan.Messages, explain.Refusal); err != nil {
			return plan, err
		}
		c.wentOnPastRefusal = true
		plan, err = c.policy.WithAllAllowed().Decide(ctx, r, first, c)
	}
	if err != nil {
		return plan, holdfastError(err)
	}
	return plan, nil
}

// logPlan logs a plan's messages. Those of one that nobody has allowed yet would mislead, but for the wipes.
func (c *call) logPlan(ctx context.Context, messages []explain.Message) error {
	return c.guard.log(ctx, resource.URN(c.req.GetUrn()), slices.DeleteFunc(slices.Clone(messages), func(m explain.Message) bool {
		return c.wentOnPastRefusal && m.Outcome != rules.Destructive
	}))
}

// probe answers whether the resource must be deleted because something that it depends on is about to
// be. To say no for an update in place would leave it holding on to that, and to say yes would destroy it.
func (c *call) probe(ctx context.Context, r decide.Resource, first decide.Answer) (*pulumirpc.DiffResponse, error) {
	note := &probe{req: c.req}
	defer c.guard.run.Load().progress.change(c.req.GetUrn(), func(p *progress) { p.cascadeProbe = note })
	if !c.policy.NeedsDecision(r.URN, first) {
		return responseOf(first), nil
	}
	plan, err := c.decide(ctx, r, first)
	if err != nil {
		return nil, err
	}
	refusals := plan.InPlaceRefusedForCascade()
	switch {
	case plan.Has(rules.Replace):
		note.answeredReplace = true
		return responseFor(plan, first), cmp.Or(c.recordJudgedReplacement(ctx), c.logPlan(ctx, plan.Messages))
	case refusals == nil:
		return responseFor(plan, first), c.guard.refuse(ctx, c.policy, r.URN, c.policy.RefuseKeptReference(r, plan), explain.Refusal)
	case c.policy.Assess(r, loss.ReplaceOrRemove, plan.Forced()...).AllowedByPerson:
		refusals = nil
	}
	note.answeredReplace = first.Replace
	if err := c.guard.refuse(ctx, c.policy, r.URN, refusals, explain.Refusal); err != nil {
		return nil, err
	}
	return responseOf(first), c.recordJudgedReplacement(ctx)
}

func (c *call) recordJudgedReplacement(ctx context.Context) error {
	return c.guard.recordJudgedReplacement(ctx, c.policy, resource.URN(c.req.GetUrn()), c.req.GetId())
}
