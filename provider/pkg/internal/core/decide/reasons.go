package decide

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// mayHaveReason reports whether a reason, or unproven, may apply to the cause at all.
func (d draft) mayHaveReason(c values.Difference) (bool, error) {
	if isUnnamed(c) || c.New.ContainsUnknowns() {
		return false, nil
	}
	r, err := d.rule(c)
	return err == nil && !r.Is(rules.Replace), err
}

func (d draft) rule(c values.Difference) (*rules.Rule, error) { return d.matcher().Verdict(c) }

// droppable is mayHaveReason, for a cause that has not stayed through being dropped.
func (d draft) droppable(c values.Difference) (bool, error) {
	if d.hasStayed(c) {
		return false, nil
	}
	return d.mayHaveReason(c)
}

// wentBlank reports whether Read could not resolve a value that the program still sets. A refresh by
// the stock provider blanks the stored input too.
func (d draft) wentBlank(c values.Difference) bool {
	return !d.live.gone && !c.OldOutput.IsNull() && d.declared.IsBlank(d.URN, c.Path, c.OldOutput) && !values.Empty(c.New) &&
		(c.Unedited || c.OldInput.IsString() && values.Equal(c.OldInput, c.OldOutput))
}

func (d draft) unchanged(c values.Difference) (*drop, error) {
	blank := d.wentBlank(c)
	explained := blank || d.state.Record.Of(c.OutputPath) == record.Settled
	if !c.Unedited || d.live.gone || !explained {
		return nil, nil
	}
	if ok, err := d.droppable(c); !ok {
		return nil, err
	}
	// With no output to offer, the provider would put its default there.
	found := &drop{cause: c, mayIgnore: c.OldOutput.IsNull()}
	same, err := d.matcher().Same(c)
	switch about := d.about(c); {
	case blank:
		found.message = about.Blank()
	case c.New.IsNull():
		found.message = about.ServerFilled()
	case same != nil && same.Warn && err == nil:
		found.message = d.sameBy(same, c)
	case values.Empty(c.OldOutput) && (same == nil || err != nil):
		adopted := d.state.Record.Adopted(c.OutputPath)
		if !adopted && d.Settings.Adopt.Covers(d.URN, c.Path) {
			return nil, nil // The user is following the warning's advice.
		}
		found.message = about.Unreported(adopted)
	default:
		found.message = about.Respelled()
	}
	return found, nil
}

// grown drops a list to which only the cloud has added, as when a disk is attached by a resource of its own. The provider
// must show that the program's own elements are all there, and that it lets the cloud fill a list that is not set.
func (d draft) grown(ctx context.Context, causes []values.Difference) (*draft, error) {
	for _, c := range causes {
		if !c.Unedited || !c.Shrinks() || values.Indexed(c.Path) || values.Empty(c.New) || !d.state.Provider.DiffsOutputs || d.live.gone {
			continue
		}
		only, unset := d.question(), d.question()
		only.State = only.State.Edit(c.OutputPath, c.Counterparts())
		unset.News = values.Set(unset.News, c.Path, resource.NewNullProperty())
		harmless, err := d.droppable(c)
		for _, q := range []Question{unset, only} {
			if harmless && err == nil {
				var a Answer
				a, err = d.asker.ask(ctx, q)
				harmless = a.rejection == nil && !a.touches(c.Path)
			}
		}
		if harmless || err != nil {
			return new(d.alsoDropping(drop{cause: c, message: d.about(c).Grown(), mayIgnore: true})), err
		}
	}
	return nil, nil
}

func (d draft) same(c values.Difference) (*drop, error) {
	if ok, err := d.droppable(c); !ok {
		return nil, err
	}
	r, err := d.matcher().Same(c)
	if r == nil || err != nil {
		return nil, err
	}
	// If the input has not changed and the rule compares values, a cause that stays is not about them.
	return &drop{cause: c, message: d.sameBy(r, c), mayIgnore: !c.Unedited || !r.Conditional() || values.Empty(c.OldOutput)}, nil
}

func (d draft) sameBy(r *rules.Rule, c values.Difference) explain.Message {
	if r.Warn {
		return d.about(c).PassedOver(r, r.Conditional())
	}
	return d.about(c).Same(r)
}

// withPassedOver goes on warning of what a same rule has passed over. The engine stores the new input in that run,
// and a provider that compares inputs then has nothing more to say.
func (d draft) withPassedOver(plan Plan) Plan {
	for _, c := range d.differences {
		if d.state.Provider.DiffsOutputs || !c.Unedited || c.Unset() || d.isDecided(c.Path) || plan.Answer.touches(c.Path) {
			continue
		}
		if r, err := d.matcher().Same(c); err == nil && r != nil && r.Warn {
			plan.Messages = append(plan.Messages, d.sameBy(r, c))
		}
	}
	return plan
}

// unproven keeps the resource where the input is unchanged, and the record can say neither that the
// output is the cloud's answer to it nor that it has moved.
func (d draft) unproven(c values.Difference) (*drop, error) {
	if ok, err := d.droppable(c); !ok || d.live.gone {
		return nil, err
	}
	if d.wentBlank(c) {
		return &drop{cause: c, message: d.about(c).UnprovenBlank()}, nil
	}
	// A scalar that is missing from an array leaves the array, and that is the output.
	missingScalar := values.IsElement(c.OutputPath) && !c.New.IsObject()
	if hasOutput := missingScalar || !c.OldOutput.IsNull(); !c.Unedited || !hasOutput {
		return nil, nil
	}
	switch d.state.Record.Of(c.OutputPath) {
	case record.Absent:
		// A default that never matches the output is how some providers ask to look at a file again.
		if len(c.Path) == 1 && values.Defaulted(d.News, c.Path) {
			return nil, nil
		}
	case record.Accepted:
		// The provider once had no objection to this very input and output. Unless it has merely begun
		// to mind a value that the server fills in, what it minds now lies outside them.
		if !c.Unset() {
			return nil, nil
		}
	default:
		return nil, nil
	}
	return &drop{cause: c, message: d.about(c).Unproven(d.State.CanHoldRecord() || d.state.CanHoldRecord())}, nil
}
