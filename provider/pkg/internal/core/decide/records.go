package decide

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// Created returns the record for a resource that was just created from r.News. Whatever the provider
// objects to at once can only be the cloud's way of storing those inputs, and is settled. It warns where
// that way is declared to change the value.
func (p *Policy) Created(ctx context.Context, r Resource, first Answer, provider Provider) (_ record.Record, warnings []explain.Message, err error) {
	settled := record.New(record.Accepted)
	_, err = p.newDraft(r, first, provider).through(ctx,
		stageDropping(func(d draft, c values.Difference) (*drop, error) {
			if namesNoProperty(c) || d.isUndroppable(c) {
				return nil, nil
			}
			if same, err := d.matcher().Same(c); err == nil && same != nil && same.Warn && same.Conditional() {
				warnings = append(warnings, d.sameBy(same, c))
			}
			// Dropped as a later run will drop it, so that the same causes come to light behind it.
			settled = settled.WithStatus(c.OutputPath, record.Settled)
			return &drop{cause: c, mayIgnore: c.OldOutput.IsNull()}, nil
		}),
		func(d draft, _ context.Context, causes []values.Difference) (*draft, error) {
			for _, c := range causes {
				d.verdicts = append(slices.Clip(d.verdicts), verdict{cause: c})
			}
			return &d, nil
		})
	return settled, warnings, err
}

func (p Plan) Updated(r Resource, outputs resource.PropertyMap, succeeded bool) record.State {
	return p.settle(r, p.Question.State.AfterUpdate(outputs), succeeded)
}

func (p *Policy) UpdatedAndReadBack(r Resource, plan Plan, outputs resource.PropertyMap, succeeded bool) record.State {
	next, _ := p.afterRead(r.URN, plan.Question.State, outputs)
	return plan.settle(r, next, succeeded)
}

func (p Plan) settle(r Resource, next record.State, succeeded bool) record.State {
	if !succeeded {
		return next
	}
	outputs := next.Outputs
	// A block that this update added starts afresh, as after a Create.
	for _, path := range values.AddedBlocks(r.State.Inputs, outputs, r.News) {
		next.Record = next.Record.WithStatus(path, record.Accepted)
	}
	for _, c := range values.Differences(r.State.Inputs, outputs, r.News) {
		// What had moved before the update is not the cloud's answer to it.
		drifted := !values.Indexed(c.OutputPath) && p.Question.State.Record.Of(c.OutputPath) == record.Moved &&
			!values.Empty(values.Get(p.Question.State.Outputs, c.OutputPath))
		arrays := c.OldOutput.IsArray() && c.New.IsArray() // Their elements speak for themselves.
		if !arrays && !values.Equal(c.OldInput, c.New) {
			next.Record, _ = next.Record.Unsettle(c.OutputPath)
		}
		if c.InAddedBlock && c.StaysUnset() && !drifted {
			next.Record = next.Record.WithStatus(c.OutputPath, record.Settled)
		}
		for _, adopted := range p.adopted {
			if values.Within(c.Path, adopted.Path) {
				next.Record = withAdopted(next.Record, c.OutputPath, adopted)
			}
		}
	}
	return next
}

// Refreshed returns the state to store after a refresh. The bridge overwrites each input with its
// output, after which a respelled value would look edited. An input whose output did not move is kept,
// and so is a list that has only gained elements.
// https://github.com/pulumi/pulumi-terraform-bridge/blob/v3.133.0/pkg/tfbridge/schema.go#L2012
func (p *Policy) Refreshed(urn resource.URN, before, after record.State) record.State {
	next, moved := p.afterRead(urn, before, after.Outputs)
	next.Inputs = before.Inputs
	for _, c := range values.Differences(before.Inputs, after.Outputs, before.Inputs) {
		if c.StoredInOtherOrder || c.HasMoreOutputElements() || c.New.IsNull() || p.declared.IsUnresolvedValue(urn, c.Path, c.OldOutput) ||
			!slices.ContainsFunc(moved, func(path resource.PropertyPath) bool { return values.Overlap(path, c.OutputPath) }) {
			continue
		}
		// The bridge goes by position, which in a set takes an element's values from another.
		if whole := values.Unindexed(c.Path); len(whole) == len(c.Path) || !values.IsScalar(c.OldOutput) {
			next.Inputs = values.Restore(next.Inputs, after.Inputs, whole)
		} else {
			next.Inputs = values.Set(next.Inputs, c.Path, values.Get(after.Outputs, c.OutputPath))
		}
	}
	// All that needs no keeping stays as the provider gave it, with its marks on secrets and defaults.
	kept := next.Inputs
	next.Inputs = after.Inputs
	for _, step := range values.KeysAndIndexes(resource.NewProperty(kept)) {
		if path := (resource.PropertyPath{step}); !values.Equal(values.Get(kept, path), values.Get(after.Inputs, path)) {
			next.Inputs = values.Restore(next.Inputs, kept, path)
			if values.Get(after.Outputs, path).ContainsSecrets() {
				next.Inputs = values.Set(next.Inputs, path, resource.MakeSecret(values.Plain(values.Get(kept, path))))
			}
		}
	}
	return next
}

func (p *Policy) afterRead(urn resource.URN, before record.State, outputs resource.PropertyMap) (record.State, []resource.PropertyPath) {
	return before.AfterRead(outputs, func(path resource.PropertyPath) bool {
		if p.config.InSet != nil {
			return p.config.InSet(string(urn.Type()), path)
		}
		// Without the provider's own schema, allow only for what a server fills in.
		return values.Empty(values.Get(before.Outputs, path))
	})
}

func (p *Policy) AfterRead(urn resource.URN, before, read record.State) record.State {
	next, _ := p.afterRead(urn, before, read.Outputs)
	next.Provider = read.Provider
	if !read.Provider.DiffsOutputs {
		next.Inputs = read.Inputs // what it compares with
	}
	return next
}

// NeedsReadBack reports whether a successful update cannot be taken at its word: if it was forced, or
// if an ignored value changed all the same, as a null that has a default does.
func (p Plan) NeedsReadBack(outputs resource.PropertyMap) bool {
	return len(p.forced) > 0 || slices.ContainsFunc(p.Question.AlsoIgnore, func(path resource.PropertyPath) bool {
		return !values.EqualOrBothEmpty(values.Get(p.Question.State.Outputs, path), values.Get(outputs, path))
	})
}

// ReadBackFrom returns the state from which to read back an update. Read returns as it is whatever the
// cloud does not report, so the old values go back first: the forced ones, or all if the update failed.
func (p Plan) ReadBackFrom(updated record.State, succeeded bool) record.State {
	old := p.Question.State
	if !old.Provider.ReadsOverOutputs && !updated.Provider.ReadsOverOutputs {
		return old // the provider may keep its own copy of the inputs in the outputs
	}
	paths := p.Answer.Changes
	if succeeded {
		paths = p.Forced()
	}
	for _, path := range slices.Concat(paths, p.Question.AlsoIgnore) {
		path = values.Unindexed(path)
		if len(path) == 1 || !succeeded {
			updated = updated.Revert(old, path[0])
		} else {
			updated = updated.Edit(path, values.Get(old.Outputs, path))
		}
	}
	return updated
}

func (p *Policy) UnconfirmedUpdates(ctx context.Context, r Resource, plan Plan, fresh record.State, provider Provider) ([]string, error) {
	// The provider may compare inputs, so it is given the new ones and the outputs have to speak.
	fresh.Inputs = plan.Question.News
	d := p.draftWithoutProvider(r, fresh)
	d.asker = &asker{Provider: provider}
	d, err := d.through(ctx, stageDropping(draft.unchanged), stageDropping(draft.same), stageDropping(draft.keep), stageDropping(draft.unproven))
	if err != nil {
		return nil, err
	}
	answer, err := d.asker.ask(ctx, d.questionWithout())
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
			failures = append(failures, v.about.Unconfirmed(!values.EqualOrBothEmpty(now, v.cause.OldOutput) && !values.Empty(now)))
		}
	}
	return failures, nil
}

func (d draft) confirmed(forced values.Difference, answer Answer) (bool, error) {
	if namesNoProperty(forced) {
		return !answer.Replace, nil
	}
	near := func(c values.Difference) bool { return values.Overlap(c.Path, forced.Path) }
	filledIn := func(c values.Difference) bool { return c.StaysUnset() && len(c.Path) > len(forced.Path) }
	if d.state.Provider.DiffsOutputs {
		// The provider knows best which forms are equal, as with a hash. But it also takes an empty
		// output for a match where it has no way to read one, so the output must have moved.
		open := slices.DeleteFunc(d.deepestDifferences(answer.Changes), func(c values.Difference) bool { return d.isDecided(c.Path) || filledIn(c) })
		top := values.Unindexed(forced.Path)
		moved := len(top) < len(forced.Path) || !values.EqualOrBothEmpty(forced.OldOutput, values.Get(d.state.Outputs, top))
		visible := moved || !slices.ContainsFunc(d.differences, near)
		return !slices.ContainsFunc(open, near) && visible, nil
	}
	for _, c := range d.differences {
		if !near(c) || c.StoredInOtherOrder || filledIn(c) {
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
		return values.EqualOrBothEmpty(c.OldOutput, values.Get(fresh.Outputs, c.OutputPath))
	})
	if len(applied) == 0 {
		return nil
	}
	return []string{"holdfast: the cloud has already changed " + explain.Names(applied) + ". If you undo that too, keep " +
		"the update in place allowed for that run, or the resource will be replaced."}
}
