package rules

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A schema is the little of a Pulumi schema that rules are checked against. Descriptions and
// functions, which are most of a large one, are never kept. It is safe for concurrent use.
type schema struct {
	Name      string                    `json:"name"`
	Resources map[string]resourceSchema `json:"resources"`
	Types     map[string]*typeSchema    `json:"types"`

	tokens []string // sorted
}

type resourceSchema struct {
	Inputs  map[string]*typeSchema `json:"inputProperties"`
	Outputs map[string]*typeSchema `json:"properties"`
}

type typeSchema struct {
	Type       string                 `json:"type"`
	Ref        string                 `json:"$ref"`
	Secret     bool                   `json:"secret"`
	Items      *typeSchema            `json:"items"`
	Elements   *typeSchema            `json:"additionalProperties"`
	OneOf      []*typeSchema          `json:"oneOf"`
	Properties map[string]*typeSchema `json:"properties"`
}

var errNoPackage = errors.New("reading the provider's schema: it names no package")

func parseSchema(pulumiSchema []byte) (*schema, error) {
	var s schema
	if err := json.Unmarshal(pulumiSchema, &s); err != nil {
		return nil, fmt.Errorf("reading the provider's schema: %w", err)
	}
	if s.Name == "" {
		return nil, errNoPackage
	}
	s.tokens = slices.Sorted(maps.Keys(s.Resources))
	return &s, nil
}

// forms returns what a value of the type may be. A nil form may be anything, as Any and the types
// of other packages are.
func (s *schema) forms(t *typeSchema) []*typeSchema {
	switch {
	case t != nil && t.Ref != "":
		token := strings.TrimPrefix(t.Ref, "#/types/")
		if unescaped, err := url.PathUnescape(token); err == nil && s.Types[token] == nil {
			token = unescaped
		}
		return []*typeSchema{s.Types[token]}
	case t != nil && len(t.OneOf) > 0:
		return slices.Concat(slice.Map(t.OneOf, s.forms)...)
	}
	return []*typeSchema{t}
}

func (n SchemaChecker) SecretInputs(token string) ([]string, error) {
	s, err := n.schema()
	if err != nil {
		return nil, err
	}
	var names []string
	for name, input := range s.Resources[token].Inputs {
		if s.hasSecret(input, map[*typeSchema]bool{}) || s.hasSecret(s.Resources[token].Outputs[name], map[*typeSchema]bool{}) {
			names = append(names, name)
		}
	}
	return names, nil
}

func (s *schema) hasSecret(t *typeSchema, seen map[*typeSchema]bool) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	parts := slices.AppendSeq(append(s.forms(t), t.Items, t.Elements), maps.Values(t.Properties))
	return t.Secret || slices.ContainsFunc(parts, func(part *typeSchema) bool { return s.hasSecret(part, seen) })
}

// checkProperty has nothing to say of a type that the schema lacks, such as a Kubernetes custom resource.
func (s *schema) checkProperty(token string, path resource.PropertyPath) error {
	if _, ok := s.Resources[token]; !ok {
		return nil
	}
	return s.checkPath(token, []string{token}, path)
}

func (s *schema) checkPath(subject string, tokens []string, path resource.PropertyPath) error {
	if forms, i := s.followPath(s.inputs(tokens), path); i < len(path) {
		return fmt.Errorf("%s has no input property %q%s", subject, values.PathString(path), s.pathHint(tokens, forms, path, i))
	}
	return nil
}

func (s *schema) inputs(tokens []string) []*typeSchema {
	return slice.Map(tokens, func(token string) *typeSchema { return &typeSchema{Properties: s.Resources[token].Inputs} })
}

// followPath returns how many steps of the path lead somewhere, and the forms at the last of them.
func (s *schema) followPath(forms []*typeSchema, path resource.PropertyPath) ([]*typeSchema, int) {
	for i, step := range path {
		if slices.Contains(forms, nil) {
			break
		}
		var next []*typeSchema
		seen := map[*typeSchema]bool{} // wildcards over a recursive type would multiply its forms
		for _, form := range forms {
			for _, child := range form.children(step) {
				for _, one := range s.forms(child) {
					if !seen[one] {
						seen[one], next = true, append(next, one)
					}
				}
			}
		}
		if len(next) == 0 {
			return forms, i
		}
		forms = next
	}
	return forms, len(path)
}

func propertyNames(forms []*typeSchema) []string {
	var names []string
	for _, form := range forms {
		names = slices.AppendSeq(names, maps.Keys(form.Properties))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t *typeSchema) children(step any) []*typeSchema {
	key, named := step.(string)
	index, _ := step.(int)
	switch {
	case t.Type == "array" && key == values.Wildcard, t.Type == "array" && !named && index >= 0:
		return []*typeSchema{t.Items}
	case t.Type == "object" && len(t.Properties) == 0 && named:
		return []*typeSchema{t.Elements}
	case key == values.Wildcard:
		return slices.Collect(maps.Values(t.Properties))
	}
	if child, ok := t.Properties[key]; ok {
		return []*typeSchema{child}
	}
	return nil
}

func (s *schema) pathHint(tokens []string, forms []*typeSchema, path resource.PropertyPath, i int) string {
	key, named := path[i].(string)
	parent, names := values.PathString(path[:i]), propertyNames(forms)
	isOutput := func(token string) bool { _, ok := s.Resources[token].Outputs[key]; return ok }
	switch {
	case i == 0 && slices.ContainsFunc(tokens, isOutput):
		return "; it is only an output, and a rule names what the program sets"
	case named && len(names) > 0:
		if meant := prose.Nearest(key, names); meant != "" {
			return fmt.Sprintf("; did you mean %q?", values.PathString(slices.Replace(slices.Clone(path), i, i+1, any(meant))))
		}
		return prose.HintOrChoices(key, names)
	case i == 0:
		return ""
	case slices.ContainsFunc(forms, func(t *typeSchema) bool { return t.Type == "array" }):
		return fmt.Sprintf("; %s is a list, so write %s[*] for its items", parent, parent)
	case slices.ContainsFunc(forms, func(t *typeSchema) bool { return t.Type == "object" }):
		return fmt.Sprintf("; %s is not a list, so remove the index", parent)
	}
	return fmt.Sprintf("; %s has no parts, so end the path there", parent)
}
