package policy

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/state"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// A keeper is a Provider that knows what [Policy.Keep] decided for the resource in this run.
type keeper interface {
	Kept() []Decision
}

// keepUpdates applies the keep rules to plain updates. Check has put the stored input back, but a
// bridged provider compares that with the output, and would write it over what the cloud has now.
func (h *hearing) keepUpdates(ctx context.Context) error {
	moot := slices.ContainsFunc(h.rulings, func(r *ruling) bool { return r.decision.Outcome == Replace || r.decision.Outcome == Deny })
	if moot || !h.resource.State.Bridged() {
		return nil
	}
	before, err := h.answer(ctx, false)
	if err != nil {
		return err
	}
	for _, c := range withMembers(slices.Concat(h.differences, h.behind(before.Changes))) {
		// The provider's indexes in a set are not ours, so only the array is to be gone by.
		if h.ruled(c.Path) || !before.touches(values.Unindexed(c.Path)) {
			continue
		}
		r, err := h.keeping(c)
		switch {
		case err != nil:
		case r == nil:
			continue
		case len(values.Unindexed(r.cause.Path)) == len(r.cause.Path):
			err = h.keepWhole(ctx, r, before)
		default:
			err = h.keepInElement(ctx, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a Answer) touches(path resource.PropertyPath) bool {
	return slices.ContainsFunc(a.Changes, func(change resource.PropertyPath) bool { return values.Overlap(change, path) })
}

// keeping returns the ruling that keeps c, with all else that the same rule names around it, or nil.
// A condition is about the inputs and has had its say in Check, so it is not asked again.
func (h *hearing) keeping(c values.Difference) (*ruling, error) {
	around := func(depth int, d Decision) *ruling {
		if depth <= len(values.Unindexed(c.Path)) {
			c = h.at(c.Path[:depth])
		}
		d.Property = causeName(c)
		return &ruling{cause: c, decision: d}
	}
	if k, ok := h.provider.(keeper); ok {
		for _, d := range k.Kept() {
			if path, err := resource.ParsePropertyPath(d.Property); err == nil && values.Within(c.Path, path) {
				return around(len(path), d), nil
			}
		}
	}
	by, err := h.find(c, func(r *rule) bool {
		return r.property != nil && slices.Contains(verdictRules, r.then) && (r.then != Keep || r.when == nil)
	})
	if err != nil || by == nil || by.then != Keep {
		return nil, err
	}
	return around(min(len(by.property), len(c.Path)), explainKeep(c, by)), nil
}

// keepWhole keeps a value outside any array, of which the provider can say whether it still changes.
func (h *hearing) keepWhole(ctx context.Context, r *ruling, before Answer) error {
	h.rulings = append(h.rulings, r)
	for _, r.method = range []method{offer, ignore} {
		clear(h.answers)
		after, err := h.answer(ctx, false)
		if err != nil || !after.touches(r.cause.Path) && (before.Replace || !after.Replace) {
			return err
		}
		c := r.cause
		// The provider changes it of its own accord, as it does a version number,
		own := c.Unset() && !c.Old.IsNull() && !c.Old.IsArray() && !c.Old.IsObject()
		// or the bridge lists a map that is empty on both sides, as it may beside any other change.
		if own || r.method == ignore && values.Empty(c.Old) && values.Empty(c.New) {
			h.rulings = h.rulings[:len(h.rulings)-1]
			clear(h.answers)
			return nil
		}
	}
	r.decision = explainCannotKeepUpdate(r.decision)
	return nil
}

// keepInElement keeps a value in an array whose other values may have to change. The provider's
// answer cannot show that this one stays, so it is asked whether it takes its outputs for inputs at all.
func (h *hearing) keepInElement(ctx context.Context, r *ruling) error {
	array, q := values.Unindexed(r.cause.Path), h.question(false)
	q.News = values.Set(q.News, array, values.Get(h.state.Outputs, array))
	echo, err := h.provider.Diff(ctx, q)
	switch {
	case err != nil:
		return err
	case !echo.touches(array):
	case h.state.Record.Of(r.cause.Stored) == state.Moved:
		r.decision = explainCannotKeepUpdate(r.decision)
	default:
		return nil // The output may only be a hash of the input.
	}
	h.rulings = append(h.rulings, r)
	clear(h.answers)
	return nil
}
