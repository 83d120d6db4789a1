package guard

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/state"
	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
)

// Create starts the record. Nothing here may fail once the resource exists, or the engine would lose it.
func (g *guard) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	p, err := g.policy(ctx)
	if err != nil {
		return nil, err
	}
	g.checked.Delete(req.GetUrn())
	resp, err := g.ResourceProviderServer.Create(ctx, req)
	if failed := partial(err); failed != nil && hasRoom(failed.GetProperties()) {
		// The engine stores the inputs of a failed Create too, so that they look unchanged next time.
		failed.Properties = g.withRecord(failed.GetProperties(), state.NewRecord(state.Moved))
		return nil, failWith(status.Code(err), status.Convert(err).Message(), failed)
	}
	if err != nil || req.GetPreview() || !hasRoom(resp.GetProperties()) {
		return resp, err
	}
	// Without a record the next run says unproven, which is safe.
	if record, err := g.firstRecord(ctx, p, req, resp); err == nil {
		resp.Properties = g.withRecord(resp.GetProperties(), record)
	}
	return resp, nil
}

func (g *guard) firstRecord(ctx context.Context, p *policy.Policy, req *pulumirpc.CreateRequest, resp *pulumirpc.CreateResponse) (state.Record, error) {
	w := g.wire()
	a := &asker{guard: g, policy: p, req: &pulumirpc.DiffRequest{
		Id: resp.GetId(), Urn: req.GetUrn(), Name: req.GetName(), Type: req.GetType(),
		OldInputs: req.GetProperties(), Olds: w.forProvider(w.read(resp.GetProperties())), News: req.GetProperties(),
	}}
	if w.err != nil {
		return state.Record{}, w.err
	}
	first, err := a.ask(ctx, a.req)
	if err != nil || !first.Replace {
		return state.NewRecord(state.Accepted), err
	}
	r, err := a.resource()
	if err != nil {
		return state.Record{}, err
	}
	return p.Created(ctx, r, first, a)
}

func hasRoom(outputs *structpb.Struct) bool {
	return outputs.GetFields()[state.DeltaKey].GetStructValue() != nil
}

// withRecord returns the outputs with the record in them, and all else exactly as the provider sent it.
func (g *guard) withRecord(outputs *structpb.Struct, record state.Record) *structpb.Struct {
	w := g.wire()
	s := w.state(nil, &structpb.Struct{Fields: map[string]*structpb.Value{state.DeltaKey: outputs.GetFields()[state.DeltaKey]}})
	s.Record = record
	if stored := w.forEngine(s.Stored()); w.err == nil {
		outputs.Fields[state.DeltaKey] = stored.GetFields()[state.DeltaKey]
	}
	return outputs
}
