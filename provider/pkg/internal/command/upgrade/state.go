package upgrade

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

type State struct {
	byType map[string][]*stack.Resource
}

const wantState = "a state is the JSON that `pulumi stack export` prints"

func ReadState(r io.Reader) (*State, error) {
	var file stack.Export
	switch err := pulumi.DecodeJSON(r, &file); {
	case err != nil:
		return nil, fmt.Errorf("%w; %s", err, wantState)
	case file.Deployment == nil:
		return nil, errors.New("it has no deployment; " + wantState)
	case file.Version != 3 && file.Version != 4:
		return nil, fmt.Errorf("it is an export of version %d, and Holdfast reads versions 3 and 4", file.Version)
	}
	resources, err := file.Resources()
	state := &State{map[string][]*stack.Resource{}}
	for _, r := range resources {
		// An upgrade cannot replace what Pulumi only reads.
		if token := string(r.URN.Type()); !r.External {
			state.byType[token] = append(state.byType[token], r)
		}
	}
	return state, err
}

// concerns holds the changes that concern one resource. Whatever the state leaves open concerns it.
type concerns map[*change]bool

func concernsOf(r *stack.Resource, root *node) concerns {
	found := concerns{}
	found.object(root, r.Inputs.Map(), true)
	// A bridged provider compares the program with the outputs.
	found.object(root, r.Outputs.Map(), false)
	return found
}

func (found concerns) object(n *node, object resource.PropertyMap, isInput bool) {
	for _, ch := range n.changes {
		found[ch] = found[ch] || ch.concerns(object, isInput)
	}
	for _, e := range n.edges {
		if e.added {
			found.all(e.to)
		} else {
			found.value(e.to, object[resource.PropertyKey(e.name)], e.depth, isInput)
		}
	}
}

func (found concerns) value(n *node, v resource.PropertyValue, depth int, isInput bool) {
	switch {
	case v.IsNull():
	case v.IsObject() && depth == 0:
		found.object(n, v.ObjectValue(), isInput)
	case v.IsArray() || v.IsObject(): // The latter is a map, or else an object that has become a list of them.
		for _, step := range values.Steps(v) {
			found.value(n, values.Child(v, step), max(depth-1, 0), isInput)
		}
	default:
		// It is a secret, or is stored as a string, as a provider's nested configuration is.
		found.all(n)
	}
}

func (found concerns) all(n *node) {
	for _, v := range reach(n) {
		for _, ch := range v.node.changes {
			found[ch] = true
		}
	}
}

func (ch *change) concerns(object resource.PropertyMap, isInput bool) bool {
	value := object[resource.PropertyKey(ch.name)]
	switch ch.kind {
	case kindDefaultChanged:
		// The bridge lists what it filled in. An SDK's default looks as if the program had set it.
		return isInput && (value.IsNull() || values.Defaulted(object, resource.PropertyPath{ch.name}) ||
			ch.oldDefault != nil && holds(value, []any{ch.oldDefault}))
	case kindEnumRemoved:
		return holds(value, ch.values)
	case kindRetyped, kindInputRemoved:
		return !value.IsNull()
	}
	// Even a property that is unset can be filled in by the next refresh, and then differs from the program.
	return true
}

// holds reports whether a value is or contains one of the scalars, or is a secret that might.
func holds(value resource.PropertyValue, scalars []any) bool {
	for _, v := range values.Leaves(value) {
		// As text, because a provider's configuration is stored as strings.
		if v.IsSecret() || slices.ContainsFunc(scalars, func(scalar any) bool { return fmt.Sprint(scalar) == fmt.Sprint(v.V) }) {
			return true
		}
	}
	return false
}
