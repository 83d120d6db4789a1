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
	for _, c := range withMembers(values.Differences(was, was, news)) {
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
		d := explainKeep(c, r)
		d.Property = pathString(path)
		decisions, restored = append(decisions, d), append(restored, path)
	}
	return values.CloseGaps(kept, restored), decisions, nil
}

// withMembers adds the members of each map or block that came or went whole, since a rule may keep one of them.
func withMembers(all []values.Difference) []values.Difference {
	for i := 0; i < len(all); i++ {
		c := all[i]
		if _, keyed := c.Path[len(c.Path)-1].(string); !keyed || !c.Old.IsObject() && !c.New.IsObject() || c.New.IsComputed() {
			continue
		}
		for _, step := range values.Steps(c.Old, c.New) {
			all = append(all, values.Difference{
				Path: values.Below(c.Path, step), Stored: values.Below(c.Stored, step),
				Old: values.Plain(values.Child(c.Old, step)), New: values.Plain(values.Child(c.New, step)),
			})
		}
	}
	return all
}

// Refreshed returns the state to store after a refresh. The bridge overwrites each input with its
// output, after which a respelled value would look edited. An input whose output did not move is kept.
func (p *Policy) Refreshed(urn resource.URN, before, after state.State) state.State {
	next, moved := p.afterRead(urn, before, after.Outputs)
	next.Inputs = before.Inputs
	for _, c := range values.Differences(before.Inputs, after.Outputs, before.Inputs) {
		if c.Shuffled || c.New.IsNull() || p.config.Declarations.isBlank(urn, c.Path, c.Old) ||
			!slices.ContainsFunc(moved, func(path resource.PropertyPath) bool { return values.Overlap(path, c.Stored) }) {
			continue
		}
		// The bridge goes by position, which in a set takes an element's values from another.
		if whole := values.Unindexed(c.Path); len(whole) == len(c.Path) || !c.Old.IsString() && !c.Old.IsNumber() && !c.Old.IsBool() {
			next.Inputs = values.Restore(next.Inputs, after.Inputs, whole)
		} else {
			next.Inputs = values.Set(next.Inputs, c.Path, values.Get(after.Outputs, c.Stored))
		}
	}
	// All that needs no keeping stays as the provider gave it, with its marks on secrets and defaults.
	kept := next.Inputs
	next.Inputs = after.Inputs
	for _, step := range values.Steps(resource.NewProperty(kept)) {
		if path := (resource.PropertyPath{step}); !values.Equal(values.Get(kept, path), values.Get(after.Inputs, path)) {
			next.Inputs = values.Restore(next.Inputs, kept, path)
			if values.Get(after.Outputs, path).ContainsSecrets() {
				next.Inputs = values.Set(next.Inputs, path, resource.MakeSecret(values.Plain(values.Get(kept, path))))
			}
		}
	}
	return next
}

func (p *Policy) afterRead(urn resource.URN, before state.State, outputs resource.PropertyMap) (state.State, []resource.PropertyPath) {
	return before.AfterRead(outputs, func(path resource.PropertyPath) bool {
		if p.config.InSet != nil {
			return p.config.InSet(string(urn.Type()), path)
		}
		// Without the provider's own schema, allow only for what a server fills in.
		return values.Empty(values.Get(before.Outputs, path))
	})
}
