package decide

import (
	"context"
	"slices"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/selector"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A ruling gives a real cause its verdict, or leaves the message empty. first is the cause's first rule, or nil.
type ruling func(d draft, v verdict, first *rules.Rule) (verdict, error)

// judging makes a stage of rulings. It sets aside the updates in place first: the provider may have no objection to the rest.
func judging(rulings ...ruling) stage {
	return func(d draft, _ context.Context, causes []values.Difference) (*draft, error) {
		var updates, others []verdict
		for _, c := range d.blameOrder(withoutServerFilled(causes)) {
			v, err := d.firstVerdict(c, rulings...)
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
}

func (d draft) firstVerdict(c values.Difference, rulings ...ruling) (verdict, error) {
	v := verdict{cause: c, about: d.about(c)}
	first, err := d.rule(c)
	for _, rule := range rulings {
		if err == nil && v.message.Outcome == "" {
			v, err = rule(d, v, first)
		}
	}
	return d.afterAllowing(v), err
}

// afterAllowing replaces what would be refused if a person has allowed it, and refuses what `holdfast up` was not allowed.
func (d draft) afterAllowing(v verdict) verdict {
	switch a := d.replacement(v.cause.Path); {
	case v.message.Outcome == decision.Deny && a.Named:
		v.message = v.about.Allowed()
	case v.message.Outcome == decision.Replace && a.Refused && d.Judge.Approved != nil:
		v.message = v.about.Unapproved()
	}
	return v
}

func (d draft) update(v verdict, first *rules.Rule) (verdict, error) {
	switch hatch, path := d.Settings.Hatch, v.cause.Path; {
	case first.Is(decision.Update) && first.Run != nil:
		return d.byRecipe(v, first)
	case hatch.Covers(d.URN, path):
		if denying, err := d.denyingDespiteHatch(v.cause, first); err != nil {
			return v, err
		} else if denying != nil {
			v.message = v.about.Denied(denying.String())
			return v, nil
		}
		return v.inPlace(hatch.Variable, hatch.Selectors.Names(d.URN, path) || first.Is(decision.Update)), nil
	case first.Is(decision.Update):
		return v.inPlace(first.String(), true), nil
	}
	return v, nil
}

// denyingDespiteHatch returns the deny rule on the cause's property, unless the hatch names what it is open for. A
// blanket setting must not lift a rule that was reviewed.
func (d draft) denyingDespiteHatch(c values.Difference, first *rules.Rule) (*rules.Rule, error) {
	if first.Is(decision.Update) || d.plainUpdate(c.Path).Named || slices.ContainsFunc(d.Settings.Hatch.Selectors, func(s selector.Selector) bool {
		last := s.Pattern()[strings.LastIndexByte(s.Pattern(), ':')+1:]
		return s.Covers(d.URN, c.Path) && (strings.Trim(last, "*") != "" || s.Property() != nil && s.Property()[0] != values.Wildcard)
	}) {
		return nil, nil
	}
	m := d.matcher()
	m.Rules = slices.DeleteFunc(slices.Clone(m.Rules), func(r *rules.Rule) bool { return r.Property == nil })
	return m.Denying(c)
}

func (d draft) deny(v verdict, first *rules.Rule) (verdict, error) {
	s, c := d.Settings, v.cause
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
	case s.Adopt.Covers(d.URN, c.Path) && d.mayAddress(c) && contradicted(c):
		v.message = v.about.CannotAdopt()
	}
	return v, nil
}

func (d draft) replace(v verdict, first *rules.Rule) (verdict, error) {
	switch {
	case first != nil:
		v.message = v.about.ReplacedBy(first)
	case d.replacement(v.cause.Path).Allowed():
		v.message = v.about.Replaced()
	case d.Settings.Reporting: // The report itself stops the run.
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
