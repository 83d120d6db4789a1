package rules

import (
	"maps"
	"slices"
)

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
