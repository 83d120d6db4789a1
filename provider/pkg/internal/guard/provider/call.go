package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// diffNotes are what a Diff hands on to the Update that follows it.
type diffNotes struct {
	nothingToDecide bool
	keptByCheck     []explain.Message
	readRequests    []*pulumirpc.ReadRequest
	readResponses   []*pulumirpc.ReadResponse
}

// A call is one of the engine's, about one resource. It puts the decision's questions to the provider.
type call struct {
	guard             *guard
	policy            *decide.Policy
	req               *pulumirpc.DiffRequest // as the engine asked
	notes             *diffNotes
	wentOnPastRefusal bool
}

func (g *guard) newCall(ctx context.Context, req *pulumirpc.DiffRequest) (*call, error) {
	p, err := g.policy(ctx)
	return &call{guard: g, policy: p, req: req, notes: &diffNotes{}}, err
}

func (c *call) decode() (decide.Resource, error) {
	w := c.guard.wire()
	r := decide.Resource{
		URN: resource.URN(c.req.GetUrn()), ID: c.req.GetId(),
		State: w.state(c.req.GetOldInputs(), c.req.GetOlds()), News: w.read(c.req.GetNews()), KeptByCheck: c.notes.keptByCheck,
	}
	for _, text := range c.req.GetIgnoreChanges() {
		// With a wildcard, part of the property may change after all.
		if path, err := values.ParsePath(text); err == nil && !slices.Contains(path, any(values.Wildcard)) {
			r.IgnoredExactly = append(r.IgnoredExactly, path)
		}
	}
	return r, w.err
}

func (c *call) ask(ctx context.Context, req *pulumirpc.DiffRequest) (decide.Answer, error) {
	resp, err := c.guard.ResourceProviderServer.Diff(ctx, req)
	return readAnswer(req, resp), err
}

func (c *call) request(q decide.Question) (*pulumirpc.DiffRequest, error) {
	w := c.guard.wire()
	req := proto.CloneOf(c.req)
	req.OldInputs, req.Olds, req.News = w.forProvider(q.State.Inputs), w.forProvider(q.State.Outputs), w.forProvider(q.News)
	if len(q.AlsoIgnore) == 0 || !c.canIgnore(q) {
		return req, w.err
	}
	for _, path := range q.AlsoIgnore {
		if !slices.Contains(req.IgnoreChanges, path.String()) {
			req.IgnoreChanges = append(req.IgnoreChanges, path.String())
		}
	}
	return req, w.err
}

func (c *call) Diff(ctx context.Context, q decide.Question) (decide.Answer, error) {
	req, err := c.request(q)
	if err != nil {
		return decide.Answer{}, err
	}
	return c.ask(ctx, req)
}

func (c *call) Read(ctx context.Context, from record.State) (record.State, bool, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.guard.run.Load().cancelled, cancel)()
	return c.read(ctx, from, c.notes)
}

// readBack looks at the cloud afresh. It goes on after Ctrl-C, since the state depends on it.
func (c *call) readBack(ctx context.Context, from record.State) (record.State, bool, error) {
	return c.read(context.WithoutCancel(ctx), from, &diffNotes{})
}

func (c *call) read(ctx context.Context, from record.State, m *diffNotes) (record.State, bool, error) {
	w := c.guard.wire()
	req := &pulumirpc.ReadRequest{
		Id: c.req.GetId(), Urn: c.req.GetUrn(), Name: c.req.GetName(), Type: c.req.GetType(),
		Inputs: w.forProvider(from.Inputs), Properties: w.forProvider(from.Outputs),
	}
	if w.err != nil {
		return record.State{}, false, w.err
	}
	at := slices.IndexFunc(m.readRequests, func(known *pulumirpc.ReadRequest) bool { return proto.Equal(req, known) })
	if at < 0 {
		resp, err := c.readInTime(ctx, req)
		if err != nil {
			return record.State{}, false, err
		}
		at, m.readRequests, m.readResponses = len(m.readRequests), append(m.readRequests, req), append(m.readResponses, resp)
	}
	resp := m.readResponses[at]
	fresh := w.state(resp.GetInputs(), resp.GetProperties())
	if resp.GetInputs() == nil {
		fresh.Inputs = from.Inputs
	}
	return withBridgeBehaviour(fresh), resp.GetId() != "" && resp.GetProperties() != nil, w.err
}

// readInTime does not rely on the provider to heed its context: many do not.
func (c *call) readInTime(ctx context.Context, req *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	limit := c.policy.Settings.ReadTimeout
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer within %s (HOLDFAST_READ_TIMEOUT)", limit))
	defer cancel()
	type result struct {
		resp *pulumirpc.ReadResponse
		err  error
	}
	done := make(chan result, 1)
	go func() {
		resp, err := c.guard.ResourceProviderServer.Read(ctx, req)
		done <- result{resp, err}
	}()
	select {
	case r := <-done:
		if r.err == nil {
			return r.resp, nil
		}
		if unready := partialStateOf(r.err); unready.GetProperties() != nil {
			// Kubernetes fails the Read of an object that is not ready, and still says what it found.
			return &pulumirpc.ReadResponse{Id: cmp.Or(unready.GetId(), req.GetId()), Properties: unready.GetProperties(), Inputs: unready.GetInputs()}, nil
		}
		if status.Code(r.err) == codes.Unimplemented {
			return nil, fmt.Errorf("the provider has no Read: %w", errors.ErrUnsupported)
		}
		// A plugin behind the proxy has the deadline too, and may give up before our own timer fires.
		if deadline, _ := ctx.Deadline(); ctx.Err() == nil && time.Now().Before(deadline) {
			return nil, textOnlyError(r.err)
		}
		<-ctx.Done()
	case <-ctx.Done():
	}
	return nil, context.Cause(ctx)
}

// Planned previews a Create, which in a bridged provider is a plan and nothing more.
func (c *call) Planned(ctx context.Context, news resource.PropertyMap) (resource.PropertyMap, error) {
	if !c.guard.configured.Load().GetSupportsPreview() {
		return news, nil
	}
	w := c.guard.wire()
	resp, err := c.guard.ResourceProviderServer.Create(ctx, &pulumirpc.CreateRequest{
		Urn: c.req.GetUrn(), Name: c.req.GetName(), Type: c.req.GetType(), Properties: w.forProvider(news), Preview: true,
	})
	planned := w.read(resp.GetProperties())
	switch {
	case err != nil && c.bridged():
		return nil, err
	case planned == nil:
		return news, nil
	case !c.bridged(): // Only its defaults count, since its outputs may have another shape than its inputs.
		maps.Copy(planned, news)
	}
	return planned, w.err
}

// bridged goes by the new inputs, since a Create has no others.
func (c *call) bridged() bool {
	return isBridged(c.guard.wire().state(c.req.GetNews(), c.req.GetOlds()))
}

// canIgnore reports whether the provider survives being given paths to ignore. To find them the bridge
// hashes each element of every set, and panics on one that holds an unknown set. Only a preview has
// unknowns, and without the paths it can at worst show a replacement that the update does not need.
// https://github.com/pulumi/pulumi-terraform-bridge/blob/v3.133.0/pkg/tfbridge/diff.go#L288
func (c *call) canIgnore(q decide.Question) bool {
	if !c.bridged() {
		return true
	}
	inSet := func(path resource.PropertyPath) bool {
		if c.guard.opts.InSet == nil {
			return values.Indexed(path)
		}
		return c.guard.opts.InSet(string(resource.URN(c.req.GetUrn()).Type()), path)
	}
	return !mayHoldUnknownSet(nil, resource.NewProperty(q.News), []resource.PropertyValue{resource.NewProperty(q.State.Outputs)}, inSet)
}

// mayHoldUnknownSet goes by what is stored in the same place of any element, as an unknown has no type.
func mayHoldUnknownSet(path resource.PropertyPath, v resource.PropertyValue, stored []resource.PropertyValue, inSet func(resource.PropertyPath) bool) bool {
	v = values.Plain(v)
	if v.IsComputed() || v.IsOutput() {
		_, field := path[len(path)-1].(string)
		return field && inSet(path) && !slices.ContainsFunc(stored, values.IsScalar)
	}
	return v.ContainsUnknowns() && slices.ContainsFunc(values.KeysAndIndexes(v), func(step any) bool {
		var below []resource.PropertyValue
		for _, old := range stored {
			if v.IsArray() && old.IsArray() {
				below = append(below, old.ArrayValue()...)
			} else {
				below = append(below, values.Child(old, step))
			}
		}
		return mayHoldUnknownSet(values.Appended(path, step), values.Child(v, step), below, inSet)
	})
}

// withoutNulls returns the question with a stored value at each ignored path that is null and has a
// default. The SDK's Apply plans once more, unaware of what was ignored, and would send the default
// to the cloud as a change. The read-back takes the made-up value out of the state again.
// https://github.com/pulumi/terraform-plugin-sdk/blob/5525259d096b/helper/schema/grpc_provider.go#L1394
func (c *call) withoutNulls(ctx context.Context, q decide.Question) decide.Question {
	nulls := slices.DeleteFunc(slices.Clone(q.AlsoIgnore), func(path resource.PropertyPath) bool {
		return values.Indexed(path) || !values.Plain(values.Get(q.State.Outputs, path)).IsNull()
	})
	if len(nulls) == 0 || !c.bridged() {
		return q
	}
	unset := q.News
	for _, path := range nulls {
		unset = values.Set(unset, path, resource.NewNullProperty())
	}
	// A provider that cannot plan without these values has no default for them.
	planned, _ := c.Planned(ctx, unset)
	for _, path := range nulls {
		if v := values.Plain(values.Get(planned, path)); values.IsScalar(v) {
			if given := values.Plain(values.Get(q.News, path)); given.TypeString() == v.TypeString() {
				v = given
			}
			q.State.Outputs, q.News = values.Set(q.State.Outputs, path, v), values.Set(q.News, path, v)
		}
	}
	return q
}
