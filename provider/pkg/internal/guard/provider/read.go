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
)

// Read carries the record through a refresh, and keeps the inputs whose outputs did not move.
func (g *guard) Read(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	p, err := g.policy(ctx)
	if err != nil {
		return nil, err
	}
	g.run.Load().resources.finish(req.GetUrn())
	resp, err := g.ResourceProviderServer.Read(ctx, req)
	command := g.run.Load().engine.Args().Command
	differs := resp.GetId() != req.GetId() || !proto.Equal(resp.GetProperties(), req.GetProperties())
	if err == nil && differs && command != "refresh" {
		step := stack.Step{Op: stack.Read, URN: resource.URN(req.GetUrn()), ID: req.GetId(), NewID: resp.GetId(), External: len(req.GetInputs().GetFields()) > 0}
		g.recordResult(step, cmp.Or(resp.GetInputs(), req.GetInputs()), resp.GetProperties())
	}
	if err == nil && resp.GetId() == "" && req.GetInputs() != nil && (command == "up" || command == "preview") {
		stored := decide.Resource{URN: resource.URN(req.GetUrn()), State: g.wire().state(req.GetInputs(), req.GetProperties())}
		return resp, g.refuse(ctx, p, stored.URN, p.RefuseMissing(stored), explain.Refusal)
	}
	// An import has no past. And a provider with no room for the record could not say afterwards
	// that an output moved, so its inputs must go on showing it.
	if err != nil || len(req.GetProperties().GetFields()) == 0 || !canHoldRecord(resp.GetProperties()) {
		return resp, err
	}
	w := g.wire()
	next := p.Refreshed(resource.URN(req.GetUrn()), w.state(req.GetInputs(), req.GetProperties()), w.state(resp.GetInputs(), resp.GetProperties()))
	resp.Properties = g.withRecord(resp.GetProperties(), next.Record)
	if resp.GetInputs() != nil {
		resp.Inputs = w.forEngine(next.Inputs)
	}
	return resp, w.err
}
