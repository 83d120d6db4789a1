package policy

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/state"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// Check reports a rule or selector that names a property which this resource lacks, and whether any
// keep rule applies to the resource.
func (p *Policy) Check(urn resource.URN) (keeps bool, err error) {
	rules := p.index.of(urn)
	return slices.ContainsFunc(rules, func(r *rule) bool { return r.then == Keep }), p.checkResource(urn, rules)
}

// Keep puts the stored input back wherever a keep rule holds. The engine stores whatever Check
// returns, and the change must be there again when the rule is gone. Check is not given the outputs,
// so here a condition sees the stored inputs as old and olds.
func (p *Policy) Keep(urn resource.URN, was, news resource.PropertyMap) (resource.PropertyMap, []Decision, error) {
	m := matcher{p.index.of(urn), was, news}
	kept := news
	var decisions []Decision
	var restored []resource.PropertyPath
	for _, c := range values.Differences(was, was, news) {
		r, err := m.first(c, verdictRules...)
		if err != nil {
			return nil, nil, err
		}
		if r == nil || r.then != Keep || slices.ContainsFunc(restored, func(at resource.PropertyPath) bool { return values.Within(c.Path, at) }) {
			continue
		}
		if same, err := m.first(c, Same); err != nil {
			return nil, nil, err
		} else if same != nil {
			continue
		}
		depth := min(len(r.property), len(c.Path))
		path := c.Path[:depth]
		if slices.Equal(path, c.Stored[:depth]) {
			kept = values.Restore(kept, was, path)
		} else {
			kept = values.Set(kept, path, values.Get(was, c.Stored[:depth]))
		}
		if values.Get(news, path).IsNull() {
			// The engine marks secrets by the new inputs. With none to go by, the old one may have been secret.
			kept = values.Set(kept, path, resource.MakeSecret(values.Plain(values.Get(kept, path))))
		}
		d := explainKeep(r)
		d.Property = pathString(path)
		decisions, restored = append(decisions, d), append(restored, path)
	}
	return kept, decisions, nil
}

// Refreshed returns the state to store after a refresh. The bridge overwrites each input with its
// output, after which a respelled value would look edited. An input whose output did not move is kept.
func (p *Policy) Refreshed(urn resource.URN, before, after state.State) state.State {
	next := before.Observe(after.Outputs)
	next.Inputs = after.Inputs
	var keep func(parent resource.PropertyPath)
	keep = func(parent resource.PropertyPath) {
		for _, step := range values.Steps(values.Get(before.Inputs, parent)) {
			path := values.Below(parent, step)
			was := values.Plain(values.Get(before.Inputs, path))
			old, fresh := values.Plain(values.Get(before.Outputs, path)), values.Plain(values.Get(after.Outputs, path))
			switch {
			case values.Equal(was, values.Get(next.Inputs, path)):
			case values.Alike(old, fresh) || p.config.Declarations.isBlank(urn, path, fresh):
				next.Inputs = values.Restore(next.Inputs, before.Inputs, path)
			case was.IsObject() && fresh.IsObject():
				keep(path)
			case was.IsArray() && old.IsArray() && fresh.IsArray() && len(was.ArrayValue()) == len(fresh.ArrayValue()):
				next.Inputs = values.Set(next.Inputs, path, keptElements(was, old, fresh, values.Get(next.Inputs, path)))
			}
		}
	}
	keep(nil)
	return next
}

// keptElements rebuilds an array of inputs in which some outputs moved. The bridge goes by position,
// which in a set takes each element's values from another.
func keptElements(was, old, fresh, theirs resource.PropertyValue) resource.PropertyValue {
	inOld, inFresh := values.Pair(was.ArrayValue(), old.ArrayValue()), values.Pair(old.ArrayValue(), fresh.ArrayValue())
	if len(inOld) != len(inFresh) {
		return theirs
	}
	elements := make([]resource.PropertyValue, len(inOld))
	for i, o := range inOld {
		elements[i] = follow(was.ArrayValue()[i], old.ArrayValue()[o], fresh.ArrayValue()[inFresh[o]])
	}
	if theirs.ContainsSecrets() {
		return resource.MakeSecret(resource.NewProperty(elements))
	}
	return resource.NewProperty(elements)
}

// follow returns the input with the fresh output wherever the output moved.
func follow(was, old, fresh resource.PropertyValue) resource.PropertyValue {
	if values.Alike(old, fresh) {
		return was
	}
	if was = values.Plain(was); !was.IsObject() || !values.Plain(fresh).IsObject() {
		return fresh
	}
	object := was.ObjectValue()
	for _, step := range values.Steps(was) {
		object = values.Set(object, resource.PropertyPath{step},
			follow(values.Child(was, step), values.Child(old, step), values.Child(fresh, step)))
	}
	return resource.NewProperty(object)
}
