package upgrade

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
)

var sections = []struct{ kind, title string }{
	{kindTypeRemoved, "Types that went with no alias"},
	{kindNowReplaces, "Inputs that now force replacement"},
	{kindNewReplaces, "New inputs that force replacement"},
	{kindDefaultChanged, "Changed defaults"},
	{kindEnumRemoved, "Removed enum values"},
	{kindRetyped, "Inputs that force replacement and changed type"},
	{kindInputRemoved, "Removed inputs that forced replacement"},
}

func (r result) report() report.Report {
	out := report.Report{Command: "holdfast upgrade", Status: r.Status, Summary: r.summary(), Notes: r.Notes, Data: r}
	// What blocks comes first, since a long report is cut short in a comment.
	for _, blocks := range []bool{true, false} {
		for _, s := range sections {
			section := report.Section{Title: s.title}
			if !blocks {
				section.Title += " (not blocking)"
			}
			for _, f := range r.Findings {
				if f.Kind == s.kind && f.Blocks == blocks {
					section.Items = append(section.Items, f.item())
				}
			}
			out.Sections = append(out.Sections, section)
		}
	}
	renamed := report.Section{Title: "Types renamed with an alias (not blocking)"}
	for _, name := range r.Renamed {
		renamed.Items = append(renamed.Items, report.Item{Title: report.Say("%s is now %s", name.From, name.To)})
	}
	out.Sections = append(out.Sections, renamed)
	return out
}

func (r result) summary() report.Line {
	blocking, concerned := 0, map[resource.URN]bool{}
	for _, f := range r.Findings {
		if f.Blocks {
			blocking++
		}
		for _, urn := range f.Resources {
			concerned[urn] = true
		}
	}
	if len(r.Findings) == 0 {
		return report.Say("the schemas of %s show no change that puts a resource at risk", r.Provider)
	}
	prose := fmt.Sprintf("%s in the schema of %%s, %d blocking", report.Count(len(r.Findings), "risky change"), blocking)
	if r.hasState {
		prose += "; " + report.Count(len(concerned), "resource") + " concerned"
	}
	return report.Say(prose, r.Provider)
}

func (f *finding) item() report.Item {
	item := report.Item{Title: report.Say("%s %s", f.Type, f.Property), Remedies: f.Remedies}
	if f.Kind == kindTypeRemoved {
		item.Title = report.Say("%s", f.Type)
	}
	detail := func(when bool, line report.Line) {
		if when {
			item.Details = append(item.Details, line)
		}
	}
	detail(f.From != "", report.Say("from %s to %s", f.From, f.To))
	detail(len(f.Removed) > 0, report.List("removed: ", f.Removed))
	detail(f.Replaces && (f.Kind == kindDefaultChanged || f.Kind == kindEnumRemoved), report.Say("a change to it forces replacement"))
	detail(f.Elsewhere, report.Say("and wherever else the resource holds this nested type"))
	detail(f.Resources != nil && len(f.Resources) == 0, report.Say("concerns no resource in the state"))
	for _, urn := range f.Resources {
		detail(true, report.Say("concerns %s", string(urn)))
	}
	detail(f.Allowed, report.Say("allowed"))
	switch {
	case f.Blocks:
		item.Level = report.Blocking
	case f.Allowed:
		item.Level = report.Warning
	}
	return item
}

func (f *finding) remedies() []explain.Remedy {
	var remedies []explain.Remedy
	if f.Kind != kindTypeRemoved {
		// A removed property can no longer be named in a setting, and a renamed type goes by its new token.
		guarded := explain.Pattern(f.newType)
		if f.Kind != kindInputRemoved {
			guarded = f.selector(f.newType)
		}
		if !f.isConfiguration() {
			remedies = append(remedies, explain.Remedy{
				Effect: "to fail instead of replacing", Setting: "PROVIDER_DENY_REPLACEMENTS=" + explain.Shell(guarded),
			})
		}
	}
	return append(remedies, explain.Remedy{Effect: "to accept it", Setting: "--allow " + explain.Shell(f.selector(f.Type))})
}

// isConfiguration reports whether the property is the provider's own, whose diff the guard leaves alone.
func (f *finding) isConfiguration() bool {
	return strings.HasPrefix(f.Type, providerPrefix)
}

func (f *finding) selector(token string) string {
	if property := explain.Property(f.path); property != "" {
		return explain.Pattern(token) + "#" + property
	}
	return explain.Pattern(token)
}
