package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

const maxListedInText = 20

func (f statusJSON) report() report.Report {
	r := report.Report{Command: "holdfast status", Notes: slices.Clone(f.Notes)}
	providers, rules := slice.Map(f.Providers, provider.item), slice.Map(f.Rules, rule.item)
	r.Sections = []report.Section{
		{Title: "Providers", Items: providers},
		{Title: "Rules", Items: rules},
		{Title: "Holds data", Items: f.dataItems()},
		{Title: "Protected by a rule, but not yet in the state: the next update after `holdfast init` stores that", Items: f.unstoredItems()},
		{Title: "Stored differently by the cloud, and left alone", Items: f.listed(report.Info, func(r recordSummary) []string { return r.Kept })},
		{Title: "Unproven", Items: f.listed(report.Warning, func(r recordSummary) []string { return r.Unproven })},
	}

	var faults []string
	if n := report.Tally(providers, blocks); n > 0 {
		faults = append(faults, report.CountWithNoun(n, "provider")+" not guarded")
	}
	if n := report.Tally(rules, blocks); n > 0 {
		faults = append(faults, report.CountWithNoun(n, "rule")+" misspelt")
	}
	if f.updateWouldStore && len(f.Unstored) > 0 {
		faults = append(faults, report.CountWithNoun(len(f.Unstored), "resource")+" not yet protected in the state; run `holdfast up`")
	}
	if f.ProgramShimError != "" {
		faults = append(faults, f.ProgramShimError)
	}
	if f.ProgramError != "" {
		faults = append(faults, "the program's providers are unknown")
		r.Notes = append(r.Notes, report.Say("Pulumi cannot list the program's providers: %s", f.ProgramError))
	}
	f.Status, r.Summary = report.Blocked, report.Say(strings.Join(faults, ", "))
	if len(faults) == 0 {
		f.Status, r.Summary = report.Passed, f.allWell()
	}
	r.Status, r.ForJSON = f.Status, f
	return r
}

func (f statusJSON) allWell() report.Line {
	count := map[plainPulumiGuarding]int{}
	for _, p := range f.Providers {
		count[p.State]++
	}
	text := report.CountWithNoun(count[guarded], "provider") + " guarded, "
	if count[exempted] > 0 {
		text += fmt.Sprintf("%d exempt, ", count[exempted])
	}
	return report.Say(text + report.CountWithNoun(len(f.Rules), "rule"))
}

func blocks(item report.Item) bool { return item.Level == report.Blocking }

func (p provider) item() report.Item {
	item := report.Item{Title: report.Say("%s: "+string(p.State), project.Plugin{Name: p.Name, Version: p.Version}.String())}
	switch {
	case p.fails():
		item.Level, item.Details = report.Blocking, []report.Line{p.Detail}
	case p.State == needsNoGuard:
		item.Title = report.Say("%s: needs no guard, as it manages no resource here", p.Name)
	case p.Runs == ownPlugin:
		item.Details = []report.Line{report.Say("this machine runs Holdfast's own plugin")}
	case p.Runs == officialPlugin:
		item.Details = []report.Line{report.Say("this machine runs the official plugin, behind the shim")}
	}
	return item
}

func (r rule) item() report.Item {
	title := func(prose string) report.Line {
		return report.Say("%s "+string(r.Then)+" %s: "+prose, r.Source, r.Selector)
	}
	switch {
	case r.OtherStack:
		return report.Item{Title: title("for another stack")}
	case r.UnknownStack != "" && r.Nearest == "":
		detail := report.Say("there is no stack %s; if it was renamed, give the rule the new name", r.UnknownStack)
		return report.Item{Level: report.Blocking, Title: title("matches nothing"), Details: []report.Line{detail}}
	case r.Nearest != "":
		return report.Item{Level: report.Blocking, Title: title("matches nothing"), Details: []report.Line{report.Say("did you mean %s?", r.Nearest)}}
	case r.Matches == 0 && r.Exempt > 0:
		note := report.Say("note: it names only resources of an exempt provider; guard the provider, or remove the rule")
		return report.Item{Level: report.Warning, Title: title("matches nothing"), Details: []report.Line{note}}
	case r.Matches == 0:
		return report.Item{Title: title("matches nothing yet")}
	}
	names := slice.Map(r.Examples, func(urn string) string { return resource.URN(urn).Name() })
	if r.Matches > len(names) {
		names = append(names, "...")
	}
	item := report.Item{Title: title(report.CountWithNoun(r.Matches, "resource")), Details: []report.Line{report.List("", names)}}
	warn := func(prose string, names ...string) {
		item.Level, item.Details = report.Warning, append(item.Details, report.Say("note: "+prose, names...))
	}
	if r.Exempt > 0 {
		warn("it does nothing for " + report.CountWithNoun(r.Exempt, "other resource") + ", whose provider is exempt")
	}
	if r.NearestProperty != "" {
		warn("none of them has the property %s; did you mean %s?", r.UnseenProperty, r.NearestProperty)
	} else if r.UnseenProperty != "" {
		warn("none of them has the property %s", r.UnseenProperty)
	}
	return item
}

func (f statusJSON) listed(level report.Level, properties func(recordSummary) []string) []report.Item {
	var items []report.Item
	for _, r := range f.Resources {
		if paths := properties(r); len(paths) > 0 {
			items = append(items, report.Item{Level: level, Title: report.Say("%s (%s): %s", r.URN.Name(), string(r.URN.Type()), strings.Join(paths, ", "))})
		}
	}
	return shortened(items)
}

func shortened(items []report.Item) []report.Item {
	if more := len(items) - maxListedInText; more > 0 {
		items = append(items[:maxListedInText], report.Item{Level: items[maxListedInText].Level, Title: report.Say(fmt.Sprintf("and %d more, which --format json lists", more))})
	}
	return items
}
