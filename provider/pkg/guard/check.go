package guard

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
)

// Check applies the keep rules, and notes that the resource's next Diff is the plan.
func (g *guard) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	p, err := g.policy(ctx)
	if err != nil {
		return nil, err
	}
	resp, err := g.ResourceProviderServer.Check(ctx, req)
	if err != nil {
		return nil, err
	}
	urn := resource.URN(req.GetUrn())
	keeps, err := p.Check(urn)
	if err != nil {
		return nil, stop(err)
	}
	var kept []decision.Message
	// Without old inputs this is a creation, or the second Check of a replacement.
	if keeps && len(req.GetOlds().GetFields()) > 0 && len(resp.GetFailures()) == 0 && !proto.Equal(req.GetOlds(), resp.GetInputs()) {
		w := g.wire()
		var inputs resource.PropertyMap
		if inputs, kept, err = p.Keep(urn, w.read(req.GetOlds()), w.read(resp.GetInputs())); err != nil {
			return nil, stop(err)
		}
		if len(kept) > 0 {
			resp.Inputs = w.forEngine(inputs)
		}
		if w.err != nil {
			return nil, w.err
		}
	}
	g.checked.Store(req.GetUrn(), kept)
	return resp, nil
}
