package decide

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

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
		return one.message.Outcome == decision.Unchanged &&
			slices.ContainsFunc(d.adopted, func(c values.Difference) bool { return values.Within(one.cause.Path, c.Path) })
	})
	plan := told.withRewrites(Plan{Question: d.question(), Answer: answer})
	for _, one := range told.drops {
		plan.Messages = append(plan.Messages, one.message)
		// The engine stores an edited input even if nothing is updated, and only an update can write the record.
		if c := one.cause; !values.Equal(c.OldInput, c.New) {
			var was bool
			if plan.Question.State.Record, was = plan.Question.State.Record.Unsettle(c.OutputPath); was {
				plan.Rewritten = append(plan.Rewritten, c.Path)
			}
		}
	}
	for _, v := range d.verdicts {
		if plan.Messages = append(plan.Messages, v.message); v.message.Outcome == decision.Update {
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
func (p Plan) overruledBy(outcomes ...decision.Outcome) Plan {
	if at := slices.IndexFunc(outcomes, p.Has); at >= 0 {
		p.Messages = slices.DeleteFunc(p.Messages, func(m decision.Message) bool { return m.Outcome != outcomes[at] })
	}
	p.Messages = explain.Joined(p.Messages)
	return p
}

// withRewrites gives a reason to each cause that went when the state was replaced by a fresher one.
func (d draft) withRewrites(plan Plan) Plan {
	add := func(c values.Difference, m decision.Message) {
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

// withPlainUpdate applies the replace and deny rules to a change that is no cause.
func (d draft) withPlainUpdate(plan Plan, c values.Difference) (Plan, error) {
	if d.isDecided(c.Path) {
		return plan, nil
	}
	r, err := d.rule(c)
	switch {
	case err != nil:
	case r.Is(decision.Deny) && !d.plainUpdate(c.Path).Named:
		plan.Messages = append(plan.Messages, d.about(c).DeniedUpdate(r))
	case r.Is(decision.Replace) && !d.Settings.Hatch.Covers(d.URN, c.Path):
		var v verdict
		v, err = d.firstVerdict(c, draft.deny, draft.replace)
		plan.Messages, plan.Promoted = append(plan.Messages, v.message), append(plan.Promoted, c.Path)
	}
	return plan, err
}

// withWipes warns of updates that wipe data. It refuses one of a protected resource, one that would ride
// along with a forced update, and one that only our own look at the cloud brought about.
func (d draft) withWipes(plan Plan, first Answer) Plan {
	if plan.Has(decision.Replace) {
		return plan
	}
	seen := map[any]bool{}
	for _, path := range plan.Answer.Changes {
		if seen[path[0]] || !d.declared.Wipes(d.URN, path) {
			continue
		}
		seen[path[0]] = true
		about := explain.Cause{URN: d.URN, Path: path[:1]}
		message := about.Destructive()
		switch a := d.plainUpdate(path[:1]); {
		case a.Named:
		case a.Refused && a.Protected():
			message = about.WipeProtected(a.Rule)
		case a.Refused:
			message = about.Unapproved()
		case !first.touches(path[:1]):
			message = about.WipeUncovered()
		case len(plan.forced) > 0:
			message = about.WipeBeside(causesOf(plan.forced))
		}
		plan.Messages = append(plan.Messages, message)
	}
	return plan
}
