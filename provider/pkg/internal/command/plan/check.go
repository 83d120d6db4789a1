package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

type Options struct {
	Rules             rules.Rules
	AllowedByVariable rules.Selectors
	AllowedByFlags    *report.AllowList
	ForPlainPulumi    bool
	Runtime           string

	// The rest is known only of a preview that the command has made, from that moment on.
	Began    time.Time
	Args     pulumi.Args
	State    func() (pulumi.State, error)
	HasGuard func(project.Plugin) bool
}

// A Result is the report for programs. It is documented in docs/commands.md.
type Result struct {
	Status        report.Status    `json:"status"`
	Stack         tokens.QName     `json:"stack"`
	Created       int              `json:"created"`
	Updated       int              `json:"updated"`
	Destroyed     int              `json:"destroyed"`
	Allowed       int              `json:"allowed"`
	Refused       int              `json:"refused"`
	NeedsApproval []string         `json:"needsApproval"`
	Changes       []*change        `json:"changes"`
	Decisions     []decisionResult `json:"decisions"`
	Orphans       []orphanedRule   `json:"orphanedRules,omitempty"`
	Notes         []report.Line    `json:"notes"`
	Backups       []*Backup        `json:"backups,omitempty"`

	approvesOnlyByVariable bool
	names                  urnByUniqueName
	allowedBySelector      []*stack.Resource
	outOfReach             map[resource.URN]bool
}

type decisionResult struct {
	URN      resource.URN     `json:"urn"`
	Property string           `json:"property"`
	Outcome  rules.Outcome    `json:"outcome"`
	Why      string           `json:"why"`
	Warning  bool             `json:"warning"`
	Remedies []explain.Remedy `json:"remedies,omitempty"`
}

// Check says what the preview destroys, and what the guard or the rules refuse. It blocks unless all of that is allowed.
func (p *Preview) Check(o Options) (*Result, error) {
	a := &assessor{Preview: p, Options: o, index: p.index(), changes: []*change{}, deleting: map[*stack.Resource]bool{}}
	if o.ForPlainPulumi {
		o.Rules = o.Rules.BackupsAsProtect()
	}
	a.judge = loss.NewJudge(o.Rules, p.catalog, o.AllowedByVariable)
	a.judge.IsFullDestroy = o.Args.IsFullDestroy()
	a.reportJudge = a.judge
	if o.AllowedByFlags != nil {
		a.reportJudge.Allow = p.catalog.WithDeclaredData(slices.Concat(o.AllowedByFlags.Selectors, o.AllowedByVariable))
	}
	if !o.ForPlainPulumi {
		a.judge = a.reportJudge
	}
	if err := a.findChanges(); err != nil {
		return nil, err
	}
	res := &Result{
		Status: report.Passed, NeedsApproval: []string{}, Changes: a.changes, Decisions: []decisionResult{}, Orphans: a.orphans(), names: p.uniqueNames(),
	}
	for _, c := range res.Changes {
		madeDuringPreview := !o.Began.IsZero() && c.stored.Created.After(o.Began) && c.stored.Created.Before(time.Now())
		if madeDuringPreview && !c.stored.Object.CreatedInThisRun {
			return nil, fmt.Errorf("another update has replaced %s during the preview; run the command again", c.Name)
		}
		a.assess(c)
	}
	a.noteAllowedAndOutOfReach(res)
	res.approvesOnlyByVariable = o.ForPlainPulumi && slices.ContainsFunc(res.Changes, func(c *change) bool { return c.Refusals != nil || c.ProtectedBy != "" })
	for _, c := range res.Changes {
		res.Backups = append(res.Backups, c.backups...)
		if c.blocks() {
			res.Status, c.Remedies = report.Blocked, a.remediesForBlocked(c, res)
		}
		if c.needsApproval() && !slices.Contains(res.NeedsApproval, res.names.shortestSelector(c.URN)) {
			res.NeedsApproval = append(res.NeedsApproval, res.names.shortestSelector(c.URN))
		}
	}
	for _, d := range p.decisions {
		res.Decisions = append(res.Decisions, decisionResult{d.urn, d.Property, d.Outcome, d.Why, d.Warn, res.names.withShortestSelectors(d.urn, d.remediesIfRunGoesOn())})
	}
	res.countResources(p.steps)
	res.Notes = a.notes(res)
	if len(res.Orphans) > 0 || a.hidesSteps() {
		res.Status = report.Blocked
	}
	return res, nil
}

func (r *Result) countResources(steps []*step) {
	destroyed := map[resource.URN]bool{}
	for _, c := range r.Changes {
		if c.Destroys {
			r.Destroyed, destroyed[c.URN] = r.Destroyed+1, destroyed[c.URN] || !c.isOldHalfOfEarlierRun
		}
		if c.Refusals != nil {
			r.Refused++
		} else if c.Destroys && c.Allowed {
			r.Allowed++
		}
	}
	for _, s := range steps {
		r.Stack = s.URN.Stack()
		switch {
		case destroyed[s.URN] || !s.isManagedObject():
		case s.Op == opCreate || s.Op == opReplace:
			r.Created++
		case s.Op == opUpdate:
			r.Updated++
		}
	}
}

func (a *assessor) noteAllowedAndOutOfReach(res *Result) {
	if a.stack == nil {
		return
	}
	res.outOfReach = map[resource.URN]bool{}
	for _, r := range a.stack.All() {
		fits := a.judge.Allow.Matches(r.URN) || a.judge.Allow.Matches(r.Alias)
		if !r.Object.CreatedInThisRun && fits {
			named := *r
			named.IsOldHalf = a.stack.IsOldHalfOfEarlierRun(r)
			res.allowedBySelector = append(res.allowedBySelector, &named)
		}
		programCouldYetDropIt := !a.destroys() && a.decidingStep[r.URN] != nil
		if r.Protect && a.replaceOrDeleteOf[r] == nil && a.Args.IsNarrowed() && !programCouldYetDropIt {
			res.outOfReach[r.URN] = true
		}
	}
}

func (o Options) destroys() bool { return o.Args.Command == "destroy" }

func (a *assessor) notes(res *Result) []report.Line {
	notes := []report.Line{}
	if a.hidesSteps() {
		notes = append(notes, report.Say("This preview cannot pass: it hides the steps of a replacement, and so may hide a deletion. "+
			"Make it again with %s.", "--show-replacement-steps"))
	}
	if a.ForPlainPulumi && slices.ContainsFunc(res.Changes, func(c *change) bool {
		return c.needsApproval() && len(a.guardMessagesByURN[c.URN]) == 0 &&
			slices.ContainsFunc(c.Causes, func(c cause) bool { return c.Kind == kindProperty && c.Parent == "" })
	}) {
		notes = append(notes, report.Say("Settings and rules act only on a provider that has the guard. For any other, use %s.", "holdfast up"))
	}
	if a.ForPlainPulumi && slices.ContainsFunc(res.Changes, func(c *change) bool { return c.deletedByCloudButStillInState }) {
		notes = append(notes, report.Say("Pulumi will not notice what the cloud deletes by itself. To create that again, use %s.",
			"holdfast up"))
	}
	notes = append(notes, slices.Concat(a.notesOnMaybeInsideApply(res), a.notesOnRenamedObjects())...)
	flags := slice.Map(res.LikelyRenames(), func(r Rename) string { return "--rename " + explain.ShellQuote(r.String()) })
	if flags != nil {
		notes = append(notes, report.Say("A renamed resource keeps all that is in it. Do not rename one that is meant to start empty."))
	}
	if flags != nil && !a.ForPlainPulumi {
		notes = append(notes, report.Join(" ", report.Say("To keep it with no alias, in this stack alone:"), report.Pasteable(flags)))
	}
	if a.AllowedByFlags != nil {
		notes = append(notes, a.AllowedByFlags.NotesOnUnused()...)
	}
	return notes
}
