// Package decide works out what becomes of a replacement that a provider asks for: it finds the causes,
// drops those that have a reason, and gives the rest a verdict. [Policy.Decide] has the order. Nothing
// here knows of gRPC or Terraform; a decision asks its questions through [Provider].
package decide

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// Decide works out what becomes of the provider's first answer for a resource. A replacement that the provider
// did not ask for has no causes to weigh, and goes to [Policy.RefuseEngineReplacement] instead.
func (p *Policy) Decide(ctx context.Context, r Resource, first Answer, provider Provider) (Plan, error) {
	d, err := p.newDraft(r, first, provider).through(ctx,
		// First the reasons why a cause is no change,
		stageDropping(draft.unchanged),
		stageDropping(draft.same),
		draft.readLiveAndRestart, // stale and address
		draft.grown,
		draft.adopt,
		// then the verdicts on what is real.
		stageDropping(draft.keep),
		stageDropping(draft.unproven),
		stageJudging(draft.update, draft.deny, draft.replace),
	)
	if err != nil {
		return Plan{}, err
	}
	// Then the changes that need no replacement.
	if d, err = d.refuseUnconfirmable(ctx).keepUpdates(ctx); err != nil {
		return Plan{}, err
	}
	plan, err := d.toPlan(ctx)
	if err != nil {
		return Plan{}, err
	}
	wipes, err := d.wipes(ctx, plan)
	if err != nil {
		return Plan{}, err
	}
	// For the resource as a whole, one deny wins over everything, and otherwise one replace.
	return d.adoptingAlone(d.withWipes(plan, first, wipes).onlyFirstOutcomeOf(rules.Deny, rules.Replace))
}

// ForRefresh drops only the causes that the record shows to be no change. It is for the diff that a
// refresh displays, which would otherwise show each respelled value as drift on every run.
func (p *Policy) ForRefresh(ctx context.Context, r Resource, first Answer, provider Provider) (Answer, error) {
	d := p.newDraft(r, first, provider)
	d.rules = nil
	d, err := d.through(ctx, stageDropping(draft.unchanged))
	if err != nil {
		return Answer{}, err
	}
	return d.asker.ask(ctx, d.questionWithout())
}

// A stage is given the causes that are still open. If it can do something about them, it returns the next
// draft, and otherwise nil.
type stage func(d draft, ctx context.Context, causes []values.Difference) (*draft, error)

func stageDropping(test func(draft, values.Difference) (*drop, error)) stage {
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

// A draft is the decision about one resource, as far as it has come. It is a value: a stage returns
// another, and changes nothing that this one holds.
type draft struct {
	draftInputs

	// state is the stored state or a fresher one, and differences are where the program departs from it.
	state       record.State
	differences []values.Difference

	drops    []drop
	verdicts []verdict
	// undroppable holds the causes that the provider went on naming when they were dropped. They are real.
	undroppable []resource.PropertyPath

	live    liveRead
	adopted []values.Difference
}

type draftInputs struct {
	*Policy
	Resource
	rules []*rules.Rule
	asker *asker
}

type drop struct {
	cause   values.Difference
	message explain.Message
	// A drop offers the stored output as the input. Unlike IgnoreChanges, that works inside sets and on native
	// providers, and leaves standing a replacement that does not come from the input's value. With ignore, it
	// passes the stored input and adds the path to IgnoreChanges, for outputs that are no valid input, such
	// as a hash. mayIgnore allows that, should the offer fail.
	ignore, mayIgnore bool
}

// A verdict is for a real cause. That is set aside only to see what lies behind it.
type verdict struct {
	cause       values.Difference
	message     explain.Message
	about       explain.Cause
	requestedBy string
	recipe      *rules.Rule
}

func causesOf(verdicts []verdict) []values.Difference {
	return slice.Map(verdicts, func(v verdict) values.Difference { return v.cause })
}

func pathsOf(verdicts []verdict) []resource.PropertyPath {
	return slice.Map(verdicts, func(v verdict) resource.PropertyPath { return v.cause.Path })
}

func (p *Policy) draftWithoutProvider(r Resource, s record.State) draft {
	return draft{draftInputs: draftInputs{Policy: p, Resource: r, rules: p.Judge.Rules.RulesFor(r.URN)}}.from(s)
}

func (p *Policy) newDraft(r Resource, first Answer, provider Provider) draft {
	d := p.draftWithoutProvider(r, r.State)
	d.asker = &asker{Provider: provider, questions: []Question{d.questionWithout()}, answers: []Answer{first}}
	return d
}

func (d draft) from(s record.State) draft {
	d.state, d.differences = s, values.Differences(d.State.Inputs, s.Outputs, d.News)
	d.drops, d.verdicts, d.undroppable = nil, nil, nil
	return d
}

// withDrops withdraws the verdicts. The bridge blames every ForceNew change once anything needs a
// replacement, so with other causes gone, theirs may turn out to be no causes at all.
func (d draft) withDrops(drops []drop) draft {
	d.drops, d.verdicts = drops, nil
	return d
}

func (d draft) decided() []resource.PropertyPath {
	return append(slice.Map(d.drops, func(one drop) resource.PropertyPath { return one.cause.Path }), pathsOf(d.verdicts)...)
}

func (d draft) isDecided(path resource.PropertyPath) bool {
	return slices.ContainsFunc(d.drops, func(one drop) bool { return values.Within(path, one.cause.Path) }) ||
		slices.ContainsFunc(d.verdicts, func(v verdict) bool { return values.Within(path, v.cause.Path) })
}

func (d draft) isUndroppable(c values.Difference) bool {
	return slices.ContainsFunc(d.undroppable, func(path resource.PropertyPath) bool { return slices.Equal(path, c.Path) })
}

func (d draft) at(path resource.PropertyPath) values.Difference {
	return values.DifferenceAt(d.State.Inputs, d.state.Outputs, d.News, path)
}

func (d draft) matcher() rules.Matcher {
	return rules.Matcher{Rules: d.rules, Inputs: d.State.Inputs, Olds: d.state.Outputs, News: d.News, InSet: d.inSetOrNil(d.URN)}
}
