package rules

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A part is a pair of values that a rule's property leads to, at its path in the outputs.
type part struct {
	path          resource.PropertyPath
	before, after resource.PropertyValue
	// swapped is the path of the array's item that the part is or lies in, if another item has taken its place.
	swapped resource.PropertyPath
}

// partOf returns the part at the first steps of a difference's path.
func (m Matcher) partOf(d values.Difference, depth int) (p part) {
	for i := 1; i <= depth; i++ {
		p = p.below(d.OutputPath[i-1], values.Get(m.Olds, d.OutputPath[:i]), values.Get(m.News, d.Path[:i]))
	}
	return p
}

// below takes two items for different ones if they have no known value in common.
func (p part) below(step any, before, after resource.PropertyValue) part {
	next := part{values.Below(p.path, step), before, after, p.swapped}
	if _, item := step.(int); item && !values.Plain(before).IsNull() && !values.Plain(after).IsNull() &&
		!values.Equal(before, after) && !values.Related(before, after) {
		next.swapped = next.path
	}
	return next
}

// differingParts returns the parts of p that pattern leads to, where they differ, and whether nothing else does.
func differingParts(pattern resource.PropertyPath, p part) (parts []part, whole bool) {
	if values.Equal(p.before, p.after) {
		return nil, true
	}
	if len(pattern) == 0 {
		return []part{p}, true
	}
	before, after := values.Plain(p.before), values.Plain(p.after)
	whole = true
	descend := func(step any, before, after resource.PropertyValue) {
		below, all := differingParts(pattern[1:], p.below(step, before, after))
		parts, whole = append(parts, below...), whole && all
	}
	if after.IsComputed() || after.IsOutput() {
		descend(pattern[0], values.Child(before, pattern[0]), after)
		return parts, whole && pattern[0] == values.Wildcard
	}
	if pattern[0] == values.Wildcard && before.IsArray() && after.IsArray() {
		pairs := values.Pair(before.ArrayValue(), after.ArrayValue())
		for i, j := range pairs {
			descend(i, values.Child(before, i), values.Child(after, j))
		}
		for j, added := range after.ArrayValue() {
			if !slices.Contains(pairs, j) {
				descend(j, resource.NewNullProperty(), added)
			}
		}
		return parts, whole
	}
	for _, step := range values.Steps(before, after) {
		if was, now := values.Child(before, step), values.Child(after, step); pattern[0] == values.Wildcard || pattern[0] == step {
			descend(step, was, now)
		} else if !values.Alike(was, now) {
			whole = false
		}
	}
	return parts, whole
}
