package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

var causeProse = map[string]string{
	kindRequested:   "--replace or --target-replace names it",
	kindTainted:     "it is tainted",
	kindProvider:    "its provider changes",
	kindReplaceWith: "its replaceWith option",
	kindDeletedWith: "its deletedWith option",
	kindTakenAlong:  "the cloud deletes it with another resource",
	kindUnseen:      "its provider's configuration is not known yet, so the update may replace it",
	kindUnreached:   "the preview does not reach it, since an input of its component is not known yet. The update stops rather than delete it",
	kindTrigger:     "its replacementTrigger option changes",
	kindOtherID:     "the program now reads, imports or creates another object under this name",
	kindUnnamed:     "the preview names no property",
	kindRemoved:     "it is no longer in the program",
	kindDestroyed:   "it is part of the destroy",
	kindLeftover:    "it is the old half of a replacement that was left unfinished",
	kindNotFound:    "the cloud does not find it, and an empty one would take its place",
	kindUnguarded:   "this run must ignore the protect option, and no guard holds it meanwhile",
	kindUnprotected: "nothing protects it any more, so a later run could destroy it",

	kindProperty:         "%s changes",
	kindMayWipe:          "%s is not known yet. The update stops if its value would erase data",
	kindReplaceOnChanges: "%s changes, and is in its replaceOnChanges option",
	kindDependency:       "%s depends on a resource that is deleted first",
}

var sparedProse = map[string]string{
	sparedExternal: "Pulumi only reads it",
	sparedGone:     "an earlier run has deleted it already",
	sparedRetained: "retainOnDelete leaves it in the cloud",
}

func (r *Result) rowForAlike(group []*change) report.Row {
	c := group[0]
	row := report.Row{
		Level: report.Warning, Action: c.Action, Type: typeAsPeopleSay(c.URN), HoldsData: c.HoldsData, DataIsGuessed: c.Guessed,
		Causes: c.causeLines(true), Details: r.furtherDetails(c),
	}
	var allowedBy []string
	for _, other := range group {
		row.Names = append(row.Names, r.names.displayName(other.URN))
		if other.Allowed && !slices.Contains(allowedBy, other.AllowedBy) {
			allowedBy = append(allowedBy, other.AllowedBy)
		}
	}
	if slices.ContainsFunc(group, func(other *change) bool { return fmt.Sprint(other.causeLines(true)) != fmt.Sprint(row.Causes) }) {
		row.Causes = slice.Map(group, func(other *change) report.Line {
			return report.Join(" ", report.Say("%s:", other.Name), report.Join("; ", other.causeLines(true)...))
		})
	}
	switch c.ProtectedBy {
	case "":
	case loss.ByProgram, loss.ByOldRule:
		row.ProtectedBy = report.Say(c.ProtectedBy)
	default:
		row.ProtectedBy = report.Say("%s", c.ProtectedBy)
	}
	switch {
	case c.remediesIfUnapprovable != nil:
		row.Level, row.Approval = report.Blocking, report.Say("refused")
	case c.blocks():
		row.Level, row.Approval = report.Blocking, report.Say("needs approval")
	case c.Allowed && c.AllowedBy != byDestroy:
		row.Approval = report.List("allowed by ", allowedBy)
	}
	return row
}

func (c *change) causeLines(withValues bool) []report.Line {
	var lines []report.Line
	for _, cause := range c.Causes {
		line := report.Say(causeProse[cause.Kind])
		switch named := strings.Contains(causeProse[cause.Kind], "%s"); {
		case withValues && cause.Kind == kindProperty && cause.New != "":
			line = report.Say("%s: %s → %s", cause.Property, cause.Old, cause.New)
		case withValues && cause.New != "":
			line = report.Say(causeProse[cause.Kind]+": %s → %s", cause.Property, cause.Old, cause.New)
		case named:
			line = report.Say(causeProse[cause.Kind], cause.Property)
		}
		if cause.Parent != "" {
			line = report.Join("; ", line, report.Say("it follows %s", cause.Parent.Name()))
		}
		lines = append(lines, line)
	}
	return lines
}

func (r *Result) furtherDetails(c *change) []report.Line {
	var lines []report.Line
	add := func(when bool, line report.Line) {
		if when && !slices.ContainsFunc(lines, func(known report.Line) bool { return known.String() == line.String() }) {
			lines = append(lines, line)
		}
	}
	add(c.Action == actionWipe, report.Say("this shows as an update, and erases its data"))
	for _, reason := range c.wipeReasons {
		add(reason != "", report.Quote(reason))
	}
	add(c.BackedUpBy != nil, report.List("it is backed up first, by ", c.BackedUpBy))
	add(sparedProse[c.Spared] != "", report.Say(sparedProse[c.Spared]))
	add(c.retainedOnlyInThisEdit && c.Destroys, report.Say("its new retainOnDelete does not save it: deploy that option first, with no other edit"))
	add(c.mayBeInApply, report.Say("or it is made inside an apply, which a preview skips for a value that it does not know"))
	add(c.RenamedTo != "", report.Say("it has probably become %s", r.names.displayName(cmp.Or(c.RenamedTo, c.URN))))
	for _, m := range c.guardsMessages {
		switch {
		case m.Outcome == rules.Deny && m.By == "":
			add(true, report.Quote(m.Why))
		case m.Outcome == rules.Deny || m.Outcome == rules.Replace:
			add(m.Because != "" && c.Spared == "", report.Quote(m.Because))
			add(m.By != "" && c.ProtectedBy == "", report.Join(" ", report.Say("forbidden by"), report.Quote(m.By)))
		case m.Outcome == rules.Destructive:
			add(m.Because != "", report.Quote(m.Because))
		default:
			add(true, decisionLine(m.Outcome, m.Property, m.Why))
		}
	}
	add(c.Reason != "" && c.blocks(), report.Join(" ", report.Say("the rule says:"), report.Quote(c.Reason)))
	add(c.SameName, report.Say("the new one keeps the name, so it may fail to be created, or go with the old one: set deleteBeforeReplace to true"))
	return lines
}

func decisionLine(outcome rules.Outcome, property, why string) report.Line {
	if property == values.MetaKey {
		return report.Quote(why)
	}
	return report.Join(" ", report.Say(string(outcome)+" %s:", property), report.Quote(why))
}

func (r *Result) keptOrUpdatedGroup() report.Group {
	group := report.Group{Title: report.Say("Kept or updated in place by Holdfast")}
	listed, byURN := map[resource.URN]bool{}, map[resource.URN]*report.Row{}
	for _, c := range r.Changes {
		listed[c.URN], listed[c.stored.URN] = true, true
	}
	var rows []*report.Row
	for _, d := range r.Decisions {
		if listed[d.URN] {
			continue
		}
		if byURN[d.URN] == nil {
			byURN[d.URN] = &report.Row{Action: string(d.Outcome), Names: []string{r.names.displayName(d.URN)}, Type: typeAsPeopleSay(d.URN)}
			rows = append(rows, byURN[d.URN])
		}
		row := byURN[d.URN]
		row.Causes = append(row.Causes, report.Join(" ", report.Say("%s:", d.Property), report.Quote(d.Why)))
		if d.Warning && row.Level == report.Info {
			row.Level, row.Action, row.Remedies = report.Warning, string(d.Outcome), d.Remedies
		}
	}
	places := map[string]int{}
	for _, row := range rows {
		key := fmt.Sprint(row.Action, row.Type, row.Causes)
		if at, ok := places[key]; ok {
			group.Rows[at].Names = append(group.Rows[at].Names, row.Names...)
		} else {
			places[key], group.Rows = len(group.Rows), append(group.Rows, *row)
		}
	}
	return group
}

type urnByUniqueName map[string]resource.URN

// uniqueNames is empty unless the preview lists every resource.
func (p *Preview) uniqueNames() urnByUniqueName {
	n := urnByUniqueName{}
	for _, s := range p.steps {
		name := string(s.URN[strings.LastIndex(string(s.URN), resource.URNNameDelimiter)+len(resource.URNNameDelimiter):])
		if other, taken := n[name]; taken && other != s.URN {
			n[name] = ""
		} else if p.listsEveryResource {
			n[name] = s.URN
		}
	}
	return n
}

func (n urnByUniqueName) isUnique(urn resource.URN) bool { return n[urn.Name()] == urn }

func (n urnByUniqueName) shortestSelector(urn resource.URN) string {
	if n.isUnique(urn) {
		return "**::" + rules.Escape(urn.Name())
	}
	return explain.SelectorInAnyStack(urn)
}

func (n urnByUniqueName) withShortestSelectors(urn resource.URN, remedies []explain.Remedy) []explain.Remedy {
	remedies = slices.Clone(remedies)
	for i, r := range remedies {
		remedies[i].Setting = strings.ReplaceAll(r.Setting, explain.SelectorInAnyStack(urn), n.shortestSelector(urn))
		remedies[i].Selectors = nil
	}
	return remedies
}

func (n urnByUniqueName) displayName(urn resource.URN) string {
	if parents := strings.TrimSuffix(string(urn.QualifiedType()), resource.URNTypeDelimiter+string(urn.Type())); !n.isUnique(urn) && urn.QualifiedType() != urn.Type() {
		return urn.Name() + " (in " + parents + ")"
	}
	return urn.Name()
}

func typeAsPeopleSay(urn resource.URN) string {
	parts := strings.Split(string(urn.Type()), ":")
	if len(parts) == 3 {
		parts[1], _, _ = strings.Cut(parts[1], "/")
		if parts[1] == "index" || parts[0] == "kubernetes" {
			parts = slices.Delete(parts, 1, 2)
		}
	}
	return strings.Join(parts, " ")
}
