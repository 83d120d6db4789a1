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

// A Resource is one resource as the engine presents it: what is stored, and what the program asks for.
type Resource struct {
	URN   resource.URN
	ID    string
	State record.State
	News  resource.PropertyMap
	// Ignored has the paths in its ignoreChanges option that have no wildcard.
	Ignored []resource.PropertyPath

	// Kept is what [Policy.Keep] decided for it in this run, which the provider's answer no longer shows.
	Kept []explain.Message
}

type Plan struct {
	Messages []explain.Message
	// Question is the engine's own with the dropped causes taken out, and Answer the provider's to it.
	Question Question
	Answer   Answer
	// Rewritten lists the paths at which the stored state is out of date, and must be written.
	Rewritten []resource.PropertyPath
	// Promoted lists the plain updates that a rule turns into a replacement.
	Promoted []resource.PropertyPath

	forced  []verdict
	adopted []values.Difference
}

func (p Plan) Has(outcome rules.Outcome) bool {
	return slices.ContainsFunc(p.Messages, func(m explain.Message) bool { return m.Outcome == outcome })
}

// Adopts reports whether the state holds values that the user vouched for and no Read has seen.
func (p Plan) Adopts() bool { return len(p.adopted) > 0 }

func (p Plan) Forced() []resource.PropertyPath { return pathsOf(p.forced) }

func (p Plan) ForcedCauses() []values.Difference { return causesOf(p.forced) }

// Describe names the update for a message, with the properties that it forces.
func (p Plan) Describe() string {
	if len(p.forced) == 0 {
		return "the update"
	}
	return "the update in place of " + explain.Names(causesOf(p.forced))
}

// RefuseCascade turns the updates in place into refusals, for a resource that the engine is about to
// delete along with one that it depends on.
func (p Plan) RefuseCascade() []explain.Message {
	var refused []explain.Message
	for _, v := range p.forced {
		if v.cause.New.ContainsUnknowns() {
			refused = append(refused, v.about.InCascade())
		}
	}
	return refused
}

// RefuseStock turns the updates in place into refusals, for a stock SDKv2 plugin that plans a replacement whatever it is sent.
func (p Plan) RefuseStock() []explain.Message {
	return slice.Map(p.forced, func(v verdict) explain.Message {
		v.about.Obstacle = rules.Stock
		return v.about.Obstructed(v.by)
	})
}

// conclude turns what was decided about single causes into the plan for the resource.
func (d draft) conclude(ctx context.Context) (Plan, error) {
	answer, err := d.asker.ask(ctx, d.question())
	if err != nil {
		return Plan{}, err
	}
	if answer.rejection != nil {
		return Plan{}, fmt.Errorf("the provider rejects the program's inputs with the kept values in them: %w", answer.rejection)
	}
	// An adoption that left the state as it was comes back as unchanged, which would say it twice.
	told := d
	told.drops = slices.DeleteFunc(slices.Clone(d.drops), func(one drop) bool {
		return one.message.Outcome == rules.Unchanged &&
			slices.ContainsFunc(d.adopted, func(c values.Difference) bool { return values.Within(one.cause.Path, c.Path) })
	})
	plan := told.withRewrites(Plan{Question: d.question(), Answer: answer})
	for _, one := range told.drops {
		plan.Messages = append(plan.Messages, one.message)
		// The engine stores an edited input even if nothing is updated, and only an update can write the record.
		if c := one.cause; !values.Equal(c.OldInput, c.New) {
			var was bool
			plan.Question.State.Record, was = plan.Question.State.Record.Unsettle(c.OutputPath)
			if was {
				plan.Rewritten = append(plan.Rewritten, c.Path)
			}
		}
	}
	for _, v := range d.verdicts {
		plan.Messages = append(plan.Messages, v.message)
		if v.message.Outcome == rules.Update {
			plan.forced = append(plan.forced, v)
		}
	}
	for _, c := range withoutServerFilled(d.deepest(answer.Changes)) {
		if plan, err = told.withPlainUpdate(plan, c); err != nil {
			return Plan{}, err
		}
	}
	return d.withPassedOver(plan), nil
}

// overruledBy leaves only the messages of the first outcome that the plan has: what was to be kept or updated goes too.
func (p Plan) overruledBy(outcomes ...rules.Outcome) Plan {
	if at := slices.IndexFunc(outcomes, p.Has); at >= 0 {
		p.Messages = slices.DeleteFunc(p.Messages, func(m explain.Message) bool { return m.Outcome != outcomes[at] })
	}
	p.Messages = explain.Joined(p.Messages)
	return p
}

// withRewrites gives a reason to each cause that went when the state was replaced by a fresher one.
func (d draft) withRewrites(plan Plan) Plan {
	add := func(c values.Difference, m explain.Message) {
		plan.Messages, plan.Rewritten = append(plan.Messages, m), append(plan.Rewritten, c.Path)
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
			add(c, d.about(c).Adopted(contradicted(c)))
			plan.adopted = append(plan.adopted, c)
		}
	}
	remaining := d.deepest(plan.Answer.Changes)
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
	case r.Is(rules.Deny) && !d.plainUpdate(c.Path).Named:
		plan.Messages = append(plan.Messages, d.about(c).DeniedUpdate(r))
	case r.Is(rules.Replace) && !d.Settings.Hatch.Covers(d.URN, c.Path):
		var v verdict
		v, err = d.firstVerdict(c, draft.deny, draft.replace)
		plan.Messages, plan.Promoted = append(plan.Messages, v.message), append(plan.Promoted, c.Path)
	}
	return plan, err
}
