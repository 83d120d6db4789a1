package rules

import (
	"errors"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/condition"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A Wipe is the change of a top-level property by which an update deletes data.
type Wipe struct {
	Path resource.PropertyPath
	// Reason is the declaration's, if it has one.
	Reason string
	// Unknown is set if that depends on a value which is not known yet.
	Unknown bool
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

// ComparesValues reports whether it depends on the values if one of the changes wipes data.
func (d Declarations) ComparesValues(urn resource.URN, changed []resource.PropertyPath) bool {
	return slices.ContainsFunc(d.destructive, func(e destructive) bool {
		return e.when != nil && slices.ContainsFunc(changed, func(path resource.PropertyPath) bool { return e.selectors.Touches(urn, path[:1]) })
	})
}

// Wipes returns those among the changes of an update, given the stored inputs and outputs and the program's inputs.
func (d Declarations) Wipes(urn resource.URN, changed []resource.PropertyPath, inputs, outputs, news resource.PropertyMap) []Wipe {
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
			if holds, unknown := e.holds(s.Property(), inputs, outputs, news); holds || unknown {
				all = addWipe(all, Wipe{changed[at][:1], e.reason, !holds})
			}
		}
	}
	return all
}

// addWipe keeps one for each property, and a sure one if there is one.
func addWipe(all []Wipe, w Wipe) []Wipe {
	at := slices.IndexFunc(all, func(known Wipe) bool { return known.Path[0] == w.Path[0] })
	if at < 0 {
		return append(all, w)
	}
	if all[at].Unknown && !w.Unknown {
		all[at] = w
	}
	return all
}

// holds takes a condition that fails for one that holds.
func (e destructive) holds(property resource.PropertyPath, inputs, outputs, news resource.PropertyMap) (holds, unknown bool) {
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

// destructives reads the list. An entry is a selector, or a mapping that has one or several.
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
		e.selectors, e.reason = r.declared(declaredList{key: "destructive", inputs: true}, selectors), r.reason(fields["reason"])
		if fields["when"] != nil {
			e.when = r.condition(fields["when"])
		}
		all = append(all, e)
	}
	return all
}
