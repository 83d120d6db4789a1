package policy

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// A matcher holds one resource's rules, and the values that their conditions see.
type matcher struct {
	rules      []*rule
	olds, news resource.PropertyMap
}

var verdictRules = []Outcome{Keep, Update, Deny, Replace}

// first returns the first rule that names the property, applies to it and has one of the outcomes.
func (m matcher) first(d values.Difference, among ...Outcome) (*rule, error) {
	return m.find(d, func(r *rule) bool { return r.property != nil && slices.Contains(among, r.then) })
}

// denying returns the first deny rule for the property, or for the whole resource.
func (m matcher) denying(d values.Difference) (*rule, error) {
	return m.find(d, func(r *rule) bool { return r.then == Deny })
}

func (m matcher) find(d values.Difference, wanted func(*rule) bool) (*rule, error) {
	for _, r := range m.rules {
		if !wanted(r) || !overlaps(r.property, d.Path) {
			continue
		}
		if ok, err := m.applies(r, d); ok || err != nil {
			return r, err
		}
	}
	return nil, nil
}

func (m matcher) applies(r *rule, d values.Difference) (bool, error) {
	switch depth := len(r.property); {
	case depth == 0:
		return m.holds(r, d.Old, d.New)
	case depth <= len(d.Path):
		return m.holds(r, values.Get(m.olds, d.Stored[:depth]), values.Get(m.news, d.Path[:depth]))
	}
	// The rule is for part of what differs, as when a block is added, removed or unknown. One part is
	// enough to stop or to replace, but the other outcomes must account for all of it.
	parts, whole := differingParts(r.property[len(d.Path):], d.Old, d.New)
	anyPart := r.then == Deny || r.then == Replace
	if !anyPart && !whole {
		return false, nil
	}
	for _, part := range parts {
		if ok, err := m.holds(r, part[0], part[1]); err != nil || ok == anyPart {
			return ok, err
		}
	}
	return len(parts) > 0 && !anyPart, nil
}

// differingParts returns the pairs of values that pattern leads to, where they differ, and whether
// nothing else does.
func differingParts(pattern resource.PropertyPath, before, after resource.PropertyValue) (parts [][2]resource.PropertyValue, whole bool) {
	if values.Equal(before, after) {
		return nil, true
	}
	if len(pattern) == 0 {
		return [][2]resource.PropertyValue{{before, after}}, true
	}
	before, after = values.Plain(before), values.Plain(after)
	whole = true
	descend := func(before, after resource.PropertyValue) {
		below, all := differingParts(pattern[1:], before, after)
		parts, whole = append(parts, below...), whole && all
	}
	if after.IsComputed() || after.IsOutput() {
		descend(values.Child(before, pattern[0]), after)
		return parts, whole && pattern[0] == wildcard
	}
	if pattern[0] == wildcard && before.IsArray() && after.IsArray() {
		pairs := values.Pair(before.ArrayValue(), after.ArrayValue())
		for i, j := range pairs {
			descend(values.Child(before, i), values.Child(after, j))
		}
		for j, added := range after.ArrayValue() {
			if !slices.Contains(pairs, j) {
				descend(resource.NewNullProperty(), added)
			}
		}
		return parts, whole
	}
	for _, step := range values.Steps(before, after) {
		if was, now := values.Child(before, step), values.Child(after, step); pattern[0] == wildcard || pattern[0] == step {
			descend(was, now)
		} else if !values.Alike(was, now) {
			whole = false
		}
	}
	return parts, whole
}

func (m matcher) holds(r *rule, before, after resource.PropertyValue) (bool, error) {
	switch {
	case before.ContainsUnknowns() || after.ContainsUnknowns():
		return r.then != Same, nil
	case values.Equal(before, after):
		// The provider objects to something that the values do not show, such as a date of renewal.
		return r.then != Same && (r.when == nil || r.property == nil && m.holdsForResource(r)), nil
	case r.when == nil:
		return true, nil
	}
	ok, err := r.when.eval(before, after, m.olds, m.news)
	if errors.Is(err, errUnknown) {
		return r.then != Same, nil
	}
	if err != nil {
		return false, fmt.Errorf("%s: %w", r.whenSource, err)
	}
	return ok, nil
}

// holdsForResource keeps a deny rule on the whole resource in force where old and new say nothing:
// it stands unless its condition is plainly false.
func (m matcher) holdsForResource(r *rule) bool {
	null := resource.NewNullProperty()
	ok, err := r.when.eval(null, null, m.olds, m.news)
	return ok || err != nil
}

// Same reports whether one of the declared same rules holds for a property, given the stored outputs
// and the checked inputs. It is for a provider's tests of its rules.
func (d Declarations) Same(urn resource.URN, property resource.PropertyPath, olds, news resource.PropertyMap) (bool, error) {
	var index ruleIndex
	index.init(d.rules.list)
	r, err := matcher{index.of(urn), olds, news}.first(values.At(nil, olds, news, property), Same)
	return r != nil && err == nil, err
}
