package preview

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/report"
)

// A result is the report for programs. It is documented in docs/ci.md.
type result struct {
	Status    report.Status    `json:"status"`
	Destroyed int              `json:"destroyed"`
	Allowed   int              `json:"allowed"`
	Changes   []*change        `json:"changes"`
	Decisions []decisionResult `json:"decisions"`
	Notes     []report.Line    `json:"notes"`
}

type decisionResult struct {
	URN      resource.URN      `json:"urn"`
	Property string            `json:"property"`
	Outcome  decision.Outcome  `json:"outcome"`
	Why      string            `json:"why"`
	Warning  bool              `json:"warning"`
	Remedies []decision.Remedy `json:"remedies,omitempty"`
}

// Check says what the preview destroys. It blocks if the list does not allow all of that.
func (p *Preview) Check(allow *report.AllowList) report.Report {
	x := p.index()
	res := result{Status: report.Passed, Changes: p.changes(x), Decisions: []decisionResult{}}
	var blocking, allowed, spared, decided []report.Item
	for _, c := range res.Changes {
		switch {
		case !c.Destroys:
			spared = append(spared, c.item(report.Info))
		case allow.Allows(c.URN, c.paths()...):
			c.Allowed = true
			allowed = append(allowed, c.item(report.Warning))
		default:
			res.Status, c.Remedies = report.Blocked, c.remedies()
			blocking = append(blocking, c.item(report.Blocking))
		}
	}
	for _, d := range p.decisions {
		r := decisionResult{d.urn, d.Property, d.Outcome, d.Why, d.Warn, d.remedies()}
		res.Decisions = append(res.Decisions, r)
		// The others stand beside the change that they explain.
		if d.Outcome != decision.Replace && d.Outcome != decision.Destructive {
			decided = append(decided, r.item())
		}
	}
	res.Destroyed, res.Allowed = len(blocking)+len(allowed), len(allowed)
	res.Notes = append(x.notes(res.Changes), allow.Notes()...)
	return report.Report{
		Command: "holdfast check", Status: res.Status, Summary: res.summary(), Notes: res.Notes, Data: res,
		Sections: []report.Section{
			{Title: "Destroyed", Items: blocking},
			{Title: "Destroyed, and allowed", Items: allowed},
			{Title: "Kept or forced by Holdfast", Items: decided},
			{Title: "Replaced or deleted in the state only", Items: spared},
		},
	}
}

func (c *change) paths() []resource.PropertyPath {
	paths := make([]resource.PropertyPath, len(c.Causes))
	for i, cause := range c.Causes {
		paths[i] = cause.path
	}
	return paths
}

func (r result) summary() report.Line {
	destroyed := report.Count(r.Destroyed, "resource") + " would be destroyed"
	switch r.Allowed {
	case r.Destroyed:
		if r.Destroyed == 0 {
			return report.Say("nothing would be destroyed")
		}
		return report.Say(destroyed + ", all allowed")
	case 0:
		return report.Say(destroyed)
	}
	return report.Say(fmt.Sprintf("%s, %d of them not allowed", destroyed, r.Destroyed-r.Allowed))
}

func (x *index) notes(changes []*change) []report.Line {
	notes := []report.Line{}
	if len(x.substeps) == 0 && slices.ContainsFunc(changes, func(c *change) bool { return c.DeleteFirst }) {
		notes = append(notes, report.Say("A delete comes first, and this preview hides the steps of a replacement. "+
			"Preview with %s to see every resource that goes with it.", "--show-replacement-steps"))
	}
	if slices.ContainsFunc(changes, func(c *change) bool {
		return c.Destroys && !c.Allowed && len(x.decisions[c.URN]) == 0 &&
			slices.ContainsFunc(c.Causes, func(c cause) bool { return c.Kind == kindProperty && c.Parent == "" })
	}) {
		notes = append(notes, report.Say("Settings and rules act only on a provider that has the guard. "+
			"For any other, use %s.", "holdfast run -- pulumi up"))
	}
	return notes
}
