// Package decide works out what becomes of a replacement that a provider asks for: it finds the causes,
// drops those that have a reason, and gives the rest a verdict. [Policy.Decide] has the order. Nothing
// here knows of gRPC or Terraform; a decision asks its questions through [Provider].
package decide

import (
	"context"
	"slices"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// Decide works out what becomes of the provider's first answer for a resource. A replacement that the provider
// did not ask for has no causes to weigh, and goes to [Policy.RefuseEngineReplacement] instead.
func (p *Policy) Decide(ctx context.Context, r Resource, first Answer, provider Provider) (Plan, error) {
	d, err := p.newDraft(r, first, provider).through(ctx,
		// First the reasons why a cause is no change,
		dropping(draft.unchanged),
		dropping(draft.same),
		draft.readLive, // stale and address
		draft.grown,
		draft.adopt,
		// then the verdicts on what is real.
		dropping(draft.keep),
		dropping(draft.unproven),
		judging(draft.update, draft.deny, draft.replace),
	)
	if err != nil {
		return Plan{}, err
	}
	// Then the changes that need no replacement.
	if d, err = d.refuseUnconfirmable(ctx).keepUpdates(ctx); err != nil {
		return Plan{}, err
	}
	plan, err := d.conclude(ctx)
	if err != nil {
		return Plan{}, err
	}
	wipes, err := d.wipes(ctx, plan)
	if err != nil {
		return Plan{}, err
	}
	// For the resource as a whole, one deny wins over everything, and otherwise one replace.
	return d.adoptingAlone(d.withWipes(plan, first, wipes).overruledBy(rules.Deny, rules.Replace))
}

// ForRefresh drops only the causes that the record shows to be no change. It is for the diff that a
// refresh displays, which would otherwise show each respelled value as drift on every run.
func (p *Policy) ForRefresh(ctx context.Context, r Resource, first Answer, provider Provider) (Answer, error) {
	d := p.newDraft(r, first, provider)
	d.rules = nil
	d, err := d.through(ctx, dropping(draft.unchanged))
	if err != nil {
		return Answer{}, err
	}
	return d.asker.ask(ctx, d.question())
}

// A stage is given the causes that are still open. If it can do something about them, it returns the next
// draft, and otherwise nil.
type stage func(d draft, ctx context.Context, causes []values.Difference) (*draft, error)

// dropping makes a stage of a test that says how to drop one cause, or returns nil.
func dropping(test func(draft, values.Difference) (*drop, error)) stage {
	return func(d draft, _ context.Context, causes []values.Difference) (*draft, error) {
		var drops []drop
		for _, c := range causes {
			found, err := test(d, c)
			if err != nil {
				return nil, err
			}
			if found != nil {
				drops = append(drops, *found)
			}
		}
		if drops == nil {
			return nil, nil
		}
		return new(d.withDrops(slices.Concat(d.drops, drops))), nil
	}
}

// through takes the causes through the stages. Whenever one acts, the provider is asked again and the
// order starts over: one cause can hide another, so none is ever just subtracted from an answer.
func (d draft) through(ctx context.Context, stages ...stage) (draft, error) {
	for {
		causes, next, err := d.causes(ctx)
		for _, s := range stages {
			if len(causes) > 0 && next == nil && err == nil {
				next, err = s(d, ctx, causes)
			}
		}
		if next == nil && err == nil {
			next, err = d.withdrawRejected(ctx)
		}
		if next == nil || err != nil {
			return d, err
		}
		d = *next
	}
}
