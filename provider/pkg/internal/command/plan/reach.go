package plan

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// isUnreached reports whether a deletion may only look like one: a component that stays could not work out its children,
// for want of an input or of its provider's configuration. It counts as one all the same if a person has named it, if
// nothing would stop it in the update, or if the component has made another child of that type, which may be its new name.
func (a *assessor) isUnreached(s *step) bool {
	found := a.accepting.Assess(loss.Question{Resource: s.Old})
	if found.Named || !a.isHeld(s) || a.created[child{s.Old.Parent, s.URN.Type()}] {
		return false
	}
	provider, _ := providers.ParseReference(s.Old.Provider) // A component has none.
	states := a.providers[provider.URN()]
	unconfigured := len(states) > 0 && states[0].Inputs.Map().ContainsUnknowns()
	r := s.Old
	for range maxDepth { // A preview that has been edited may have a cycle.
		if !r.Parent.IsValid() {
			break
		}
		lacksProvider := unconfigured && a.isMadeByPackage(r)
		incomplete := lacksProvider || a.unknownInputs[r.Parent]
		if incomplete && !a.deleted[r.Parent] {
			return true
		}
		r = a.stepOf(r.Parent).Old
	}
	return false
}

// markApplies notes the removals that may be of resources which the program makes in an apply. YAML has none, and a preview
// that changes nothing else knows every value.
func (a *assessor) markApplies() {
	renamed := map[resource.URN]bool{}
	for _, c := range a.changes {
		renamed[c.RenamedTo] = true
	}
	changes := func(s *step) bool {
		isNew := s.Op == opCreate && !renamed[s.URN]
		return isNew || s.Op == opUpdate || s.Op == opReplace
	}
	if a.Runtime == "" || a.Runtime == "yaml" || !slices.ContainsFunc(a.steps, changes) {
		return
	}
	for _, c := range a.changes {
		c.mayBeInApply = c.Action == opDelete && c.Destroys && c.Causes[0].Kind == kindRemoved
	}
}

// applyNotes has a way on for those, which approves no loss.
func (a *assessor) applyNotes(res *Result) []report.Line {
	var flags []string
	for _, c := range res.Changes {
		if c.mayBeInApply && c.blocks() {
			flags = append(flags, "--exclude "+explain.Shell(string(c.URN)))
		}
	}
	if flags == nil {
		return nil
	}
	return []report.Line{report.Join(" ", report.Say("If it is made inside an apply, leave it as it is for this run:"), report.Words(flags))}
}

// Managing returns the plugins of the providers that manage a resource in the preview. It asks for the state only if one
// of those has no step, as in a targeted destroy.
func (p *Preview) Managing(state func() (pulumi.State, error)) ([]project.Plugin, error) {
	used, found := map[resource.URN]bool{}, map[project.Plugin]bool{}
	for _, s := range p.steps {
		for _, r := range []*stack.Resource{s.Old, s.New} {
			if provider, err := providers.ParseReference(r.Provider); err == nil && r.Managed() {
				used[provider.URN()] = true
			}
		}
	}
	for urn := range used {
		shown, err := pulumi.StateOf(slices.DeleteFunc(slices.Clone(p.providers[urn]), func(r *stack.Resource) bool { return r.Inputs.JSON == nil }))
		plugins := shown.Used()
		if len(shown.Resources) == 0 {
			shown, err = state()
			plugins = shown.Managing()
		}
		if err != nil {
			return nil, err
		}
		for _, plugin := range plugins {
			found[plugin] = true
		}
	}
	return slices.SortedFunc(maps.Keys(found), project.Plugin.Compare), nil
}
