package decide

import (
	"context"
	"slices"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// judge sets aside the updates in place first: the provider may have no objection to the rest.
func (d draft) judge(_ context.Context, causes []values.Difference) (*draft, error) {
	var updates, others []verdict
	for _, c := range d.blameOrder(withoutServerFilled(causes)) {
		v, err := d.verdict(c)
		if err != nil {
			return nil, err
		}
		if v.message.Outcome == decision.Update {
			updates = append(updates, v)
		} else {
			others = append(others, v)
		}
	}
	if updates != nil {
		others = updates
	}
	d.verdicts = slices.Concat(d.verdicts, others)
	return &d, nil
}

// verdict is for a cause that is real. What a person has allowed is replaced where it would be refused.
func (d draft) verdict(c values.Difference) (verdict, error) {
	v, err := d.verdictBySettings(c)
	return d.afterAllowing(v), err
}

func (d draft) afterAllowing(v verdict) verdict {
	switch allowed := d.AllowsEnd(d.URN, v.cause.Path); {
	case v.message.Outcome == decision.Deny && allowed:
		v.message = v.about.Allowed()
	case v.message.Outcome == decision.Replace && !allowed && d.bound():
		v.message = v.about.Unapproved()
	}
	return v
}

func (d draft) verdictBySettings(c values.Difference) (verdict, error) {
	s, v := d.Settings, verdict{cause: c, about: d.about(c)}
	first, err := d.rule(c)
	switch {
	case err != nil:
		return v, err
	case first.Is(decision.Update) && first.Run != nil:
		return d.byRecipe(v, first)
	case s.Hatch.Covers(d.URN, c.Path):
		return v.inPlace(s.Hatch.Variable, s.Hatch.Selectors.Names(d.URN, c.Path) || first.Is(decision.Update)), nil
	case first.Is(decision.Update):
		return v.inPlace(first.String(), true), nil
	}
	denying, err := d.matcher().Denying(c)
	switch denied := s.Deny.Touches(d.URN, c.Path); {
	case err != nil:
		return v, err
	case denying != nil:
		v.message = v.about.Denied(denying.String())
	case denied && first.Is(decision.Replace):
		v.message = v.about.DeniedRule(first, s.Deny.Variable)
	case denied:
		v.message = v.about.Denied(s.Deny.Variable)
	case s.Hatch.Touches(d.URN, nil):
		v.message = v.about.BesideHatch()
	case first.Is(decision.Keep):
		v.message = v.about.CannotKeep(first)
	case s.Adopt.Covers(d.URN, c.Path) && d.pointsElsewhere(c):
		v.message = v.about.CannotAdopt()
	case first != nil:
		v.message = v.about.ReplacedBy(first)
	case d.AllowsEnd(d.URN, c.Path):
		v.message = v.about.Replaced()
	case s.Reporting: // The report itself stops the run.
		v.message = v.about.Replaced(v.about.Remedies()...)
	default:
		v.message = v.about.Replaced(append(v.about.Remedies(), v.about.Deny())...)
	}
	return v, nil
}

// inPlace is the update verdict, or a refusal where an update is known not to work. A user who names the
// property has said that it is not the object's name.
func (v verdict) inPlace(by string, named bool) verdict {
	if v.by = by; v.about.Obstacle == decision.NoObstacle || v.about.Obstacle == decision.Undeclared && named {
		v.message = v.about.InPlace(by)
	} else {
		v.message = v.about.Obstructed(by)
	}
	return v
}
