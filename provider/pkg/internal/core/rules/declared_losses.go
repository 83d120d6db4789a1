package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/condition"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

type Wipe struct {
	Path             resource.PropertyPath
	Reason           string
	DependsOnUnknown bool
}

type destructive struct {
	selectors Selectors
	when      *condition.Condition
	reason    string
	source    string
}

func (d Declarations) MayWipe(urn resource.URN) bool {
	return slices.ContainsFunc(d.destructive, func(e destructive) bool { return e.selectors.Matches(urn) })
}

func (d Declarations) WipeDependsOnValues(urn resource.URN, changed []resource.PropertyPath) bool {
	return slices.ContainsFunc(d.destructive, func(e destructive) bool {
		return e.when != nil && slices.ContainsFunc(changed, func(path resource.PropertyPath) bool { return e.selectors.Touches(urn, path[:1]) })
	})
}

func (d Declarations) WipesAmong(urn resource.URN, changed []resource.PropertyPath, inputs, outputs, news resource.PropertyMap) []Wipe {
	var all []Wipe
	for _, e := range d.destructive {
		for _, s := range e.selectors {
			isChanged := func(path resource.PropertyPath) bool {
				// A provider may name another item of a list than the one that a condition finds.
				if len(path) > 0 && e.when != nil {
					path = path[:1]
				}
				return len(path) > 0 && values.Touches(s.Property(), path)
			}
			at := slices.IndexFunc(changed, isChanged)
			if at < 0 || !s.Matches(urn) {
				continue
			}
			if holds, unknown := e.holdsOrFails(s.Property(), inputs, outputs, news); holds || unknown {
				all = addOrConfirmWipe(all, Wipe{changed[at][:1], e.reason, !holds})
			}
		}
	}
	return all
}

func addOrConfirmWipe(all []Wipe, w Wipe) []Wipe {
	at := slices.IndexFunc(all, func(known Wipe) bool { return known.Path[0] == w.Path[0] })
	if at < 0 {
		return append(all, w)
	}
	if all[at].DependsOnUnknown && !w.DependsOnUnknown {
		all[at] = w
	}
	return all
}

func (e destructive) holdsOrFails(property resource.PropertyPath, inputs, outputs, news resource.PropertyMap) (holdsOrFails, unknown bool) {
	if e.when == nil {
		return true, false
	}
	key := property[:1]
	before := values.Get(outputs, key)
	if values.Plain(before).IsNull() {
		before = values.Get(inputs, key)
	}
	parts, _ := differingParts(property[1:], part{path: key, before: before, after: values.Get(news, key)})
	for _, p := range parts {
		ok, err := e.when.Eval(p.before, p.after, outputs, news)
		switch {
		case errors.Is(err, condition.ErrUnknown), err != nil && p.after.ContainsUnknowns():
			unknown = true
		case ok || err != nil:
			return true, false
		}
	}
	return false, unknown
}

func (r *reader) destructives(list *yamlNode) []destructive {
	var all []destructive
	for _, item := range r.items(list, "destructive") {
		e, fields := destructive{source: r.source(item.line)}, map[string]*yamlNode{"resource": item}
		if item.kind == yamlMapping {
			fields = r.fields(item.entries, []string{"resource", "when", "reason"})
		}
		selectors := fields["resource"]
		if selectors == nil {
			r.failf(item.line, "an entry of destructive needs a resource")
			continue
		}
		if selectors.kind != yamlList {
			selectors = &yamlNode{kind: yamlList, items: []*yamlNode{selectors}}
		}
		e.selectors, e.reason = r.declared(declaredList{key: "destructive", inputs: true}, selectors), r.oneLineReason(fields["reason"])
		if fields["when"] != nil {
			e.when = r.condition(fields["when"])
		}
		all = append(all, e)
	}
	return all
}

const providerTypePrefix = "pulumi:providers:"

// A Containment declares that the cloud deletes the objects of one type along with an object of another.
type Containment struct {
	Parent, Child Selector
	// Where says which children are in which parent. With no pair, they are those that depend on it.
	Where []Pair
}

// A Pair holds if one of the child's values is the parent's, or a path below it. The property id is the resource's ID.
type Pair struct{ Parent, Child resource.PropertyPath }

func (d Declarations) Contains(urn resource.URN) []*Containment {
	return slices.DeleteFunc(slices.Clone(d.contains), func(c *Containment) bool { return !c.Parent.Matches(urn) })
}

// UIDPaths returns the properties that together tell the object from any other with its ID. For a provider, they are the
// keys of its configuration that say which server it reaches.
func (d Declarations) UIDPaths(urn resource.URN) []resource.PropertyPath { return pathsOf(d.uid, urn) }

func (d Declarations) LocatorPaths(urn resource.URN) []resource.PropertyPath {
	return pathsOf(d.locators, urn)
}

func pathsOf(list Selectors, urn resource.URN) (paths []resource.PropertyPath) {
	provider := strings.HasPrefix(string(urn.Type()), providerTypePrefix)
	for _, s := range list {
		if isForProvider(s) == provider && s.Matches(urn) {
			paths = append(paths, s.Property())
		}
	}
	return paths
}

func isForProvider(s Selector) bool { return strings.HasPrefix(s.Pattern(), providerTypePrefix) }

func (r *reader) splitContainments(list *yamlNode) (all []*Containment, rest *yamlNode) {
	if list == nil || list.kind != yamlList {
		return nil, list
	}
	rest = &yamlNode{kind: yamlList, line: list.line}
	for _, item := range list.items {
		if item.kind != yamlMapping {
			rest.items = append(rest.items, item)
			continue
		}
		fields := r.fields(item.entries, []string{"resource", "contains", "where"})
		if fields["resource"] == nil || fields["contains"] == nil {
			r.failf(item.line, "an entry of takesAlong needs both resource and contains")
			continue
		}
		c := &Containment{Parent: r.wholeType(fields["resource"], "resource"), Child: r.wholeType(fields["contains"], "contains")}
		if where := fields["where"]; where != nil && r.expect(where, yamlMapping, "where") {
			for _, entry := range where.entries {
				if r.expect(entry.value, yamlText, "the property of what it contains") {
					c.Where = append(c.Where, r.pair(entry))
				}
			}
		}
		all = append(all, c)
	}
	return all, rest
}

func (r *reader) wholeType(n *yamlNode, key string) Selector {
	sel, ok := r.selector(n, key)
	if ok && (sel.Property() != nil || strings.Contains(sel.Pattern(), "::")) {
		r.failf(n.line, "%s names a type here, with no name and no #property", key)
	}
	return sel
}

func (r *reader) pair(entry yamlEntry) Pair {
	parent, parentErr := values.ParsePath(entry.key)
	child, childErr := values.ParsePath(entry.value.text)
	if err := cmp.Or(parentErr, childErr); err != nil {
		r.failf(entry.line, "%v", err)
	} else if slices.Contains(parent, any(values.Wildcard)) {
		r.failf(entry.line, "where looks for one value of the resource, so %q cannot have a *", entry.key)
	}
	return Pair{parent, child}
}

// checkContainment reports a property that none of the types has. Another package's types are not in this schema.
func (s *schema) checkContainment(c *Containment, check func(Rule), found *faults) {
	side := func(sel Selector, pathOf func(Pair) resource.PropertyPath) {
		check(Rule{Resource: sel, resourceSource: "takesAlong"})
		tokens := s.tokensWhere(sel.MatchesType)
		for _, pair := range c.Where {
			key, _ := pathOf(pair)[0].(string)
			if key != "id" && len(tokens) > 0 && !slices.ContainsFunc(tokens, func(token string) bool {
				return s.Resources[token].Outputs[key] != nil || s.Resources[token].Inputs[key] != nil
			}) {
				found.add(0, "takesAlong", fmt.Sprintf("%s has no property %q", sel, key))
			}
		}
	}
	side(c.Parent, func(p Pair) resource.PropertyPath { return p.Parent })
	if !isForProvider(c.Child) {
		side(c.Child, func(p Pair) resource.PropertyPath { return p.Child })
	}
}
