package decide

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// NeedsReadBack reports whether a successful update cannot be taken at its word: if it was forced, or
// if an ignored value changed all the same, as a null that has a default does.
func (p Plan) NeedsReadBack(outputs resource.PropertyMap) bool {
	return len(p.forced) > 0 || slices.ContainsFunc(p.Question.Ignore, func(path resource.PropertyPath) bool {
		return !values.Alike(values.Get(p.Question.State.Outputs, path), values.Get(outputs, path))
	})
}

// ReadBackFrom returns the state from which to read back an update. Read returns as it is whatever the
// cloud does not report, so the old values go back first: the forced ones, or all if the update failed.
func (p Plan) ReadBackFrom(updated record.State, succeeded bool) record.State {
	old := p.Question.State
	if !old.Provider.ReadsOverOutputs && !updated.Provider.ReadsOverOutputs {
		return old // the provider may keep its own copy of the inputs in the outputs
	}
	paths := slices.Clone(p.Answer.Changes)
	if succeeded {
		paths = nil
		for _, c := range causesOf(p.forced) {
			paths = append(paths, c.Path)
		}
	}
	for _, path := range slices.Concat(paths, p.Question.Ignore) {
		path = values.Unindexed(path)
		if len(path) == 1 || !succeeded {
			updated = updated.Revert(old, path[0])
		} else {
			updated = updated.Edit(path, values.Get(old.Outputs, path))
		}
	}
	return updated
}

// Confirm explains each forced update that the fresh outputs do not bear out.
func (p *Policy) Confirm(ctx context.Context, r Resource, plan Plan, fresh record.State, provider Provider) ([]string, error) {
	// The provider may compare inputs, so it is given the new ones and the outputs have to speak.
	fresh.Inputs = plan.Question.News
	d := p.draftOf(r, fresh)
	d.asker = &asker{Provider: provider}
	d, err := d.through(ctx, dropping(draft.unchanged), dropping(draft.same), dropping(draft.keep), dropping(draft.unproven))
	if err != nil {
		return nil, err
	}
	answer, err := d.asker.ask(ctx, d.question())
	if err != nil {
		return nil, err
	}
	var failures []string
	for _, v := range plan.forced {
		confirmed, err := d.confirmed(v.cause, answer)
		if err != nil {
			return nil, err
		}
		if now := values.Get(fresh.Outputs, v.cause.OutputPath); !confirmed {
			failures = append(failures, v.about.Unconfirmed(!values.Alike(now, v.cause.OldOutput) && !values.Empty(now)))
		}
	}
	return failures, nil
}

func (d draft) confirmed(forced values.Difference, answer Answer) (bool, error) {
	if isUnnamed(forced) {
		return !answer.Replace, nil
	}
	near := func(c values.Difference) bool { return values.Overlap(c.Path, forced.Path) }
	filledIn := func(c values.Difference) bool { return c.Unset() && len(c.Path) > len(forced.Path) }
	if d.state.Provider.DiffsOutputs {
		// The provider knows best which forms are equal, as with a hash. But it also takes an empty
		// output for a match where it has no way to read one, so the output must have moved.
		open := slices.DeleteFunc(d.deepest(answer.Changes), func(c values.Difference) bool { return d.isDecided(c.Path) || filledIn(c) })
		top := values.Unindexed(forced.Path)
		moved := len(top) < len(forced.Path) || !values.Alike(forced.OldOutput, values.Get(d.state.Outputs, top))
		visible := moved || !slices.ContainsFunc(d.differences, near)
		return !slices.ContainsFunc(open, near) && visible, nil
	}
	for _, c := range d.differences {
		if !near(c) || c.Shuffled || filledIn(c) {
			continue
		}
		if r, err := d.matcher().Same(c); r == nil || err != nil {
			return false, err
		}
	}
	// An input that is no output cannot be seen to have changed, and a renewal shows only in the answer.
	invisible := forced.OldOutput.IsNull() && forced.New.IsNull()
	stillDue := values.Equal(forced.OldOutput, forced.New) && forced.Unedited && answer.Replace
	return !invisible && !stillDue, nil
}

// PartlyApplied warns of the forced properties that a failed update did change, if any. To put those
// back is a change of its own, which would replace the resource.
func (p Plan) PartlyApplied(fresh record.State) []string {
	applied := slices.DeleteFunc(causesOf(p.forced), func(c values.Difference) bool {
		return values.Alike(c.OldOutput, values.Get(fresh.Outputs, c.OutputPath))
	})
	if len(applied) == 0 {
		return nil
	}
	return []string{"holdfast: the cloud has already changed " + explain.Names(applied) + ". If you undo that too, keep " +
		"the update in place allowed for that run, or the resource will be replaced."}
}
