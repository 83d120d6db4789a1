// Package loss is the one judge of what may be lost. [Judge.Assess] says whether a resource is protected and whether it
// may go, and [Judge.AssessDeletion] what goes with it. The report, `holdfast status`, the program's shim and the guard all ask
// here.
package loss

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A Judge holds all that protects resources in one run, and all that lets them go.
type Judge struct {
	Rules         *rules.Index
	Allow         rules.Selectors
	Approved      Approvals
	IsFullDestroy bool
	AllowAll      bool
}

func NewJudge(own rules.Rules, catalog *rules.Catalog, allow rules.Selectors) Judge {
	return Judge{Rules: rules.NewIndex(own, catalog), Allow: catalog.WithDeclaredData(allow)}
}

// RequiresApprovals is true in the update of `holdfast up` or `holdfast destroy`.
func (j Judge) RequiresApprovals() bool { return j.Approved != nil }

type Loss int

const (
	// Destruction is the deletion of its object in the cloud.
	Destruction Loss = iota
	// ReplaceOrRemove is its replacement, or its removal from the stack. Either may leave the object in the cloud.
	ReplaceOrRemove
	// Update is one that a rule forbids, and Wipe one that deletes data. Each has one cause.
	Update
	Wipe
)

// AnyCause stands for a replacement that no property causes, such as one for a taint. As a selector's property, it
// allows any replacement.
var AnyCause = resource.PropertyPath{values.Wildcard}

type Question struct {
	*stack.Resource
	Loss Loss
	News resource.PropertyMap
	// Causes are the properties that bring the loss about. A nil one, like none at all, stands for a deletion.
	Causes []resource.PropertyPath
}

type Assessment struct {
	// Rule is the first that protects the resource, or nil. ProtectedBy is its place, or else whose protect option the
	// resource has, or "".
	Rule        *rules.Rule
	ProtectedBy string
	BackupRules []*rules.Rule
	// AllowedByPerson is set if a person has allowed the loss for this run, which lifts every refusal. Selectors are those of
	// [Judge.Allow] that count for the resource.
	AllowedByPerson bool
	Selectors       rules.Selectors
	// AllowedBy is what allows the first cause if all are allowed, by a person or by a rule, and otherwise "".
	AllowedBy string
	// Refused is set if it is not allowed, and has to be.
	Refused bool
}

// Whose protect option a resource has, where no rule accounts for it.
const (
	ByProgram = "Pulumi's protect option"
	ByOldRule = "a rule that no longer applies"
)

func (a Assessment) Protected() bool { return a.ProtectedBy != "" }

func (a Assessment) Allowed() bool { return a.AllowedBy != "" }

func (a Assessment) ProtectorText() string {
	if a.Rule != nil {
		return a.Rule.String()
	}
	return a.ProtectedBy
}

func (j Judge) Assess(q Question) (a Assessment) {
	protecting := j.protecting(q)
	needsItsBackup := q.Loss != Update && !j.AllowAll
	if at := slices.IndexFunc(protecting, (*rules.Rule).IsBackupUnderPlainPulumi); at >= 0 && needsItsBackup {
		return Assessment{Rule: protecting[at], ProtectedBy: protecting[at].Source, Refused: true}
	}
	a.BackupRules = j.backupRules(q)
	if rule := j.ruleBehindOption(q.Resource); protecting == nil && rule != nil {
		protecting = []*rules.Rule{rule}
	}
	switch {
	case q.Protect && !q.HasProtectMark():
		a.ProtectedBy = ByProgram
	case protecting != nil:
		a.Rule, a.ProtectedBy = protecting[0], protecting[0].Source
	case q.Protect:
		a.ProtectedBy = ByOldRule
	}

	approvals := j.Approved.of(q.Resource)
	approved := slices.ContainsFunc(approvals, func(one Approval) bool {
		informed := one.ShownAsProtected || !a.Protected()
		return informed && one.grants(q)
	})
	if j.AllowAll || approved {
		a.AllowedByPerson, a.AllowedBy = true, "your answer"
		return a
	}
	a.Refused = j.RequiresApprovals() && a.BackupRules != nil
	if a.Refused {
		return a // Only what the report showed has been backed up.
	}
	// In the command's update, a selector counts for the object that it named in the report, and for no worse a loss.
	onlyForgets := q.Loss == Destruction && slices.ContainsFunc(approvals, func(one Approval) bool { return one.MayReplaceOrRemove && !one.MayDestroy })
	reported := len(approvals) > 0 && !onlyForgets
	if !j.RequiresApprovals() || reported {
		a.Selectors = j.applicableSelectors(q.Resource, protecting)
	}
	a.AllowedByPerson, a.AllowedBy = j.allowanceForEveryCause(q, a.Selectors)
	needsApproval := a.Protected() || j.RequiresApprovals()
	a.Refused = !a.Allowed() && needsApproval
	return a
}

// RuleSettingProtectOption passes over rules with conditions or causes, of which Pulumi's option knows nothing.
func (j Judge) RuleSettingProtectOption(urn resource.URN) *rules.Rule {
	allows := func(r *rules.Rule) bool { return r.Allows() && r.Property == nil && !r.Conditional() }
	for _, r := range rules.InForce(j.Rules.RulesFor(urn), allows) {
		if allows(r) {
			break
		}
		if r.Protects() && !r.NeedsGuardedProvider() {
			return r
		}
	}
	return nil
}

func (j Judge) ruleBehindOption(r *stack.Resource) *rules.Rule {
	if !r.Protect || !r.HasProtectMark() {
		return nil
	}
	return j.RuleSettingProtectOption(cmp.Or(r.Alias, r.URN))
}

// matcher leaves the properties undecoded unless a rule looks at them.
func (j Judge) matcher(q Question, urn resource.URN) rules.Matcher {
	m := rules.Matcher{Rules: j.Rules.RulesFor(urn)}
	if q.Loss == Wipe {
		m.Rules = j.Rules.RulesForWipe(urn)
	}
	if len(q.Causes) > 0 || slices.ContainsFunc(m.Rules, (*rules.Rule).Conditional) {
		m.Inputs, m.Olds, m.News = q.Inputs.Map(), q.Outputs.Map(), q.News
	}
	if m.News == nil {
		m.News = m.Inputs
	}
	return m
}

// protecting returns every rule that protects the resource, under either of its URNs. A Delete is not told the new
// inputs, so what a rule protects without them is protected from the start.
func (j Judge) protecting(q Question) []*rules.Rule {
	all := j.matcher(q, cmp.Or(q.Alias, q.URN)).Protecting()
	if q.Alias != "" {
		all = append(all, j.matcher(q, q.URN).Protecting()...)
	}
	if all == nil && q.News != nil && q.Loss != Update && q.Loss != Wipe {
		q.News = nil
		return j.protecting(q)
	}
	return all
}

func (j Judge) backupRules(q Question) []*rules.Rule {
	if q.Loss == Update {
		return nil
	}
	all := j.matcher(q, q.URN).FirstBackupOfEachFile()
	if all == nil && q.Alias != "" {
		return j.matcher(q, q.Alias).FirstBackupOfEachFile()
	}
	return all
}

// applicableSelectors returns the selectors that count for the resource. For a protected one, a selector must spell out its name or
// be the rule's own: a wildcard that was written for other resources names nobody.
func (j Judge) applicableSelectors(r *stack.Resource, protecting []*rules.Rule) rules.Selectors {
	matching := slices.DeleteFunc(slices.Clone(j.Allow), func(s rules.Selector) bool { return !s.Matches(r.URN) && !s.Matches(r.Alias) })
	if protecting == nil && !r.Protect {
		return matching
	}
	return slices.DeleteFunc(slices.Clone(matching), func(s rules.Selector) bool {
		isRepeatedByThis := func(rule *rules.Rule) bool { return rule.Resource.SamePattern(s) }
		isRepeatedByNone := func(rule *rules.Rule) bool {
			return !slices.ContainsFunc(matching, func(other rules.Selector) bool {
				return rule.Resource.SamePattern(other) && values.Covers(other.Property(), s.Property())
			})
		}
		repeatsEveryRule := slices.ContainsFunc(protecting, isRepeatedByThis) && !slices.ContainsFunc(protecting, isRepeatedByNone)
		return !s.EndsInExactName() && !repeatsEveryRule
	})
}

// allowanceForEveryCause has no place unless each cause has a selector or an allow rule.
func (j Judge) allowanceForEveryCause(q Question, selectors rules.Selectors) (bySelectorsAlone bool, place string) {
	causes := q.Causes
	if len(causes) == 0 {
		causes = []resource.PropertyPath{nil}
	}
	bySelectorsAlone = true
	for _, cause := range slices.Backward(causes) {
		// The verdict on a replacement has seen its causes, which the Delete of the old half is not told.
		at := slices.IndexFunc(selectors, func(s rules.Selector) bool { return q.CausesJudged || values.Covers(s.Property(), cause) })
		if at >= 0 {
			place = selectors[at].String()
			continue
		}
		rule := j.allowRule(q, cause)
		if rule == nil {
			return false, ""
		}
		bySelectorsAlone, place = false, rule.Source
	}
	return bySelectorsAlone, place
}

// allowRule returns the rule that allows one cause, or nil. It lifts no protect option that the rules do not account
// for, or one edit could both unprotect a resource and destroy it. Nor does a rule on a new name lift one on the old.
func (j Judge) allowRule(q Question, cause resource.PropertyPath) *rules.Rule {
	unaccounted := q.Protect && j.ruleBehindOption(q.Resource) == nil
	m := j.matcher(q, cmp.Or(q.Alias, q.URN))
	if q.Alias != "" {
		old := j.matcher(q, q.URN).Protecting()
		unaccounted = unaccounted || slices.ContainsFunc(old, func(r *rules.Rule) bool { return !slices.Contains(m.Rules, r) })
	}
	switch {
	case unaccounted:
		return nil
	case q.CausesJudged:
		return m.AllowingAnyCause()
	}
	return m.Allowing(cause)
}

// DeclaredDistinct reports whether a person has said that the resource is another object than one with the same ID. To
// allow its replacement does not say that, or a second try of the same command would delete the new object.
func (j Judge) DeclaredDistinct(r *stack.Resource) bool {
	return j.Allow.CoversByProperty(r.URN, rules.IDPath) || j.Allow.CoversByProperty(r.Alias, rules.IDPath)
}

// HeldOnlyByProtectOption leaves out what somebody has named. A run with --ignore-protect must not go on while there are any.
func (j Judge) HeldOnlyByProtectOption(s *stack.Stack, hasNoOtherSafeguard func(*stack.Resource) bool) []*stack.Resource {
	return slices.DeleteFunc(slices.Clone(s.All()), func(r *stack.Resource) bool {
		safe := !r.Protect || !r.IsManagedObject() || r.Fate == stack.Gone || r.Object.CreatedInThisRun
		return safe || !hasNoOtherSafeguard(r) || j.Assess(Question{Resource: r, Loss: ReplaceOrRemove}).Allowed()
	})
}

func (j Judge) BlockingBackupRule(r *stack.Resource) *rules.Rule {
	if found := j.Assess(Question{Resource: r}); found.Rule.IsBackupUnderPlainPulumi() {
		return found.Rule
	}
	return nil
}

// Approvals holds what a person has accepted after a report, by each URN of a resource.
type Approvals map[resource.URN][]Approval

// An Approval is of one object, and goes no further than what the report showed. One that grants nothing still says
// which object a selector was taken to name.
type Approval struct {
	Object                         stack.ObjectIdentity
	OldHalfOfEarlierRun            bool
	MayReplaceOrRemove, MayDestroy bool
	// Updates are the top-level properties that may be updated against a rule, and Wipes those that may lose data too.
	Updates, Wipes   []string
	ShownAsProtected bool
}

// isOf takes a resource that is not from the stack for the current one of its URN, which [Approvals.CheckSameObjects] has verified.
func (a Approval) isOf(r *stack.Resource) bool {
	if r.Object == (stack.ObjectIdentity{}) {
		return a.isOfCurrentStoredObject()
	}
	sameHalf := r.IsOldHalf || !a.OldHalfOfEarlierRun
	return a.Object == r.Object && sameHalf
}

func (a Approval) isOfCurrentStoredObject() bool {
	return !a.OldHalfOfEarlierRun && !a.Object.CreatedInThisRun
}

func (a Approval) grants(q Question) bool {
	switch q.Loss {
	case ReplaceOrRemove:
		return a.MayReplaceOrRemove
	case Update, Wipe:
		lists := func(keys []string) bool {
			return len(q.Causes[0]) > 0 && slices.Contains(keys, q.Causes[0][:1].String())
		}
		isListedUpdate := q.Loss == Update && lists(a.Updates)
		return a.MayDestroy || lists(a.Wipes) || isListedUpdate
	}
	return a.MayDestroy
}

func (all Approvals) of(r *stack.Resource) []Approval {
	return slices.DeleteFunc(slices.Concat(all[r.URN], all[r.Alias]), func(a Approval) bool { return !a.isOf(r) })
}

func (all Approvals) CheckSameObjects(s *stack.Stack) error {
	for _, urn := range slices.Sorted(maps.Keys(all)) {
		r := s.CurrentEntry(urn)
		isStored := r != nil && !r.Object.CreatedInThisRun
		if isStored && slices.ContainsFunc(all[urn], Approval.isOfCurrentStoredObject) && len(all.of(r)) == 0 {
			return prose.PrintableErrorf("%s is not the object that the report showed, so nothing was changed; run the command again", urn)
		}
	}
	return nil
}
