package policy

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// conclude turns the rulings on single causes into the plan for the resource.
func (h *hearing) conclude(ctx context.Context) (Plan, error) {
	answer, err := h.answer(ctx, false)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Question: h.question(false), Answer: answer}
	h.addRewrites(&plan)
	for _, r := range h.rulings {
		plan.Decisions = append(plan.Decisions, r.decision)
		if r.decision.Outcome == Update {
			plan.forced = append(plan.forced, r.cause)
		}
	}
	for _, c := range telling(h.behind(answer.Changes)) {
		if err := h.addPlainUpdate(&plan, c); err != nil {
			return Plan{}, err
		}
	}
	h.addDestructive(&plan)

	// One deny wins over everything, and otherwise one replace: what was to be kept or updated goes too.
	var moot []Outcome
	switch {
	case plan.Has(Deny):
		moot = []Outcome{Unchanged, Same, Stale, Address, Adopted, Keep, Unproven, Update, Replace, Destructive}
	case plan.Has(Replace):
		moot = []Outcome{Unchanged, Same, Stale, Address, Adopted, Keep, Unproven, Update, Destructive}
	}
	plan.Decisions = slices.DeleteFunc(plan.Decisions, func(d Decision) bool { return slices.Contains(moot, d.Outcome) })
	return plan, nil
}

// addRewrites gives a reason to each cause that went when the state was replaced by a fresher one.
func (h *hearing) addRewrites(plan *Plan) {
	add := func(c values.Difference, d Decision) {
		d.Property = causeName(c)
		plan.Decisions, plan.Rewritten = append(plan.Decisions, d), append(plan.Rewritten, c.Path)
	}
	heard := func(c values.Difference) bool {
		return slices.ContainsFunc(h.rulings, func(r *ruling) bool { return values.Overlap(r.cause.Path, c.Path) })
	}
	for _, c := range h.addressed {
		add(c, explainAddress(h.declared.isGlobal(h.resource.URN)))
	}
	for _, c := range h.adopted {
		// An adoption that left the state as it was comes back as unchanged, which would say it twice.
		h.rulings = slices.DeleteFunc(h.rulings, func(r *ruling) bool {
			return r.decision.Outcome == Unchanged && values.Within(r.cause.Path, c.Path)
		})
		if !heard(c) {
			add(c, explainAdopted(c))
			plan.adopted = append(plan.adopted, c)
		}
	}
	// One that is still the same change was only blamed for another cause's sake.
	remaining := h.behind(plan.Answer.Changes)
	for _, c := range h.suspects {
		bystander := len(h.rulings) > 0 && slices.ContainsFunc(remaining, func(d values.Difference) bool {
			return slices.Equal(d.Path, c.Path) && values.Equal(d.Old, c.Old)
		})
		if !heard(c) && !h.wasAdopted(c) && !bystander {
			add(c, explainStale())
		}
	}
}

// addPlainUpdate applies the replace and deny rules to a change that is no cause.
func (h *hearing) addPlainUpdate(plan *Plan, c values.Difference) error {
	if h.ruled(c.Path) {
		return nil
	}
	r, err := h.first(c, verdictRules...)
	if err != nil || r == nil || r.then == Keep || r.then == Update {
		return err
	}
	d := explainDeniedUpdate(r)
	if r.then == Replace {
		if h.hatch.covers(h.resource.URN, c.Path) {
			return nil
		}
		if d, err = h.verdict(c); err != nil {
			return err
		}
		plan.Promoted = append(plan.Promoted, c.Path)
	}
	d.Property = causeName(c)
	plan.Decisions = append(plan.Decisions, d)
	return nil
}

// addDestructive warns of updates that wipe data. It refuses one that would ride along with a forced
// update, or that only our own look at the cloud brought about.
func (h *hearing) addDestructive(plan *Plan) {
	if plan.Has(Replace) {
		return
	}
	seen := map[any]bool{}
	for _, path := range plan.Answer.Changes {
		if !seen[path[0]] && h.declared.Wipes(h.resource.URN, path) {
			seen[path[0]] = true
			asked := slices.ContainsFunc(h.asked, func(first resource.PropertyPath) bool { return first[0] == path[0] })
			d := h.explainDestructive(plan.forced, asked)
			d.Property = pathString(path[:1])
			plan.Decisions = append(plan.Decisions, d)
		}
	}
}
