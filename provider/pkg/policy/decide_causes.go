package policy

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/state"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// unnamed stands for the cause of a replacement that no property explains. It is never dropped.
const unnamed = "__meta"

func isUnnamed(c values.Difference) bool { return c.Path[0] == unnamed }

func causeName(c values.Difference) string { return pathString(c.Path) }

// causes returns the causes that have no ruling yet.
func (h *hearing) causes(ctx context.Context) ([]values.Difference, error) {
	for {
		a, err := h.answer(ctx, true)
		if err != nil {
			return nil, err
		}
		paths, err := h.causePaths(ctx, a)
		if err != nil {
			return nil, err
		}
		if open := h.open(slices.Concat(paths, h.blankChanges(a))); len(open) > 0 || !a.Replace {
			return open, nil
		}
		if whole := h.reordered(paths); whole != nil {
			return whole, nil
		}
		if h.reopen(paths) {
			continue
		}
		hidden, err := h.hiddenBehind(ctx, a)
		if open := h.open(hidden); err != nil || len(open) > 0 || !h.reopen(hidden) {
			return open, err
		}
	}
}

func (h *hearing) open(paths []resource.PropertyPath) []values.Difference {
	return slices.DeleteFunc(h.behind(paths), func(c values.Difference) bool { return h.ruled(c.Path) })
}

// blankChanges lists the plain updates that would only write back a value that Read could not
// resolve. They count as causes, because such an update can rebuild a server.
func (h *hearing) blankChanges(a Answer) []resource.PropertyPath {
	return slices.DeleteFunc(slices.Clone(a.Changes), func(path resource.PropertyPath) bool {
		c := h.at(path)
		return !h.wentBlank(c) || h.standing[causeName(c)]
	})
}

func (h *hearing) at(path resource.PropertyPath) values.Difference {
	return values.At(h.resource.State.Inputs, h.state.Outputs, h.news, path)
}

// behind turns the provider's paths, which may name a whole block or set, into the deepest ones that differ.
func (h *hearing) behind(paths []resource.PropertyPath) []values.Difference {
	var all []values.Difference
	seen := map[string]bool{}
	for _, path := range paths {
		found, shuffled := values.Behind(path, h.differences)
		switch {
		case len(found) > 0:
		case shuffled != nil:
			found = []values.Difference{h.innermost(*shuffled)}
		default:
			found = []values.Difference{h.at(path)}
		}
		for _, c := range found {
			if name := causeName(c); !seen[name] {
				seen[name], all = true, append(all, c)
			}
		}
	}
	return all
}

// telling leaves out the nested values that the program never set, if anything else differs in their
// property. A block may hold outputs that are no inputs at all, and the provider is asked again anyway.
func telling(all []values.Difference) []values.Difference {
	explained := map[any]bool{}
	for _, c := range all {
		explained[c.Path[0]] = explained[c.Path[0]] || !c.Unset()
	}
	return slices.DeleteFunc(slices.Clone(all), func(c values.Difference) bool { return c.Unset() && explained[c.Path[0]] })
}

// blameOrder puts a list that the program reordered in place of the values in it that are as they were.
func (h *hearing) blameOrder(causes []values.Difference) []values.Difference {
	var blamed []values.Difference
	for _, c := range causes {
		_, whole := values.Behind(c.Path, h.differences)
		if whole != nil && !whole.Steady && c.Steady && h.state.Record.Of(c.Stored) != state.Moved &&
			!slices.ContainsFunc(causes, func(other values.Difference) bool { return !other.Steady && values.Within(other.Path, whole.Path) }) {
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
func (h *hearing) reordered(paths []resource.PropertyPath) []values.Difference {
	for _, path := range paths {
		if _, whole := values.Behind(path, h.differences); whole != nil && whole.Steady && !h.ruled(whole.Path) {
			return []values.Difference{h.innermost(*whole)}
		}
	}
	return nil
}

// innermost returns a list inside whole that the cloud stores in another order, or else whole. That
// comes first because whole may be a set, whose order means nothing.
func (h *hearing) innermost(whole values.Difference) values.Difference {
	for _, d := range slices.Backward(h.differences) {
		if d.Shuffled && d.Steady && values.Within(d.Path, whole.Path) && !h.ruled(d.Path) {
			return d
		}
	}
	return whole
}

// reopen deals with causes that stayed although they were dropped: it tries the other method where
// that is allowed, and otherwise withdraws the ruling. It reports whether there is more to hear.
func (h *hearing) reopen(paths []resource.PropertyPath) bool {
	stayed := func(r *ruling) bool {
		return r.method != setAside && slices.ContainsFunc(h.behind(paths), func(c values.Difference) bool {
			return values.Overlap(c.Path, r.cause.Path)
		})
	}
	var kept []*ruling
	changed := false
	for _, r := range h.rulings {
		switch {
		case !stayed(r):
			kept = append(kept, r)
		case r.method == offer && r.mayIgnore:
			next := *r
			next.method, changed = ignore, true
			kept = append(kept, &next)
		default:
			h.standing[causeName(r.cause)], changed = true, true
		}
	}
	if changed {
		h.rulings = kept
		h.reconsider()
	}
	return changed
}
