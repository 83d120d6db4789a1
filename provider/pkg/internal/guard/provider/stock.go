package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/inflector"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// refusesInPlace recognises a stock SDKv2 bridge, which plans again and stops before it calls the cloud.
// https://github.com/pulumi/pulumi-terraform-bridge/blob/v3.133.0/pkg/tfbridge/provider.go#L1712
func refusesInPlace(err error) bool {
	return err != nil && strings.Contains(err.Error(), "expected diff to not require deletion or replacement")
}

// sendToStock makes an update in place with up to two requests whose plan is no replacement. The one that can carry the
// whole change goes first. Neither proves anything: the caller confirms the result.
func (u *update) sendToStock(ctx context.Context, q decide.Question) (*pulumirpc.UpdateResponse, error) {
	wanted, err := u.newsWithDefaultsForRemoved(ctx, q)
	if err != nil {
		return nil, err
	}
	if u.req.GetPreview() {
		return u.previewAsStored(ctx, q, wanted)
	}
	left, ways := u.plan.Answer, []stockUpdateWay{u.viaPrivateState, u.viaOldState}
	if u.scalarChanges(q, wanted, left.Changes) == nil {
		slices.Reverse(ways)
	}
	for _, send := range ways {
		from, err := send(ctx, q, wanted, left.Changes)
		if err != nil {
			return nil, err
		}
		fresh, found, err := u.readBack(ctx, from)
		if err != nil || !found {
			return nil, cmp.Or(err, errNotFound)
		}
		q.State.Outputs = fresh.Outputs
		if left, err = u.Diff(ctx, q); err != nil {
			return nil, err
		}
		if len(left.Changes) == 0 {
			break
		}
	}
	return u.succeed(q.State.Outputs, nil)
}

type stockUpdateWay func(ctx context.Context, q decide.Question, wanted resource.PropertyMap, changes []resource.PropertyPath) (record.State, error)

func (u *update) newsWithDefaultsForRemoved(ctx context.Context, q decide.Question) (resource.PropertyMap, error) {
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

// scalarChanges returns the changes by the SDK's keys, or nil unless all are of scalars. A part of them would make an
// object that nobody has asked for.
func (u *update) scalarChanges(q decide.Question, wanted resource.PropertyMap, changes []resource.PropertyPath) map[string]string {
	schema, scalars := u.guard.mapping().block(string(u.resource.URN.Type())), map[string]string{}
	for _, path := range changes {
		key := schema.flatKey(path)
		if key == "" || !isScalarEdit(q.State.Outputs, wanted, path) {
			return nil
		}
		scalars[key], _ = scalarText(values.Get(wanted, path))
	}
	return scalars
}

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
	v = values.Plain(v)
	switch {
	case v.IsString():
		return v.StringValue(), true
	case v.IsNumber():
		return strconv.FormatFloat(v.NumberValue(), 'f', -1, 64), true
	case v.IsBool():
		return strconv.FormatBool(v.BoolValue()), true
	}
	return "", v.IsNull()
}

// viaPrivateState ignores every property, so that the plan is empty. The SDK then keeps the private state that it was
// given, and its Apply adds what it finds there to the diff.
// https://github.com/pulumi/terraform-plugin-sdk/blob/5525259d096b/helper/schema/grpc_provider.go#L1501
func (u *update) viaPrivateState(ctx context.Context, q decide.Question, wanted resource.PropertyMap, changes []resource.PropertyPath) (record.State, error) {
	scalars := u.scalarChanges(q, wanted, changes)
	if len(scalars) == 0 {
		return q.State, nil
	}
	empty := decide.Question{State: q.State, News: q.News}
	empty.State.Outputs = withPrivateChangesReplaced(q.State.Outputs, scalars)
	for _, step := range values.KeysAndIndexes(resource.NewProperty(q.State.Outputs), resource.NewProperty(q.News)) {
		if name, _ := step.(string); !values.IsProvidersOwnKey(name) {
			path := resource.PropertyPath{name}
			empty.News, empty.AlsoIgnore = values.WithKeyAt(empty.News, path), append(empty.AlsoIgnore, path)
		}
	}
	resp, err := u.send(ctx, empty)
	switch {
	case err == nil:
	// After a number or a boolean that Read does not set, the SDK fails to write its state, though the update was made.
	case strings.Contains(err.Error(), "resource did not exist while updating"):
		return q.State, nil
	default:
		return q.State, textOnlyError(err)
	}
	from := q.State
	from.Outputs = withPrivateChangesReplaced(u.guard.wire().read(resp.GetProperties()), nil)
	for _, path := range changes {
		from = from.Revert(q.State, path[0])
	}
	return from, nil
}

func (u *update) viaOldState(ctx context.Context, q decide.Question, wanted resource.PropertyMap, _ []resource.PropertyPath) (record.State, error) {
	resp, err := u.sendAsStored(ctx, q, wanted)
	return u.plan.ReadBackFrom(u.guard.wire().state(u.req.GetOldInputs(), resp.GetProperties()), true), err
}

func withPrivateChangesReplaced(outputs resource.PropertyMap, changes map[string]string) resource.PropertyMap {
	const key = "_new_extra_shim"
	private := map[string]any{}
	stored, _ := scalarText(outputs[values.MetaKey])
	_ = json.Unmarshal([]byte(stored), &private) // There may be none.
	if changes == nil && private[key] == nil {
		return outputs
	}
	private[key] = changes
	if changes == nil {
		delete(private, key)
	}
	text, _ := json.Marshal(private) // It came from JSON.
	return values.Set(outputs, resource.PropertyPath{values.MetaKey}, resource.NewProperty(string(text)))
}

// sendAsStored gives the plugin an old state that has the forced values already. The bridge applies even an empty
// plan, which serves an Update that sends the whole object.
func (u *update) sendAsStored(ctx context.Context, q decide.Question, wanted resource.PropertyMap) (*pulumirpc.UpdateResponse, error) {
	q.AlsoIgnore = slices.Clone(q.AlsoIgnore)
	for _, c := range u.plan.ForcedCauses() {
		v := values.Get(wanted, c.Path)
		if !v.ContainsUnknowns() {
			q.State = q.State.Edit(c.OutputPath, v)
		}
		// The plan may compare with a hash of the value. But in a set, an index would also ignore another element.
		if v.ContainsUnknowns() || !values.Indexed(c.Path) {
			q.News, q.AlsoIgnore = values.WithKeyAt(q.News, c.Path), append(q.AlsoIgnore, c.Path)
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
		path = values.Unindexed(path)
		if values.Get(wanted, path).ContainsUnknowns() {
			outputs = values.Set(outputs, path, values.Get(wanted, path))
		}
	}
	return u.succeed(outputs, resp)
}

// A mapping is what a bridged plugin tells of its Terraform schema. The bridge's own types for it would link
// Terraform into every shim.
// https://github.com/pulumi/pulumi-terraform-bridge/blob/v3.133.0/pkg/tfbridge/info/info.go#L954
type mapping struct {
	Provider  struct{ Resources map[string]json.RawMessage }
	Resources map[string]struct {
		Tok    string
		Fields map[string]customNames
	}
}

type attribute struct {
	Type                         int
	Optional, Required, ForceNew bool
	Element                      struct{ Resource map[string]attribute }
}

// The bridge numbers the types. Those before the list are scalars, and those after it maps and sets.
const listType = 5

type customNames struct {
	Name    string
	Fields  map[string]customNames
	Element struct{ Fields map[string]customNames }
}

// A block is the schema of a resource, or of an object in it. It is empty if the plugin has told nothing.
type block struct {
	attributes map[string]attribute
	names      map[string]customNames
}

// loadMapping may take seconds on a large provider, so it waits until a replacement is at stake.
func (g *guard) loadMapping() (m mapping) {
	// A provider that is parameterized has its upstream behind Terraform's protocol, which says nothing of ForceNew.
	if g.subpackage.Load() == nil {
		resp, _ := g.GetMapping(context.Background(), &pulumirpc.GetMappingRequest{Key: "terraform"})
		_ = json.Unmarshal(resp.GetData(), &m)
	}
	return m
}

func (m mapping) block(token string) (b block) {
	for name, r := range m.Resources {
		if r.Tok == token && json.Unmarshal(m.Provider.Resources[name], &b.attributes) == nil {
			b.names = r.Fields
		}
	}
	return b
}

// hasUpdate follows from the SDK's rule that a type has an Update only if some input needs no replacement.
func (b block) hasUpdate() bool {
	for _, a := range b.attributes {
		input := a.Optional || a.Required
		if input && !a.ForceNew {
			return true
		}
	}
	return len(b.attributes) == 0
}

// flatKey returns the SDK's key of a scalar, such as settings.0.tier, or "" if it lies in a map or a set.
func (b block) flatKey(path resource.PropertyPath) string {
	name := b.terraformName(path[0])
	switch kind := b.attributes[name].Type; {
	case kind < listType:
		return name
	case kind > listType || len(path) == 1:
		return ""
	}
	index, indexed := path[1].(int)
	key, rest := name+"."+strconv.Itoa(index), path[1:]
	if indexed { // Pulumi leaves out the index of a list that has at most one element.
		rest = path[2:]
	}
	if len(rest) == 0 {
		return key
	}
	inner := block{b.attributes[name].Element.Resource, b.names[name].Element.Fields}
	if below := inner.flatKey(rest); below != "" {
		return key + "." + below
	}
	return ""
}

func (b block) terraformName(step any) (found string) {
	property, _ := step.(string)
	spells := func(name string) bool { return strings.EqualFold(strings.ReplaceAll(name, "_", ""), property) }
	for name, a := range b.attributes {
		switch own := b.names[name].Name; {
		case own == property, own == "" && spells(name):
			return name
		case own == "" && a.Type == listType && spells(inflector.Pluralize(name)):
			found = name
		}
	}
	return found
}
