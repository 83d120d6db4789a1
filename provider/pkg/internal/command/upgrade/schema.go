package upgrade

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

type Schema struct {
	name, version string
	resources     map[string]resourceSpec // the provider is one of them
	types         map[string]typeSpec
}

// These stand in for the types of Pulumi's codegen/schema, which would link half of the CLI and
// hold every description in memory.
type (
	resourceSpec struct {
		Inputs  map[string]*propertySpec `json:"inputProperties"`
		Outputs map[string]struct {
			ReplaceOnChanges bool `json:"replaceOnChanges"`
		} `json:"properties"`
		Aliases []alias `json:"aliases"`
	}
	typeSpec struct {
		Type       string                   `json:"type"`
		Properties map[string]*propertySpec `json:"properties"`
		Enum       []struct {
			Value any `json:"value"`
		} `json:"enum"`
	}
	propertySpec struct {
		Type                 string          `json:"type"`
		Ref                  string          `json:"$ref"`
		Items                *propertySpec   `json:"items"`
		AdditionalProperties *propertySpec   `json:"additionalProperties"`
		OneOf                []*propertySpec `json:"oneOf"`

		Default     any `json:"default"`
		Const       any `json:"const"`
		DefaultInfo struct {
			Environment []string `json:"environment"`
		} `json:"defaultInfo"`
		Secret               bool `json:"secret"`
		ReplaceOnChanges     bool `json:"replaceOnChanges"`     // the SDK asks the engine to replace
		WillReplaceOnChanges bool `json:"willReplaceOnChanges"` // the provider will ask
	}
)

// An alias is a former type token. A schema writes it as a string or as an object.
type alias struct {
	Type string `json:"type"`
}

func (a *alias) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &a.Type)
	}
	type plain alias
	return json.Unmarshal(data, (*plain)(a))
}

func ReadSchema(r io.Reader) (*Schema, error) {
	var file struct {
		Name      string                  `json:"name"`
		Version   string                  `json:"version"`
		Resources map[string]resourceSpec `json:"resources"`
		Types     map[string]typeSpec     `json:"types"`
		Provider  resourceSpec            `json:"provider"`
		Config    struct {
			Variables map[string]*propertySpec `json:"variables"`
		} `json:"config"`
	}
	if err := pulumi.DecodeJSON(r, &file); err != nil {
		return nil, fmt.Errorf("%w; %s", err, wantSchema)
	}
	if file.Name == "" || len(file.Resources) == 0 {
		return nil, errors.New("it has no package name, or no resources; " + wantSchema)
	}
	if _, found := file.Resources[""]; found {
		return nil, errors.New("one of its resources has no name; " + wantSchema)
	}
	config := map[string]*propertySpec{}
	maps.Copy(config, file.Config.Variables)
	maps.Copy(config, file.Provider.Inputs)
	file.Resources[providerPrefix+file.Name] = resourceSpec{Inputs: config}
	// The SDK generators take replaceOnChanges from the output of the same name.
	for _, spec := range file.Resources {
		for name, in := range spec.Inputs {
			if in != nil && spec.Outputs[name].ReplaceOnChanges {
				in.ReplaceOnChanges = true
			}
		}
	}
	return &Schema{file.Name, file.Version, file.Resources, file.Types}, nil
}

const providerPrefix = "pulumi:providers:"

const wantSchema = "a schema is the JSON that `pulumi package get-schema NAME@VERSION` prints"

func (p *propertySpec) replaces() bool {
	return p != nil && (p.ReplaceOnChanges || p.WillReplaceOnChanges)
}

func (s *Schema) typesByFormerToken() map[string]string {
	found := map[string]string{}
	for _, token := range slices.Backward(slices.Sorted(maps.Keys(s.resources))) {
		for _, former := range s.resources[token].Aliases {
			found[former.Type] = token
		}
	}
	return found
}

type innermostType struct {
	within []string // "list" or "map", outermost first
	token  string   // of a type in this schema, if it is one
	kind   string   // string, number, boolean, object or any
}

func (s *Schema) leavesOf(p *propertySpec, within []string) []innermostType {
	switch {
	case p == nil:
		return nil
	case len(p.OneOf) > 0:
		return slices.Concat(slice.Map(p.OneOf, func(member *propertySpec) []innermostType { return s.leavesOf(member, within) })...)
	case p.Items != nil:
		return s.leavesOf(p.Items, append(slices.Clip(within), "list"))
	case p.AdditionalProperties != nil:
		return s.leavesOf(p.AdditionalProperties, append(slices.Clip(within), "map"))
	}
	l := innermostType{within: within, kind: cmp.Or(p.Type, "any")}
	if p.Ref != "" {
		token, local := strings.CutPrefix(p.Ref, "#/types/")
		if unescaped, err := url.PathUnescape(token); err == nil {
			token = unescaped
		}
		l.kind = "any"
		if spec, found := s.types[token]; local && found {
			l.token, l.kind = token, spec.Type
		}
	}
	if l.kind == "integer" {
		l.kind = "number"
	}
	return []innermostType{l}
}

func (l innermostType) String() string {
	return strings.Join(append(slices.Clip(l.within), l.kind), " of ")
}

func (l innermostType) isCompatibleWith(other innermostType) bool {
	a, b := l.String(), other.String()
	return a == b || l.takesAny(b) || other.takesAny(a)
}

func (l innermostType) takesAny(spelled string) bool {
	return l.kind == "any" && strings.HasPrefix(spelled, strings.TrimSuffix(l.String(), "any"))
}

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
		for _, step := range values.KeysAndIndexes(v) {
			found.value(n, values.Child(v, step), max(depth-1, 0), isInput)
		}
	default:
		// It is a secret, or is stored as a string, as a provider's nested configuration is.
		found.all(n)
	}
}

func (found concerns) all(n *node) {
	for _, v := range breadthFirst(n) {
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
		return isInput && (value.IsNull() || values.IsProviderDefault(object, resource.PropertyPath{ch.name}) ||
			ch.oldDefault != nil && mayHoldAny(value, []any{ch.oldDefault}))
	case kindEnumRemoved:
		return mayHoldAny(value, ch.values)
	case kindRetyped, kindInputRemoved:
		return !value.IsNull()
	}
	// Even a property that is unset can be filled in by the next refresh, and then differs from the program.
	return true
}

func mayHoldAny(value resource.PropertyValue, scalars []any) bool {
	for _, v := range values.Leaves(value) {
		// As text, because a provider's configuration is stored as strings.
		if v.IsSecret() || slices.ContainsFunc(scalars, func(scalar any) bool { return fmt.Sprint(scalar) == fmt.Sprint(v.V) }) {
			return true
		}
	}
	return false
}
