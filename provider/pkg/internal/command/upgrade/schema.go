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

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// A Schema is the part of a Pulumi package schema that describes inputs.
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

// successors maps each former type token to the type that claims it in an alias.
func (s *Schema) successors() map[string]string {
	found := map[string]string{}
	for _, token := range slices.Backward(slices.Sorted(maps.Keys(s.resources))) {
		for _, former := range s.resources[token].Aliases {
			found[former.Type] = token
		}
	}
	return found
}

// A leaf is one thing that a property can hold, inside some lists and maps.
type leaf struct {
	within []string // "list" or "map", outermost first
	token  string   // of a type in this schema, if it is one
	kind   string   // string, number, boolean, object or any
}

// leaves has one entry, or one for each member of a union.
func (s *Schema) leaves(p *propertySpec, within []string) []leaf {
	switch {
	case p == nil:
		return nil
	case len(p.OneOf) > 0:
		var all []leaf
		for _, member := range p.OneOf {
			all = append(all, s.leaves(member, within)...)
		}
		return all
	case p.Items != nil:
		return s.leaves(p.Items, append(slices.Clip(within), "list"))
	case p.AdditionalProperties != nil:
		return s.leaves(p.AdditionalProperties, append(slices.Clip(within), "map"))
	}
	l := leaf{within: within, kind: cmp.Or(p.Type, "any")}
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
	return []leaf{l}
}

func (l leaf) String() string {
	return strings.Join(append(slices.Clip(l.within), l.kind), " of ")
}

// fits reports whether a value of the leaf may also be one of the other.
func (l leaf) fits(other leaf) bool {
	a, b := l.String(), other.String()
	return a == b || l.takesAny(b) || other.takesAny(a)
}

func (l leaf) takesAny(spelled string) bool {
	return l.kind == "any" && strings.HasPrefix(spelled, strings.TrimSuffix(l.String(), "any"))
}
