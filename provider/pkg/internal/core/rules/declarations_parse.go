package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

type declaredList struct {
	key       string
	selectors *Selectors
	types     bool // takes entries without a #property
	inputs    bool // takes entries with one
}

func (d *Declarations) lists() []declaredList {
	return []declaredList{
		{key: "locators", selectors: &d.locators, inputs: true},
		{key: "global", selectors: &d.global, types: true},
		{key: "chosenIds", selectors: &d.chosenIDs, types: true, inputs: true},
		{key: "neverStale", selectors: &d.neverStale, types: true, inputs: true},
		{key: "identity", selectors: &d.identity, inputs: true},
		{key: "blank", selectors: &d.blank, inputs: true},
		{key: "immutable", selectors: &d.immutable, inputs: true},
		{key: "inPlace", selectors: &d.inPlace, inputs: true},
		{key: "holdsData", selectors: &d.holdsData, types: true},
		{key: "takesAlong", selectors: &d.takesAlong, inputs: true},
		{key: "uid", selectors: &d.uid, inputs: true},
	}
}

// ParseDeclarations reads a provider's declarations file. The error lists every fault, one a line.
//
// To keep the provider's start quick, a condition is compiled only when first used. Call
// [Declarations.Check] from a test to find a bad one before users do.
func ParseDeclarations(name string, data []byte) (Declarations, error) {
	d := Declarations{file: data}
	var keys []string
	for _, list := range d.lists() {
		keys = append(keys, list.key)
	}
	r := newReader(name)
	r.declarations = true
	fields := r.document(data, append(keys, "destructive", "identityInId", "placeholders", "rules"))
	if field := fields["takesAlong"]; field != nil {
		d.contains, fields["takesAlong"] = r.containments(field)
	}
	for _, list := range d.lists() {
		if field := fields[list.key]; field != nil {
			*list.selectors = r.declared(list, field)
		}
	}
	if field := fields["identityInId"]; field != nil {
		d.identityInID = r.boolean(field, "identityInId")
	}
	for _, item := range r.items(fields["placeholders"], "placeholders") {
		if r.expect(item, yamlText, "a placeholder") {
			d.placeholders = append(d.placeholders, item.text)
		}
	}
	d.destructive, d.rules = r.destructives(fields["destructive"]), r.rules(fields["rules"])
	if err := r.err(); err != nil {
		return Declarations{}, err
	}
	return d, nil
}

func (r *reader) boolean(n *yamlNode, key string) bool {
	text := strings.ToLower(n.text)
	if text != "true" && text != "false" {
		r.failf(n.line, "%s must be true or false", key)
	}
	return text == "true"
}

// declared never returns nil: an empty identity list says that no property is one.
func (r *reader) declared(list declaredList, n *yamlNode) Selectors {
	selectors := Selectors{}
	for _, item := range r.items(n, list.key) {
		sel, ok := r.selector(item, "an entry of "+list.key)
		switch {
		case !ok:
		case sel.Property() == nil && !list.types:
			r.failf(item.line, "an entry of %s needs a property; end it in #name, with no space before the #", list.key)
		case sel.Property() != nil && !list.inputs:
			r.failf(item.line, "an entry of %s names a whole type; remove the # and what follows it", list.key)
		default:
			selectors = append(selectors, sel)
		}
	}
	return selectors
}

// Check reports every declared type or property that package pkg's Pulumi schema lacks, and every
// condition that does not compile.
func (d Declarations) Check(pkg string, pulumiSchema []byte) error {
	s, err := parseSchema(pulumiSchema)
	if err != nil {
		return err
	}
	if s.Name != pkg {
		return fmt.Errorf("the schema is that of package %q, not %q", s.Name, pkg)
	}
	var found faults
	check := func(one Rule) {
		// A provider speaks only for itself, so here no selector can be about another package.
		tokens := s.tokensWhere(one.Resource.MatchesType)
		switch pattern := one.Resource.Pattern(); {
		case len(tokens) > 0:
			s.checkRule(one, pattern, tokens, &found)
		case s.owns(pattern):
			found.add(0, one.resourceSource, s.unknownType(pattern).Error())
		default:
			found.add(0, one.resourceSource, fmt.Sprintf("%q names no type of this provider; start it with %s:", pattern, pkg))
		}
	}
	for _, list := range d.lists() {
		for _, sel := range slices.DeleteFunc(slices.Clone(*list.selectors), isForProvider) {
			switch list.selectors {
			case &d.identity:
				sel = sel.WithProperty(s.identityExample(sel))
			case &d.uid:
				sel = sel.WithProperty(nil) // an output, which not every type of a pattern need have
			}
			check(Rule{Resource: sel, Property: sel.Property(), resourceSource: list.key, propertySource: list.key})
		}
	}
	for _, c := range d.contains {
		s.checkContainment(c, check, &found)
	}
	all := slices.Clone(d.rules.list)
	for _, e := range d.destructive {
		for _, sel := range e.selectors {
			all = append(all, Rule{Resource: sel, Property: sel.Property(), when: e.when, resourceSource: e.source, propertySource: e.source, whenSource: e.source})
		}
	}
	for _, one := range all {
		if one.when != nil {
			if err := one.when.Check(); err != nil {
				found.add(0, one.whenSource, err.Error())
			}
		}
		check(one)
	}
	return found.err()
}

// identityExample puts a real input in place of the glob, such as *Name, that an identity may start with.
func (s *schema) identityExample(sel Selector) resource.PropertyPath {
	glob, _ := sel.Property()[0].(string)
	for _, name := range propertyNames(s.inputs(s.tokensWhere(sel.MatchesType))) {
		if ok, _ := path.Match(glob, name); ok && glob != values.Wildcard {
			return append(resource.PropertyPath{name}, sel.Property()[1:]...)
		}
	}
	return sel.Property()
}
