package setup

import (
	"cmp"
	"slices"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

// A guarding is what a plain `pulumi` does with a provider.
type guarding string

const (
	guarded   guarding = "guarded"
	exempted  guarding = "exempt"
	unguarded guarding = "unguarded"
	stops     guarding = "stops"
	// needsNoGuard is for one that no shim can stand in for, and that has only components.
	needsNoGuard guarding = "components"
)

type provider struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	State   guarding    `json:"state"`
	Detail  report.Line `json:"detail"`
	// Runs says which plugin this machine starts, for a provider that has two.
	Runs string `json:"runs,omitempty"`
}

const (
	ownPlugin      = "holdfast"
	officialPlugin = "official"
)

func (p provider) fails() bool { return p.State == unguarded || p.State == stops }

func providers(p *project.Project, used, managing []project.Plugin, exempt project.Exemptions) []provider {
	slices.SortFunc(used, project.Plugin.Compare)
	found := []provider{}
	for _, plugin := range slices.CompactFunc(used, func(a, b project.Plugin) bool { return a.Compare(b) == 0 }) {
		route, e := plugins.AccessOf(p, plugin)
		runs := whichRuns(plugin, route, e)
		// No exemption takes the guard out of Holdfast's own plugin.
		state, detail := guardingOf(p, plugin, route, e, exempt[plugin.Name] && runs != ownPlugin)
		manages := slices.ContainsFunc(managing, func(other project.Plugin) bool { return other.Name == plugin.Name })
		if !manages && state == unguarded && isSource(route, e) {
			state, detail = needsNoGuard, report.Say("it manages no resource")
		}
		found = append(found, provider{plugin.Name, plugin.Version, state, detail, runs})
	}
	return found
}

// whichRuns returns "" where there is no choice, or it is not Holdfast's to make.
func whichRuns(plugin project.Plugin, route plugins.Access, e project.Entry) string {
	switch {
	case !plugin.HasStandIn() || !route.Guarded():
		return ""
	case route == plugins.BuiltIn:
		return ownPlugin
	}
	path, _ := plugins.Locate(project.Plugin{Name: plugin.Name, Version: cmp.Or(plugin.Version, e.Version)})
	asksForOwn := plugin.IsOwn() || e.IsOwn()
	if willInstall := path == "" && asksForOwn; willInstall || project.HasGuardBuiltIn(path) {
		return ownPlugin
	}
	return officialPlugin
}

func guardingOf(p *project.Project, plugin project.Plugin, route plugins.Access, e project.Entry, exempt bool) (guarding, report.Line) {
	switch {
	case route != plugins.Attach && plugin.ReadsEntries() && p.LacksCopy():
		return stops, report.Say("it looks for the shims in the program's folder, %s, which lacks them; run `holdfast init`", p.ProgramFolder())
	case route == plugins.BuiltIn:
		return guarded, report.Say("it has the guard built in")
	case route == plugins.BrokenShim:
		return stops, report.Say("its shim is missing or damaged; run `holdfast init`")
	case route == plugins.Shim && !p.FindsCommand():
		return stops, report.Say("its shim finds no holdfast on PATH or among the project's packages")
	case exempt:
		return exempted, report.Say("it is exempt")
	case route == plugins.Attach:
		return unguarded, report.Say("PULUMI_DEBUG_PROVIDERS attaches to it directly; unset that variable")
	case route == plugins.Shim:
		return guarded, report.Say("by the shim in %s", project.ShimFolder+"/"+e.String())
	case isSource(route, e):
		return unguarded, report.Say("it is source code that a language host runs, which cannot be guarded; exempt it in holdfast.yaml")
	case route == plugins.ByPath:
		return unguarded, report.Say("the project gives its path under %s; remove that entry and run `holdfast init`, or exempt it in holdfast.yaml", e.Key)
	case p.HasProgramShim():
		return unguarded, report.Say("a plain `pulumi` obeys only protect for it; run `holdfast init`, or exempt it in holdfast.yaml")
	}
	return unguarded, report.Say("a plain `pulumi` ignores every rule for it; run `holdfast init`, or exempt it in holdfast.yaml")
}

func isSource(route plugins.Access, e project.Entry) bool {
	inFolder := route == plugins.ByPath && project.IsSource(e.Dir, e.Name)
	return route == plugins.FromSource || inFolder
}
