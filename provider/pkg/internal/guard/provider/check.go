package provider

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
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
	r.resources.change(req.GetUrn(), func(p *progress) { p.check = now })
	return resp, nil
}
