package decide

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/rules"
)

// AllowsEnd reports whether a person has named each of the paths as a cause for which the resource may go. A nil
// path stands for any cause, and for a deletion.
func (p *Policy) AllowsEnd(urn resource.URN, paths ...resource.PropertyPath) bool {
	return p.Settings.Approved[urn] ||
		!slices.ContainsFunc(paths, func(path resource.PropertyPath) bool { return !p.Settings.Allow.Covers(urn, path) })
}

// allowsUpdate is for an update that would be refused.
func (p *Policy) allowsUpdate(urn resource.URN, path resource.PropertyPath) bool {
	_, approved := p.Settings.Approved[urn]
	return approved || p.Settings.Allow.Covers(urn, path)
}

// bound reports whether all is protected that `holdfast up` had no approval for.
func (p *Policy) bound() bool { return p.Settings.Approved != nil }

// Allowing returns the policy as it would be if a person had allowed everything.
func (p *Policy) Allowing() *Policy {
	lifted := *p
	lifted.Settings.Allow.All = true
	return &lifted
}

// RefuseDelete returns the refusal of a deletion, if the resource is protected. replaced is set if it is the old
// half of a replacement whose causes have all been allowed.
func (p *Policy) RefuseDelete(urn resource.URN, stored record.State, replaced bool) []decision.Message {
	if p.AllowsEnd(urn, nil) || replaced && p.Settings.Allow.Touches(urn, nil) {
		return nil
	}
	whole := explain.Whole(urn)
	m := rules.Matcher{Rules: p.index.Of(urn), Olds: stored.Outputs, News: stored.Inputs}
	if r := m.ForResource(decision.Protect); r != nil {
		return []decision.Message{whole.Protected(r)}
	}
	if p.bound() {
		return []decision.Message{whole.Unapproved()}
	}
	return nil
}
