package plan

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// loadStack makes the stack that the judge is asked about. It is the export, since events lack the dependencies, the mark
// on protect and the time of creation. For a preview that somebody else has made, it is what the steps show.
func (a *assessor) loadStack() error {
	if a.stack != nil {
		return nil
	}
	var all []*stack.Resource
	if a.State != nil {
		state, err := a.State()
		if err != nil {
			return err
		}
		all, a.plugins = slices.Clone(state.Resources), state.PluginByProvider
	}
	byURN := map[resource.URN][]*stack.Resource{}
	for _, r := range all {
		byURN[r.URN] = append(byURN[r.URN], r)
	}
	for _, s := range a.steps {
		isNew := s.creates() && s.Old.URN == ""
		if s.Op == opCreate || isNew {
			continue
		}
		urn := s.oldObject().urn
		s.stored = a.entryOf(s, byURN[urn])
		if s.stored == nil {
			s.stored = a.entryFrom(s)
			all, byURN[urn] = append(all, s.stored), append(byURN[urn], s.stored)
		} else if a.refreshed[urn] != nil {
			s.stored.Inputs, s.stored.Outputs = s.Old.Inputs, s.Old.Outputs
		}
		if urn != s.URN {
			s.stored.Alias = s.URN
		}
	}
	a.stack = stack.New(all, time.Now(), a.catalog)
	for _, s := range a.steps {
		if s.stored != nil {
			s.Old = s.stored.With(s.Old.Inputs.Map(), s.Old.Outputs.Map())
			s.New.ViewOf = s.stored.ViewOf
		}
	}
	return nil
}

func (x *index) isOfOldHalf(s *step) bool {
	pendingDeletion := s.Old.IsOldHalf && (s.Op == opRefresh || s.Op == opDelete)
	return x.deleteWithoutReplace[s] || pendingDeletion
}

func (a *assessor) entryOf(s *step, named []*stack.Resource) *stack.Resource {
	at := slices.IndexFunc(named, func(r *stack.Resource) bool { return r.IsOldHalf && r.ID == s.Old.ID && a.isOfOldHalf(s) })
	if at < 0 {
		at = slices.IndexFunc(named, func(r *stack.Resource) bool {
			// What has left the program and is deleted first looks like an old half, except in its refresh.
			onlyRefreshed := a.decidingStep[s.URN] == s && r.ID == s.Old.ID
			mayBeCurrent := a.State != nil || !a.isOfOldHalf(s) || onlyRefreshed
			return !r.IsOldHalf && mayBeCurrent
		})
	}
	if at < 0 {
		return nil
	}
	return named[at]
}

// entryFrom returns the step's old state as it was before the preview, which sets some of its flags as it goes.
func (a *assessor) entryFrom(s *step) *stack.Resource {
	r := *s.Old
	r.URN, r.IsOldHalf, r.PendingReplacement = s.oldObject().urn, a.isOfOldHalf(s), false
	if !a.listsEveryResource {
		return &r
	}
	// A view, such as a resource inside a Terraform module, is real but looks like a component.
	if !r.Custom && a.underResource[r.Parent] {
		r.ViewOf = r.Parent
	}
	if a.judge.RuleSettingProtectOption(r.URN) != nil {
		r.AdditionalSecretOutputs = []string{stack.ProtectMark}
	}
	return &r
}

func isTakenAlong(c cause) bool { return c.Kind == kindTakenAlong }

func (c *change) replacesOrDeletes() bool { return c.Action == opReplace || c.Action == opDelete }

// simulateDeletions takes the stack through the steps as the update will, and asks at each deletion what its Delete would. That
// adds what the cloud deletes along with a resource, whatever the plan has for it.
func (a *assessor) simulateDeletions() {
	a.replaceOrDeleteOf = map[*stack.Resource]*change{}
	going := stack.DoomedIDs{}
	var last []*change
	for _, c := range a.changes {
		if c.replacesOrDeletes() {
			a.replaceOrDeleteOf[c.stored] = c
		}
		if c.replacesOrDeletes() && c.Destroys {
			c.stored.Fate, last = stack.Doomed, append(last, c)
			going.Add(c.stored)
		}
	}
	if last == nil {
		return
	}
	for _, provider := range a.defaultProviders {
		a.stack.Plan(provider, going)
	}
	for _, s := range a.steps {
		switch c := a.replaceOrDeleteOf[s.stored]; {
		case s.creates():
			a.stack.Plan(new(*s.New), going)
		case s.Op == opUpdate:
			a.stack.Apply(s.asUpdate())
		case c != nil && c.DeleteFirst && c.stored.Fate == stack.Doomed && s.Op != opRefresh:
			a.judgeDeletion(c)
			c.stored.Fate = stack.Gone
		}
	}
	for _, c := range last {
		if !c.DeleteFirst {
			a.judgeDeletion(c)
		}
	}
}

func (s *step) asUpdate() stack.Step {
	was, news, outputs := s.Old.Inputs.Map(), s.New.Inputs.Map(), s.stored.Outputs.Map()
	for _, edit := range values.Differences(was, was, news) {
		if !edit.New.ContainsUnknowns() && !values.Indexed(edit.Path) {
			outputs = values.Set(outputs, edit.Path, edit.New)
		}
	}
	return stack.Step{Op: stack.Update, URN: s.stored.URN, ID: s.stored.ID, At: time.Now(), Inputs: s.New.Inputs, Outputs: stack.PropertiesOf(outputs)}
}

func (a *assessor) judgeDeletion(c *change) {
	d := a.judge.AssessDeletion(a.stack, c.stored, c.DeleteFirst, nil)
	// The Delete can decrypt a secret. And without the export, the providers' configurations are not all known.
	if d.PossibleHeir != "" && !d.NeedsSecrets && a.State != nil {
		m := explain.WholeResource(c.URN).MaybeSameObject(d.PossibleHeir, c.isOldHalfOfEarlierRun)
		c.remediesIfUnapprovable, c.guardsMessages, c.Refusals = m.Remedies, append(c.guardsMessages, m), append(c.Refusals, m.Why)
	}
	for _, l := range d.Collateral {
		if !l.External {
			a.addTakenAlong(l, c.URN)
		}
	}
}

// addTakenAlong lists a resource as lost with another. retainOnDelete does not save it from that.
func (a *assessor) addTakenAlong(l stack.Link, parent resource.URN) {
	c := a.replaceOrDeleteOf[l.Resource]
	switch {
	case c == nil:
		c = a.add(opDelete, cmp.Or(l.Alias, l.URN), l.Resource)
		c.isOldHalfOfEarlierRun, c.deletedByCloudButStillInState, a.replaceOrDeleteOf[l.Resource] = l.IsOldHalf, !l.IsOldHalf, c
	case slices.ContainsFunc(c.Causes, isTakenAlong), c.URN == parent, c.Destroys && l.Container == nil:
		return // It is listed so already, or is a twin that goes in any case.
	case c.Destroys && slices.ContainsFunc(c.Causes, func(own cause) bool { return own.path != nil || own.Parent == parent }):
		return // An approval of its own causes covers it.
	case !c.Destroys && c.Action == opDelete:
		c.Causes = nil
	}
	c.Destroys, c.Spared, c.Causes = true, "", append(c.Causes, cause{Kind: kindTakenAlong, Parent: parent})
}

// isUnreached reports whether a deletion may only look like one: a component that stays could not work out its children,
// for want of an input or of its provider's configuration. It counts as one all the same if a person has named it, if
// nothing would stop it in the update, or if the component has made another child of that type, which may be its new name.
func (a *assessor) isUnreached(s *step) bool {
	found := a.reportJudge.Assess(loss.Question{Resource: s.Old})
	if found.AllowedByPerson || !a.updateWouldStopALoss(s) || a.created[childrenOfType{s.Old.Parent, s.URN.Type()}] {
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
		lacksProvider := unconfigured && a.hasPackageComponentParent(r)
		incomplete := lacksProvider || a.componentsWithUnknownInputs[r.Parent]
		if incomplete && !a.deleted[r.Parent] {
			return true
		}
		r = a.stepOrEmpty(r.Parent).Old
	}
	return false
}

// markMaybeInsideApply notes the removals that may be of resources which the program makes in an apply. YAML has none, and a preview
// that changes nothing else knows every value.
func (a *assessor) markMaybeInsideApply() {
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

func (a *assessor) notesOnMaybeInsideApply(res *Result) []report.Line {
	var flags []string
	for _, c := range res.Changes {
		if c.mayBeInApply && c.blocks() {
			flags = append(flags, "--exclude "+explain.ShellQuote(string(c.URN)))
		}
	}
	if flags == nil {
		return nil
	}
	return []report.Line{report.Join(" ", report.Say("If it is made inside an apply, leave it as it is for this run:"), report.Pasteable(flags))}
}

// PluginsManagingResources returns the plugins of the providers that manage a resource in the preview. It asks for the state only if one
// of those has no step, as in a targeted destroy.
func (p *Preview) PluginsManagingResources(state func() (pulumi.State, error)) ([]project.Plugin, error) {
	used, found := map[resource.URN]bool{}, map[project.Plugin]bool{}
	for _, s := range p.steps {
		for _, r := range []*stack.Resource{s.Old, s.New} {
			if provider, err := providers.ParseReference(r.Provider); err == nil && r.IsManagedObject() {
				used[provider.URN()] = true
			}
		}
	}
	for urn := range used {
		shown, err := pulumi.StateOf(slices.DeleteFunc(slices.Clone(p.providers[urn]), func(r *stack.Resource) bool { return r.Inputs.RawJSON == nil }))
		plugins := shown.AllPlugins()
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
