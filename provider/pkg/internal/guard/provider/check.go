package provider

import (
	"cmp"
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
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
	keeps, err := p.Check(urn)
	if err != nil {
		return nil, stop(err)
	}
	now := &check{configDiffs: r.configChange.count()}
	switch {
	case len(req.GetOlds().GetFields()) == 0:
		if err := g.checkWithoutOlds(ctx, p, req); err != nil {
			return nil, err
		}
	case keeps && !proto.Equal(req.GetOlds(), resp.GetInputs()):
		w := g.wire()
		var inputs resource.PropertyMap
		if inputs, now.kept, err = p.Keep(urn, w.read(req.GetOlds()), w.read(resp.GetInputs())); err != nil {
			return nil, stop(err)
		}
		if len(now.kept) > 0 {
			resp.Inputs = w.forEngine(inputs)
		}
		if w.err != nil {
			return nil, w.err
		}
	}
	if p.MayRefuse(urn) {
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
	switch before, probe := known.check, known.probe; {
	case before == nil && probe == nil:
		g.record(stack.Step{Op: stack.Check, URN: urn})
		args := r.engine.Args()
		if requested := args.Names("replace", urn) || args.Names("target-replace", urn); requested || args.On(pulumi.IgnoreProtect) {
			return g.refuseAheadOfDelete(ctx, p, urn, requested)
		}
		return nil
	case before != nil && before.replaced:
		return nil
	case !p.MayRefuse(urn):
		return g.letReplace(ctx, p, urn, "")
	case before != nil:
		u.State, u.News = w.state(before.inputs, cmp.Or(before.outputs, before.inputs)), w.read(before.news)
		u.Route = explain.ByEngine
		if before.diffed {
			u.Route = explain.ByOption
		} else if r.configChange.count() > before.configDiffs {
			u.Route, u.Provider = explain.ByProvider, r.configChange.cause()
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
		u.Route, u.Judged, refusal = explain.ByCascade, probe.replaced, explain.LateRefusal
	}
	if w.err != nil {
		return w.err
	}
	return g.refuseEngineReplacement(ctx, p, u, refusal)
}

func (g *guard) refuseEngineReplacement(ctx context.Context, p *decide.Policy, u decide.EngineReplacement, refusal refusal) error {
	refusals, err := p.RefuseEngineReplacement(u)
	if err != nil {
		return stop(err)
	}
	if err := g.refuse(ctx, p, u.URN, refusals, refusal); err != nil {
		return err
	}
	return g.letReplace(ctx, p, u.URN, "")
}
