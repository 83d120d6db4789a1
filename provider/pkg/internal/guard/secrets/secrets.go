// Package secrets keeps what the guard leaves in the state as secret as the state and the program had it.
package secrets

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A preserver does the engine's work for a provider that accepts no secrets: it takes the marks off
// each request and puts them on the answer. The engine goes by the new inputs alone, so an old secret
// that the guard returns in place of a plain new value would be stored in plain text. The preserver
// marks that too, for any provider.
//
// Call and the calls about configuration pass as they are: the engine treats them alike for every provider.
type preserver struct {
	pulumirpc.ResourceProviderServer
	providerRejectsSecrets, shookHands atomic.Bool
}

func AcceptingSecrets(inner pulumirpc.ResourceProviderServer) pulumirpc.ResourceProviderServer {
	return &preserver{ResourceProviderServer: inner}
}

// TakesMarksOff reports whether server is one of [AcceptingSecrets] whose provider accepts no secrets. The engine then sends
// secrets that must not go round it.
func TakesMarksOff(server pulumirpc.ResourceProviderServer) bool {
	k, ok := server.(*preserver)
	return ok && k.providerRejectsSecrets.Load()
}

func (k *preserver) Handshake(ctx context.Context, req *pulumirpc.ProviderHandshakeRequest) (*pulumirpc.ProviderHandshakeResponse, error) {
	resp, err := k.ResourceProviderServer.Handshake(ctx, req)
	if err != nil {
		return nil, err
	}
	k.shookHands.Store(true)
	k.providerRejectsSecrets.Store(!resp.GetAcceptSecrets())
	resp = proto.CloneOf(resp)
	resp.AcceptSecrets = true
	return resp, nil
}

func (k *preserver) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	resp, err := k.ResourceProviderServer.Configure(ctx, req)
	if err != nil {
		return nil, err
	}
	// After a handshake the engine ignores what Configure says.
	if !k.shookHands.Load() {
		k.providerRejectsSecrets.Store(!resp.GetAcceptSecrets())
	}
	// The guard holds on to the answer, and must go on seeing the provider's own.
	resp = proto.CloneOf(resp)
	resp.AcceptSecrets = true
	return resp, nil
}

type bags = []*structpb.Struct

func requestWithoutMarks[R proto.Message](k *preserver, req R, of func(R) bags) R {
	if !k.providerRejectsSecrets.Load() || !slices.ContainsFunc(of(req), hasSecrets) {
		return req
	}
	req = proto.CloneOf(req)
	for _, bag := range of(req) {
		unmarkFields(bag)
	}
	return req
}

func withViews(views []*pulumirpc.View, all ...*structpb.Struct) bags {
	for _, view := range views {
		all = append(all, view.GetInputs(), view.GetOutputs())
	}
	return all
}

func (k *preserver) Check(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	plain := requestWithoutMarks(k, req, func(r *pulumirpc.CheckRequest) bags { return bags{r.GetOlds(), r.GetNews()} })
	resp, err := k.ResourceProviderServer.Check(ctx, plain)
	if plain == req || err != nil {
		return resp, err
	}
	// An answer may share values with a request that the guard remembers, so each is marked in a copy.
	resp = proto.CloneOf(resp)
	markLike(resp.GetInputs(), req.GetNews())
	markOld(resp.GetInputs(), plain.GetNews(), req.GetOlds())
	return resp, nil
}

func (k *preserver) Diff(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return k.ResourceProviderServer.Diff(ctx, requestWithoutMarks(k, req, func(r *pulumirpc.DiffRequest) bags {
		return bags{r.GetOldInputs(), r.GetOlds(), r.GetNews()}
	}))
}

func (k *preserver) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	plain := requestWithoutMarks(k, req, func(r *pulumirpc.CreateRequest) bags { return bags{r.GetProperties()} })
	resp, err := k.ResourceProviderServer.Create(ctx, plain)
	if plain == req {
		return resp, err
	}
	return withMarkedState(resp, err, func(_, outputs *structpb.Struct) { markLike(outputs, req.GetProperties()) })
}

func (k *preserver) Read(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	plain := requestWithoutMarks(k, req, func(r *pulumirpc.ReadRequest) bags {
		return withViews(r.GetOldViews(), r.GetInputs(), r.GetProperties())
	})
	resp, err := k.ResourceProviderServer.Read(ctx, plain)
	if plain == req && !hasSecrets(req.GetProperties()) {
		return resp, err
	}
	return withMarkedState(resp, err, func(inputs, outputs *structpb.Struct) {
		if plain == req {
			markOld(outputs, req.GetInputs(), req.GetProperties()) // The provider knows nothing of the copies that were marked.
			return
		}
		markLike(outputs, req.GetProperties())
		markLike(inputs, req.GetInputs())
		// A refresh copies outputs into the inputs, where the program's plain value may stand by now.
		markOld(inputs, plain.GetInputs(), req.GetProperties())
	})
}

func (k *preserver) Update(ctx context.Context, req *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	plain := requestWithoutMarks(k, req, func(r *pulumirpc.UpdateRequest) bags {
		return withViews(r.GetOldViews(), r.GetOldInputs(), r.GetOlds(), r.GetNews())
	})
	var search atomic.Bool
	resp, err := k.ResourceProviderServer.Update(context.WithValue(ctx, searchKey{}, &search), plain)
	known := bags{req.GetOldInputs(), req.GetOlds(), req.GetNews()}
	if !search.Load() && !slices.ContainsFunc(known, hasSecrets) {
		return resp, err
	}
	return withMarkedState(resp, err, func(_, outputs *structpb.Struct) {
		if plain != req || search.Load() {
			markLike(outputs, req.GetNews())
		}
		markOld(outputs, plain.GetNews(), req.GetOldInputs(), req.GetOlds())
		if search.Load() {
			markLike(asPlainMap(outputs.GetFields()[values.InputsKey]), req.GetNews())
			if err != nil {
				markLike(outputs, req.GetOldInputs()) // The engine keeps those, and the cloud may still have their values.
			}
			markCopies(outputs, known...)
		}
	})
}

func (k *preserver) Delete(ctx context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return k.ResourceProviderServer.Delete(ctx, requestWithoutMarks(k, req, func(r *pulumirpc.DeleteRequest) bags {
		return withViews(r.GetOldViews(), r.GetOldInputs(), r.GetProperties())
	}))
}

func (k *preserver) List(req *pulumirpc.ListRequest, stream grpc.ServerStreamingServer[pulumirpc.ListResponse]) error {
	return k.ResourceProviderServer.List(requestWithoutMarks(k, req, func(r *pulumirpc.ListRequest) bags { return bags{r.GetQuery()} }), stream)
}

func (k *preserver) Invoke(ctx context.Context, req *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	plain := requestWithoutMarks(k, req, func(r *pulumirpc.InvokeRequest) bags { return bags{r.GetArgs()} })
	resp, err := k.ResourceProviderServer.Invoke(ctx, plain)
	if plain == req || err != nil {
		return resp, err
	}
	// Any part of a function's result may come from its secret argument.
	resp = proto.CloneOf(resp)
	for _, v := range resp.GetReturn().GetFields() {
		mark(v)
	}
	return resp, nil
}

// Construct is refused, as the engine would: a component would hand the unmarked secrets on to its children.
func (k *preserver) Construct(ctx context.Context, req *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	if k.providerRejectsSecrets.Load() {
		return nil, status.Error(codes.Unimplemented, "this provider cannot construct components, since it does not accept secrets")
	}
	return k.ResourceProviderServer.Construct(ctx, req)
}

type stateAnswer interface {
	proto.Message
	GetProperties() *structpb.Struct
}

func withMarkedState[A stateAnswer](resp A, err error, markState func(inputs, outputs *structpb.Struct)) (A, error) {
	if err == nil {
		resp = proto.CloneOf(resp)
		read, _ := any(resp).(*pulumirpc.ReadResponse)
		markState(read.GetInputs(), resp.GetProperties())
		return resp, nil
	}
	failure := status.Convert(err).Proto()
	for _, detail := range failure.GetDetails() {
		var partial pulumirpc.ErrorResourceInitFailed
		if detail.UnmarshalTo(&partial) != nil {
			continue
		}
		markState(partial.GetInputs(), partial.GetProperties())
		if err := detail.MarshalFrom(&partial); err != nil {
			return resp, fmt.Errorf("%s (and the state that this left could not be encoded: %w)", failure.GetMessage(), err)
		}
		return resp, status.ErrorProto(failure)
	}
	return resp, err
}
