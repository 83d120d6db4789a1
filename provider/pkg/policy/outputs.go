package policy

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/state"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// Created returns the record for a resource that was just created from r.News. Whatever the provider
// objects to at once can only be the cloud's way of storing those inputs, and is settled.
func (p *Policy) Created(ctx context.Context, r Resource, first Answer, provider Provider) (state.Record, error) {
	h := p.newHearing(r, first, provider)
	record := state.NewRecord(state.Accepted)
	err := h.hear(ctx, each(func(c values.Difference) (bool, error) {
		if isUnnamed(c) || h.standing[causeName(c)] {
			return h.rule(ruling{cause: c, method: setAside})
		}
		// Dropped as a later run will drop it, so that the same causes come to light behind it.
		record = record.With(c.Stored, state.Settled)
		return h.rule(ruling{cause: c, mayIgnore: c.Old.IsNull()})
	}))
	return record, err
}

// Updated returns the state to store for the outputs of an update to news.
func (p Plan) Updated(r Resource, outputs resource.PropertyMap, succeeded bool) state.State {
	return p.settle(r, p.Question.State.AfterUpdate(outputs), succeeded)
}

// ReadBack is [Plan.Updated] for outputs that come from a Read after the update.
func (p *Policy) ReadBack(r Resource, plan Plan, outputs resource.PropertyMap, succeeded bool) state.State {
	next, _ := p.afterRead(r.URN, plan.Question.State, outputs)
	return plan.settle(r, next, succeeded)
}

func (p Plan) settle(r Resource, next state.State, succeeded bool) state.State {
	if !succeeded {
		return next
	}
	outputs := next.Outputs
	// A block that this update added starts afresh, as after a Create.
	for _, path := range values.AddedBlocks(r.State.Inputs, outputs, r.News) {
		next.Record = next.Record.With(path, state.Accepted)
	}
	for _, c := range values.Differences(r.State.Inputs, outputs, r.News) {
		// What had moved before the update is not the cloud's answer to it.
		drifted := len(values.Unindexed(c.Stored)) == len(c.Stored) && p.Question.State.Record.Of(c.Stored) == state.Moved &&
			!values.Empty(values.Get(p.Question.State.Outputs, c.Stored))
		if c.Added && c.Unset() && !drifted {
			next.Record = next.Record.With(c.Stored, state.Settled)
		}
		for _, adopted := range p.adopted {
			if values.Within(c.Path, adopted.Path) {
				next.Record = next.Record.With(c.Stored, standingOfAdopted(adopted))
			}
		}
	}
	return next
}

// NeedsReadBack reports whether a successful update cannot be taken at its word: if it was forced, or
// if an ignored value changed all the same, as a null that has a default does.
func (p Plan) NeedsReadBack(outputs resource.PropertyMap) bool {
	return len(p.forced) > 0 || slices.ContainsFunc(p.Question.Ignore, func(path resource.PropertyPath) bool {
		return !values.Alike(values.Get(p.Question.State.Outputs, path), values.Get(outputs, path))
	})
}

// Unproved returns the state from which to read back an update. Read returns as it is whatever the
// cloud does not report, so the old values go back first: the forced ones, or all if the update failed.
func (p Plan) Unproved(updated state.State, succeeded bool) state.State {
	old := p.Question.State
	if !old.Bridged() && !updated.Bridged() {
		return old // a native provider may keep its own copy of the inputs in the outputs
	}
	paths := slices.Clone(p.Answer.Changes)
	if succeeded {
		paths = nil
		for _, c := range p.forced {
			paths = append(paths, c.Path)
		}
	}
	for _, path := range slices.Concat(paths, p.Question.Ignore) {
		if path = values.Unindexed(path); len(path) == 1 || !succeeded {
			updated = updated.Revert(old, path[0])
		} else {
			updated = updated.Edit(path, values.Get(old.Outputs, path))
		}
	}
	return updated
}

// Unconfirmed explains each forced update that the fresh outputs do not bear out.
func (p *Policy) Unconfirmed(ctx context.Context, r Resource, plan Plan, fresh state.State, provider Provider) ([]string, error) {
	// A native provider compares inputs, so it is given the new ones and the outputs have to speak.
	asked := fresh
	asked.Inputs = plan.Question.News
	first, err := provider.Diff(ctx, Question{State: asked, News: r.News})
	if err != nil {
		return nil, err
	}
	h := p.newHearing(Resource{r.URN, r.ID, state.State{Inputs: r.State.Inputs}, r.News}, first, provider)
	h.restart(asked)
	h.answers[false] = first
	if err := h.hear(ctx, each(h.unchanged), each(h.same), each(h.keep), each(h.unproven)); err != nil {
		return nil, err
	}
	answer, err := h.answer(ctx, false)
	if err != nil {
		return nil, err
	}
	var unconfirmed []string
	for _, c := range plan.forced {
		confirmed, err := h.confirmed(c, answer)
		if err != nil {
			return nil, err
		}
		if !confirmed {
			unconfirmed = append(unconfirmed, h.explainUnconfirmed(c))
		}
	}
	return unconfirmed, nil
}

func (h *hearing) confirmed(forced values.Difference, answer Answer) (bool, error) {
	if isUnnamed(forced) {
		return !answer.Replace, nil
	}
	near := func(c values.Difference) bool { return values.Overlap(c.Path, forced.Path) }
	if h.state.Bridged() {
		// The provider knows best which forms are equal, as with a hash. But it also takes an empty
		// output for a match where it has no way to read one, so the output must have moved.
		open := slices.DeleteFunc(h.behind(answer.Changes), func(c values.Difference) bool {
			return h.ruled(c.Path) || c.Unset() && len(c.Path) > len(forced.Path)
		})
		top := values.Unindexed(forced.Path)
		moved := len(top) < len(forced.Path) || !values.Alike(forced.Old, values.Get(h.state.Outputs, top))
		return !slices.ContainsFunc(open, near) && (moved || !slices.ContainsFunc(h.differences, near)), nil
	}
	for _, c := range h.differences {
		if !near(c) || c.Shuffled || c.Unset() && len(c.Path) > len(forced.Path) {
			continue
		}
		if r, err := h.first(c, Same); r == nil || err != nil {
			return false, err
		}
	}
	// An input that is no output cannot be seen to have changed, and a renewal shows only in the answer.
	invisible := forced.Old.IsNull() && forced.New.IsNull()
	stillDue := values.Equal(forced.Old, forced.New) && forced.Steady && answer.Replace
	return !invisible && !stillDue, nil
}
