package provider

import (
	"cmp"
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// Create starts the record. Nothing here may fail once the resource exists, or the engine would lose it.
func (g *guard) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	p, err := g.policy(ctx)
	if err != nil {
		return nil, err
	}
	before := g.run.Load().progress.finish(req.GetUrn())
	if req.GetPreview() {
		resp, err := g.ResourceProviderServer.Create(ctx, req)
		// A replacement that a person has named is previewed like the one that they saw refused.
		named := p.Settings.OnlyReports && before.check != nil && before.check.replaced && p.Judge.RuleSettingProtectOption(resource.URN(req.GetUrn())) != nil
		if expected := before.wentOnPastRefusal || named; err == nil || !expected {
			return resp, err
		}
		// A dry run may collide with the object that it is to replace, as on Kubernetes. That must not cost the report.
		return &pulumirpc.CreateResponse{Properties: req.GetProperties()}, g.opts.Log(ctx, diag.Warning, resource.URN(req.GetUrn()),
			"holdfast: the provider cannot preview the replacement: "+status.Convert(err).Message())
	}
	if err := refuseWriteInPreview(p, false); err != nil {
		return nil, err
	}
	resp, err := g.ResourceProviderServer.Create(ctx, req)
	if id := cmp.Or(resp.GetId(), partialStateOf(err).GetId()); id != "" {
		step := stack.Step{Op: stack.Create, URN: resource.URN(req.GetUrn()), NewID: id}
		g.recordResult(step, req.GetProperties(), cmp.Or(resp.GetProperties(), partialStateOf(err).GetProperties()))
	}
	if failed := partialStateOf(err); failed != nil && canHoldRecord(failed.GetProperties()) {
		// The engine stores the inputs of a failed Create too, so that they look unchanged next time.
		failed.Properties = g.withRecord(failed.GetProperties(), record.New(record.Moved))
		return nil, failWith(status.Code(err), status.Convert(err).Message(), failed)
	}
	if err != nil || !canHoldRecord(resp.GetProperties()) {
		return resp, err
	}
	// Without a record the next run says unproven, which is safe.
	if first, err := g.firstRecord(ctx, p, req, resp); err == nil {
		resp.Properties = g.withRecord(resp.GetProperties(), first)
	}
	return resp, nil
}

func (g *guard) firstRecord(ctx context.Context, p *decide.Policy, req *pulumirpc.CreateRequest, resp *pulumirpc.CreateResponse) (record.Record, error) {
	w := g.wire()
	s := &call{guard: g, policy: p, notes: &diffNotes{}, req: &pulumirpc.DiffRequest{
		Id: resp.GetId(), Urn: req.GetUrn(), Name: req.GetName(), Type: req.GetType(),
		OldInputs: req.GetProperties(), Olds: w.forProvider(w.read(resp.GetProperties())), News: req.GetProperties(),
	}}
	if w.err != nil {
		return record.Record{}, w.err
	}
	first, err := s.ask(ctx, s.req)
	if err != nil || !first.Replace {
		return record.New(record.Accepted), err
	}
	r, err := s.decode()
	if err != nil {
		return record.Record{}, err
	}
	settled, warnings, err := p.Created(ctx, r, first, s)
	_ = g.log(ctx, r.URN, warnings) // Each later run warns too.
	return settled, err
}

func canHoldRecord(outputs *structpb.Struct) bool {
	return outputs.GetFields()[values.DeltaKey].GetStructValue() != nil
}

func (g *guard) withRecord(outputs *structpb.Struct, r record.Record) *structpb.Struct {
	w := g.wire()
	s := w.state(nil, &structpb.Struct{Fields: map[string]*structpb.Value{values.DeltaKey: outputs.GetFields()[values.DeltaKey]}})
	s.Record = r
	if stored := w.forEngine(s.OutputsWithRecord()); w.err == nil {
		outputs.Fields[values.DeltaKey] = stored.GetFields()[values.DeltaKey]
	}
	return outputs
}

// Read carries the record through a refresh, and keeps the inputs whose outputs did not move.
func (g *guard) Read(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	p, err := g.policy(ctx)
	if err != nil {
		return nil, err
	}
	g.run.Load().progress.finish(req.GetUrn())
	resp, err := g.ResourceProviderServer.Read(ctx, req)
	command := g.run.Load().engine.Args().Command
	differs := resp.GetId() != req.GetId() || !proto.Equal(resp.GetProperties(), req.GetProperties())
	if err == nil && differs && command != "refresh" {
		step := stack.Step{Op: stack.Read, URN: resource.URN(req.GetUrn()), ID: req.GetId(), NewID: resp.GetId(), External: len(req.GetInputs().GetFields()) > 0}
		// The engine has no outputs of what it imports, and gives the inputs in their place.
		if len(req.GetProperties().GetFields()) == 0 || proto.Equal(req.GetInputs(), req.GetProperties()) {
			step.Op = stack.Import
		}
		g.recordResult(step, cmp.Or(resp.GetInputs(), req.GetInputs()), resp.GetProperties())
	}
	updates := command == "up" || command == "preview"
	if err == nil && resp.GetId() == "" && req.GetInputs() != nil && updates {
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
