package upgrade

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/input"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

// A State holds the resources that a stack manages, by type.
type State struct {
	byType map[string][]stored
}

type stored struct {
	URN             resource.URN
	Inputs, Outputs map[string]any
}

const wantState = "a state is the JSON that `pulumi stack export` prints"

// ReadState reads the output of `pulumi stack export`.
func ReadState(r io.Reader) (*State, error) {
	var file stack.Export
	switch err := input.Decode(r, &file); {
	case err != nil:
		return nil, fmt.Errorf("%w; %s", err, wantState)
	case file.Deployment == nil:
		return nil, errors.New("it has no deployment; " + wantState)
	case file.Version != 3 && file.Version != 4:
		return nil, fmt.Errorf("it is an export of version %d, and Holdfast reads versions 3 and 4", file.Version)
	}
	resources, err := file.Resources()
	state := &State{map[string][]stored{}}
	for _, r := range resources {
		// An upgrade cannot replace what Pulumi only reads.
		if token := string(r.URN.Type()); !r.External {
			state.byType[token] = append(state.byType[token], stored{r.URN, r.Inputs.Map().Mappable(), r.Outputs.Map().Mappable()})
		}
	}
	return state, err
}

// concerns holds the changes that concern one resource. Whatever the state leaves open concerns it.
type concerns map[*change]bool

func (r stored) concerns(root *node) concerns {
	found := concerns{}
	found.object(root, r.Inputs, true)
	// A bridged provider compares the program with the outputs.
	found.object(root, r.Outputs, false)
	return found
}

func (found concerns) object(n *node, object map[string]any, isInput bool) {
	for _, ch := range n.changes {
		found[ch] = found[ch] || ch.concerns(object, isInput)
	}
	for _, e := range n.edges {
		if e.added {
			found.all(e.to)
		} else {
			found.value(e.to, object[e.name], e.depth, isInput)
		}
	}
}

func (found concerns) value(n *node, value any, depth int, isInput bool) {
	object, isObject := value.(map[string]any)
	list, isList := value.([]any)
	switch {
	case value == nil:
	case isSecret(value):
		found.all(n)
	case isObject && depth == 0:
		found.object(n, object, isInput)
	case isList:
		for _, element := range list {
			found.value(n, element, max(depth-1, 0), isInput)
		}
	case isObject:
		// This is a map, or else an object that has become a list of them.
		for _, element := range object {
			found.value(n, element, depth-1, isInput)
		}
	default:
		// A provider's nested configuration, for one, is stored as a string.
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

func (ch *change) concerns(object map[string]any, isInput bool) bool {
	value := object[ch.name]
	switch ch.kind {
	case kindDefaultChanged:
		// The bridge lists what it filled in. An SDK's default looks as if the program had set it.
		defaults, _ := object["__defaults"].([]any)
		return isInput && (value == nil || slices.Contains(defaults, any(ch.name)) ||
			ch.oldDefault != nil && holds(value, []any{ch.oldDefault}))
	case kindEnumRemoved:
		return holds(value, ch.values)
	case kindRetyped, kindInputRemoved:
		return value != nil
	}
	// Even a property that is unset can be filled in by the next refresh, and then differs from the program.
	return true
}

// holds reports whether a value is or contains one of the scalars, or is a secret that might.
func holds(value any, scalars []any) bool {
	switch value := value.(type) {
	case nil:
		return false
	case []any:
		return slices.ContainsFunc(value, func(element any) bool { return holds(element, scalars) })
	case map[string]any:
		for _, element := range value {
			if holds(element, scalars) {
				return true
			}
		}
		return false
	case *resource.Secret:
		return true
	}
	// As text, because a provider's configuration is stored as strings.
	return slices.ContainsFunc(scalars, func(scalar any) bool { return fmt.Sprint(scalar) == fmt.Sprint(value) })
}

func isSecret(value any) bool {
	_, secret := value.(*resource.Secret)
	return secret
}
