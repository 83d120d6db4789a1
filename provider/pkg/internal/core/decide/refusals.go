package decide

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

func (p *Policy) Assess(r Resource, kind loss.Loss, causes ...resource.PropertyPath) loss.Assessment {
	stored := stack.Resource{URN: r.URN}.With(r.State.Inputs, r.State.Outputs)
	return p.Judge.Assess(loss.Question{Resource: stored, Loss: kind, News: r.News, Causes: causes})
}

func (d draft) replacement(cause resource.PropertyPath) loss.Assessment {
	return d.Assess(d.Resource, loss.ReplaceOrRemove, cause)
}

func (d draft) plainUpdate(path resource.PropertyPath) loss.Assessment {
	return d.Assess(d.Resource, loss.Update, path)
}

func (p *Policy) WithAllAllowed() *Policy {
	open := *p
	open.Judge.AllowAll = true
	return &open
}

// RefuseFollower returns the refusal of a deletion that is half of a forbidden replacement. It is for a resource that goes
// because its provider, or one in its replaceWith, is deleted first. The engine asks no provider about that.
func (p *Policy) RefuseFollower(r Resource) []explain.Message {
	r.News = r.State.Inputs
	d := p.draftWithoutProvider(r, r.State)
	if by := d.whatForbidsAnyReplacement(); by != "" && !d.replacement(nil).AllowedByPerson {
		return []explain.Message{explain.WholeResource(r.URN).ReplacedByEngine(explain.ByFollowing, by, explain.Cause{})}
	}
	return nil
}

// RefuseKeptReference is for a protected resource that a keep rule would leave attached to one that is about to be
// deleted. Pulumi then spares it, but the cloud may not.
func (p *Policy) RefuseKeptReference(r Resource, plan Plan) []explain.Message {
	var refusals []explain.Message
	for _, m := range plan.Messages {
		path := values.ProviderPath(m.Property)
		if m.Outcome != rules.Keep || !values.Get(r.News, path[:1]).ContainsUnknowns() {
			continue
		}
		if a := p.Assess(r, loss.Update, path); a.Protected() && !a.AllowedByPerson {
			refusals = append(refusals, explain.Cause{URN: r.URN, Path: path}.KeptValueOfDoomed(a.Rule))
		}
	}
	return refusals
}

// RefuseMissing is for a resource that the refresh before an update cannot find. Pulumi would drop it from the state
// and create an empty one, although the old one may only have been moved, or be out of this provider's sight.
func (p *Policy) RefuseMissing(r Resource) []explain.Message {
	if a := p.Assess(r, loss.ReplaceOrRemove); a.Protected() && !a.AllowedByPerson {
		return []explain.Message{explain.WholeResource(r.URN).ProtectedButNotFound(a.Rule)}
	}
	return nil
}

func (p *Policy) MayRefuseReplacement(urn resource.URN) bool {
	return p.Judge.RequiresApprovals() || p.Settings.Deny.Touches(urn, nil) || p.Settings.Hatch.Touches(urn, nil) ||
		slices.ContainsFunc(p.Judge.Rules.RulesFor(urn), func(r *rules.Rule) bool { return r.Then != rules.Same && r.Then != rules.Replace && !r.Allows() })
}

// An EngineReplacement is a replacement that Pulumi decided on, without or against the provider's diff.
type EngineReplacement struct {
	// Resource has the stored inputs for its outputs, if the engine has not shown those.
	Resource
	Route         explain.Route
	ProviderCause explain.Cause
	CausesJudged  bool
}

func (p *Policy) RefuseEngineReplacement(u EngineReplacement) ([]explain.Message, error) {
	d := p.draftWithoutProvider(u.Resource, u.State)
	if d.replacement(loss.AnyCause).AllowedByPerson {
		return nil, nil
	}
	var refusals []explain.Message
	edits := slices.DeleteFunc(slices.Clone(d.differences), func(c values.Difference) bool { return values.Equal(c.OldInput, c.New) })
	named := len(edits) > 0 && u.Route == explain.ByOption
	for _, c := range edits {
		a := d.replacement(c.Path)
		if a.AllowedByPerson {
			continue
		}
		named = named && a.Allowed()
		by, err := d.whatForbidsEdit(c, u.CausesJudged)
		if err != nil {
			return nil, err
		}
		if by != "" {
			refusals = append(refusals, d.about(c).ReplacedByEngine(u.Route, by, u.ProviderCause))
		}
	}
	if by := d.whatForbidsAnyReplacement(); refusals == nil && by != "" && !named && !u.CausesJudged {
		whole := explain.WholeResource(u.URN)
		if len(edits) > 0 && u.Route == explain.ByOption {
			whole.Path = edits[0].Path
		}
		refusals = append(refusals, whole.ReplacedByEngine(u.Route, by, u.ProviderCause))
	}
	return refusals, nil
}

func (d draft) whatForbidsEdit(c values.Difference, judged bool) (string, error) {
	m := d.matcher()
	// A rule on the whole resource is asked about an edit only for the sake of its condition.
	m.Rules = slices.DeleteFunc(slices.Clone(m.Rules), func(r *rules.Rule) bool { return r.Property == nil && (judged || !r.Conditional()) })
	denying, denyingErr := m.FirstDenyOrProtect(c)
	first, err := m.FirstVerdictRule(c)
	switch deny := d.Settings.Deny; {
	case denyingErr != nil || err != nil:
		return "", cmp.Or(denyingErr, err)
	case denying != nil:
		return denying.String(), nil
	case first.Is(rules.Update) && !judged:
		return first.String() + ", which asks for an update in place", nil
	case deny.Selectors.Touches(d.URN, c.Path) && !deny.Covers(d.URN, nil):
		return deny.Variable, nil
	}
	return "", nil
}

func (d draft) whatForbidsAnyReplacement() string {
	a := d.replacement(loss.AnyCause)
	switch r := d.matcher().FirstRefusingWholeResource(); {
	case r != nil && !a.Allowed():
		return r.String()
	case d.Settings.Deny.Covers(d.URN, nil):
		return d.Settings.Deny.Variable
	case d.Settings.Hatch.Touches(d.URN, nil):
		return d.Settings.Hatch.Variable
	case a.Refused && d.Judge.RequiresApprovals():
		return "`holdfast up`, which had no approval for it"
	case len(d.KeptByCheck) > 0:
		return "a keep rule, which cannot hold for a resource that is deleted"
	}
	return ""
}

// NamesOtherParent reports whether one of the inputs in which two resources of one ID differ is declared to say which
// object it is. Only the last part of a value counts, which a name has in common with its ARN or its link.
func (p *Policy) NamesOtherParent(r Resource, other resource.PropertyMap, differing []resource.PropertyPath) bool {
	last := func(v resource.PropertyValue) string {
		v = values.Plain(v)
		if !v.IsString() {
			return ""
		}
		name := strings.TrimRight(v.StringValue(), ":/*")
		return strings.ToLower(name[strings.LastIndexAny(name, ":/")+1:])
	}
	return slices.ContainsFunc(differing, func(path resource.PropertyPath) bool {
		ours, theirs := last(values.Get(r.State.Inputs, path)), last(values.Get(other, path))
		return ours != "" && theirs != "" && ours != theirs && p.declared.IsIdentity(r.URN, "", values.Difference{Path: path})
	})
}

func (p *Policy) JudgeChartDrops(r Resource, path resource.PropertyPath, members []*stack.Resource, sure bool) (explain.Message, []explain.Message) {
	about := explain.Cause{URN: r.URN, Path: path}
	drops := withSecretsMasked(withSecretsMasked(explain.ChartDrops(members, sure), r.State.Inputs), r.News) // A chart may put a value into a name.
	switch a := p.Assess(r, loss.Wipe, path); {
	case a.Refused && a.Protected():
		return about.Dropping(drops), []explain.Message{about.ChartDropForbidden(drops, a.Rule)}
	case a.Refused:
		return about.Dropping(drops), []explain.Message{about.NotInReport()}
	}
	return about.Dropping(drops), nil
}

func withSecretsMasked(text string, inputs resource.PropertyMap) string {
	for _, v := range values.Leaves(resource.NewProperty(inputs)) {
		if plain := values.Plain(v); v.IsSecret() && plain.IsString() && len(plain.StringValue()) > 3 {
			text = strings.ReplaceAll(text, plain.StringValue(), "[secret]")
		}
	}
	return text
}

func (p *Policy) RefuseView(view stack.Resource, replaced bool) []explain.Message {
	view.CausesJudged = replaced
	switch a := p.Judge.Assess(loss.Question{Resource: &view}); {
	case a.Refused && a.Protected():
		return []explain.Message{explain.WholeResource(view.URN).ViewLossForbidden(view.ViewOf, a.Rule)}
	case a.Refused:
		return []explain.Message{explain.WholeResource(view.URN).NotInReport()}
	}
	return nil
}
