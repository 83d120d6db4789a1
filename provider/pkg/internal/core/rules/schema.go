package rules

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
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
		var all []*typeSchema
		for _, one := range t.OneOf {
			all = append(all, s.forms(one)...)
		}
		return all
	}
	return []*typeSchema{t}
}

// SecretInputs returns the inputs of a type that the provider's schema calls secret, in whole or in part.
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
