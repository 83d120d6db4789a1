package provider

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

// refuseViews is for the update of a resource that changes others itself, as a Terraform module does, and shows them as
// its views. No call comes for those, so the update is previewed first if one of them must not go. The preview of
// `holdfast preview` has their steps as it is.
func (u *update) refuseViews(ctx context.Context) error {
	urn, w := resource.URN(u.req.GetUrn()), u.guard.wire()
	guarded := map[[2]string]*stack.Resource{}
	for _, v := range u.req.GetOldViews() {
		own := resource.NewURN(urn.Stack(), urn.Project(), urn.QualifiedType(), tokens.Type(v.GetType()), v.GetName())
		if view := (stack.Resource{URN: own, ViewOf: urn}).With(w.read(v.GetInputs()), w.read(v.GetOutputs())); u.policy.RefuseView(*view, false) != nil {
			guarded[[2]string{v.GetType(), v.GetName()}] = view
		}
	}
	if len(guarded) == 0 || u.policy.Settings.Reporting {
		return w.err
	}
	steps, err := u.previewViews(ctx)
	if err != nil {
		return err
	}
	for _, step := range steps {
		replaced := slices.Contains([]pulumirpc.ViewStep_Op{pulumirpc.ViewStep_REPLACE, pulumirpc.ViewStep_DELETE_REPLACED}, step.GetOp())
		view := guarded[[2]string{step.GetType(), step.GetName()}]
		if ends := replaced || step.GetOp() == pulumirpc.ViewStep_DELETE; view == nil || !ends {
			continue
		}
		if refusals := u.policy.RefuseView(*view, replaced); refusals != nil {
			return explain.Refusal(view.URN, refusals)
		}
	}
	return nil
}

// viewSteps stands in for the engine, which takes each step only once.
type viewSteps struct {
	pulumirpc.UnimplementedResourceStatusServer
	mu  sync.Mutex
	all []*pulumirpc.ViewStep
}

func (v *viewSteps) PublishViewSteps(_ context.Context, req *pulumirpc.PublishViewStepsRequest) (*pulumirpc.PublishViewStepsResponse, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.all = append(v.all, req.GetSteps()...)
	return &pulumirpc.PublishViewStepsResponse{}, nil
}

func (u *update) previewViews(ctx context.Context) ([]*pulumirpc.ViewStep, error) {
	if !u.guard.configured.Load().GetSupportsPreview() {
		return nil, nil // It would take the preview for the update.
	}
	steps, ended := &viewSteps{}, make(chan bool)
	defer close(ended)
	server, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Cancel: ended, Init: func(s *grpc.Server) error {
		pulumirpc.RegisterResourceStatusServer(s, steps)
		return nil
	}})
	if err != nil {
		return nil, stop(err)
	}
	req := proto.CloneOf(u.req)
	req.Preview, req.ResourceStatusAddress = true, fmt.Sprint("127.0.0.1:", server.Port)
	if _, err := u.guard.ResourceProviderServer.Update(ctx, req); err != nil {
		// Only the text: a status could carry a partial state, which the engine would store.
		return nil, stop(fmt.Errorf("could not preview the update, so nothing was changed: %s", status.Convert(err).Message()))
	}
	steps.mu.Lock()
	defer steps.mu.Unlock()
	return steps.all, nil
}
