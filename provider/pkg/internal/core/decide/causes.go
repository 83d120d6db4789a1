package decide

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// isUnnamed reports whether the cause stands for a replacement that no property explains. It is never dropped.
func isUnnamed(c values.Difference) bool { return c.Path[0] == values.MetaKey }

// causes asks the provider, and returns the causes that are not decided yet. If the only ones left have
// been dropped to no effect, it returns the draft with which to try again.
func (d draft) causes(ctx context.Context) ([]values.Difference, *draft, error) {
	a, err := d.asker.ask(ctx, d.question(d.verdicts...))
	if err != nil {
		return nil, nil, err
	}
	if a.rejection != nil {
		return d.causesTogether(ctx)
	}
	paths, err := d.causePaths(ctx, a)
	if open := d.open(slices.Concat(paths, d.blankChanges(a))); err != nil || len(open) > 0 || !a.Replace {
		return open, nil, err
	}
	if whole := d.reordered(paths); whole != nil {
		return whole, nil, nil
	}
	if next := d.reopen(paths); next != nil {
		return nil, next, nil
	}
	hidden, err := d.hiddenBehind(ctx, a)
	if open := d.open(hidden); err != nil || len(open) > 0 {
		return open, nil, err
	}
	return nil, d.reopen(hidden), nil
}

func (d draft) open(paths []resource.PropertyPath) []values.Difference {
	return slices.DeleteFunc(d.deepest(paths), func(c values.Difference) bool { return d.isDecided(c.Path) })
}

// reopen deals with the drops whose causes the provider still names: it has them ignored where that is
// allowed, and otherwise withdraws them. It returns nil if there are none.
func (d draft) reopen(paths []resource.PropertyPath) *draft {
	named, changed := d.deepest(paths), false
	var drops []drop
	for _, one := range d.drops {
		if slices.ContainsFunc(named, func(c values.Difference) bool { return values.Overlap(c.Path, one.cause.Path) }) {
			changed = true
			if one.ignore || !one.mayIgnore {
				d.stayed = append(slices.Clip(d.stayed), one.cause.Path)
				continue
			}
			one.ignore = true
		}
		drops = append(drops, one)
	}
	if !changed {
		return nil
	}
	return new(d.withDrops(drops))
}

// blankChanges lists the plain updates that would only write back a value that Read could not
// resolve. They count as causes, because such an update can rebuild a server.
func (d draft) blankChanges(a Answer) []resource.PropertyPath {
	return slices.DeleteFunc(slices.Clone(a.Changes), func(path resource.PropertyPath) bool {
		c := d.at(path)
		return !d.wentBlank(c) || d.hasStayed(c)
	})
}

// deepest turns the provider's paths, which may name a whole block or set, into the deepest ones that differ.
func (d draft) deepest(paths []resource.PropertyPath) []values.Difference {
	var all []values.Difference
	seen := map[string]bool{}
	for _, path := range paths {
		found, shuffled := values.Deepest(path, d.differences)
		switch {
		case len(found) > 0:
		case shuffled != nil:
			found = []values.Difference{d.innermost(*shuffled)}
		default:
			found = []values.Difference{d.at(path)}
		}
		for _, c := range found {
			if name := values.PathString(c.Path); !seen[name] {
				seen[name], all = true, append(all, c)
			}
		}
	}
	return all
}

// withoutServerFilled leaves out the nested values that the program never set, if anything else differs in their
// property. A block may hold outputs that are no inputs at all, and the provider is asked again anyway.
func withoutServerFilled(all []values.Difference) []values.Difference {
	neverSet := func(c values.Difference) bool {
		sureOfPlace := c.Unedited || !values.IsElement(c.Path)
		return c.OldInput.IsNull() && c.New.IsNull() && sureOfPlace
	}
	explained := map[any]bool{}
	for _, c := range all {
		explained[c.Path[0]] = explained[c.Path[0]] || !neverSet(c)
	}
	return slices.DeleteFunc(slices.Clone(all), func(c values.Difference) bool { return neverSet(c) && explained[c.Path[0]] })
}

// blameOrder puts a list that the program reordered in place of the values in it that are as they were.
func (d draft) blameOrder(causes []values.Difference) []values.Difference {
	var blamed []values.Difference
	for _, c := range causes {
		_, whole := values.Deepest(c.Path, d.differences)
		if whole != nil && !whole.Unedited && c.Unedited && d.state.Record.Of(c.OutputPath) != record.Moved &&
			!slices.ContainsFunc(causes, func(other values.Difference) bool { return !other.Unedited && values.Within(other.Path, whole.Path) }) {
			c = *whole
		}
		if !slices.ContainsFunc(blamed, func(other values.Difference) bool { return slices.Equal(other.Path, c.Path) }) {
			blamed = append(blamed, c)
		}
	}
	return blamed
}

// reordered returns the lists that the provider still objects to because the cloud stores them in
// another order than the unchanged program has.
func (d draft) reordered(paths []resource.PropertyPath) []values.Difference {
	for _, path := range paths {
		if _, whole := values.Deepest(path, d.differences); whole != nil && whole.Unedited && !d.isDecided(whole.Path) {
			return []values.Difference{d.innermost(*whole)}
		}
	}
	return nil
}

// innermost returns a list inside whole that the cloud stores in another order, or else whole. That
// comes first because whole may be a set, whose order means nothing.
func (d draft) innermost(whole values.Difference) values.Difference {
	for _, c := range slices.Backward(d.differences) {
		if c.Shuffled && c.Unedited && values.Within(c.Path, whole.Path) && !d.isDecided(c.Path) {
			return c
		}
	}
	return whole
}
