package policy

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// Concerns reports whether there can be anything to decide about the provider's answer.
func (p *Policy) Concerns(urn resource.URN, first Answer) bool {
	if first.Replace || len(first.Changes) == 0 {
		return first.Replace
	}
	d := &p.config.Declarations
	return anyOverlaps(d.destructive, urn, nil) || anyOverlaps(d.blank, urn, nil) ||
		slices.ContainsFunc(p.index.of(urn), func(one *rule) bool { return one.then != Same && one.property != nil })
}

// Decide works out what becomes of the provider's first answer for a resource.
func (p *Policy) Decide(ctx context.Context, r Resource, first Answer, provider Provider) (Plan, error) {
	h := p.newHearing(r, first, provider)
	err := h.hear(ctx,
		// First the reasons why a cause is no change,
		each(h.unchanged),
		each(h.same),
		h.lookAtCloud, // stale and address
		h.adoption,
		// then the verdicts on what is real.
		each(h.keep),
		each(h.unproven),
		h.judge, // update, deny or replace
	)
	if err == nil {
		err = h.keepUpdates(ctx)
	}
	if err != nil {
		return Plan{}, err
	}
	return h.conclude(ctx)
}

// Quieten drops only the causes that the record shows to be no change. It is for the diff that a
// refresh displays, which would otherwise show each respelled value as drift on every run.
func (p *Policy) Quieten(ctx context.Context, r Resource, first Answer, provider Provider) (Answer, error) {
	h := p.newHearing(r, first, provider)
	h.rules = nil
	if err := h.hear(ctx, each(h.unchanged)); err != nil {
		return Answer{}, err
	}
	return h.answer(ctx, false)
}

// A stage acts on the causes that it can, and reports whether there were any.
type stage func(ctx context.Context, causes []values.Difference) (acted bool, err error)

func each(act func(values.Difference) (bool, error)) stage {
	return func(_ context.Context, causes []values.Difference) (bool, error) {
		some := false
		for _, c := range causes {
			acted, err := act(c)
			if err != nil {
				return false, err
			}
			some = some || acted
		}
		return some, nil
	}
}

// hear takes the causes through the stages. Whenever one acts, the provider is asked again and the
// order starts over: one cause can hide another, so none is ever just subtracted from an answer.
func (h *hearing) hear(ctx context.Context, stages ...stage) error {
	for acted := true; acted; {
		causes, err := h.causes(ctx)
		if err != nil || len(causes) == 0 {
			return err
		}
		for _, s := range stages {
			if acted, err = s(ctx, causes); err != nil {
				return err
			}
			if acted {
				break
			}
		}
	}
	return nil
}
