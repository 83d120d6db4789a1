package plugins

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// An Access is how a plain `pulumi` reaches a provider.
type Access int

const (
	// Direct leads to a plugin on PATH or in the cache, with no guard.
	Direct Access = iota
	// Attach leads to a process that PULUMI_DEBUG_PROVIDERS names.
	Attach
	// ByPath leads to a folder that the project names, with no guard.
	ByPath
	// FromSource leads to code in the cache that a language host runs, with no guard.
	FromSource
	// BuiltIn leads to a plugin that has the guard inside it.
	BuiltIn
	// Shim leads through one of the project's shims.
	Shim
	// BrokenShim leads to a shim that is missing or damaged.
	BrokenShim
)

func (r Access) Guarded() bool { return r == BuiltIn || r == Shim }

// AccessOf goes by the order in which Pulumi looks: what is attached, the project's entries, PATH, the cache.
// It also returns the entry that Pulumi takes, if there is one.
func AccessOf(p *project.Project, wanted project.Plugin) (Access, project.Entry) {
	e, listed := p.EntryFor(wanted)
	switch {
	case slices.Contains(attached(), wanted.Name):
		return Attach, e
	case listed:
		return routeThrough(e), e
	}
	switch path := unlisted(wanted); {
	case project.HasGuardBuiltIn(path), path == "" && wanted.IsOwn(): // What is not installed yet will be.
		return BuiltIn, e
	case wanted.IsFromGit(), path != "" && project.IsSource(filepath.Dir(path), wanted.Name):
		return FromSource, e
	}
	return Direct, e
}

func routeThrough(e project.Entry) Access {
	switch {
	case e.HasShim():
		return Shim
	case e.NamesShim():
		return BrokenShim
	case project.HasGuardBuiltIn(programIn(e.Dir, e.Name)):
		return BuiltIn
	}
	return ByPath
}

// unlisted returns the executable that Pulumi starts for a plugin with no entry, or "".
func unlisted(wanted project.Plugin) string {
	if path := uncached(wanted.Name); path != "" {
		return path
	}
	installed, _ := pulumi.Installed(wanted.Name) // Pulumi reports a cache that cannot be read.
	if wanted.Version == "" {
		wanted = project.Highest(slices.Collect(maps.Keys(installed)), wanted.Name)
	}
	if dir, ok := installed[project.Plugin{Name: wanted.Name, Version: wanted.Version}]; ok {
		return programIn(dir, wanted.Name)
	}
	return ""
}

// InRun reports whether this process belongs to a run of the holdfast command, which guards every provider.
func InRun() bool {
	_, ok := openFolder(filepath.Dir(filepath.Clean(os.Getenv(homeVariable))))
	return ok
}

// HasGuard reports whether a guard sees the calls of a plugin. inRun is set under the holdfast command.
func HasGuard(p *project.Project, plugin project.Plugin, exempt project.Exemptions, inRun bool) bool {
	route, _ := AccessOf(p, plugin)
	switch {
	case plugin.Name == "": // The engine's own provider has no plugin.
		return false
	case exempt[plugin.Name]:
		return route == BuiltIn
	}
	if route.Guarded() {
		return true
	}
	return inRun && Unguardable(p, plugin) == nil
}

// ShimsSuffice reports whether the project's own shims guard the program and these plugins, so that the CLI needs no run
// around it. A run checks more, and can guard more, but needs symbolic links.
func ShimsSuffice(p *project.Project, managing []project.Plugin, exempt project.Exemptions) bool {
	mayBeOld := slices.ContainsFunc(p.Entries, func(e project.Entry) bool { return routeThrough(e) == BuiltIn })
	command, isProjects := p.Command()
	otherCommand := !isProjects && !pulumi.IsSelf(command)
	if !p.HasProgramShim() || mayBeOld || checkEntries(p, exempt) != nil || otherCommand {
		return false
	}
	return !slices.ContainsFunc(managing, func(plugin project.Plugin) bool {
		route, _ := AccessOf(p, plugin)
		return route != Shim && !exempt[plugin.Name]
	})
}
