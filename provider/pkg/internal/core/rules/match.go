package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/condition"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

type Matcher struct {
	Rules []*Rule
	// Olds are the stored outputs, and Inputs the stored inputs. In Check, which has no outputs, Olds are the
	// stored inputs and Inputs is nil. News are the program's inputs.
	Inputs, Olds, News resource.PropertyMap
	InSet              func(resource.PropertyPath) bool
}

// Same returns the first same rule that applies to the difference, or nil. One of the user's gives way to the verdict of
// an earlier file, and to a stricter one of a later file.
func (m Matcher) Same(d values.Difference) (*Rule, error) {
	return m.find(d, func(r *Rule) bool {
		if r.Then != Same || r.file == "" {
			return r.Then == Same
		}
		others := m
		others.Rules = slices.DeleteFunc(slices.Clone(m.Rules), func(other *Rule) bool {
			laterAndLaxer := other.Order > r.Order && !other.cautious()
			return other.file == "" || other.file == r.file || laterAndLaxer
		})
		verdict, err := others.FirstVerdictRule(d)
		return verdict == nil && err == nil
	})
}

func (m Matcher) inForce(d values.Difference) []*Rule {
	return InForce(m.Rules, func(r *Rule) bool { return m.allows(r, d) })
}

func (m Matcher) FirstVerdictRule(d values.Difference) (*Rule, error) {
	return m.find(d, func(r *Rule) bool { return r.Property != nil && r.Then != Same && !r.Allows() })
}

func (m Matcher) FirstDenyOrProtect(d values.Difference) (*Rule, error) {
	return m.find(d, (*Rule).refuses)
}

func (m Matcher) WithoutKeepConditions() Matcher {
	m.Rules = slices.DeleteFunc(slices.Clone(m.Rules), func(r *Rule) bool { return r.Then == Keep && r.Conditional() })
	return m
}

func (m Matcher) find(d values.Difference, wanted func(*Rule) bool) (*Rule, error) {
	allowed := false
	for _, r := range m.inForce(d) {
		allowed = allowed || m.allows(r, d)
		lifted := allowed && r.refuses()
		if !wanted(r) || !values.Touches(r.Property, d.Path) || lifted {
			continue
		}
		if ok, err := m.applies(r, d); ok || err != nil {
			return r, err
		}
	}
	return nil, nil
}

func (m Matcher) applies(r *Rule, d values.Difference) (bool, error) {
	if r.Then == Keep && !values.Equal(d.OldInput, d.New) && r.Conditional() && m.Inputs != nil {
		// Only Check can hold an edit back, and it is not given the outputs. All must see what it sees.
		m.Olds, d.OldOutput, d.OutputPath = m.Inputs, d.OldInput, d.Path
	}
	switch depth := len(r.Property); {
	case depth == 0:
		return m.holds(r, d.OldOutput, d.New)
	case depth <= len(d.Path):
		return m.holdsForPart(r, m.partOf(d, depth))
	}
	// The rule is for part of what differs, as when a block is added, removed or unknown. One part is
	// enough to stop or to replace, but the other outcomes must account for all of it.
	parts, whole := differingParts(r.Property[len(d.Path):], part{d.OutputPath, d.OldOutput, d.New, m.partOf(d, len(d.Path)).swapped})
	if !r.cautious() && !whole {
		return false, nil
	}
	for _, p := range parts {
		if ok, err := m.holdsForPart(r, p); err != nil || ok == r.cautious() {
			return ok, err
		}
	}
	return len(parts) > 0 && !r.cautious(), nil
}

// holdsForPart knows that a set's item is never edited: where one took another's place, one was removed
// and one added. Only a same rule compares the two, since it says that they are one item.
func (m Matcher) holdsForPart(r *Rule, p part) (bool, error) {
	// Whether an unknown is a swap remains to be seen, and a keep rule is the one that a swap makes easier to meet.
	unknownKept := r.Then == Keep && p.after.ContainsUnknowns()
	if !r.Conditional() || r.Then == Same || p.swapped == nil || unknownKept {
		return m.holds(r, p.before, p.after)
	}
	null := resource.NewNullProperty()
	removed, removedErr := m.holds(r, p.before, null)
	added, addedErr := m.holds(r, null, p.after)
	switch {
	case m.InSet != nil && !m.InSet(p.swapped):
	case m.InSet == nil || m.InSet(p.swapped[:len(p.swapped)-1]):
		// It may be a list, for which the condition need not allow for null.
		if r.Then != Update && (removed || added) {
			return true, nil
		}
	case r.Then == Update:
		return removed && added, cmp.Or(removedErr, addedErr)
	default:
		edited, _ := m.holds(r, p.before, p.after)
		if byEdit := r.cautious() && edited; removed || added || byEdit {
			return true, nil
		}
		return false, cmp.Or(removedErr, addedErr)
	}
	return m.holds(r, p.before, p.after)
}

func (m Matcher) holds(r *Rule, before, after resource.PropertyValue) (bool, error) {
	unknown := before.ContainsUnknowns() || after.ContainsUnknowns()
	switch {
	case unknown && r.Then == Same:
		return false, nil
	case unknown && r.when == nil, unknown && r.cautious():
		return true, nil
	case unknown && r.when.ReadsNews():
		return false, nil // The engine's probe of a cascade passes the stored inputs for the program's.
	case values.Equal(before, after):
		// The provider objects to something that the values do not show, such as a date of renewal.
		standsAnyway := r.Then != Same && r.Property == nil && m.holdsForResource(r)
		unconditional := r.Then != Same && r.when == nil
		return unconditional || standsAnyway, nil
	case r.when == nil:
		return true, nil
	}
	ok, err := r.when.Eval(before, after, m.Olds, m.News)
	failedOnUnknown := err != nil && unknown
	if errors.Is(err, condition.ErrUnknown) || failedOnUnknown {
		return r.cautious(), nil
	}
	if err != nil {
		return false, fmt.Errorf("%s: %w", r.whenSource, err)
	}
	return ok, nil
}

// holdsForResource keeps a rule on the whole resource in force where old and new say nothing: it stands
// unless its condition is plainly false. An allow rule must be plainly true.
func (m Matcher) holdsForResource(r *Rule) bool {
	if r.when == nil {
		return true
	}
	null := resource.NewNullProperty()
	ok, err := r.when.Eval(null, null, m.Olds, m.News)
	if err != nil {
		return !r.Allows()
	}
	return ok
}

func (m Matcher) FirstRefusingWholeResource() *Rule {
	return cmp.Or(m.holding(func(r *Rule) bool { return r.Property == nil && r.refuses() })...)
}

// Protecting returns every protect rule that holds, and that no allow rule comes before.
func (m Matcher) Protecting() []*Rule { return m.holding((*Rule).Protects) }

func (m Matcher) FirstBackupOfEachFile() []*Rule {
	return slices.CompactFunc(m.holding(func(r *Rule) bool { return r.Is(Backup) }), func(a, b *Rule) bool { return a.file == b.file })
}

func (m Matcher) holding(wanted func(*Rule) bool) []*Rule {
	var all []*Rule
	for _, r := range m.inForce(values.Difference{}) {
		if m.allows(r, values.Difference{}) {
			break
		}
		if wanted(r) && m.holdsForResource(r) {
			all = append(all, r)
		}
	}
	return all
}

// Allowing returns the allow rule for a cause, or with a nil one for a deletion, unless a rule before it refuses that.
func (m Matcher) Allowing(cause resource.PropertyPath) *Rule {
	var d values.Difference
	if cause != nil {
		d = values.DifferenceAt(m.Inputs, m.Olds, m.News, cause)
	}
	for _, r := range m.inForce(d) {
		if m.allows(r, d) {
			return r
		}
		// A deny rule lets deletions pass.
		protects := r.Protects() && m.holdsForResource(r)
		denies := cause != nil && r.refuses() && values.Touches(r.Property, cause) && m.mayApply(r, d)
		if protects || denies {
			break
		}
	}
	return nil
}

func (m Matcher) mayApply(r *Rule, d values.Difference) bool {
	ok, err := m.applies(r, d)
	return ok || err != nil
}

// allows reports whether r is an allow rule for all of the difference. One whose condition fails allows nothing.
func (m Matcher) allows(r *Rule, d values.Difference) bool {
	switch {
	case !r.Allows() || !values.Covers(r.Property, d.Path):
		return false
	case d.Path == nil || !r.Conditional():
		return m.holdsForResource(r)
	}
	ok, err := m.applies(r, d)
	return ok && err == nil
}

// AllowingAnyCause returns an allow rule for any cause at all, unless a protect rule with no condition comes before it.
func (m Matcher) AllowingAnyCause() *Rule {
	for _, r := range InForce(m.Rules, (*Rule).Allows) {
		if r.Allows() {
			return r
		}
		if r.Protects() && !r.Conditional() {
			break
		}
	}
	return nil
}

// A part is a pair of values that a rule's property leads to, at its path in the outputs.
type part struct {
	path          resource.PropertyPath
	before, after resource.PropertyValue
	// swapped is the path of the array's item that the part is or lies in, if another item has taken its place.
	swapped resource.PropertyPath
}

func (m Matcher) partOf(d values.Difference, depth int) (p part) {
	for i := 1; i <= depth; i++ {
		p = p.below(d.OutputPath[i-1], values.Get(m.Olds, d.OutputPath[:i]), values.Get(m.News, d.Path[:i]))
	}
	return p
}

// below takes two items for different ones if they have no known value in common.
func (p part) below(step any, before, after resource.PropertyValue) part {
	next := part{values.Appended(p.path, step), before, after, p.swapped}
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
	for _, step := range values.KeysAndIndexes(before, after) {
		if was, now := values.Child(before, step), values.Child(after, step); pattern[0] == values.Wildcard || pattern[0] == step {
			descend(step, was, now)
		} else if !values.EqualOrBothEmpty(was, now) {
			whole = false
		}
	}
	return parts, whole
}
