package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/archive"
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

// refuseDroppedChartObjects is for the update of a Helm release, which deletes the objects that its chart no longer has. The provider
// previews none of that, so the chart is rendered here. With unknown values that waits for the update.
func (c *call) refuseDroppedChartObjects(ctx context.Context, first decide.Answer) error {
	if resource.URN(c.req.GetUrn()).Type() != stack.Release || len(first.Changes) == 0 {
		return nil
	}
	r, err := c.decode()
	if err != nil || r.News.ContainsUnknowns() {
		return err
	}
	release := stack.Resource{URN: r.URN, ID: r.ID}.With(r.State.Inputs, r.State.Outputs)
	rendered, failure := c.render(ctx, release, r.News)
	dropped := slices.DeleteFunc(slices.Concat(release.Members(), rendered.remade), func(m *stack.Resource) bool {
		return !c.policy.Judge.Rules.Catalog.HoldsData(m.URN) || slices.ContainsFunc(rendered.members, m.IsSameMember) || c.survivesUpgrade(ctx, m, rendered)
	})
	if len(dropped) == 0 {
		return nil
	}
	// The provider's own changes, such as a checksum, would mean nothing to a person.
	cause := first.Changes[0][:1]
	for _, key := range []string{"chart", "version", "values"} {
		if slices.ContainsFunc(first.Changes, func(changed resource.PropertyPath) bool { return changed[0] == key }) {
			cause = resource.PropertyPath{key}
		}
	}
	warning, refusals := c.policy.JudgeChartDrops(r, cause, dropped, failure == nil)
	if err := c.guard.refuse(ctx, c.policy, r.URN, refusals, explain.Refusal); err != nil {
		return err
	}
	return c.guard.log(ctx, r.URN, []explain.Message{warning})
}

// survivesUpgrade reports whether an upgrade has nothing to delete: the object is not there, or Helm is told to keep it.
func (c *call) survivesUpgrade(ctx context.Context, member *stack.Resource, rendered rendering) bool {
	live, found, err := c.callAbout(member).Read(ctx, record.State{})
	policy := values.Get(live.Outputs, resource.PropertyPath{"metadata", "annotations", "helm.sh/resource-policy"})
	kept := values.Equal(policy, resource.NewProperty("keep")) && !slices.ContainsFunc(rendered.remade, member.IsSameMember)
	spared := !found || kept
	return err == nil && spared
}

// A rendering is what a chart makes. A hook is no member, and Helm deletes and remakes one each time that it runs.
type rendering struct{ members, remade []*stack.Resource }

// render returns the objects of the release under its new inputs, by the function behind the provider's own v3 Chart.
func (c *call) render(ctx context.Context, release *stack.Resource, news resource.PropertyMap) (rendering, error) {
	in, _ := values.Unmarked(resource.NewProperty(news)).(map[string]any)
	repository, _ := in["repositoryOpts"].(map[string]any)
	chart, _ := in["chart"].(string)
	options := map[string]any{
		"chart": chart, "version": in["version"], "release_name": in["name"], "namespace": in["namespace"], "values": in["values"],
		"fetch_opts": map[string]any{
			"repo": repository["repo"], "username": repository["username"], "password": repository["password"],
			"ca_file": repository["caFile"], "cert_file": repository["certFile"], "key_file": repository["keyFile"],
		},
	}
	version, _ := in["version"].(string)
	source := filepath.Join(helmCache(), path.Base(chart)+"-"+version+".tgz") // Check has just fetched it.
	repo, _ := repository["repo"].(string)
	if _, err := os.Stat(chart); err == nil && repo == "" {
		source, options["path"], options["chart"] = chart, chart, "."
	}
	dir, err := os.MkdirTemp("", "holdfast-")
	if err != nil {
		return rendering{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	// Many charts fail an upgrade in which they cannot look up their passwords. Those are rendered as for an install.
	upgrade := maps.Clone(options)
	if upgrade["path"], err = copyAsUpgrade(source, dir); err == nil {
		upgrade["chart"] = "."
		if rendered, err := c.template(ctx, release, upgrade); err == nil {
			return rendered, nil
		}
	}
	return c.template(ctx, release, options)
}

func helmCache() string {
	cache, _ := os.UserCacheDir() // With none, no chart is found there.
	return cmp.Or(os.Getenv("HELM_REPOSITORY_CACHE"), filepath.Join(cmp.Or(os.Getenv("HELM_CACHE_HOME"), filepath.Join(cache, "helm")), "repository"))
}

// The provider can only render an install. All templates share .Release, and Helm renders the deepest one first.
const asUpgrade = `{{ $_ := set .Release "IsInstall" false }}{{ $_ = set .Release "IsUpgrade" true }}{{ $_ = set .Release "Revision" 2 }}`

// copyAsUpgrade copies a chart's folder or archive into dir, with that template. It returns the copy's folder.
func copyAsUpgrade(source, dir string) (string, error) {
	file, err := os.Open(source)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	if strings.HasSuffix(source, ".tgz") {
		err = archive.ExtractTGZ(file, dir)
	} else {
		err = os.CopyFS(filepath.Join(dir, "chart"), os.DirFS(source))
	}
	charts, _ := os.ReadDir(dir)
	if err != nil || len(charts) != 1 {
		return "", cmp.Or(err, os.ErrNotExist)
	}
	chart := filepath.Join(dir, charts[0].Name())
	first := filepath.Join(chart, "templates", strings.Repeat("z/", 24))
	return chart, errors.Join(os.MkdirAll(first, 0o700), os.WriteFile(filepath.Join(first, "upgrade.yaml"), []byte(asUpgrade), 0o600))
}

func (c *call) template(ctx context.Context, release *stack.Resource, options map[string]any) (rendered rendering, _ error) {
	encoded, err := json.Marshal(options)
	if err != nil {
		return rendered, err
	}
	w := c.guard.wire()
	resp, err := c.guard.Invoke(ctx, &pulumirpc.InvokeRequest{
		Tok: "kubernetes:helm:template", Args: w.forProvider(resource.PropertyMap{"jsonOpts": resource.NewProperty(string(encoded))}),
	})
	if err != nil {
		return rendered, err
	}
	for _, item := range resp.GetReturn().GetFields()["result"].GetListValue().GetValues() {
		fields := item.GetStructValue().GetFields()
		metadata := fields["metadata"].GetStructValue().GetFields()
		annotations := metadata["annotations"].GetStructValue().GetFields()
		hook, deletion := annotations["helm.sh/hook"].GetStringValue(), annotations["helm.sh/hook-delete-policy"].GetStringValue()
		name, namespace := metadata["name"].GetStringValue(), metadata["namespace"].GetStringValue()
		ids := []string{namespace + "/" + name}
		if own, _ := options["namespace"].(string); namespace == "" || namespace == own {
			ids = []string{name, own + "/" + name}
		}
		for _, id := range ids {
			member := release.Member(fields["apiVersion"].GetStringValue(), fields["kind"].GetStringValue(), id)
			if hook == "" {
				rendered.members = append(rendered.members, member)
			} else if strings.Contains(hook, "-upgrade") && deletion != "hook-failed" {
				rendered.remade = append(rendered.remade, member)
			}
		}
	}
	return rendered, nil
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
	if len(guarded) == 0 || u.policy.Settings.OnlyReports {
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
		return nil, holdfastError(err)
	}
	req := proto.CloneOf(u.req)
	req.Preview, req.ResourceStatusAddress = true, fmt.Sprint("127.0.0.1:", server.Port)
	if _, err := u.guard.ResourceProviderServer.Update(ctx, req); err != nil {
		// Only the text: a status could carry a partial state, which the engine would store.
		return nil, holdfastError(fmt.Errorf("could not preview the update, so nothing was changed: %s", status.Convert(err).Message()))
	}
	steps.mu.Lock()
	defer steps.mu.Unlock()
	return steps.all, nil
}
