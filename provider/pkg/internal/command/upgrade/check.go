// Package upgrade compares two versions of a provider's schema, for the changes that can replace or
// strand a resource whose program has not changed. Given a stack export, it names those resources.
package upgrade

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

const maxFindings = 200_000

type result struct {
	Status   report.Status `json:"status"`
	Provider string        `json:"provider"`
	From     string        `json:"from,omitempty"`
	To       string        `json:"to,omitempty"`
	Findings []*finding    `json:"findings"`
	Renamed  []rename      `json:"renamed"`
	Notes    []report.Line `json:"notes"`

	hasState bool
}

type finding struct {
	Kind      string           `json:"kind"`
	Type      string           `json:"type"`
	Property  string           `json:"property,omitempty"`
	Elsewhere bool             `json:"elsewhere,omitempty"` // the same nested type is at other paths too
	Replaces  bool             `json:"replaces"`
	From      string           `json:"from,omitempty"`
	To        string           `json:"to,omitempty"`
	Removed   []string         `json:"removed,omitempty"`
	Resources []resource.URN   `json:"resources,omitzero"` // nil without a state
	Allowed   bool             `json:"allowed"`
	Blocks    bool             `json:"blocks"`
	Remedies  []explain.Remedy `json:"remedies,omitempty"`

	path    resource.PropertyPath
	change  *change
	newType string
}

type rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Check compares two versions of a schema. It blocks on each finding that the list does not allow;
// given a state, only on those that concern one of its resources.
func Check(from, to *Schema, state *State, allow *report.AllowList) (report.Report, error) {
	if from.name != to.name {
		return report.Report{}, fmt.Errorf("the schemas are of different providers, %q and %q", from.name, to.name)
	}
	res := result{
		Status: report.Passed, Provider: from.name, From: from.version, To: to.version,
		Findings: []*finding{}, Renamed: []rename{}, hasState: state != nil,
	}
	c := comparison{old: from, new: to, nodes: map[[2]string]*node{}, oldMarksReplacements: from.marksReplacements()}
	successors := to.typesByFormerToken()
	for _, token := range slices.Sorted(maps.Keys(from.resources)) {
		newToken := token
		if _, stays := to.resources[token]; !stays {
			newToken = successors[token]
			if newToken != "" {
				res.Renamed = append(res.Renamed, rename{token, newToken})
			}
		}
		res.Findings = append(res.Findings, c.findingsForType(token, newToken, state)...)
		if len(res.Findings) > maxFindings {
			return report.Report{}, fmt.Errorf("the schemas differ in more than the limit of %d places", maxFindings)
		}
	}
	for _, f := range res.Findings {
		f.judge(allow)
		if f.Blocks {
			res.Status, f.Remedies = report.Blocked, f.remedies()
		}
	}
	res.Notes = slices.Concat(noteIfSameSchema(from, to), state.notesIfNotDescribed(from), allow.NotesOnUnused(), blindSpots(from, to))
	return res.report(), nil
}

func (c *comparison) findingsForType(token, newToken string, state *State) []*finding {
	root := &node{changes: []*change{{kind: kindTypeRemoved}}}
	if newToken != "" {
		root = c.compareResources(token, newToken)
	}
	var findings []*finding
	for _, v := range breadthFirst(root) {
		for _, ch := range v.node.changes {
			f := &finding{
				Kind: ch.kind, Type: token, Elsewhere: v.shared, Replaces: ch.replaces,
				From: ch.from, To: ch.to, Removed: ch.removed, change: ch, newType: newToken,
			}
			if ch.kind != kindTypeRemoved {
				f.path = v.path(ch.name)
				f.Property = values.PathString(f.path)
			}
			if state != nil {
				f.Resources = []resource.URN{}
			}
			findings = append(findings, f)
		}
	}
	if state == nil || len(findings) == 0 {
		return findings
	}
	for _, res := range state.byType[token] {
		concerns := concernsOf(res, root)
		for _, f := range findings {
			if concerns[f.change] {
				f.Resources = append(f.Resources, res.URN)
			}
		}
	}
	return findings
}

func (f *finding) judge(allow *report.AllowList) {
	urns := f.Resources
	if urns == nil {
		// Without a state, a selector has to name the type. No real stack or resource is called *.
		urns = []resource.URN{resource.URN("urn:pulumi:*::*::" + f.Type + "::*")}
	}
	for _, urn := range urns {
		f.Blocks = !allow.AllowsAndMarksUsed(urn, f.path) || f.Blocks
	}
	f.Allowed = len(urns) > 0 && !f.Blocks
}

func (s *State) notesIfNotDescribed(from *Schema) []report.Line {
	if s == nil {
		return nil
	}
	var unknown []string
	known := false
	for _, token := range slices.Sorted(maps.Keys(s.byType)) {
		if _, found := from.resources[token]; found {
			known = true
		} else if strings.HasPrefix(token, from.name+":") {
			unknown = append(unknown, token)
		}
	}
	switch {
	case len(unknown) > 0:
		return []report.Line{report.List("The old schema may not be the version in use. It lacks these types of the state: ", unknown)}
	case !known:
		return []report.Line{report.Say("The state holds no resource of %s.", from.name)}
	}
	return nil
}

// noteIfSameSchema warns of a pass that means nothing. The CLI takes a plugin on PATH whatever version it is asked for.
func noteIfSameSchema(from, to *Schema) []report.Line {
	if !reflect.DeepEqual(from, to) {
		return nil
	}
	return []report.Line{report.Say("The schemas have the same inputs, and do not state two versions. " +
		"Make sure that they are not of one plugin: one on PATH answers for every version.")}
}

func blindSpots(from, to *Schema) []report.Line {
	notes := []report.Line{report.Say(
		"A schema cannot show replacements or defaults that the provider's code decides, values that it now reads back "+
			"differently, or migrations of the state. Before you apply the upgrade, run %s.", "holdfast preview --refresh")}
	switch {
	case !to.marksReplacements():
		notes = append(notes, report.Say("The new schema marks no input as forcing replacement, so it says nothing of that."))
	case !from.marksReplacements():
		notes = append(notes, report.Say("The old schema marks no input as forcing replacement, so Holdfast cannot compare which ones do."))
	}
	return notes
}

func (s *Schema) marksReplacements() bool {
	var inputs []*propertySpec
	for _, spec := range s.resources {
		inputs = slices.AppendSeq(inputs, maps.Values(spec.Inputs))
	}
	for _, spec := range s.types {
		inputs = slices.AppendSeq(inputs, maps.Values(spec.Properties))
	}
	return slices.ContainsFunc(inputs, (*propertySpec).replaces)
}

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
	out := report.Report{Command: "holdfast upgrade", Status: r.Status, Summary: r.summary(), Notes: r.Notes, ForJSON: r}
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
	renamed := slice.Map(r.Renamed, func(name rename) report.Item {
		return report.Item{Title: report.Say("%s is now %s", name.From, name.To)}
	})
	out.Sections = append(out.Sections, report.Section{Title: "Types renamed with an alias (not blocking)", Items: renamed})
	return out
}

func (r result) summary() report.Line {
	blocking, concerned := report.Tally(r.Findings, func(f *finding) bool { return f.Blocks }), map[resource.URN]bool{}
	for _, f := range r.Findings {
		for _, urn := range f.Resources {
			concerned[urn] = true
		}
	}
	if len(r.Findings) == 0 {
		return report.Say("the schemas of %s show no change that puts a resource at risk", r.Provider)
	}
	prose := fmt.Sprintf("%s in the schema of %%s, %d blocking", report.CountWithNoun(len(r.Findings), "risky change"), blocking)
	if r.hasState {
		prose += "; " + report.CountWithNoun(len(concerned), "resource") + " concerned"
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
		guarded := rules.Escape(f.newType)
		if f.Kind != kindInputRemoved {
			guarded = f.selector(f.newType)
		}
		if !strings.HasPrefix(f.Type, providerPrefix) {
			remedies = append(remedies, explain.Remedy{
				Effect: "to fail instead of replacing", Setting: "PROVIDER_DENY_REPLACEMENTS=" + explain.ShellQuote(guarded),
			})
		}
	}
	return append(remedies, explain.Remedy{Effect: "to accept it", Setting: "--allow " + explain.ShellQuote(f.selector(f.Type))})
}

func (f *finding) selector(token string) string {
	if property := explain.Property(f.path); property != "" {
		return rules.Escape(token) + "#" + property
	}
	return rules.Escape(token)
}
