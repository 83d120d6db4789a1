package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// refuseDrops is for the update of a Helm release, which deletes the objects that its chart no longer has. The provider
// previews none of that, so the chart is rendered here. With unknown values that waits for the update.
func (s *call) refuseDrops(ctx context.Context, first decide.Answer) error {
	if resource.URN(s.req.GetUrn()).Type() != stack.Release || len(first.Changes) == 0 {
		return nil
	}
	r, err := s.decode()
	if err != nil || r.News.ContainsUnknowns() {
		return err
	}
	release := stack.Resource{URN: r.URN, ID: r.ID}.With(r.State.Inputs, r.State.Outputs)
	dropped := slices.DeleteFunc(release.Members(), func(m *stack.Resource) bool { return !s.policy.Judge.Rules.Catalog.HoldsData(m.URN) })
	if len(dropped) == 0 {
		return nil
	}
	rendered, failure := s.render(ctx, release, r.News)
	dropped = slices.DeleteFunc(dropped, func(m *stack.Resource) bool { return slices.ContainsFunc(rendered, m.Is) || s.outlasts(ctx, m) })
	if len(dropped) == 0 {
		return nil
	}
	// The provider's own changes, such as a checksum, would mean nothing to a person.
	path := first.Changes[0][:1]
	for _, key := range []string{"chart", "version", "values"} {
		if slices.ContainsFunc(first.Changes, func(changed resource.PropertyPath) bool { return changed[0] == key }) {
			path = resource.PropertyPath{key}
		}
	}
	warning, refusals := s.policy.Drops(r, path, dropped, failure == nil)
	if err := s.guard.refuse(ctx, s.policy, r.URN, refusals, explain.Refusal); err != nil {
		return err
	}
	return s.guard.log(ctx, r.URN, []explain.Message{warning})
}

// outlasts reports whether an upgrade has nothing to delete: the object is not there, or Helm is told to keep it.
func (s *call) outlasts(ctx context.Context, member *stack.Resource) bool {
	live, found, err := s.about(member).Read(ctx, record.State{})
	policy := values.Get(live.Outputs, resource.PropertyPath{"metadata", "annotations", "helm.sh/resource-policy"})
	return err == nil && (!found || values.Equal(policy, resource.NewProperty("keep")))
}

// render returns the objects of the release under its new inputs, by the function behind the provider's own v3 Chart.
func (s *call) render(ctx context.Context, release *stack.Resource, news resource.PropertyMap) (members []*stack.Resource, err error) {
	in, _ := unmarked(resource.NewProperty(news)).(map[string]any)
	repository, _ := in["repositoryOpts"].(map[string]any)
	chart, _ := in["chart"].(string)
	options := map[string]any{
		"chart": chart, "version": in["version"], "release_name": in["name"], "namespace": in["namespace"], "values": in["values"],
		"fetch_opts": map[string]any{
			"repo": repository["repo"], "username": repository["username"], "password": repository["password"],
			"ca_file": repository["caFile"], "cert_file": repository["certFile"], "key_file": repository["keyFile"],
		},
	}
	if _, err := os.Stat(chart); err == nil && (repository["repo"] == nil || repository["repo"] == "") {
		options["path"], options["chart"] = chart, "."
	}
	encoded, err := json.Marshal(options)
	if err != nil {
		return nil, err
	}
	w := s.guard.wire()
	resp, err := s.guard.Invoke(ctx, &pulumirpc.InvokeRequest{
		Tok: "kubernetes:helm:template", Args: w.forProvider(resource.PropertyMap{"jsonOpts": resource.NewProperty(string(encoded))}),
	})
	if err != nil {
		return nil, err
	}
	for _, item := range resp.GetReturn().GetFields()["result"].GetListValue().GetValues() {
		fields := item.GetStructValue().GetFields()
		metadata := fields["metadata"].GetStructValue().GetFields()
		name, namespace := metadata["name"].GetStringValue(), metadata["namespace"].GetStringValue()
		ids := []string{namespace + "/" + name}
		if own, _ := in["namespace"].(string); namespace == "" || namespace == own {
			ids = []string{name, own + "/" + name}
		}
		for _, id := range ids {
			members = append(members, release.Member(fields["apiVersion"].GetStringValue(), fields["kind"].GetStringValue(), id))
		}
	}
	return members, nil
}

// unmarked returns a value as JSON has it, with no marks on its secrets.
func unmarked(v resource.PropertyValue) any {
	return values.Plain(v).MapRepl(nil, func(inner resource.PropertyValue) (any, bool) {
		if inner.IsSecret() || inner.IsOutput() {
			return unmarked(inner), true
		}
		return nil, false
	})
}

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
		if view == nil || !replaced && step.GetOp() != pulumirpc.ViewStep_DELETE {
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
