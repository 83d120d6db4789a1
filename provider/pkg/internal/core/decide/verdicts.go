package decide

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/condition"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A ruling gives a real cause its verdict, or leaves the message empty. first is the cause's first rule, or nil.
type ruling func(d draft, v verdict, first *rules.Rule) (verdict, error)

// stageJudging makes a stage of rulings. It sets aside the updates in place first: the provider may have no objection to the rest.
func stageJudging(rulings ...ruling) stage {
	return func(d draft, _ context.Context, causes []values.Difference) (*draft, error) {
		var updates, others []verdict
		for _, c := range d.blameReorderedLists(withoutServerFilled(causes)) {
			v, err := d.firstVerdict(c, rulings...)
			if err != nil {
				return nil, err
			}
			if v.message.Outcome == rules.Update {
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
	if d.lacksUpdate(v, first) {
		v.about.Obstacle = rules.NoUpdate
	}
	for _, rule := range rulings {
		if err == nil && v.message.Outcome == "" {
			v, err = rule(d, v, first)
		}
	}
	return d.withPersonsApproval(v), err
}

func (d draft) lacksUpdate(v verdict, first *rules.Rule) bool {
	open := v.about.Obstacle == rules.NoObstacle || v.about.Obstacle == rules.Undeclared
	routine := first == nil && !d.Settings.Hatch.Touches(d.URN, nil) && d.replacement(v.cause.Path).Allowed()
	return open && !routine && d.state.Provider.DiffsOutputs && !d.config.HasUpdate(string(d.URN.Type()))
}

func (d draft) withPersonsApproval(v verdict) verdict {
	switch a := d.replacement(v.cause.Path); {
	case v.message.Outcome == rules.Deny && a.AllowedByPerson:
		v.message = v.about.Allowed()
	case v.message.Outcome == rules.Replace && a.Refused && d.Judge.RequiresApprovals():
		v.message = v.about.NotInReport()
	}
	return v
}

func (d draft) update(v verdict, first *rules.Rule) (verdict, error) {
	switch hatch, path := d.Settings.Hatch, v.cause.Path; {
	case first.Is(rules.Update) && first.Run != nil:
		return d.byRecipe(v, first)
	case hatch.Covers(d.URN, path):
		if denying, err := d.denyingDespiteHatch(v.cause, first); err != nil {
			return v, err
		} else if denying != nil {
			v.message = v.about.Denied(denying.String())
			return v, nil
		}
		return v.inPlace(hatch.Variable, hatch.Selectors.CoversByProperty(d.URN, path) || first.Is(rules.Update)), nil
	case first.Is(rules.Update):
		return v.inPlace(first.String(), true), nil
	}
	return v, nil
}

// denyingDespiteHatch returns the deny rule on the cause's property, unless the hatch names what it is open for. A
// blanket setting must not lift a rule that was reviewed.
func (d draft) denyingDespiteHatch(c values.Difference, first *rules.Rule) (*rules.Rule, error) {
	if first.Is(rules.Update) || d.plainUpdate(c.Path).AllowedByPerson || slices.ContainsFunc(d.Settings.Hatch.Selectors, func(s rules.Selector) bool {
		last := s.Pattern()[strings.LastIndexByte(s.Pattern(), ':')+1:]
		namesProperty := s.Property() != nil && s.Property()[0] != values.Wildcard
		specific := namesProperty || strings.Trim(last, "*") != ""
		return specific && s.Covers(d.URN, c.Path)
	}) {
		return nil, nil
	}
	m := d.matcher()
	m.Rules = slices.DeleteFunc(slices.Clone(m.Rules), func(r *rules.Rule) bool { return r.Property == nil })
	return m.FirstDenyOrProtect(c)
}

func (d draft) deny(v verdict, first *rules.Rule) (verdict, error) {
	s, c := d.Settings, v.cause
	denying, err := d.matcher().FirstDenyOrProtect(c)
	switch denied := s.Deny.Touches(d.URN, c.Path); {
	case err != nil:
		return v, err
	case denying != nil:
		v.message = v.about.Denied(denying.String())
	case denied && first.Is(rules.Replace):
		v.message = v.about.DeniedRule(first, s.Deny.Variable)
	case denied:
		v.message = v.about.Denied(s.Deny.Variable)
	case s.Hatch.Touches(d.URN, nil):
		v.message = v.about.NotCoveredByHatch()
	case first.Is(rules.Keep):
		v.message = v.about.CannotKeep(first)
	case s.Adopt.Covers(d.URN, c.Path) && d.readdresses(c):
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
	case d.Settings.OnlyReports: // The report itself stops the run.
		v.message = v.about.Replaced(v.about.RemediesToKeep()...)
	default:
		v.message = v.about.Replaced(append(v.about.RemediesToKeep(), v.about.Deny())...)
	}
	return v, nil
}

// inPlace is the update verdict, or a refusal where an update is known not to work. A user who names the
// property has said that it is not the object's name.
func (v verdict) inPlace(by string, named bool) verdict {
	v.requestedBy = by
	vouched := v.about.Obstacle == rules.Undeclared && named
	if v.about.Obstacle == rules.NoObstacle || vouched {
		v.message = v.about.InPlace(by)
	} else {
		v.message = v.about.Obstructed(by)
	}
	return v
}

// byRecipe is the update verdict for a rule with a command. What keeps the provider from updating is no
// obstacle to that, but it must be able to read the result.
func (d draft) byRecipe(v verdict, r *rules.Rule) (verdict, error) {
	v.requestedBy = r.String()
	if d.live.unreadable {
		v.about.Obstacle = rules.Unreadable
	}
	if !v.about.Obstacle.AllowsRecipe() {
		v.message = v.about.Obstructed(v.requestedBy)
		return v, nil
	}
	if _, err := d.config.FindCommand(d.RulesDir, r.Run[0]); err != nil {
		return v, prose.PrintableErrorf("%s: %v", r.Source, err)
	}
	v.recipe, v.message = r, v.about.ByRecipe(r)
	return v, nil
}

type Recipe struct {
	Rule             *rules.Rule
	Path, OutputPath resource.PropertyPath
	OwnCauses        Plan
}

func (p Plan) Recipes() []Recipe {
	var all []Recipe
	for _, v := range p.forced {
		if v.recipe == nil {
			continue
		}
		depth := min(len(v.recipe.Property), len(v.cause.Path))
		at := slices.IndexFunc(all, func(r Recipe) bool { return r.Rule == v.recipe && slices.Equal(r.Path, v.cause.Path[:depth]) })
		if at < 0 {
			at, all = len(all), append(all, Recipe{v.recipe, v.cause.Path[:depth], v.cause.OutputPath[:depth], Plan{Question: p.Question}})
		}
		all[at].OwnCauses.forced = append(all[at].OwnCauses.forced, v)
	}
	slices.SortStableFunc(all, func(a, b Recipe) int { return a.Rule.Order - b.Rule.Order })
	return all
}

func (d draft) about(c values.Difference) explain.Cause {
	first, _ := d.rule(c) // The verdict reports a rule that fails.
	return explain.Cause{
		URN: d.URN, Path: c.Path, Rule: first, Kind: d.whyNoReasonApplies(c), Obstacle: d.obstacle(c), EquatingHelper: condition.HelperThatEquates(c.OldOutput, c.New),
		Hatch: d.Settings.Hatch, MayNotReadCloud: !d.Settings.MayReadCloud,
		AdoptionWouldBeRefused: d.readdresses(c) || first.Is(rules.Replace),
	}
}

func (d draft) whyNoReasonApplies(c values.Difference) explain.CauseKind {
	switch {
	case d.live.gone:
		return explain.Gone
	case namesNoProperty(c):
		return explain.Unnamed
	case c.New.ContainsUnknowns():
		return explain.Unknown
	case !c.OldOutput.IsNull() && d.declared.IsUnresolvedValue(d.URN, c.Path, c.OldOutput):
		return explain.EditedOverBlank
	case c.StoredInOtherOrder && !c.Unedited:
		return explain.Reordered
	case c.Unedited && d.state.Record.CreateFailed():
		return explain.HalfCreated
	case c.Unedited && d.state.Record.Of(c.OutputPath) == record.Moved:
		return explain.Drifted
	case c.OldInput.IsNull() && c.OldOutput.IsNull() && (c.New.IsNull() || values.IsProviderDefault(d.News, c.Path)):
		return explain.AddedDefault
	case (c.Unedited || c.OldInput.IsNull()) && isMissing(c):
		return explain.NotInState
	case c.Unedited && !values.EqualOrBothEmpty(c.OldOutput, c.New) && !values.Empty(c.New) && !values.IsProviderDefault(d.News, c.Path):
		return explain.Differs // A same rule may have let the input into the state.
	case c.Unedited:
		return explain.Unexplained
	case c.New.IsNull():
		return explain.Removed
	case d.declared.IsLocator(d.URN, c.Path):
		return explain.Relocated
	case values.IsProviderDefault(d.News, c.Path):
		return explain.NewDefault
	case d.State.CanHoldRecord() && d.State.Record.Of(c.OutputPath) == record.Absent:
		return explain.Differs // An import makes up the stored inputs.
	}
	return explain.Edited
}

// isMissing reports whether the state lacks the program's value. Even false or 0 is more than no value at all.
func isMissing(c values.Difference) bool {
	if c.OldOutput.IsNull() && values.IsScalar(c.New) && !c.New.IsString() {
		return true
	}
	return values.Empty(c.OldOutput) && !values.Empty(c.New)
}

func (d draft) obstacle(c values.Difference) rules.Obstacle {
	switch declared := d.declared.Obstacle(d.URN, d.ID, c); {
	case d.live.gone:
		return rules.Missing
	case declared != rules.NoObstacle:
		return declared
	case d.live.unreadable:
		return rules.Unreadable
	case !d.declared.ListsIdentity():
		return rules.Undeclared
	}
	return rules.NoObstacle
}
