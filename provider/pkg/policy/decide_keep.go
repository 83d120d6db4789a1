package policy

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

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
	open := map[*ruling]*rule{}
	for _, c := range h.behind(before.Changes) {
		// A change of a whole block says nothing of this value, whose output may only be a hash of its input.
		named := slices.ContainsFunc(before.Changes, func(path resource.PropertyPath) bool { return values.Within(path, c.Path) })
		if !named || h.ruled(c.Path) {
			continue
		}
		by, err := h.first(c, verdictRules...)
		if err != nil {
			return err
		}
		if by != nil && by.then == Keep {
			r := &ruling{cause: c, decision: explainKeep(c, by)}
			r.decision.Property = causeName(c)
			h.rulings, open[r] = append(h.rulings, r), by
		}
	}
	for _, m := range []method{offer, ignore} {
		if err := h.tryToKeep(ctx, open, m, before); err != nil {
			return err
		}
	}
	for r, by := range open {
		r.decision = explainCannotKeepUpdate(by)
		r.decision.Property = causeName(r.cause)
	}
	return nil
}

// tryToKeep takes out of open the rulings whose change goes by this method.
func (h *hearing) tryToKeep(ctx context.Context, open map[*ruling]*rule, m method, before Answer) error {
	if len(open) == 0 {
		return nil
	}
	for r := range open {
		r.method = m
	}
	clear(h.answers)
	after, err := h.answer(ctx, false)
	if err != nil || after.Replace && !before.Replace {
		return err
	}
	for r := range open {
		if !slices.ContainsFunc(after.Changes, func(path resource.PropertyPath) bool { return values.Overlap(path, r.cause.Path) }) {
			delete(open, r)
		}
	}
	return nil
}
