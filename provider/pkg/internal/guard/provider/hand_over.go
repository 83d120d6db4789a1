package provider

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// handOver takes the place of the Delete, and leaves the object as an alias would have.
func (d *deletion) handOver(ctx context.Context) (err error) {
	switch {
	case d.Heir.External || !d.heirStays:
	case d.hasOtherFieldManager(d.Heir):
		err = d.releaseFields(ctx)
	case d.mayHaveInputsUnlike(d.Heir):
		err = d.updateToHeir(ctx)
	}
	if err != nil {
		return explain.HandOverFailed(d.resource.URN, d.Heir.URN, status.Convert(err).Message())
	}
	return d.guard.log(ctx, d.resource.URN, []explain.Message{explain.WholeResource(d.resource.URN).SkippedForHeir(d.Heir.URN)})
}

func (d *deletion) mayHaveInputsUnlike(twin *stack.Resource) bool {
	return !twin.External && !d.hasOtherFieldManager(twin) && !values.Equal(resource.NewProperty(d.resource.State.Inputs), resource.NewProperty(twin.Inputs.Map()))
}

func (d *deletion) diffAgainstTwin(ctx context.Context, twin *stack.Resource) (q decide.Question, answer decide.Answer, err error) {
	live, found, err := d.Read(ctx, d.resource.State)
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		live = d.resource.State
	case err != nil || !found:
		return q, answer, err
	}
	if twin.Inputs.Map().ContainsUnknowns() {
		return q, answer, errors.New("its inputs hold secrets, which `pulumi stack export --show-secrets` would not show")
	}
	q = decide.Question{State: live, News: twin.Inputs.Map()}
	req, err := d.request(q)
	if err != nil {
		return q, answer, err
	}
	req.IgnoreChanges = twin.IgnoreChanges
	answer, err = d.ask(ctx, req)
	return q, answer, err
}

// conflicts returns the inputs in which the twins differ, and for which the provider would replace the object. The ID
// may then be a name within something that they do not share. A UID or a UUID leaves no such doubt.
func (d *deletion) conflicts(ctx context.Context, twin *stack.Resource) (paths []resource.PropertyPath) {
	haveUIDs := d.stack.UID(twin) != "" && d.stack.UID(d.entry) != ""
	if !d.mayHaveInputsUnlike(twin) || twin.HasUUID() || haveUIDs {
		return nil
	}
	q, answer, _ := d.diffAgainstTwin(ctx, twin) // The hand-over reports an error.
	stored := d.resource.State
	return slices.DeleteFunc(answer.Causes, func(path resource.PropertyPath) bool {
		alike := func(a, b resource.PropertyMap) bool {
			return values.EqualOrBothEmpty(values.Get(a, path[:1]), values.Get(b, path[:1]))
		}
		overwritten := !alike(stored.Outputs, q.State.Outputs) && alike(q.State.Outputs, twin.Outputs.Map())
		return overwritten || alike(stored.Inputs, twin.Inputs.Map())
	})
}

// IsSameObject takes two that conflict to be apart if the ID is a name, and they differ in what is declared to address the
// object. Many inputs are declared so on a mere guess, which is not enough for a type that holds data.
func (c liveCloud) IsSameObject(twin *stack.Resource) (same, sure bool) {
	conflicts := c.conflicts(c.ctx, twin)
	if len(conflicts) == 0 {
		return true, true
	}
	isNamed := c.entry.With(c.resource.State.Inputs, nil).IDComesFromProperty()
	elsewhere := isNamed && !c.policy.Judge.Rules.Catalog.HoldsData(c.resource.URN) && c.policy.NamesOtherParent(c.resource, twin.Inputs.Map(), conflicts)
	return false, elsewhere || c.policy.Judge.DeclaredDistinct(c.entry)
}

// updateToHeir goes through the guard's own Update, so that the rules hold.
func (d *deletion) updateToHeir(ctx context.Context) error {
	q, answer, err := d.diffAgainstTwin(ctx, d.Heir)
	if err != nil || answer.Replace || len(answer.Changes) == 0 {
		return err // What only a Create can set, the heir's Create has.
	}
	req, err := d.request(q)
	if err != nil {
		return err
	}
	_, err = d.guard.update(ctx, &pulumirpc.UpdateRequest{
		Id: req.GetId(), Urn: req.GetUrn(), Name: req.GetName(), Type: req.GetType(),
		OldInputs: req.GetOldInputs(), Olds: req.GetOlds(), News: req.GetNews(), IgnoreChanges: d.Heir.IgnoreChanges,
	})
	return err
}

const fieldManagerKey = "__fieldManager"

// hasOtherFieldManager reports whether the two own their fields apart, by Kubernetes' server-side apply. The provider updates a
// CustomResourceDefinition by writing all of it.
func (d *deletion) hasOtherFieldManager(twin *stack.Resource) bool {
	ours, theirs := d.resource.State.Outputs[fieldManagerKey], twin.Outputs.Map()[fieldManagerKey]
	return ours.IsString() && theirs.IsString() && ours != theirs && d.resource.URN.Type().Name() != "CustomResourceDefinition"
}

// releaseFields gives up the old resource's fields by applying none. Those that the heir does not own then go, and
// its edits no longer conflict: https://kubernetes.io/docs/reference/using-api/server-side-apply/#field-management
func (d *deletion) releaseFields(ctx context.Context) error {
	state := d.resource.State
	live, found, err := d.Read(ctx, state)
	if err != nil || !found || !hasAppliedAs(live.Outputs, state.Outputs[fieldManagerKey]) {
		return err
	}
	if !hasAppliedAs(live.Outputs, d.Heir.Outputs.Map()[fieldManagerKey]) {
		return nil // It was imported, and owns nothing yet. The fields must not be left to nobody.
	}
	bare := resource.PropertyMap{"apiVersion": live.Outputs["apiVersion"], "kind": live.Outputs["kind"]}
	for _, key := range []string{"name", "namespace"} {
		if path := (resource.PropertyPath{"metadata", key}); !values.Empty(values.Get(live.Outputs, path)) {
			bare = values.Set(bare, path, values.Plain(values.Get(live.Outputs, path)))
		}
	}
	olds := bare.Copy()
	olds[fieldManagerKey], olds["__inputs"] = state.Outputs[fieldManagerKey], resource.NewProperty(bare)
	// For any type but a patch, the provider first takes over what kubectl has set, which would go too (fixCSAFieldManagers).
	urn, w := d.resource.URN, d.guard.wire()
	patch := resource.NewURN(urn.Stack(), urn.Project(), "", urn.Type()+"Patch", urn.Name())
	req := &pulumirpc.UpdateRequest{
		Id: d.resource.ID, Urn: string(patch), Name: patch.Name(), Type: string(patch.Type()),
		OldInputs: w.forProvider(bare), Olds: w.forProvider(olds), News: w.forProvider(bare),
	}
	// The provider goes on to wait for the object to be ready, for minutes, and an annotation to stop that would stay on it.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() {
		_, err := d.guard.ResourceProviderServer.Update(ctx, req)
		done <- err
	}()
	for {
		select {
		case err := <-done:
			if partialStateOf(err) != nil {
				return nil // It is applied, and not ready.
			}
			return err
		case <-time.After(time.Second):
			live, found, err := d.readBack(ctx, state)
			if held := found && hasAppliedAs(live.Outputs, state.Outputs[fieldManagerKey]); err == nil && !held {
				return nil
			}
		}
	}
}

func hasAppliedAs(outputs resource.PropertyMap, manager resource.PropertyValue) bool {
	entries := values.Get(outputs, resource.PropertyPath{"metadata", "managedFields"})
	return slices.ContainsFunc(values.KeysAndIndexes(entries), func(i any) bool {
		entry := values.Child(entries, i)
		return values.Equal(values.Child(entry, "manager"), manager) && values.Equal(values.Child(entry, "operation"), resource.NewProperty("Apply"))
	})
}
