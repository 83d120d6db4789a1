package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A SchemaChecker checks rules and selectors against a provider's schema. One that can never match would protect nothing.
//
// A large provider takes seconds to hand over its schema, and a real type may be missing from it, as a custom
// resource's is. So a type is taken as right once a resource has it, and is looked up only where it may matter.
type SchemaChecker struct {
	provider string
	schema   func() (*schema, error)
	stack    func(resource.URN) []resource.URN
	types    *typeFindings
}

type typeFindings struct {
	mu   sync.Mutex
	seen map[string]bool
	// open holds the selectors that no resource has borne out, and fault what was found wrong with any.
	open, ofLookalikePackage []namedType
	fault                    error
}

type namedType struct {
	source   string
	selector Selector
}

// NewSchemaChecker calls fetch at most once. If it returns no package, names go unchecked. It calls stack, for the
// resources that are stored beside one, only before it reports a type as misspelt.
func NewSchemaChecker(provider string, fetch func() ([]byte, error), stack func(resource.URN) []resource.URN) SchemaChecker {
	return SchemaChecker{provider, sync.OnceValues(func() (*schema, error) {
		data, err := fetch()
		if err != nil {
			return nil, fmt.Errorf("rules and selectors cannot be checked without the schema of %s: %w", provider, err)
		}
		s, err := parseSchema(data)
		if len(data) == 0 || errors.Is(err, errNoPackage) {
			return &schema{}, nil
		}
		return s, err
	}), stack, &typeFindings{seen: map[string]bool{}}}
}

// Check reports the rules and selectors that name a property which their type lacks, and notes the types for later.
func (n SchemaChecker) Check(own Rules, scopes []Scope) error {
	all := slices.Clone(own.list)
	for _, scope := range scopes {
		for _, sel := range scope.Selectors {
			all = append(all, Rule{Resource: sel, Property: sel.Property(), resourceSource: scope.Variable, propertySource: scope.Variable})
		}
	}
	var found faults
	for _, r := range all {
		if n.namesLookalikePackage(r.Resource.Pattern()) {
			n.types.ofLookalikePackage = append(n.types.ofLookalikePackage, namedType{r.resourceSource, r.Resource.WithProperty(nil)})
		}
		if !strings.Contains(strings.ToLower(r.Resource.Pattern()), n.provider+":") {
			continue
		}
		n.types.open = append(n.types.open, namedType{r.resourceSource, r.Resource.WithProperty(nil)})
		if onlyType := !namesProperty(r.Property) && r.when == nil; onlyType || found.full() {
			continue
		}
		s, err := n.schema()
		if err != nil {
			return err
		}
		if subject, tokens, _ := s.selectTypes(r.Resource); len(tokens) > 0 {
			s.checkRule(r, subject, tokens, &found)
		}
	}
	return found.err()
}

func (n SchemaChecker) namesLookalikePackage(pattern string) bool {
	pkg, _, _ := strings.Cut(pattern, ":")
	mayBeReal := strings.EqualFold(pkg, n.provider) || class.ProviderHasList(pattern) || strings.Contains(pattern, "*")
	return !mayBeReal && prose.Nearest(pkg, []string{n.provider}) != ""
}

func namesProperty(path resource.PropertyPath) bool {
	return slices.ContainsFunc(path, func(step any) bool { return step != values.Wildcard })
}

func (n SchemaChecker) RefuseMisspeltTypes(urn resource.URN) error { return n.meet(urn, true) }

// meet takes note of a resource, and looks up the open types: all, or those that may have been meant for its own.
func (n SchemaChecker) meet(urn resource.URN, all bool) error {
	t, token := n.types, string(urn.Type())
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.seen[token] && !all {
		return t.fault
	}
	t.seen[token] = true
	for _, one := range t.ofLookalikePackage {
		_, rest, _ := strings.Cut(one.selector.Pattern(), ":")
		if meant, err := ParseSelector(n.provider + ":" + rest); err == nil && meant.Matches(urn) && !n.inStack(one.selector, urn) {
			t.fault = fmt.Errorf("%s: unknown resource type %q; did you mean %q?", one.source, one.selector, meant)
		}
	}
	t.open = slices.DeleteFunc(t.open, func(one namedType) bool {
		fits, suspect := n.fits(one.selector, urn)
		if fits {
			return true
		}
		if suspect == nil && !all {
			return false
		}
		if s, err := n.schema(); err != nil {
			t.fault = err
		} else if _, _, err := s.selectTypes(one.selector); err != nil && !n.inStack(one.selector, urn) {
			t.fault = errors.Join(t.fault, fmt.Errorf("%s: %w", one.source, err))
		}
		return true
	})
	return t.fault
}

// fits reports whether the selector names the resource's type. The error says that it may have been meant to.
func (n SchemaChecker) fits(sel Selector, urn resource.URN) (bool, error) {
	only := &schema{Name: n.provider, tokens: []string{string(urn.Type())}}
	_, tokens, err := only.selectTypes(sel)
	return len(tokens) > 0 || sel.Matches(urn), err
}

// inStack is for a type that this plugin has yet to see, or that another version of it serves.
func (n SchemaChecker) inStack(sel Selector, beside resource.URN) bool {
	return n.stack != nil && slices.ContainsFunc(n.stack(beside), func(urn resource.URN) bool {
		fits, _ := n.fits(sel, urn)
		return fits
	})
}

// CheckResource reports a misspelling of the resource's type. It also checks the rules and selectors that pick it by
// its name, whose type is not known until they meet it.
func (n SchemaChecker) CheckResource(urn resource.URN, matching []*Rule, scopes []Scope) error {
	found := []error{n.meet(urn, false)}
	for _, r := range matching {
		err := n.checkProperty(urn, r.propertySource, r.Resource.WithProperty(r.Property))
		if err == nil && r.when != nil && r.Resource.EndsInExactName() {
			err = n.checkCondition(urn, r)
		}
		found = append(found, err)
	}
	for _, scope := range scopes {
		for _, sel := range scope.Selectors {
			found = append(found, n.checkProperty(urn, scope.Variable, sel))
		}
	}
	return errors.Join(found...)
}

func (n SchemaChecker) checkProperty(urn resource.URN, source string, sel Selector) error {
	if !namesProperty(sel.Property()) || !sel.EndsInExactName() || !sel.Matches(urn) {
		return nil
	}
	s, err := n.schema()
	if err != nil {
		return err
	}
	if err := s.checkProperty(string(urn.Type()), sel.Property()); err != nil {
		return fmt.Errorf("%s: %w (if %q was meant for another resource of this name, add its type, as in **:Type::name)",
			source, err, sel.Pattern())
	}
	return nil
}

func (n SchemaChecker) checkCondition(urn resource.URN, r *Rule) error {
	s, err := n.schema()
	if err != nil {
		return err
	}
	token := string(urn.Type())
	if _, known := s.Resources[token]; !known {
		return nil
	}
	if err := errors.Join(s.checkCondition(*r, token, []string{token})...); err != nil {
		return fmt.Errorf("%s: %w", r.whenSource, err)
	}
	return nil
}
