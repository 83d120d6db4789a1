package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/state"
	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
)

// A memo is what a Diff hands on to the Update that follows it.
type memo struct {
	// untouched is set if there was nothing to decide.
	untouched bool
	// kept holds the changes that Check took away, which the provider's answer no longer shows.
	kept []policy.Decision
	// The look at the cloud, so that both decide from one Read.
	request  *pulumirpc.ReadRequest
	response *pulumirpc.ReadResponse
}

// An asker puts the policy's questions about one resource to the provider.
type asker struct {
	guard  *guard
	policy *policy.Policy
	req    *pulumirpc.DiffRequest // as the engine asked
	memo   *memo
}

func (a *asker) resource() (policy.Resource, error) {
	w := a.guard.wire()
	r := policy.Resource{
		URN: resource.URN(a.req.GetUrn()), ID: a.req.GetId(),
		State: w.state(a.req.GetOldInputs(), a.req.GetOlds()), News: w.read(a.req.GetNews()),
	}
	return r, w.err
}

func (a *asker) Kept() []policy.Decision { return a.memo.kept }

func (a *asker) ask(ctx context.Context, req *pulumirpc.DiffRequest) (policy.Answer, error) {
	resp, err := a.guard.ResourceProviderServer.Diff(ctx, req)
	return readAnswer(req, resp), err
}

// request is the engine's request with the question in place of its own.
func (a *asker) request(q policy.Question) (*pulumirpc.DiffRequest, error) {
	w := a.guard.wire()
	req := proto.CloneOf(a.req)
	req.OldInputs, req.Olds, req.News = w.forProvider(q.State.Inputs), w.forProvider(q.State.Outputs), w.forProvider(q.News)
	if len(q.Ignore) == 0 || !a.canIgnore(q) {
		return req, w.err
	}
	for _, path := range q.Ignore {
		if !slices.Contains(req.IgnoreChanges, path.String()) {
			req.IgnoreChanges = append(req.IgnoreChanges, path.String())
		}
	}
	return req, w.err
}

func (a *asker) Diff(ctx context.Context, q policy.Question) (policy.Answer, error) {
	req, err := a.request(q)
	if err != nil {
		return policy.Answer{}, err
	}
	return a.ask(ctx, req)
}

func (a *asker) Read(ctx context.Context, from state.State) (state.State, bool, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.guard.run.Load().cancelled, cancel)()
	return a.read(ctx, from, a.memo)
}

// readBack looks at the cloud afresh. It goes on after Ctrl-C, since the state depends on it.
func (a *asker) readBack(ctx context.Context, from state.State) (state.State, bool, error) {
	return a.read(context.WithoutCancel(ctx), from, &memo{})
}

func (a *asker) read(ctx context.Context, from state.State, m *memo) (state.State, bool, error) {
	w := a.guard.wire()
	req := &pulumirpc.ReadRequest{
		Id: a.req.GetId(), Urn: a.req.GetUrn(), Name: a.req.GetName(), Type: a.req.GetType(),
		Inputs: w.forProvider(from.Inputs), Properties: w.forProvider(from.Outputs),
	}
	if w.err != nil {
		return state.State{}, false, w.err
	}
	if !proto.Equal(req, m.request) {
		resp, err := a.readInTime(ctx, req)
		if err != nil {
			return state.State{}, false, err
		}
		m.request, m.response = req, resp
	}
	fresh := w.state(m.response.GetInputs(), m.response.GetProperties())
	if m.response.GetInputs() == nil {
		fresh.Inputs = from.Inputs
	}
	return fresh, m.response.GetId() != "" && m.response.GetProperties() != nil, w.err
}

// readInTime does not rely on the provider to heed its context: many do not.
func (a *asker) readInTime(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	limit := a.policy.ReadTimeout()
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer within %s (HOLDFAST_READ_TIMEOUT)", limit))
	defer cancel()
	type result struct {
		resp *pulumirpc.ReadResponse
		err  error
	}
	done := make(chan result, 1)
	go func() {
		resp, err := a.guard.ResourceProviderServer.Read(ctx, req)
		done <- result{resp, err}
	}()
	select {
	case r := <-done:
		if r.err == nil {
			return r.resp, nil
		}
		if ctx.Err() == nil {
			// Only the text: a status could carry a partial state, which the engine would store.
			return nil, errors.New(status.Convert(r.err).Message())
		}
	case <-ctx.Done():
	}
	return nil, context.Cause(ctx)
}

// Planned previews a Create, which in a bridged provider is a plan and nothing more.
func (a *asker) Planned(ctx context.Context, news resource.PropertyMap) (resource.PropertyMap, error) {
	if !a.guard.configured.Load().GetSupportsPreview() || a.guard.opts.Installed && !bridged(a.req.GetOlds(), a.req.GetNews()) {
		return news, nil
	}
	w := a.guard.wire()
	resp, err := a.guard.ResourceProviderServer.Create(ctx, &pulumirpc.CreateRequest{
		Urn: a.req.GetUrn(), Name: a.req.GetName(), Type: a.req.GetType(), Properties: w.forProvider(news), Preview: true,
	})
	if err != nil {
		return nil, err
	}
	planned := w.read(resp.GetProperties())
	if planned == nil {
		planned = news
	}
	return planned, w.err
}

// bridged reports whether any of the properties bear a mark that only the bridge leaves.
func bridged(all ...*structpb.Struct) bool {
	return slices.ContainsFunc(all, func(s *structpb.Struct) bool {
		return s.GetFields()[state.DeltaKey] != nil || s.GetFields()["__defaults"] != nil
	})
}
