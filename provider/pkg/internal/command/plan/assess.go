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
	// judge is what the update will go by. reportJudge also has the flags that only this report heeds.
	judge, reportJudge loss.Judge

	stack             *stack.Stack
	plugins           map[string]project.Plugin
	changes           []*change
	replaceOrDeleteOf map[*stack.Resource]*change
	deleting          map[*stack.Resource]bool
}

// byDestroy allows all that is not protected: to run a destroy is to name the stack.
const byDestroy = "the destroy"

func (a *assessor) add(action string, urn resource.URN, stored *stack.Resource, causes ...cause) *change {
	c := &change{Action: action, URN: urn, Type: string(urn.Type()), Name: urn.Name(), Causes: causes, stored: stored}
	a.changes = append(a.changes, c)
	return c
}

func (a *assessor) findChanges() error {
	if len(a.reportJudge.Allow) == 0 && !slices.ContainsFunc(a.steps, a.mayBecomeChange) {
		return nil
	}
	if err := a.loadStack(); err != nil {
		return err
	}
	for _, s := range a.steps {
		a.addStep(s)
	}
	a.findRenames(a.changes)
	a.markMaybeInsideApply()
	a.simulateDeletions()

	byURN := map[resource.URN]*change{}
	for _, c := range a.changes {
		if !c.isOldHalfOfEarlierRun {
			byURN[c.URN], byURN[c.stored.URN] = c, c
		}
	}
	for _, s := range a.steps {
		refreshed := a.refreshed[s.URN]
		wasOrIsManaged := s.isManagedObject() || s.turnsManagedIntoRead()
		switch {
		case byURN[s.URN] != nil, s != a.decidingStep[s.URN], !wasOrIsManaged:
		case s.Op == opCreate && refreshed != nil && a.judge.Assess(loss.Question{Resource: refreshed.Old}).Protected():
			s.Old, byURN[s.URN] = refreshed.Old, a.add(opReplace, s.URN, refreshed.stored, cause{Kind: kindNotFound})
			byURN[s.URN].Destroys = true
		case a.losesProtection(s):
			byURN[s.URN] = a.add(actionUnprotect, s.URN, s.stored, cause{Kind: kindUnprotected})
		}
	}
	a.addRefusals(byURN)
	a.addExemptHeldOnlyByOption(byURN)
	return nil
}

// mayBecomeChange reports whether the step could come to be a change. If none could, the state is not even exported.
func (a *assessor) mayBecomeChange(s *step) bool {
	said := slices.ContainsFunc(a.guardMessagesByURN[s.oldObject().urn], resourceMessage.isOfLoss) || slices.ContainsFunc(a.guardMessagesByURN[s.URN], resourceMessage.isOfLoss)
	if said || s.declaredWipes != nil || a.providerWasNotAsked[s.URN] || a.losesProtection(s) {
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
	if s.turnsManagedIntoRead() {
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
			s := a.stepOrEmpty(d.urn)
			c = a.add(opUpdate, d.urn, cmp.Or(s.stored, s.Old))
			byURN[d.urn] = c
		}
		if c.Action == opUpdate || c.Action == actionUnprotect {
			c.Causes = append(c.Causes, propertyCause(d.Property))
		}
		c.guardDenials = append(c.guardDenials, d.Message)
		c.Refusals = append(c.Refusals, strings.TrimPrefix(d.Property+": ", values.MetaKey+": ")+d.Why)
	}
}

func (a *assessor) addExemptHeldOnlyByOption(byURN map[resource.URN]*change) {
	if a.HasGuard == nil || !needIgnoreProtect(a.changes) {
		return
	}
	for _, r := range a.judge.HeldOnlyByProtectOption(a.stack, func(r *stack.Resource) bool { return !a.HasGuard(a.plugins[r.Provider]) }) {
		if c := byURN[r.URN]; c == nil || !c.replacesOrDeletes() {
			a.add(actionUnprotect, cmp.Or(r.Alias, r.URN), r, cause{Kind: kindUnguarded})
		}
	}
}

func (a *assessor) stepOrEmpty(urn resource.URN) *step {
	if s := a.decidingStep[urn]; s != nil {
		return s
	}
	return &step{URN: urn, Old: &stack.Resource{URN: urn, Custom: true}, New: &stack.Resource{Custom: true}}
}

func (a *assessor) describe(c *change, s *step) {
	if c.Action == actionWipe {
		c.wipeReasons = slice.Map(s.declaredWipes, func(w rules.Wipe) string { return w.Reason })
	}
	ofData := c.Action == actionWipe || a.catalog.HoldsData(c.URN)
	c.HoldsData = c.Destroys && ofData
	c.Guessed = c.HoldsData && c.Action != actionWipe && a.catalog.OnlyGuessesData(c.URN)
	c.addValuesAndNameClash(s, a.secretInputs[c.URN])
	if c.Spared != sparedGone {
		c.guardsMessages = append(c.guardsMessages, slice.Map(a.guardMessagesByURN[c.URN], func(d resourceMessage) explain.Message { return d.Message })...)
	}
}

func (a *assessor) assess(c *change) {
	s := a.stepOrEmpty(c.URN)
	a.describe(c, s)
	q := loss.Question{Resource: c.stored, Loss: loss.ReplaceOrRemove, Causes: c.causePaths()}
	if s.stored == c.stored {
		q.Resource, q.News = s.Old, s.New.Inputs.Map()
	}
	if c.Action == actionWipe {
		q.Loss = loss.Wipe
	}
	found := a.reportJudge.Assess(q)
	if found.Protected() && c.Action != actionUnprotect {
		found = a.judge.Assess(q)
	}
	c.judgedProtected = found.Protected()
	if q.Protect || q.IsManagedObject() || s.isManagedObject() {
		c.ProtectedBy = found.ProtectedBy
	}
	if found.Rule != nil {
		c.Reason = found.Rule.Reason
	}
	c.backUp(found.BackupRules, s)
	touchesProtectOption := q.Protect && c.Action != opUpdate && c.Spared != sparedGone
	if c.Destroys || touchesProtectOption {
		a.allowOrRefuse(c, s, found)
	}
	c.Allowed = c.AllowedBy != ""
	unremarkable := a.destroys() || !found.AllowedByPerson
	c.needsNoSecondLook = c.Allowed && c.backups == nil && !c.HoldsData && c.ProtectedBy == "" && unremarkable
	if a.AllowedByFlags != nil && (c.Allowed || c.remediesIfUnapprovable != nil) {
		a.AllowedByFlags.MarkUsed(found.Selectors)
	}
}

func (a *assessor) allowOrRefuse(c *change, s *step, found loss.Assessment) {
	// Pulumi lets one update drop the option and replace the resource.
	dropsOption := c.Action == opReplace && !s.New.Protect
	heldByProgram := c.needsIgnoreProtect && found.ProtectedBy == loss.ByProgram && !dropsOption
	isCertainLoss := c.Action != actionUnknown && c.Action != actionUnprotect
	switch {
	case found.Rule.IsBackupUnderPlainPulumi():
		c.remediesIfUnapprovable, c.Refusals = []explain.Remedy{explain.UseHoldfastForBackup}, []string{"forbidden by " + found.ProtectorText()}
	case heldByProgram:
		c.remediesIfUnapprovable = []explain.Remedy{{Effect: "if it is to go, first run", Setting: "pulumi state unprotect " + explain.ShellQuote(string(c.stored.URN))}}
		c.Refusals = append(c.Refusals, "it has "+loss.ByProgram)
	case c.Refusals != nil: // The guard has had its say.
	case c.ProtectedBy == "" && a.destroys():
		c.AllowedBy = byDestroy
	case found.Allowed():
		c.AllowedBy = found.AllowedBy
	case c.ProtectedBy != "" && isCertainLoss:
		c.Refusals = []string{"forbidden by " + found.ProtectorText()}
	}
}

func wipedBy(declared rules.Declarations, s *step) []rules.Wipe {
	if !declared.MayWipe(s.URN) {
		return nil
	}
	changed := slice.Map(slices.AppendSeq(s.Diffs, maps.Keys(s.DetailedDiff)), func(text string) resource.PropertyPath { return propertyCause(text).path })
	return declared.WipesAmong(s.URN, changed, s.Old.Inputs.Map(), s.Old.Outputs.Map(), s.New.Inputs.Map())
}

// wipeCauses goes by the guard wherever that has seen the resource, since it has read the cloud, and also shows as an
// update what it only writes to the state. A refusal may take the place of all that it would have said.
func (a *assessor) wipeCauses(s *step) []cause {
	said := a.loggedCauses(s.URN, rules.Destructive)
	guarded := a.HasGuard != nil && a.updateWouldStopALoss(s) && !a.providerWasNotAsked[s.URN]
	judged := len(a.guardMessagesByURN[s.URN]) > 0 || guarded
	trusted := judged && !a.refuses(s.URN)
	if said != nil || trusted {
		return said
	}
	return a.wipesByStateAlone(s)
}

func (a *assessor) wipesByStateAlone(s *step) []cause {
	var keys []string
	for _, w := range s.declaredWipes {
		if !w.DependsOnUnknown || !a.updateWouldStopALoss(s) {
			keys = append(keys, w.Path.String())
		}
	}
	return deepestCausesOnce(nil, keys, nil)
}

func wipesKnownOnlyInUpdate(s *step) (causes []cause) {
	for _, w := range s.declaredWipes {
		if c := propertyCause(w.Path.String()); w.DependsOnUnknown {
			c.Kind = kindMayWipe
			causes = append(causes, c)
		}
	}
	return causes
}

func (a *assessor) updateWouldStopALoss(s *step) bool {
	if a.HasGuard == nil {
		return s.Old.Protect || !s.isManagedObject() || !a.catalog.HoldsData(s.URN)
	}
	return !s.isManagedObject() || a.HasGuard(a.plugins[s.Old.Provider])
}

func (x *index) refuses(urn resource.URN) bool {
	return slices.ContainsFunc(x.guardMessagesByURN[urn], func(d resourceMessage) bool { return d.Outcome == rules.Deny })
}
