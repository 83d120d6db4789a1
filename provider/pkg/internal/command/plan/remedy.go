package plan

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

var remedyByEngineCause = map[string]string{
	kindRequested:        "to prevent it, leave it out of --replace and --target-replace",
	kindTainted:          "to prevent it, clear the mark with pulumi state untaint",
	kindProvider:         explain.UndoLeadersChange.Effect,
	kindReplaceWith:      explain.UndoLeadersChange.Effect,
	kindDeletedWith:      explain.UndoLeadersChange.Effect,
	kindTrigger:          explain.UndoLeadersChange.Effect,
	kindReplaceOnChanges: explain.DropReplaceOnChanges.Effect,
	kindOtherID:          retainFirst,
	kindRemoved:          retainFirst,
	kindUnprotected:      "to keep it protected, put the rule, the option or the resource back",
	kindUnguarded:        "to have it held, stop exempting its provider",
	kindDestroyed:        "to keep it, name it in --exclude",
}

const retainFirst = "to keep it in the cloud, apply the retainOnDelete option first"

var causesOfPulumisOwnDelete = []string{kindOtherID, kindRemoved, kindLeftover, kindDestroyed}

func (a *assessor) remediesForBlocked(c *change, res *Result) []explain.Remedy {
	if c.remediesIfUnapprovable != nil {
		return res.names.withShortestSelectors(c.URN, c.remediesIfUnapprovable)
	}
	// Where the guard has given its own, those are the ones: it has seen the values.
	var keeps []explain.Remedy
	for _, d := range slices.Concat(a.guardMessagesByURN[c.URN], a.guardMessagesByURN[c.stored.URN]) {
		if slices.Contains([]rules.Outcome{rules.Deny, rules.Replace, rules.Destructive}, d.Outcome) {
			keeps = append(keeps, d.Remedies...)
		}
	}
	// What follows another resource is best saved by keeping that.
	onlyFollows := c.guardDenials == nil && c.leader() != ""
	if keeps == nil || onlyFollows {
		keeps = a.remediesWithoutGuard(c)
	}
	keeps = explain.Join(slices.DeleteFunc(keeps, explain.LetsResourceGo))
	keeps = res.names.withShortestSelectors(c.URN, explain.Likeliest(keeps))
	if len(keeps) > 0 && keeps[0].Likely {
		return append(keeps, res.goAhead(c))
	}
	return append([]explain.Remedy{res.goAhead(c)}, keeps...)
}

func (r *Result) goAhead(changes ...*change) explain.Remedy {
	const effect = "to go ahead"
	selectors := slice.Map(changes, func(c *change) string { return r.names.shortestSelector(c.URN) })
	if r.approvesOnlyByVariable {
		return explain.Assign(effect, rules.AllowVariable, selectors...)
	}
	return explain.Remedy{Effect: effect, Setting: strings.Join(explain.AllowFlags(selectors), " "), Selectors: selectors}
}

// remediesWithoutGuard is for a change that the guard has not seen. It offers no update in place, which may be out of the question.
func (a *assessor) remediesWithoutGuard(c *change) []explain.Remedy {
	var all []explain.Remedy
	for _, cause := range c.Causes {
		about := explain.Cause{URN: c.URN, Path: cause.path}
		switch effect, known := remedyByEngineCause[cause.Kind]; {
		case c.RenamedTo != "" && a.hasPackageComponentParent(a.stepOrEmpty(c.RenamedTo).New):
			// No program can give it an alias. A note offers --rename.
		case c.RenamedTo != "":
			all = append(all, explain.Alias(a.Runtime, c.URN, c.RenamedTo))
		case slices.Contains(causesOfPulumisOwnDelete, cause.Kind) && (!c.Destroys || slices.ContainsFunc(c.Causes, isTakenAlong)):
			// It stays in the cloud already, or the cloud would delete it all the same.
		case cause.Kind == kindLeftover:
			all = append(all, explain.WholeResource(c.stored.URN).Forget(true))
		case known:
			all = append(all, explain.Remedy{Effect: effect})
		case cause.Parent != "" && c.Causes[0].Kind != kindDestroyed:
			all = append(all, explain.UndoLeadersChange)
		case explain.Property(cause.path) != "":
			all = append(all, about.Keep())
		}
	}
	return all
}

func (a *assessor) hasPackageComponentParent(r *stack.Resource) bool {
	if !r.Parent.IsValid() || r.Parent.Type() == resource.RootStackType || a.stepOrEmpty(r.Parent).New.Custom {
		return false
	}
	for provider := range a.providers {
		if provider.Type().Name().String() == rules.PackageOf(r.Parent.Type()) {
			return true
		}
	}
	return false
}

func (d resourceMessage) remediesIfRunGoesOn() []explain.Remedy {
	if slices.Contains([]rules.Outcome{rules.Deny, rules.Replace, rules.Destructive}, d.Outcome) {
		return nil
	}
	return explain.LikeliestAndLast(d.Remedies)
}
