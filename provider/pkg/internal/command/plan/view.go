package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

// Report lays the result out for people. Values are left out unless they are asked for, since a report gets posted.
func (r *Result) Report(command string, showValues bool) report.Report {
	for _, c := range r.Changes {
		for i := range c.Causes {
			c.Causes[i].Old, c.Causes[i].New = "", ""
			if showValues {
				c.Causes[i].Old, c.Causes[i].New = c.Causes[i].oldToShow, c.Causes[i].newToShow
			}
		}
	}
	orphans := report.Section{Title: "Rules that would match nothing", Items: slice.Map(r.Orphans, r.names.orphanItem)}
	groups := slices.Concat([]report.Group{{Rows: r.rowsAtRisk()}, r.keptOrUpdatedGroup()}, r.briefGroups())
	return report.Report{
		Command: command, Status: r.Status, Summary: r.summary(), Groups: groups, Sections: []report.Section{orphans}, Notes: r.Notes, ForJSON: r,
	}
}

func (r *Result) summary() report.Line {
	var counts []string
	for i, n := range []int{r.Created, r.Updated, r.Destroyed} {
		if n > 0 {
			counts = append(counts, fmt.Sprint(n, " to ", []string{"create", "update", "destroy"}[i]))
		}
	}
	none := " None holds data"
	if slices.ContainsFunc(r.Changes, func(c *change) bool { return c.Destroys && !class.ProviderHasList(c.Type) }) {
		none = " None is known to hold data"
	}
	data := report.Tally(r.Changes, func(c *change) bool { return c.HoldsData })
	open := report.Tally(r.Changes, func(c *change) bool { return c.Destroys && c.blocks() })
	both := report.Tally(r.Changes, func(c *change) bool { return c.HoldsData && c.blocks() })
	unprotected := report.Tally(r.Changes, func(c *change) bool { return c.Action == actionUnprotect })
	refused := report.Tally(r.Changes, func(c *change) bool { return !c.Destroys && c.Refusals != nil })
	verb := func(n int, one, several string) string { return map[bool]string{true: one, false: several}[n == 1] }
	text := strings.Join(counts, ", ") + "."
	holds, needs := verb(data, "holds", "hold")+" data", verb(open, "needs", "need")+" approval"
	if slices.ContainsFunc(r.Changes, func(c *change) bool { return c.Guessed }) {
		holds = "may hold data"
	}
	switch {
	case r.Destroyed == 0:
		text = strings.Join(append(counts, "nothing to destroy."), ", ")
	case data > 0 && both == data && both == open:
		text += fmt.Sprintf(" %d of them %s and %s.", data, holds, needs)
	case data > 0 && open > 0:
		text += fmt.Sprintf(" %d of them %s, and %d %s.", data, holds, open, needs)
	case data > 0:
		text += fmt.Sprintf(" %d of them %s, and all are allowed.", data, holds)
	case open > 0:
		text += none + fmt.Sprintf(", and %d %s.", open, needs)
	default:
		text += none + ", and all are allowed."
	}
	if unprotected > 0 {
		text += fmt.Sprintf(" %d would lose %s protection.", unprotected, verb(unprotected, "its", "their"))
	}
	if refused > 0 {
		text += " " + report.CountWithNoun(refused, "other change") + verb(refused, " is", " are") + " refused."
	}
	if len(r.Orphans) > 0 {
		text += " " + report.CountWithNoun(len(r.Orphans), "rule") + " would match nothing."
	}
	return report.Say("%s: "+text, cmp.Or(string(r.Stack), "This stack"))
}

func (c *change) isBrief() bool {
	harmless := !c.blocks() && !c.Allowed
	return c.needsNoSecondLook || harmless
}

func (c *change) weight() int {
	return stack.RankByPreferences(c.HoldsData, c.ProtectedBy != "", c.blocks())
}

func (r *Result) rowsAtRisk() []report.Row {
	listed := slices.DeleteFunc(slices.Clone(r.Changes), (*change).isBrief)
	byURN, followers := map[resource.URN]*change{}, map[*change][]*change{}
	for _, c := range listed {
		if c.Destroys && !c.isOldHalfOfEarlierRun {
			byURN[c.URN] = c
		}
	}
	var leaders []*change
	for _, c := range listed {
		leader := c
		for steps := 0; byURN[leader.leader()] != nil && leader.RenamedTo == "" && steps <= len(listed); steps++ {
			leader = byURN[leader.leader()]
		}
		inCycle := byURN[leader.leader()] != nil && leader.RenamedTo == ""
		if leader == c || inCycle {
			leaders = append(leaders, c)
		} else {
			followers[leader] = append(followers[leader], c)
		}
	}
	weight := func(c *change) int { return slices.Max(append(slice.Map(followers[c], (*change).weight), c.weight())) }
	slices.SortStableFunc(leaders, func(a, b *change) int { return cmp.Or(weight(b)-weight(a), b.weight()-a.weight()) })
	var rows []report.Row
	for _, group := range r.alike(leaders, func(c *change) bool { return followers[c] == nil }) {
		row, with := r.rowForAlike(group), followers[group[0]]
		slices.SortStableFunc(with, func(a, b *change) int { return b.weight() - a.weight() })
		for _, others := range r.alike(with, func(*change) bool { return true }) {
			row.Followers = append(row.Followers, r.rowForAlike(others))
			row.Followers[len(row.Followers)-1].Causes = []report.Line{report.Say("goes with %s", others[0].leader().Name())}
		}
		row.Remedies = r.remediesOf(group, with)
		rows = append(rows, row)
	}
	return rows
}

func (r *Result) alike(changes []*change, mayJoin func(*change) bool) (groups [][]*change) {
	places := map[string]int{}
	for _, c := range changes {
		key := fmt.Sprint(c.Action, c.Type, c.ProtectedBy, c.Allowed, c.RenamedTo, c.remediesIfUnapprovable != nil, r.furtherDetails(c), c.causeLines(false), c.leader())
		if at, ok := places[key]; ok && mayJoin(c) && c.remediesIfUnapprovable == nil {
			groups[at] = append(groups[at], c)
			continue
		}
		groups = append(groups, []*change{c})
		if mayJoin(c) {
			places[key] = len(groups) - 1
		}
	}
	return groups
}

// remediesOf gives one approval for a row and all that goes with it. The way to keep a resource is the first one's.
func (r *Result) remediesOf(group, with []*change) []explain.Remedy {
	all := slices.Concat(group, with)
	if at := slices.IndexFunc(all, func(c *change) bool { return c.remediesIfUnapprovable != nil }); at >= 0 {
		return all[at].Remedies
	}
	open := slices.DeleteFunc(all, func(c *change) bool { return !c.needsApproval() })
	if len(open) == 0 {
		return nil
	}
	remedies := slices.Clone(open[0].Remedies)
	for i, remedy := range remedies {
		if explain.LetsResourceGo(remedy) {
			remedies[i] = r.goAhead(open...)
		} else if len(group) > 1 && remedy.Setting != "" {
			remedies[i].Effect = "for each like the first, " + remedy.Effect
		}
	}
	return remedies
}

func (r *Result) briefGroups() []report.Group {
	var groups []report.Group
	for _, c := range r.Changes {
		// A component or a provider that comes and goes is nothing to a reviewer.
		if !c.isBrief() || c.Spared == sparedComponent || c.Spared == sparedProvider {
			continue
		}
		title := report.Say("Only in the state, not in the cloud")
		if c.needsNoSecondLook {
			title = report.Say("Routine, allowed by %s", c.AllowedBy)
		}
		if c.AllowedBy == byDestroy {
			title = report.Say("Not protected, and holding no data")
		}
		if c.Action == actionUnknown {
			title = report.Say("Not known until the update, and protected meanwhile")
		}
		if c.Spared == sparedGone {
			title = report.Say("Created again")
		}
		at := slices.IndexFunc(groups, func(g report.Group) bool { return g.Title.String() == title.String() })
		if at < 0 {
			at, groups = len(groups), append(groups, report.Group{Title: title, OneLinePerRow: true})
		}
		row := r.rowForAlike([]*change{c})
		row.Level = report.Info
		if c.needsNoSecondLook {
			row.Details = nil
		}
		groups[at].Rows = append(groups[at].Rows, row)
	}
	return groups
}
