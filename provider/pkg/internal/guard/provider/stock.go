package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// refusesInPlace recognises a stock SDKv2 bridge, which plans again and stops before it calls the cloud.
// https://github.com/pulumi/pulumi-terraform-bridge/blob/v3.133.0/pkg/tfbridge/provider.go#L1712
func refusesInPlace(err error) bool {
	return err != nil && strings.Contains(err.Error(), "expected diff to not require deletion or replacement")
}

// sendToStock makes an update in place with requests whose plan is no replacement. The first carries the scalars, and
// the second whatever the cloud then still lacks. Neither proves anything: the caller reads the resource back.
func (u *update) sendToStock(ctx context.Context, q decide.Question) (*pulumirpc.UpdateResponse, error) {
	wanted, err := u.withDefaults(ctx, q)
	if err != nil {
		return nil, err
	}
	if u.req.GetPreview() {
		return u.previewAsStored(ctx, q, wanted)
	}
	if scalars := u.scalarChanges(q, wanted); scalars != nil {
		if q.State.Outputs, err = u.sendAsPrivate(ctx, q, scalars); err != nil {
			return nil, err
		}
		left, err := u.Diff(ctx, q)
		if err != nil {
			return nil, err
		}
		if !left.Replace && len(left.Changes) == 0 {
			return u.succeed(q.State.Outputs, nil)
		}
	}
	return u.sendAsStored(ctx, q, wanted)
}

// withDefaults returns the new inputs, with the provider's default in the place of each value that has been removed.
func (u *update) withDefaults(ctx context.Context, q decide.Question) (resource.PropertyMap, error) {
	removed := slices.DeleteFunc(slices.Clone(u.plan.Answer.Changes), func(path resource.PropertyPath) bool {
		return !values.Get(q.News, path).IsNull()
	})
	if len(removed) == 0 {
		return q.News, nil
	}
	planned, err := u.Planned(ctx, q.News)
	wanted := q.News
	for _, path := range removed {
		if v := values.Get(planned, path); !v.ContainsUnknowns() {
			wanted = values.Set(wanted, path, v)
		}
	}
	return wanted, err
}

// scalarChanges returns the changes by the SDK's keys, or nil if they include none that is forced. A property goes whole
// or not at all, since half of a list's changes would make a list that nobody asked for.
func (u *update) scalarChanges(q decide.Question, wanted resource.PropertyMap) map[string]string {
	schema := u.guard.mapping().block(string(u.resource.URN.Type()))
	unfit := map[any]bool{}
	for _, path := range u.plan.Answer.Changes {
		if schema.flatKey(path) == "" || !isScalarEdit(q.State.Outputs, wanted, path) {
			unfit[path[0]] = true
		}
	}
	if !slices.ContainsFunc(u.plan.Forced(), func(path resource.PropertyPath) bool { return !unfit[path[0]] }) {
		return nil
	}
	changes := map[string]string{}
	for _, path := range u.plan.Answer.Changes {
		if !unfit[path[0]] {
			changes[schema.flatKey(path)], _ = scalarText(values.Get(wanted, path))
		}
	}
	return changes
}

// isScalarEdit reports whether a scalar changes at the path, and no list or block comes, goes or changes its length.
func isScalarEdit(olds, news resource.PropertyMap, path resource.PropertyPath) bool {
	holder := path[:len(path)-1]
	if values.IsElement(path) {
		holder = path
	}
	return !slices.ContainsFunc([]resource.PropertyMap{olds, news}, func(side resource.PropertyMap) bool {
		_, scalar := scalarText(values.Get(side, path))
		return !scalar || values.Get(side, holder).IsNull()
	})
}

// scalarText spells a value as the SDK stores it. To the SDK, an empty text is also false and 0.
func scalarText(v resource.PropertyValue) (string, bool) {
	switch v = values.Plain(v); {
	case v.IsString():
		return v.StringValue(), true
	case v.IsNumber():
		return strconv.FormatFloat(v.NumberValue(), 'f', -1, 64), true
	case v.IsBool():
		return strconv.FormatBool(v.BoolValue()), true
	}
	return "", v.IsNull()
}

// sendAsPrivate ignores every property, so that the plan is empty. The SDK then keeps the private state that it was
// given, and its Apply adds what it finds there to the diff. It returns what the cloud reports afterwards.
// https://github.com/pulumi/terraform-plugin-sdk/blob/5525259d096b/helper/schema/grpc_provider.go#L1501
func (u *update) sendAsPrivate(ctx context.Context, q decide.Question, changes map[string]string) (resource.PropertyMap, error) {
	empty := decide.Question{State: q.State, News: q.News}
	empty.State.Outputs = withPrivateChanges(q.State.Outputs, changes)
	for _, step := range values.Steps(resource.NewProperty(q.State.Outputs), resource.NewProperty(q.News)) {
		if name, _ := step.(string); !values.Internal(name) {
			path := resource.PropertyPath{name}
			empty.News, empty.Ignore = values.Mention(empty.News, path), append(empty.Ignore, path)
		}
	}
	resp, err := u.send(ctx, empty)
	from := q.State
	switch {
	case err == nil:
		from.Outputs = withPrivateChanges(u.guard.wire().read(resp.GetProperties()), nil)
		from = u.plan.ReadBackFrom(from, false)
	// After a number or a boolean that Read does not set, the SDK fails to write its state, though the update was made.
	case !strings.Contains(err.Error(), "resource did not exist while updating"):
		return nil, withoutState(err)
	}
	fresh, found, err := u.readBack(ctx, from)
	if err != nil || !found {
		return nil, cmp.Or(err, errNotFound)
	}
	return fresh.Outputs, nil
}

// withPrivateChanges returns the outputs with the changes in the provider's private state, in the place of any before.
func withPrivateChanges(outputs resource.PropertyMap, changes map[string]string) resource.PropertyMap {
	const key = "_new_extra_shim"
	private := map[string]any{}
	stored, _ := scalarText(outputs[values.MetaKey])
	_ = json.Unmarshal([]byte(stored), &private) // There may be none.
	if changes == nil && private[key] == nil {
		return outputs
	}
	if private[key] = changes; changes == nil {
		delete(private, key)
	}
	text, _ := json.Marshal(private) // It came from JSON.
	return values.Set(outputs, resource.PropertyPath{values.MetaKey}, resource.NewProperty(string(text)))
}

// sendAsStored gives the plugin an old state that has the forced values already. The bridge applies even an empty
// plan, which serves an Update that sends the whole object.
func (u *update) sendAsStored(ctx context.Context, q decide.Question, wanted resource.PropertyMap) (*pulumirpc.UpdateResponse, error) {
	q.Ignore = slices.Clone(q.Ignore)
	for _, c := range u.plan.ForcedCauses() {
		v := values.Get(wanted, c.Path)
		if !v.ContainsUnknowns() {
			q.State = q.State.Edit(c.OutputPath, v)
		}
		// The plan may compare with a hash of the value. But in a set, an index would also ignore another element.
		if v.ContainsUnknowns() || !values.Indexed(c.Path) {
			q.News, q.Ignore = values.Mention(q.News, c.Path), append(q.Ignore, c.Path)
		}
	}
	return u.send(ctx, q)
}

// previewAsStored puts the forced values into the outputs, from which other resources are planned.
func (u *update) previewAsStored(ctx context.Context, q decide.Question, wanted resource.PropertyMap) (*pulumirpc.UpdateResponse, error) {
	resp, err := u.sendAsStored(ctx, q, wanted)
	if err != nil {
		return nil, err
	}
	outputs := u.guard.wire().read(resp.GetProperties())
	for _, path := range u.plan.Forced() {
		if path = values.Unindexed(path); values.Get(wanted, path).ContainsUnknowns() {
			outputs = values.Set(outputs, path, values.Get(wanted, path))
		}
	}
	return u.succeed(outputs, resp)
}
