package decide

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

func (d draft) mayHaveReason(c values.Difference) (bool, error) {
	if namesNoProperty(c) || c.New.ContainsUnknowns() {
		return false, nil
	}
	r, err := d.rule(c)
	return err == nil && !r.Is(rules.Replace), err
}

func (d draft) rule(c values.Difference) (*rules.Rule, error) { return d.matcher().FirstVerdictRule(c) }

func (d draft) droppable(c values.Difference) (bool, error) {
	if d.isUndroppable(c) {
		return false, nil
	}
	return d.mayHaveReason(c)
}

// wentBlank reports whether Read could not resolve a value that the program still sets. A refresh by
// the stock provider blanks the stored input too.
func (d draft) wentBlank(c values.Difference) bool {
	return !d.live.gone && !c.OldOutput.IsNull() && d.declared.IsUnresolvedValue(d.URN, c.Path, c.OldOutput) && !values.Empty(c.New) &&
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
		found.message = about.NamesDeletedThing()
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
		hasMore := c.Unedited && c.HasMoreOutputElements() && !values.Indexed(c.Path) && !values.Empty(c.New)
		unmoved := d.state.Record.Of(c.OutputPath) == record.Accepted
		if !hasMore || unmoved || !d.state.Provider.DiffsOutputs || d.live.gone {
			continue
		}
		only, unset := d.questionWithout(), d.questionWithout()
		only.State = only.State.Edit(c.OutputPath, c.OutputElementsAlsoInNew())
		unset.News = values.Set(unset.News, c.Path, resource.NewNullProperty())
		harmless, err := d.droppable(c)
		for _, q := range []Question{unset, only} {
			if harmless && err == nil {
				var a Answer
				a, err = d.asker.ask(ctx, q)
				harmless = a.rejectedOurQuestion == nil && !a.touches(c.Path)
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
		if d.state.Provider.DiffsOutputs || !c.Unedited || c.StaysUnset() || d.isDecided(c.Path) || plan.Answer.touches(c.Path) {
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
		return &drop{cause: c, message: d.about(c).ErasedByStockRefresh()}, nil
	}
	// A scalar that is missing from an array leaves the array, and that is the output.
	missingScalar := values.IsElement(c.OutputPath) && !c.New.IsObject()
	if hasOutput := missingScalar || !c.OldOutput.IsNull(); !c.Unedited || !hasOutput {
		return nil, nil
	}
	switch d.state.Record.Of(c.OutputPath) {
	case record.Absent:
		// A default that never matches the output is how some providers ask to look at a file again.
		if len(c.Path) == 1 && values.IsProviderDefault(d.News, c.Path) {
			return nil, nil
		}
	case record.Accepted:
		// The provider once had no objection to this very input and output. Unless it has merely begun
		// to mind a value that the server fills in, what it minds now lies outside them.
		if !c.StaysUnset() {
			return nil, nil
		}
	default:
		return nil, nil
	}
	return &drop{cause: c, message: d.about(c).Unproven(d.State.CanHoldRecord() || d.state.CanHoldRecord())}, nil
}

// adopt writes the values that the user vouches for into the state, as state surgery would, and begins
// again from there.
func (d draft) adopt(ctx context.Context, causes []values.Difference) (*draft, error) {
	next, adopted := d.state, slices.Clip(d.adopted)
	var planned resource.PropertyMap
	// An array that lost elements is adopted whole, and so comes before those that it kept.
	causes = slices.Clone(causes)
	slices.SortStableFunc(causes, func(a, b values.Difference) int { return len(a.Path) - len(b.Path) })
	for _, c := range causes {
		if slices.ContainsFunc(adopted, func(a values.Difference) bool { return values.Within(c.Path, a.Path) }) {
			continue
		}
		ok, err := d.mayAdopt(ctx, c)
		if err != nil {
			return nil, err
		}
		if !ok {
			continue
		}
		adopted, next.Record = append(adopted, c), withAdopted(next.Record, c.OutputPath, c)
		if d.mayIdentifyObject(c) && !editsReportedValue(c) && !values.Empty(c.OldOutput) {
			continue // only respelled: the state must go on pointing where it does
		}
		if planned == nil {
			if planned, err = d.asker.Planned(ctx, d.News); err != nil {
				return nil, err
			}
		}
		v := values.Get(d.News, c.Path)
		// The provider may store a text as a hash, and has its own default for a value that nobody has set.
		stored := values.Get(planned, c.Path)
		hashed, defaulted := c.New.IsString() && !values.Empty(stored), c.New.IsNull() && c.OldOutput.IsNull()
		providerDecides := hashed || defaulted
		if providerDecides && !stored.ContainsUnknowns() && !values.Indexed(c.Path) {
			v = stored
		}
		next = next.Edit(c.OutputPath, v)
		next.Inputs = values.Set(next.Inputs, c.Path, values.Get(d.News, c.Path))
	}
	if len(adopted) == len(d.adopted) {
		return nil, nil
	}
	d.adopted = adopted
	return new(d.from(next)), nil
}

func (d draft) mayAdopt(ctx context.Context, c values.Difference) (bool, error) {
	ok, err := d.mayHaveReason(c)
	switch {
	case err != nil || !ok || d.live.gone || !d.Settings.Adopt.Covers(d.URN, c.Path) || d.adoptionAimsAtOtherObject(c):
		return false, err
	case d.readdresses(c):
		return d.sameObjectUnder(ctx, c)
	}
	return true, nil
}

func editsReportedValue(c values.Difference) bool { return !c.Unedited && !values.Empty(c.OldOutput) }

// withAdopted does not settle what is contradicted. That is how a real change looks, so it stays
// unproven until the user has seen the warning and adopts it again.
func withAdopted(r record.Record, path resource.PropertyPath, adopted values.Difference) record.Record {
	if editsReportedValue(adopted) {
		return r.WithStatus(path, record.Absent)
	}
	return r.Adopt(path)
}

func (d draft) mayIdentifyObject(c values.Difference) bool {
	return d.declared.IsLocator(d.URN, c.Path) || d.declared.IsIdentity(d.URN, d.ID, c)
}

func (d draft) readdresses(c values.Difference) bool {
	return d.mayIdentifyObject(c) && editsReportedValue(c)
}

func (d draft) adoptionAimsAtOtherObject(c values.Difference) bool {
	obstacle := d.declared.Obstacle(d.URN, d.ID, c)
	addresses := obstacle == rules.Locator || obstacle == rules.Identity
	return editsReportedValue(c) && addresses
}

// sameObjectUnder settles a guess from a property's name, by reading with the new value. The object is the same if the
// provider pays that no heed and reports the old one, or reports all else as it was.
func (d draft) sameObjectUnder(ctx context.Context, c values.Difference) (bool, error) {
	read, found, err := d.asker.Read(ctx, d.state.Edit(c.OutputPath, c.New))
	if err != nil {
		return false, fmt.Errorf("could not read the resource with the new %s, so nothing was adopted: %w", explain.Names([]values.Difference{c}), err)
	}
	ignored := values.Equal(c.OldOutput, values.Get(read.Outputs, c.OutputPath))
	elsewhere := func(other values.Difference) bool { return other.Path[0] != c.Path[0] }
	unmoved := ignored || !slices.ContainsFunc(values.Differences(nil, d.state.Outputs, read.Outputs), elsewhere)
	return found && unmoved, nil
}

// adoptingAlone keeps an update away from an adoption. Many providers send the whole object, or a whole set, and the
// adopted value would go with it. To send the old one instead would undo what the user vouches for.
func (d draft) adoptingAlone(plan Plan) (Plan, error) {
	if !plan.HasUnconfirmedAdoptions() || plan.Has(rules.Replace) || plan.Has(rules.Deny) {
		return plan, nil
	}
	others := withoutServerFilled(d.deepestDifferences(plan.Answer.Changes))
	// What the program did not edit, the user cannot undo. It can wait, if the provider will find it again.
	canWait := d.state.Provider.DiffsOutputs && len(plan.forced) == 0 && !plan.Has(rules.Destructive)
	for _, c := range others {
		newDefault := c.OldInput.IsNull() && values.IsProviderDefault(d.News, c.Path)
		edited := !c.Unedited && !newDefault
		if !canWait || edited {
			return Plan{}, explain.AdoptionBesideUpdate(d.URN, plan.adopted, others)
		}
		plan.Messages = append(plan.Messages, d.about(c).Postponed())
	}
	return plan, nil
}
