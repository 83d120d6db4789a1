package status

import (
	"slices"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/proxy/launch"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/report"
)

// A guarding is what a plain `pulumi` does with a provider.
type guarding string

const (
	guarded   guarding = "guarded"
	exempted  guarding = "exempt"
	unguarded guarding = "unguarded"
	stops     guarding = "stops"
)

type provider struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	State   guarding    `json:"state"`
	Detail  report.Line `json:"detail"`
}

func (p provider) fails() bool { return p.State == unguarded || p.State == stops }

func providers(p *project.Project, used []project.Plugin, exempt project.Exemptions) []provider {
	slices.SortFunc(used, project.Plugin.Compare)
	found := []provider{}
	for _, plugin := range slices.CompactFunc(used, func(a, b project.Plugin) bool { return a.Compare(b) == 0 }) {
		state, detail := guardingOf(p, plugin, exempt[plugin.Name])
		found = append(found, provider{plugin.Name, plugin.Version, state, detail})
	}
	return found
}

// guardingOf goes by the order in which Pulumi looks: the project's entries, PATH, the cache.
func guardingOf(p *project.Project, plugin project.Plugin, exempt bool) (guarding, report.Line) {
	e, listed := p.EntryFor(plugin)
	switch {
	case plugin.ReadsEntries() && p.LacksCopy():
		return stops, report.Say("it looks for the shims in the program's folder, %s, which lacks them; run `holdfast init`", p.ProgramFolder())
	case listed && e.HasOwnPlugin(), !listed && plugin.IsOwn() && !launch.IsUncached(plugin.Name):
		return guarded, report.Say("it is Holdfast's own plugin")
	case listed && e.NamesShim() && !e.HasShim():
		return stops, report.Say("its shim is missing or damaged; run `holdfast init`")
	case listed && e.NamesShim() && e.Version == "" && !launch.IsUncached(plugin.Name):
		return stops, report.Say("the project lists no shim for this version; run `holdfast init`")
	case exempt:
		return exempted, report.Say("HOLDFAST_EXEMPT names it")
	case listed && e.HasShim():
		return guarded, report.Say("by the shim in %s", project.ShimFolder+"/"+e.String())
	case listed:
		return unguarded, report.Say("the project gives its path under %s; remove that entry and run `holdfast init`, or name it in HOLDFAST_EXEMPT", e.Key)
	}
	return unguarded, report.Say("a plain `pulumi` ignores every rule for it; run `holdfast init`, or name it in HOLDFAST_EXEMPT")
}
