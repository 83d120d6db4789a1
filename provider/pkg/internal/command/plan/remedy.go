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

// engineRemedies answers the causes that no provider is asked about.
var engineRemedies = map[string]string{
	kindRequested:        "to prevent it, leave it out of --replace and --target-replace",
	kindTainted:          "to prevent it, clear the mark with pulumi state untaint",
	kindProvider:         explain.UndoOther.Effect,
	kindReplaceWith:      explain.UndoOther.Effect,
	kindDeletedWith:      explain.UndoOther.Effect,
	kindTrigger:          explain.UndoOther.Effect,
	kindReplaceOnChanges: explain.DropReplaceOnChanges.Effect,
	kindOtherID:          retainFirst,
	kindRemoved:          retainFirst,
	kindUnprotected:      "to keep it protected, put the rule, the option or the resource back",
	kindUnguarded:        "to have it held, stop exempting its provider",
	kindDestroyed:        "to keep it, name it in --exclude",
}

const retainFirst = "to keep it in the cloud, apply the retainOnDelete option first"

// savedByLettingGo are the causes whose remedy only stops Pulumi's own Delete.
var savedByLettingGo = []string{kindOtherID, kindRemoved, kindLeftover, kindDestroyed}

// remedies has the way to go ahead with a change that blocks, and the likeliest way not to.
func (a *assessor) remedies(c *change, res *Result) []explain.Remedy {
	if c.unanswerable != nil {
		return res.names.shorten(c.URN, c.unanswerable)
	}
	// Where the guard has given its own, those are the ones: it has seen the values.
	var keeps []explain.Remedy
	for _, d := range slices.Concat(a.saidOf[c.URN], a.saidOf[c.stored.URN]) {
		if slices.Contains([]rules.Outcome{rules.Deny, rules.Replace, rules.Destructive}, d.Outcome) {
			keeps = append(keeps, d.Remedies...)
		}
	}
	// What follows another resource is best saved by keeping that.
	onlyFollows := c.refused == nil && c.follows() != ""
	if keeps == nil || onlyFollows {
		keeps = a.inferredRemedies(c)
	}
	keeps = explain.Join(slices.DeleteFunc(keeps, explain.Allows))
	if likeliest := explain.Likeliest(keeps); len(likeliest) > 0 {
		// Each cause needs a rule of its own.
		keeps = res.names.shorten(c.URN, slices.DeleteFunc(slices.Clone(keeps), func(r explain.Remedy) bool { return r.Effect != likeliest[0].Effect }))
	}
	if len(keeps) > 0 && keeps[0].Likely {
		return append(keeps, res.goAhead(c))
	}
	return append([]explain.Remedy{res.goAhead(c)}, keeps...)
}

func (r *Result) goAhead(changes ...*change) explain.Remedy {
	const effect = "to go ahead"
	selectors := slice.Map(changes, func(c *change) string { return r.names.selector(c.URN) })
	if r.variable {
		return explain.Assign(effect, rules.AllowVariable, selectors...)
	}
	return explain.Remedy{Effect: effect, Setting: strings.Join(explain.AllowFlags(selectors), " "), Selectors: selectors}
}

// inferredRemedies is for a change that the guard has not seen. It offers no update in place, which may be out of the question.
func (a *assessor) inferredRemedies(c *change) []explain.Remedy {
	var all []explain.Remedy
	for _, cause := range c.Causes {
		about := explain.Cause{URN: c.URN, Path: cause.path}
		switch effect, known := engineRemedies[cause.Kind]; {
		case c.RenamedTo != "" && a.isMadeByPackage(a.stepOf(c.RenamedTo).New):
			// No program can give it an alias. A note offers --rename.
		case c.RenamedTo != "":
			all = append(all, explain.Alias(a.Runtime, c.URN, c.RenamedTo))
		case slices.Contains(savedByLettingGo, cause.Kind) && (!c.Destroys || slices.ContainsFunc(c.Causes, isTakenAlong)):
			// It stays in the cloud already, or the cloud would delete it all the same.
		case cause.Kind == kindLeftover:
			all = append(all, explain.Whole(c.stored.URN).Forget(true))
		case known:
			all = append(all, explain.Remedy{Effect: effect})
		case cause.Parent != "" && c.Causes[0].Kind != kindDestroyed:
			all = append(all, explain.UndoOther)
		case explain.Property(cause.path) != "":
			all = append(all, about.Keep())
		}
	}
	return all
}

// isMadeByPackage reports whether the resource's parent is a component of a provider, such as a Helm chart.
func (a *assessor) isMadeByPackage(r *stack.Resource) bool {
	if !r.Parent.IsValid() || r.Parent.Type() == resource.RootStackType || a.stepOf(r.Parent).New.Custom {
		return false
	}
	for provider := range a.providers {
		if provider.Type().Name().String() == rules.Package(r.Parent.Type()) {
			return true
		}
	}
	return false
}

// remedies lists what would change one of the guard's decisions that let the run go on.
func (d resourceMessage) remedies() []explain.Remedy {
	if slices.Contains([]rules.Outcome{rules.Deny, rules.Replace, rules.Destructive}, d.Outcome) {
		return nil
	}
	return explain.TwoOf(d.Remedies)
}
