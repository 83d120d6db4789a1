package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

func (s *schema) checkRule(one Rule, subject string, tokens []string, found *faults) {
	if err := s.checkPath(subject, tokens, one.Property); err != nil {
		found.add(0, one.propertySource, err.Error())
		one.Property = nil // old and new have no type to check against
	}
	for _, err := range s.checkCondition(one, subject, tokens) {
		found.add(0, one.whenSource, err.Error())
	}
}

// selectTypes returns the part of the selector that names types of this package, and those types.
// It returns none, and no error, if the selector may be about another package, or a type that the schema lacks.
func (s *schema) selectTypes(sel Selector) (string, []string, error) {
	if s.owns(sel.Pattern()) {
		tokens := s.tokensWhere(sel.MatchesType)
		if len(tokens) == 0 {
			return "", nil, s.errorIfMisspelt(sel.Pattern())
		}
		return sel.Pattern(), tokens, nil
	}
	// A URN is urn:pulumi:stack::project::parent$type::name, and its name may hold anything.
	parts := strings.Split(sel.Pattern(), "::")
	for i, part := range parts[:min(len(parts), 3)] {
		part = part[strings.LastIndexByte(part, '$')+1:]
		if !s.owns(part) {
			continue
		}
		start, _, open := strings.Cut(part, "**")
		if open {
			part = start + "**"
		}
		typed, err := ParseSelector(part)
		var tokens []string
		if err == nil {
			tokens = s.tokensWhere(typed.MatchesText)
		}
		switch last := i == len(parts)-1; {
		case last && !open && len(tokens) > 0:
			return "", nil, fmt.Errorf("%q ends in a type, but a URN ends in a name; add ::* for any name", sel.Pattern())
		case last && !open:
			return "", nil, nil // a name that only looks like a type
		case len(tokens) == 0:
			return "", nil, s.errorIfMisspelt(part)
		case open:
			return "", nil, nil // ** may reach on to a child of any type
		}
		return part, tokens, nil
	}
	return "", nil, nil
}

// owns ignores case, so that OpenStack:... is corrected and not taken for another package.
func (s *schema) owns(pattern string) bool {
	pkg, _, found := strings.Cut(pattern, ":")
	return found && strings.EqualFold(pkg, s.Name)
}

func (s *schema) tokensWhere(matches func(token string) bool) []string {
	return slices.DeleteFunc(slices.Clone(s.tokens), func(token string) bool { return !matches(token) })
}

func (s *schema) errorIfMisspelt(pattern string) error {
	module, name := moduleAndName(pattern)
	near := func(written, meant string) bool {
		bare := strings.ReplaceAll(written, "*", "")
		return bare == "" || prose.Nearest(bare, []string{meant}) != ""
	}
	// The group of a Kubernetes custom resource has a dot, and its kinds may well be named as another's.
	custom := strings.Contains(module, ".")
	if !slices.ContainsFunc(s.tokens, func(token string) bool {
		m, n := moduleAndName(token)
		if custom {
			return levenshtein.Distance(module, m, nil) <= 2 && near(name, n)
		}
		nearBoth := near(module, m) && near(name, n)
		return strings.EqualFold(name, n) || nearBoth
	}) {
		return nil
	}
	return s.unknownType(pattern)
}

func moduleAndName(token string) (module, name string) {
	parts := append(strings.Split(token, ":"), "", "")
	module, _, _ = strings.Cut(parts[1], "/")
	return module, parts[2]
}

func (s *schema) unknownType(pattern string) error {
	if start, _, glob := strings.Cut(pattern, "*"); glob {
		var starts []string
		for _, token := range s.tokens {
			module, _ := moduleAndName(token)
			starts = append(starts, s.Name+":"+module)
		}
		hint := "; * stops at a colon, and ** does not"
		start = strings.TrimRight(start, ":/")
		if meant := prose.Nearest(start, slices.Compact(starts)); meant != "" && meant != start && strings.Contains(start, ":") {
			hint = fmt.Sprintf("; did you mean %q?", meant+pattern[len(start):])
		}
		return fmt.Errorf("%q matches no resource type of %s%s", pattern, s.Name, hint)
	}
	return fmt.Errorf("unknown resource type %q%s", pattern, s.typeHint(pattern))
}

// typeHint suggests a full token, which is valid everywhere. The type's own name decides, since
// the tokens of one module are all alike.
func (s *schema) typeHint(pattern string) string {
	nameOf := func(token string) string { return token[strings.LastIndexByte(token, ':')+1:] }
	name := prose.Nearest(nameOf(pattern), slice.Map(s.tokens, nameOf))
	tokens := s.tokensWhere(func(token string) bool { return nameOf(token) == name })
	if len(tokens) == 0 {
		return "; `pulumi stack --show-urns` shows the type of each resource"
	}
	return fmt.Sprintf("; did you mean %q?", slices.MinFunc(tokens, func(a, b string) int {
		return levenshtein.Distance(pattern, a, nil) - levenshtein.Distance(pattern, b, nil)
	}))
}

// checkCondition reports each name that a rule's condition reads and the types lack, since
// has(news.mistyped) is quietly false for ever.
func (s *schema) checkCondition(one Rule, subject string, tokens []string) []error {
	if one.when == nil {
		return nil
	}
	inputs := s.inputs(tokens)
	stored := append(slices.Clone(inputs), &typeSchema{Properties: map[string]*typeSchema{"id": {Type: "string"}}})
	for _, token := range tokens {
		stored = append(stored, &typeSchema{Properties: s.Resources[token].Outputs})
	}
	var errs []error
	for _, read := range one.when.PathsRead() {
		path, forms := read[1:], inputs
		if read[0] == "old" || read[0] == "new" {
			if one.Property == nil {
				continue
			}
			path = slices.Concat(one.Property, path)
		}
		fromState := read[0] == "old" || read[0] == "olds"
		if fromState && one.Then != Keep {
			forms = stored
		}
		// A fault further up is reported for the shorter path, which is read too.
		forms, steps := s.followPath(forms, path)
		if steps != len(path)-1 {
			continue
		}
		if _, steps := s.followPath(stored, path); steps == len(path) && fromState {
			errs = append(errs, fmt.Errorf("the condition reads %s, which is only an output; "+
				"in a keep rule, old and olds are the stored inputs", values.PathString(read)))
			continue
		}
		errs = append(errs, fmt.Errorf("the condition reads %s, which %s does not have%s",
			values.PathString(read), subject, readHint(read, forms)))
	}
	return errs
}

func readHint(read resource.PropertyPath, forms []*typeSchema) string {
	if slices.ContainsFunc(forms, func(t *typeSchema) bool { return t.Type == "array" }) {
		return fmt.Sprintf("; %s is a list, so use an index, all() or exists()", values.PathString(read[:len(read)-1]))
	}
	key, _ := read[len(read)-1].(string)
	return prose.HintOrChoices(key, propertyNames(forms))
}
