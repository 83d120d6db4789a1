package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

// An assessor turns the steps of a preview into changes, and puts each to the judge.
type assessor struct {
	*Preview
	*index
	Options
	// judge is what the update will go by. accepting also has the flags that only this report heeds.
	judge, accepting loss.Judge

	// stack and plugins are loaded only if something is at risk, or is named.
	stack   *stack.Stack
	plugins map[string]project.Plugin
	changes []*change
	// ending has the changes that replace or delete an entry.
	ending   map[*stack.Resource]*change
	deleting map[*stack.Resource]bool
}

// byDestroy allows all that is not protected: to run a destroy is to name the stack.
const byDestroy = "the destroy"

func (a *assessor) add(action string, urn resource.URN, stored *stack.Resource, causes ...cause) *change {
	c := &change{Action: action, URN: urn, Type: string(urn.Type()), Name: urn.Name(), Causes: causes, stored: stored}
	a.changes = append(a.changes, c)
	return c
}

// findChanges lists all that the run destroys or is refused, in the engine's order.
func (a *assessor) findChanges() error {
	if len(a.accepting.Allow) == 0 && !slices.ContainsFunc(a.steps, a.mayRisk) {
		return nil
	}
	if err := a.loadStack(); err != nil {
		return err
	}
	for _, s := range a.steps {
		a.addStep(s)
	}
	a.findRenames(a.changes)
	a.markApplies()
	a.followObjects()

	byURN := map[resource.URN]*change{}
	for _, c := range a.changes {
		if !c.leftover {
			byURN[c.URN], byURN[c.stored.URN] = c, c
		}
	}
	for _, s := range a.steps {
		switch refreshed := a.refreshed[s.URN]; {
		case byURN[s.URN] != nil, s != a.latest[s.URN], !s.isCloudResource() && !s.relinquishes():
		case s.Op == opCreate && refreshed != nil && a.judge.Assess(loss.Question{Resource: refreshed.Old}).Protected():
			s.Old, byURN[s.URN] = refreshed.Old, a.add(opReplace, s.URN, refreshed.stored, cause{Kind: kindNotFound})
			byURN[s.URN].Destroys = true
		case a.losesProtection(s):
			byURN[s.URN] = a.add(actionUnprotect, s.URN, s.stored, cause{Kind: kindUnprotected})
		}
	}
	a.addRefusals(byURN)
	a.addUnguarded(byURN)
	return nil
}

// mayRisk reports whether the step could come to be a change. If none could, the state is not even exported.
func (a *assessor) mayRisk(s *step) bool {
	said := slices.ContainsFunc(a.saidOf[s.object().urn], resourceMessage.isOfLoss) || slices.ContainsFunc(a.saidOf[s.URN], resourceMessage.isOfLoss)
	if said || s.wipes != nil || a.isUnseen[s.URN] || a.losesProtection(s) {
		return true
	}
	recreates := s.Op == opCreate && a.refreshed[s.URN] != nil
	return s.Op == opReplace || strings.HasPrefix(string(s.Op), opDelete) || recreates
}

func (m resourceMessage) isOfLoss() bool {
	return m.Outcome == rules.Deny || m.Outcome == rules.Destructive
}

// losesProtection reports whether the state has the protect option, and the run would leave neither that nor a rule.
// Nothing protects what is only read.
func (a *assessor) losesProtection(s *step) bool {
	if s.relinquishes() {
		return a.judge.Assess(loss.Question{Resource: s.Old}).Protected()
	}
	staysInPlace := s.Op == opSame || s.Op == opUpdate
	if !s.Old.Protect || s.New.Protect || !staysInPlace {
		return false
	}
	after := stack.Resource{URN: s.URN, Inputs: s.Old.Inputs, Outputs: s.Old.Outputs}
	return !a.judge.Assess(loss.Question{Resource: &after, Loss: loss.Update, News: s.New.Inputs.Map()}).Protected()
}

func (a *assessor) addRefusals(byURN map[resource.URN]*change) {
	for _, d := range a.decisions {
		c := byURN[d.urn]
		alreadyGone := c != nil && c.Spared == sparedGone
		if d.Outcome != rules.Deny || alreadyGone {
			continue
		}
		if c == nil {
			s := a.stepOf(d.urn)
			c = a.add(opUpdate, d.urn, cmp.Or(s.stored, s.Old))
			byURN[d.urn] = c
		}
		if c.Action == opUpdate || c.Action == actionUnprotect {
			c.Causes = append(c.Causes, propertyCause(d.Property))
		}
		c.refused = append(c.refused, d.Message)
		c.Refusals = append(c.Refusals, strings.TrimPrefix(d.Property+": ", values.MetaKey+": ")+d.Why)
	}
}

// addUnguarded adds the protected resources of exempt providers, if the update is to ignore the option that alone holds them.
func (a *assessor) addUnguarded(byURN map[resource.URN]*change) {
	if a.HasGuard == nil || !needIgnoreProtect(a.changes) {
		return
	}
	for _, r := range a.judge.Exposed(a.stack, func(r *stack.Resource) bool { return !a.HasGuard(a.plugins[r.Provider]) }) {
		if c := byURN[r.URN]; c == nil || !c.ends() {
			a.add(actionUnprotect, cmp.Or(r.Alias, r.URN), r, cause{Kind: kindUnguarded})
		}
	}
}

// stepOf returns the step of a resource, or an empty one if the preview does not list it.
func (a *assessor) stepOf(urn resource.URN) *step {
	if s := a.latest[urn]; s != nil {
		return s
	}
	return &step{URN: urn, Old: &stack.Resource{URN: urn, Custom: true}, New: &stack.Resource{Custom: true}}
}

func (a *assessor) describe(c *change, s *step) {
	if c.Action == actionWipe {
		c.wipeReasons = slice.Map(s.wipes, func(w rules.Wipe) string { return w.Reason })
	}
	ofData := c.Action == actionWipe || a.catalog.HoldsData(c.URN)
	c.HoldsData = c.Destroys && ofData
	c.Guessed = c.HoldsData && c.Action != actionWipe && a.catalog.Guesses(c.URN)
	c.withValues(s, a.secrets[c.URN])
	if c.Spared != sparedGone {
		c.said = append(c.said, slice.Map(a.saidOf[c.URN], func(d resourceMessage) explain.Message { return d.Message })...)
	}
}

func (a *assessor) assess(c *change) {
	s := a.stepOf(c.URN)
	a.describe(c, s)
	q := loss.Question{Resource: c.stored, Loss: loss.Ending, Causes: c.paths()}
	if s.stored == c.stored {
		q.Resource, q.News = s.Old, s.New.Inputs.Map()
	}
	if c.Action == actionWipe {
		q.Loss = loss.Wipe
	}
	found := a.accepting.Assess(q)
	if found.Protected() && c.Action != actionUnprotect {
		found = a.judge.Assess(q)
	}
	c.protected = found.Protected()
	if q.Protect || s.isCloudResource() {
		c.ProtectedBy = found.ProtectedBy
	}
	if found.Rule != nil {
		c.Reason = found.Rule.Reason
	}
	hasOption := q.Protect && c.Action != opUpdate && c.Spared != sparedGone
	atRisk := c.Destroys || hasOption
	// Pulumi lets one update drop the option and replace the resource.
	dropsOption := c.Action == opReplace && !s.New.Protect
	c.backUp(found.Backups, s)
	switch {
	case atRisk && found.Rule.LacksBackup():
		c.unanswerable, c.Refusals = []explain.Remedy{explain.UseTheCommand}, []string{"forbidden by " + found.Forbidding()}
	case atRisk && c.overOption && found.ProtectedBy == loss.ByProgram && !dropsOption:
		c.unanswerable = []explain.Remedy{{Effect: "if it is to go, first run", Setting: "pulumi state unprotect " + explain.Shell(string(c.stored.URN))}}
		c.Refusals = append(c.Refusals, "it has "+loss.ByProgram)
	case c.Refusals != nil || !atRisk: // The guard has had its say, or there is nothing to allow.
	case c.ProtectedBy == "" && a.destroys():
		c.AllowedBy = byDestroy
	case found.Allowed():
		c.AllowedBy = found.AllowedBy
	case c.ProtectedBy != "" && c.Action != actionUnknown && c.Action != actionUnprotect:
		c.Refusals = []string{"forbidden by " + found.Forbidding()}
	}
	c.Allowed = c.AllowedBy != ""
	unremarkable := a.destroys() || !found.Named
	c.routine = c.Allowed && c.backups == nil && !c.HoldsData && c.ProtectedBy == "" && unremarkable
	if a.Flags != nil && (c.Allowed || c.unanswerable != nil) {
		a.Flags.Use(found.Selectors)
	}
}

func wipedBy(declared rules.Declarations, s *step) []rules.Wipe {
	if !declared.MayWipe(s.URN) {
		return nil
	}
	changed := slice.Map(slices.AppendSeq(s.Diffs, maps.Keys(s.DetailedDiff)), func(text string) resource.PropertyPath { return propertyCause(text).path })
	return declared.Wipes(s.URN, changed, s.Old.Inputs.Map(), s.Old.Outputs.Map(), s.New.Inputs.Map())
}

// wipeCauses goes by the guard wherever that has seen the resource, since it has read the cloud, and also shows as an
// update what it only writes to the state. A refusal may take the place of all that it would have said.
func (a *assessor) wipeCauses(s *step) []cause {
	said := a.loggedCauses(s.URN, rules.Destructive)
	guarded := a.HasGuard != nil && a.isHeld(s) && !a.isUnseen[s.URN]
	judged := len(a.saidOf[s.URN]) > 0 || guarded
	trusted := judged && !a.refuses(s.URN)
	if said != nil || trusted {
		return said
	}
	return a.declaredWipes(s)
}

// declaredWipes goes by the state alone.
func (a *assessor) declaredWipes(s *step) []cause {
	var keys []string
	for _, w := range s.wipes {
		if !w.Unknown || !a.isHeld(s) {
			keys = append(keys, w.Path.String())
		}
	}
	return mergeCauses(nil, keys, nil)
}

// unknownWipes returns the properties of which only the update can tell whether they delete data.
func unknownWipes(s *step) (causes []cause) {
	for _, w := range s.wipes {
		if c := propertyCause(w.Path.String()); w.Unknown {
			c.Kind = kindMayWipe
			causes = append(causes, c)
		}
	}
	return causes
}

// isHeld reports whether the update would stop at a loss of the resource's data that the report has not shown.
func (a *assessor) isHeld(s *step) bool {
	if a.HasGuard == nil {
		return s.Old.Protect || !s.isCloudResource() || !a.catalog.HoldsData(s.URN)
	}
	return !s.isCloudResource() || a.HasGuard(a.plugins[s.Old.Provider])
}

func (x *index) refuses(urn resource.URN) bool {
	return slices.ContainsFunc(x.saidOf[urn], func(d resourceMessage) bool { return d.Outcome == rules.Deny })
}
