package decide

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// MayRefuse reports whether a setting or a rule could refuse a replacement of the resource.
func (p *Policy) MayRefuse(urn resource.URN) bool {
	return p.Judge.Approved != nil || p.Settings.Deny.Touches(urn, nil) || p.Settings.Hatch.Touches(urn, nil) ||
		slices.ContainsFunc(p.Judge.Rules.Of(urn), func(r *rules.Rule) bool { return r.Then != decision.Same && r.Then != decision.Replace && !r.Allows() })
}

// An EngineReplacement is a replacement that Pulumi decided on, without or against the provider's diff.
type EngineReplacement struct {
	// Resource has the stored inputs for its outputs, if the engine has not shown those.
	Resource
	Route decision.Route
	// Provider is the cause for which the provider is replaced, on that route.
	Provider explain.Cause
	// Judged is set if the replacement as such has had its verdict, and only the program's edits are new.
	Judged bool
}

// RefuseEngineReplacement returns the refusals of such a replacement, if it is forbidden and nobody has allowed it.
func (p *Policy) RefuseEngineReplacement(u EngineReplacement) ([]decision.Message, error) {
	d := p.draftOf(u.Resource, u.State)
	if d.replacement(loss.Replacement).Named {
		return nil, nil
	}
	var refusals []decision.Message
	edits := slices.DeleteFunc(slices.Clone(d.differences), func(c values.Difference) bool { return values.Equal(c.OldInput, c.New) })
	named := len(edits) > 0 && u.Route == decision.ByOption
	for _, c := range edits {
		a := d.replacement(c.Path)
		if a.Named {
			continue
		}
		named = named && a.Allowed()
		by, err := d.forbidsEdit(c, u.Judged)
		if err != nil {
			return nil, err
		}
		if by != "" {
			refusals = append(refusals, d.about(c).ReplacedByEngine(u.Route, by, u.Provider))
		}
	}
	if by := d.forbidsAnyReplacement(); refusals == nil && by != "" && !named && !u.Judged {
		whole := explain.Whole(u.URN)
		if len(edits) > 0 && u.Route == decision.ByOption {
			whole.Path = edits[0].Path
		}
		refusals = append(refusals, whole.ReplacedByEngine(u.Route, by, u.Provider))
	}
	return refusals, nil
}

// forbidsEdit names what forbids that the resource be replaced with this edit, or returns "".
func (d draft) forbidsEdit(c values.Difference, judged bool) (string, error) {
	m := d.matcher()
	// A rule on the whole resource is asked about an edit only for the sake of its condition.
	m.Rules = slices.DeleteFunc(slices.Clone(m.Rules), func(r *rules.Rule) bool { return r.Property == nil && (judged || !r.Conditional()) })
	denying, denyingErr := m.Denying(c)
	first, err := m.Verdict(c)
	switch deny := d.Settings.Deny; {
	case denyingErr != nil || err != nil:
		return "", cmp.Or(denyingErr, err)
	case denying != nil:
		return denying.String(), nil
	case first.Is(decision.Update) && !judged:
		return first.String() + ", which asks for an update in place", nil
	case deny.Selectors.Touches(d.URN, c.Path) && !deny.Covers(d.URN, nil):
		return deny.Variable, nil
	}
	return "", nil
}

// forbidsAnyReplacement names what forbids a replacement whatever its cause, or returns "".
func (d draft) forbidsAnyReplacement() string {
	a := d.replacement(loss.Replacement)
	switch r := d.matcher().ForResource(decision.Deny, decision.Protect); {
	case r != nil && !a.Allowed():
		return r.String()
	case d.Settings.Deny.Covers(d.URN, nil):
		return d.Settings.Deny.Variable
	case d.Settings.Hatch.Touches(d.URN, nil):
		return d.Settings.Hatch.Variable
	case a.Refused && d.Judge.Approved != nil:
		return "`holdfast up`, which had no approval for it"
	case len(d.Kept) > 0:
		return "a keep rule, which cannot hold for a resource that is deleted"
	}
	return ""
}
