package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
)

func (c *change) blocks() bool {
	losesSomething := c.Destroys || c.Action == actionUnprotect
	unapproved := losesSomething && !c.Allowed
	return c.Refusals != nil || unapproved
}

// What only the update can judge stays protected, so the update stops if it does turn out to be a loss.
func (c *change) canBeApprovedNow() bool { return c.Action != actionUnknown || c.Refusals != nil }

func (c *change) needsApproval() bool { return c.blocks() && c.remediesIfUnapprovable == nil }

type Question struct {
	Action, Name string
	Protected    bool
}

// Questions returns what is left to ask. If something blocks that no answer can lift, ok is false.
func (r *Result) Questions() (questions []Question, ok bool) {
	for _, c := range r.Changes {
		if c.needsApproval() && c.canBeApprovedNow() {
			verb := strings.Replace(c.Action, actionUnknown, "change", 1)
			questions = append(questions, Question{verb, c.Name, c.ProtectedBy != ""})
		}
	}
	return questions, len(r.Orphans) == 0 && !slices.ContainsFunc(r.Changes, func(c *change) bool { return c.remediesIfUnapprovable != nil })
}

func (r *Result) UpdateRequest() protocol.Request {
	request := protocol.Request{Phase: protocol.Update, Approved: loss.Approvals{}, Reported: map[resource.URN][]string{}, OutOfReach: r.outOfReach}
	approve := func(stored *stack.Resource, a loss.Approval) {
		a.Object = stored.Object
		for _, urn := range slices.Compact([]resource.URN{stored.URN, cmp.Or(stored.Alias, stored.URN)}) {
			request.Approved[urn] = append(request.Approved[urn], a)
		}
	}
	for _, stored := range r.allowedBySelector {
		approve(stored, loss.Approval{OldHalfOfEarlierRun: stored.IsOldHalf})
	}
	for _, c := range r.Changes {
		if c.canBeApprovedNow() {
			approve(c.stored, c.approvalByYes())
		}
	}
	for _, d := range r.Decisions {
		request.Reported[d.URN] = append(request.Reported[d.URN], explain.Decision{Property: d.Property, Outcome: d.Outcome}.KeyWithoutWords())
		// What was refused in the preview is a replacement now.
		if d.Outcome == rules.Deny {
			request.Reported[d.URN] = append(request.Reported[d.URN], explain.Decision{Property: d.Property, Outcome: rules.Replace}.KeyWithoutWords())
		}
	}
	return request
}

func (c *change) approvalByYes() loss.Approval {
	a := loss.Approval{OldHalfOfEarlierRun: c.isOldHalfOfEarlierRun, MayReplaceOrRemove: c.replacesOrDeletes(), ShownAsProtected: c.judgedProtected}
	a.MayDestroy = c.replacesOrDeletes() && c.destroysExistingObject()
	for _, m := range c.guardDenials {
		a.MayReplaceOrRemove = a.MayReplaceOrRemove || m.Property == values.MetaKey
		a.Updates = append(a.Updates, values.ProviderPath(m.Property)[:1].String())
	}
	for _, cause := range c.Causes {
		a.MayReplaceOrRemove = a.MayReplaceOrRemove || cause.Kind == kindUnguarded
		if c.Action == actionWipe && cause.path != nil {
			a.Wipes = append(a.Wipes, cause.path[:1].String())
		}
	}
	return a
}

// TakenAlong returns the resources that Pulumi keeps in the state though the cloud deletes them, and those among them
// that can be created again, since what they go with is replaced.
func (r *Result) TakenAlong() (all, returning []resource.URN) {
	for _, c := range r.Changes {
		if !c.deletedByCloudButStillInState {
			continue
		}
		all = append(all, c.URN)
		if slices.ContainsFunc(r.Changes, func(parent *change) bool { return parent.URN == c.leader() && parent.Action == opReplace }) {
			returning = append(returning, c.URN)
		}
	}
	return all, returning
}

func (r *Result) IgnoresProtect() bool { return needIgnoreProtect(r.Changes) }

func needIgnoreProtect(changes []*change) bool {
	return slices.ContainsFunc(changes, func(c *change) bool { return c.needsIgnoreProtect })
}

func (r *Result) ApprovedForHistory() []string {
	var all []string
	for _, c := range r.Changes {
		atStake := c.Destroys || c.blocks()
		if answered := atStake && c.canBeApprovedNow(); answered || c.Allowed {
			all = append(all, c.Action+" "+c.Name+" ("+cmp.Or(c.AllowedBy, "answered in a terminal")+")")
		}
	}
	return all
}

type Backup struct {
	URN   resource.URN `json:"urn"`
	Place string       `json:"place,omitempty"`

	Rule   *rules.Rule     `json:"-"`
	Stored *stack.Resource `json:"-"`
	// Cause is the first property that brings the loss about, if any does. News are the inputs that the preview knows.
	Cause resource.PropertyPath `json:"-"`
	News  resource.PropertyMap  `json:"-"`
}

func (r *Result) NoteBackup(b *Backup, place string) {
	b.Place = place
	r.Notes = append(r.Notes, report.Say("%s is backed up: %s", b.URN.Name(), place))
}

func (c *change) destroysExistingObject() bool {
	return c.Destroys && !slices.ContainsFunc(c.Causes, func(one cause) bool { return one.Kind == kindNotFound })
}

func (c *change) backUp(by []*rules.Rule, s *step) {
	if !c.destroysExistingObject() {
		return
	}
	b := Backup{URN: c.URN, Stored: c.stored, News: s.New.Inputs.Map()}
	if at := slices.IndexFunc(c.Causes, func(one cause) bool { return one.path != nil }); at >= 0 {
		b.Cause = c.Causes[at].path
	}
	for _, b.Rule = range by {
		c.backups, c.BackedUpBy = append(c.backups, new(b)), append(c.BackedUpBy, b.Rule.Source)
	}
}
