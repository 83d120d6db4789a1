package rules

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/condition"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// A Matcher holds one resource's rules, and the values that their conditions see.
type Matcher struct {
	Rules      []*Rule
	Olds, News resource.PropertyMap
}

// Same returns the first same rule that applies to the difference, or nil.
func (m Matcher) Same(d values.Difference) (*Rule, error) {
	return m.find(d, func(r *Rule) bool { return r.Then == decision.Same })
}

// Verdict returns the first rule of any other kind that names the property and applies to it.
func (m Matcher) Verdict(d values.Difference) (*Rule, error) {
	return m.find(d, func(r *Rule) bool { return r.Property != nil && r.Then != decision.Same })
}

// Denying returns the first deny or protect rule for the property, or for the whole resource.
func (m Matcher) Denying(d values.Difference) (*Rule, error) {
	return m.find(d, (*Rule).refuses)
}

// WithoutKeepConditions leaves out the keep rules that have a condition.
func (m Matcher) WithoutKeepConditions() Matcher {
	m.Rules = slices.DeleteFunc(slices.Clone(m.Rules), func(r *Rule) bool { return r.Then == decision.Keep && r.Conditional() })
	return m
}

func (m Matcher) find(d values.Difference, wanted func(*Rule) bool) (*Rule, error) {
	for _, r := range m.Rules {
		if !wanted(r) || !values.Touches(r.Property, d.Path) {
			continue
		}
		if ok, err := m.applies(r, d); ok || err != nil {
			return r, err
		}
	}
	return nil, nil
}

func (m Matcher) applies(r *Rule, d values.Difference) (bool, error) {
	switch depth := len(r.Property); {
	case depth == 0:
		return m.holds(r, d.Old, d.New)
	case depth <= len(d.Path):
		return m.holds(r, values.Get(m.Olds, d.Stored[:depth]), values.Get(m.News, d.Path[:depth]))
	}
	// The rule is for part of what differs, as when a block is added, removed or unknown. One part is
	// enough to stop or to replace, but the other outcomes must account for all of it.
	parts, whole := differingParts(r.Property[len(d.Path):], d.Old, d.New)
	anyPart := r.Then == decision.Deny || r.Then == decision.Replace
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
		return parts, whole && pattern[0] == values.Wildcard
	}
	if pattern[0] == values.Wildcard && before.IsArray() && after.IsArray() {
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
		if was, now := values.Child(before, step), values.Child(after, step); pattern[0] == values.Wildcard || pattern[0] == step {
			descend(was, now)
		} else if !values.Alike(was, now) {
			whole = false
		}
	}
	return parts, whole
}

func (m Matcher) holds(r *Rule, before, after resource.PropertyValue) (bool, error) {
	switch {
	case before.ContainsUnknowns() || after.ContainsUnknowns():
		return r.Then != decision.Same, nil
	case values.Equal(before, after):
		// The provider objects to something that the values do not show, such as a date of renewal.
		return r.Then != decision.Same && (r.when == nil || r.Property == nil && m.holdsForResource(r)), nil
	case r.when == nil:
		return true, nil
	}
	ok, err := r.when.Eval(before, after, m.Olds, m.News)
	if errors.Is(err, condition.ErrUnknown) {
		return r.Then != decision.Same, nil
	}
	if err != nil {
		return false, fmt.Errorf("%s: %w", r.whenSource, err)
	}
	return ok, nil
}

// holdsForResource keeps a deny rule on the whole resource in force where old and new say nothing:
// it stands unless its condition is plainly false.
func (m Matcher) holdsForResource(r *Rule) bool {
	null := resource.NewNullProperty()
	ok, err := r.when.Eval(null, null, m.Olds, m.News)
	return ok || err != nil
}
