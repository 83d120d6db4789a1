package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// checkProperty reports a path that is no input of the type. It has nothing to say of a type that
// the schema lacks, such as a Kubernetes custom resource.
func (s *schema) checkProperty(token string, path resource.PropertyPath) error {
	if _, ok := s.Resources[token]; !ok {
		return nil
	}
	return s.checkPath(token, []string{token}, path)
}

func (s *schema) checkPath(subject string, tokens []string, path resource.PropertyPath) error {
	if forms, i := s.follow(s.inputs(tokens), path); i < len(path) {
		return fmt.Errorf("%s has no input property %q%s", subject, values.PathString(path), s.pathHint(tokens, forms, path, i))
	}
	return nil
}

func (s *schema) inputs(tokens []string) []*typeSchema {
	var forms []*typeSchema
	for _, token := range tokens {
		forms = append(forms, &typeSchema{Properties: s.Resources[token].Inputs})
	}
	return forms
}

// follow returns how many steps of the path lead somewhere, and the forms at the last of them.
func (s *schema) follow(forms []*typeSchema, path resource.PropertyPath) ([]*typeSchema, int) {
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
		return prose.HintOrList(key, names)
	case i == 0:
		return ""
	case slices.ContainsFunc(forms, func(t *typeSchema) bool { return t.Type == "array" }):
		return fmt.Sprintf("; %s is a list, so write %s[*] for its items", parent, parent)
	case slices.ContainsFunc(forms, func(t *typeSchema) bool { return t.Type == "object" }):
		return fmt.Sprintf("; %s is not a list, so remove the index", parent)
	}
	return fmt.Sprintf("; %s has no parts, so end the path there", parent)
}
