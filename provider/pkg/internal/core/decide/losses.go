package decide

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// Assess asks the judge about a loss of the resource.
func (p *Policy) Assess(r Resource, kind loss.Loss, causes ...resource.PropertyPath) loss.Assessment {
	stored := stack.Resource{URN: r.URN}.With(r.State.Inputs, r.State.Outputs)
	return p.Judge.Assess(loss.Question{Resource: stored, Loss: kind, News: r.News, Causes: causes})
}

func (d draft) replacement(cause resource.PropertyPath) loss.Assessment {
	return d.Assess(d.Resource, loss.Ending, cause)
}

func (d draft) plainUpdate(path resource.PropertyPath) loss.Assessment {
	return d.Assess(d.Resource, loss.Update, path)
}

// Allowing returns the policy as it would be if a person had allowed everything.
func (p *Policy) Allowing() *Policy {
	open := *p
	open.Judge.Open = true
	return &open
}

// RefuseFollower returns the refusal of a deletion that is half of a forbidden replacement. It is for a resource that goes
// because its provider, or one in its replaceWith, is deleted first. The engine asks no provider about that.
func (p *Policy) RefuseFollower(r Resource) []decision.Message {
	r.News = r.State.Inputs
	d := p.draftOf(r, r.State)
	if by := d.forbidsAnyReplacement(); by != "" && !d.replacement(nil).Named {
		return []decision.Message{explain.Whole(r.URN).ReplacedByEngine(decision.ByFollowing, by, explain.Cause{})}
	}
	return nil
}

// RefuseKeptReference is for a protected resource that a keep rule would leave attached to one that is about to be
// deleted. Pulumi then spares it, but the cloud may not.
func (p *Policy) RefuseKeptReference(r Resource, plan Plan) []decision.Message {
	var refusals []decision.Message
	for _, m := range plan.Messages {
		path := values.ProviderPath(m.Property)
		if m.Outcome != decision.Keep || !values.Get(r.News, path[:1]).ContainsUnknowns() {
			continue
		}
		if a := p.Assess(r, loss.Update, path); a.Protected() && !a.Named {
			refusals = append(refusals, explain.Cause{URN: r.URN, Path: path}.KeptReference(a.Rule))
		}
	}
	return refusals
}

// RefuseMissing is for a resource that the refresh before an update cannot find. Pulumi would drop it from the state
// and create an empty one, although the old one may only have been moved, or be out of this provider's sight.
func (p *Policy) RefuseMissing(r Resource) []decision.Message {
	if a := p.Assess(r, loss.Ending); a.Protected() && !a.Named {
		return []decision.Message{explain.Whole(r.URN).NotFound(a.Rule)}
	}
	return nil
}
