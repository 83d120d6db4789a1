package decide

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

type Resource struct {
	URN            resource.URN
	ID             string
	State          record.State
	News           resource.PropertyMap
	IgnoredExactly []resource.PropertyPath

	KeptByCheck []explain.Message
}

type Plan struct {
	Messages []explain.Message
	// Question is the engine's own with the dropped causes taken out, and Answer the provider's to it.
	Question          Question
	Answer            Answer
	StalePaths        []resource.PropertyPath
	PromotedToReplace []resource.PropertyPath

	forced  []verdict
	adopted []values.Difference
}

func (p Plan) Has(outcome rules.Outcome) bool {
	return slices.ContainsFunc(p.Messages, func(m explain.Message) bool { return m.Outcome == outcome })
}

func (p Plan) HasUnconfirmedAdoptions() bool { return len(p.adopted) > 0 }

func (p Plan) Forced() []resource.PropertyPath { return pathsOf(p.forced) }

func (p Plan) ForcedCauses() []values.Difference { return causesOf(p.forced) }

func (p Plan) Describe() string {
	if len(p.forced) == 0 {
		return "the update"
	}
	return "the update in place of " + explain.Names(causesOf(p.forced))
}

func (p Plan) InPlaceRefusedForCascade() []explain.Message {
	var refused []explain.Message
	for _, v := range p.forced {
		if v.cause.New.ContainsUnknowns() {
			refused = append(refused, v.about.InPlaceInCascade())
		}
	}
	return refused
}

func (p Plan) InPlaceRefusedByStockPlugin() []explain.Message {
	return slice.Map(p.forced, func(v verdict) explain.Message {
		v.about.Obstacle = rules.Stock
		return v.about.Obstructed(v.requestedBy)
	})
}

func (d draft) toPlan(ctx context.Context) (Plan, error) {
	answer, err := d.asker.ask(ctx, d.questionWithout())
	if err != nil {
		return Plan{}, err
	}
	if answer.rejectedOurQuestion != nil {
		return Plan{}, fmt.Errorf("the provider rejects the program's inputs with the kept values in them: %w", answer.rejectedOurQuestion)
	}
	// An adoption that left the state as it was comes back as unchanged, which would say it twice.
	told := d
	told.drops = slices.DeleteFunc(slices.Clone(d.drops), func(one drop) bool {
		return one.message.Outcome == rules.Unchanged &&
			slices.ContainsFunc(d.adopted, func(c values.Difference) bool { return values.Within(one.cause.Path, c.Path) })
	})
	plan := told.withReasonsForFresherState(Plan{Question: d.questionWithout(), Answer: answer})
	for _, one := range told.drops {
		plan.Messages = append(plan.Messages, one.message)
		// The engine stores an edited input even if nothing is updated, and only an update can write the record.
		if c := one.cause; !values.Equal(c.OldInput, c.New) {
			var was bool
			plan.Question.State.Record, was = plan.Question.State.Record.Unsettle(c.OutputPath)
			if was {
				plan.StalePaths = append(plan.StalePaths, c.Path)
			}
		}
	}
	for _, v := range d.verdicts {
		plan.Messages = append(plan.Messages, v.message)
		if v.message.Outcome == rules.Update {
			plan.forced = append(plan.forced, v)
		}
	}
	for _, c := range withoutServerFilled(d.deepestDifferences(answer.Changes)) {
		if plan, err = told.withPlainUpdate(plan, c); err != nil {
			return Plan{}, err
		}
	}
	return d.withPassedOver(plan), nil
}

func (p Plan) onlyFirstOutcomeOf(outcomes ...rules.Outcome) Plan {
	if at := slices.IndexFunc(outcomes, p.Has); at >= 0 {
		p.Messages = slices.DeleteFunc(p.Messages, func(m explain.Message) bool { return m.Outcome != outcomes[at] })
	}
	p.Messages = explain.RemediesOnLastMessage(p.Messages)
	return p
}

func (d draft) withReasonsForFresherState(plan Plan) Plan {
	add := func(c values.Difference, m explain.Message) {
		plan.Messages, plan.StalePaths = append(plan.Messages, m), append(plan.StalePaths, c.Path)
	}
	decided := d.decided()
	cameBack := func(c values.Difference) bool {
		return slices.ContainsFunc(decided, func(path resource.PropertyPath) bool { return values.Overlap(path, c.Path) })
	}
	for _, c := range d.live.addressed {
		add(c, d.about(c).Address(d.declared.IsGlobal(d.URN)))
	}
	for _, c := range d.adopted {
		// A verdict on the array around it, which may be for another element, leaves the value in the state.
		if !slices.ContainsFunc(decided, func(path resource.PropertyPath) bool { return values.Within(path, c.Path) }) {
			add(c, d.about(c).Adopted(editsReportedValue(c)))
			plan.adopted = append(plan.adopted, c)
		}
	}
	remaining := d.deepestDifferences(plan.Answer.Changes)
	for _, c := range d.live.suspects {
		adopted := slices.ContainsFunc(d.adopted, func(a values.Difference) bool { return values.Overlap(a.Path, c.Path) })
		// One that is still the same change was only blamed for another cause's sake.
		bystander := len(decided) > 0 && slices.ContainsFunc(remaining, func(r values.Difference) bool {
			return slices.Equal(r.Path, c.Path) && values.Equal(r.OldOutput, c.OldOutput)
		})
		if !cameBack(c) && !adopted && !bystander {
			add(c, d.about(c).Stale())
		}
	}
	return plan
}

func (d draft) withPlainUpdate(plan Plan, c values.Difference) (Plan, error) {
	if d.isDecided(c.Path) {
		return plan, nil
	}
	r, err := d.rule(c)
	switch {
	case err != nil:
	case r.Is(rules.Deny) && !d.plainUpdate(c.Path).AllowedByPerson:
		plan.Messages = append(plan.Messages, d.about(c).DeniedUpdate(r))
	case r.Is(rules.Replace) && !d.Settings.Hatch.Covers(d.URN, c.Path):
		var v verdict
		v, err = d.firstVerdict(c, draft.deny, draft.replace)
		plan.Messages, plan.PromotedToReplace = append(plan.Messages, v.message), append(plan.PromotedToReplace, c.Path)
	}
	return plan, err
}
