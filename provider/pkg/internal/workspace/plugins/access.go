package plugins

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

type Access int

const (
	UnguardedOnPathOrInCache Access = iota
	AttachedForDebugging
	UnguardedByProjectPath
	UnguardedSourceCode
	GuardBuiltIn
	ThroughShim
	BrokenShim
)

func (r Access) Guarded() bool { return r == GuardBuiltIn || r == ThroughShim }

// AccessOf goes by the order in which Pulumi looks: what is attached, the project's entries, PATH, the cache.
// It also returns the entry that Pulumi takes, if there is one.
func AccessOf(p *project.Project, wanted project.Plugin) (Access, project.Entry) {
	e, listed := p.EntryFor(wanted)
	switch {
	case slices.Contains(attachedProviders(), wanted.Name):
		return AttachedForDebugging, e
	case listed:
		return routeThrough(e), e
	}
	switch path := programWithoutEntry(wanted); {
	case project.HasGuardBuiltIn(path), path == "" && wanted.IsHoldfastPlugin(): // What is not installed yet will be.
		return GuardBuiltIn, e
	case wanted.IsFromGit(), path != "" && project.IsSourceFolder(filepath.Dir(path), wanted.Name):
		return UnguardedSourceCode, e
	}
	return UnguardedOnPathOrInCache, e
}

func routeThrough(e project.Entry) Access {
	switch {
	case e.HasShim():
		return ThroughShim
	case e.NamesShim():
		return BrokenShim
	case project.HasGuardBuiltIn(programPathIn(e.Dir, e.Name)):
		return GuardBuiltIn
	}
	return UnguardedByProjectPath
}

func programWithoutEntry(wanted project.Plugin) string {
	if path := uncached(wanted.Name); path != "" {
		return path
	}
	installed, _ := pulumi.Installed(wanted.Name) // Pulumi reports a cache that cannot be read.
	if wanted.Version == "" {
		wanted = project.HighestNamed(slices.Collect(maps.Keys(installed)), wanted.Name)
	}
	if dir, ok := installed[project.Plugin{Name: wanted.Name, Version: wanted.Version}]; ok {
		return programPathIn(dir, wanted.Name)
	}
	return ""
}

func IsUnderHoldfastCommand() bool {
	_, ok := openFolder(filepath.Dir(filepath.Clean(os.Getenv(homeVariable))))
	return ok
}

// GuardCheck returns the test of whether a guard sees a plugin's calls. inRun is set under the holdfast command.
func GuardCheck(p *project.Project, exempt project.Exemptions, inRun bool) func(project.Plugin) bool {
	return values.Memo(func(plugin project.Plugin) bool {
		route, _ := AccessOf(p, plugin)
		switch {
		case plugin.Name == "": // The engine's own provider has no plugin.
			return false
		case exempt[plugin.Name]:
			return route == GuardBuiltIn
		case route.Guarded():
			return true
		}
		return inRun && RefusalIfUnguardable(p, plugin) == nil
	})
}

// ShimsSuffice reports whether the project's own shims guard the program and these plugins, so that the CLI needs no run
// around it. A run checks more, and can guard more, but needs symbolic links.
func ShimsSuffice(p *project.Project, managing []project.Plugin, exempt project.Exemptions) bool {
	mayBeOld := slices.ContainsFunc(p.Entries, func(e project.Entry) bool { return routeThrough(e) == GuardBuiltIn })
	command, isProjects := p.Command()
	otherCommand := !isProjects && !pulumi.IsSelf(command)
	if !p.HasProgramShim() || mayBeOld || checkEntries(p, exempt) != nil || otherCommand {
		return false
	}
	return !slices.ContainsFunc(managing, func(plugin project.Plugin) bool {
		route, _ := AccessOf(p, plugin)
		return route != ThroughShim && !exempt[plugin.Name]
	})
}

func RefusalIfUnguardable(p *project.Project, plugin project.Plugin) error {
	route, e := AccessOf(p, plugin)
	switch {
	case route == AttachedForDebugging:
		return Refusal(plugin.Name, "PULUMI_DEBUG_PROVIDERS attaches to it directly", "unset that variable")
	case route == UnguardedSourceCode, route == UnguardedByProjectPath && project.IsSourceFolder(e.Dir, e.Name):
		return Refusal(plugin.Name, "it is source code that a language host runs", "")
	case route == UnguardedByProjectPath:
		return Refusal(plugin.Name, fmt.Sprintf("%q gives its path under %s", e.File, e.Key),
			"remove that entry and install the plugin with `pulumi plugin install --file`")
	case route == UnguardedOnPathOrInCache && isOutOfShimsReach(plugin.Name):
		return Refusal(plugin.Name, "under PULUMI_IGNORE_AMBIENT_PLUGINS the CLI starts it from its own folder", "run `holdfast init`")
	}
	return nil
}

func isOutOfShimsReach(name string) bool {
	return env.IgnoreAmbientPlugins.Value() && providersBesideCLI(runningCLI())[name] != ""
}

// RefuseUnguardable names each unguardable plugin among those that manage a resource. One that has only components needs no
// guard, since its children's providers have one.
func RefuseUnguardable(p *project.Project, managing []project.Plugin, exempt project.Exemptions) error {
	var errs []error
	for _, plugin := range slices.CompactFunc(managing, func(a, b project.Plugin) bool { return a.Name == b.Name && a.Version == b.Version }) {
		if !exempt[plugin.Name] {
			errs = append(errs, RefusalIfUnguardable(p, plugin))
		}
	}
	return errors.Join(errs...)
}

// refuseUnguarded refuses a run in which a provider would have no guard. The command's own run has had that check in its report.
func (c invocation) refuseUnguarded(p *project.Project, exempt project.Exemptions) error {
	if err := checkEntries(p, exempt); err != nil || c.startedByReport {
		return err
	}
	chosen, incidental := unguardables(p)
	if !c.isCLI() { // A script may deploy any stack. Each of its calls of the CLI is checked again.
		return RefuseUnguardable(p, chosen, exempt)
	}
	refusal := RefuseUnguardable(p, append(chosen, incidental...), exempt)
	if refusal == nil {
		return nil
	}
	state, err := pulumi.New(c.cli(), p.Root()).StateWithoutSecrets(c.args.LastValue("stack"))
	if err != nil {
		return errors.Join(refusal, fmt.Errorf("it needs no guard if it manages nothing in the stack, but %w", err))
	}
	return RefuseUnguardable(p, state.Managing(), exempt)
}

// unguardables returns those that somebody has chosen for the project, and those that are merely there or are likely to have
// only components.
func unguardables(p *project.Project) (chosen, incidental []project.Plugin) {
	chosen = slice.Map(attachedProviders(), func(name string) project.Plugin { return project.Plugin{Name: name} })
	for _, e := range p.Entries {
		if project.IsSourceFolder(e.Dir, e.Name) {
			incidental = append(incidental, e.Plugin)
		} else if routeThrough(e) == UnguardedByProjectPath {
			chosen = append(chosen, e.Plugin)
		}
	}
	if env.IgnoreAmbientPlugins.Value() {
		for name := range providersBesideCLI(runningCLI()) {
			incidental = append(incidental, project.Plugin{Name: name})
		}
	}
	cached, _ := workspace.GetPlugins() // The run itself reports a cache that cannot be read.
	for _, one := range cached {
		if one.Kind == apitype.ResourcePlugin && project.IsSourceFolder(one.Path, one.Name) {
			incidental = append(incidental, project.Plugin{Name: one.Name, Version: one.Version.String()})
		}
	}
	return chosen, incidental
}

func checkEntries(p *project.Project, exempt project.Exemptions) error {
	var errs []error
	for _, e := range p.Entries {
		switch route := routeThrough(e); {
		case route == BrokenShim && !exempt[e.Name]:
			errs = append(errs, Refusal(e.Name, fmt.Sprintf("its shim in %q is missing or damaged", e.Dir), "run `holdfast init`"))
		case route == GuardBuiltIn && os.Getenv(protocol.Variable) != "" && !readsRequests(programPathIn(e.Dir, e.Name)):
			errs = append(errs, protocol.Mismatch(e.Name, true))
		}
	}
	return errors.Join(errs...)
}

func attachedProviders() []string {
	var names []string
	for entry := range strings.SplitSeq(os.Getenv("PULUMI_DEBUG_PROVIDERS"), ",") {
		if name, port, _ := strings.Cut(entry, ":"); port != "" {
			names = append(names, name)
		}
	}
	return names
}

// readsRequests is for a plugin with no proxy before it to ask for its guard's version. A guard that knows the
// variable checks the version itself.
func readsRequests(program string) bool {
	binary, _ := os.ReadFile(program) // What cannot be read is not to be trusted.
	return bytes.Contains(binary, []byte(protocol.Variable))
}

func (c invocation) warnIfOutsideProject() {
	// These change a stack with no project, given its full name.
	if !c.isCLI() || !slices.Contains([]string{"destroy", "refresh"}, c.args.Command) {
		return
	}
	if found, err := project.Rules(c.folders()[0]); err == nil && found.Dir == "" {
		_, _ = fmt.Fprintln(os.Stderr, "holdfast: warning: no rules apply, since there is no Pulumi.yaml in this folder or above it. "+
			"Run this in the project's folder, or name its holdfast.yaml in "+rules.RulesVariable)
	}
}

func (c invocation) projects() ([]*project.Project, error) {
	var projects []*project.Project
	for _, dir := range c.folders() {
		// The CLI changes folder before it searches upwards, which follows links.
		dir, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		physical, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return nil, err
		}
		for _, start := range slices.Compact([]string{dir, physical}) {
			if found, err := project.Find(start); err == nil {
				projects = append(projects, found)
			} else if !errors.Is(err, workspace.ErrProjectNotFound) {
				return nil, err
			}
		}
	}
	return projects, nil
}

func Refusal(name, why, remedy string) error {
	if remedy != "" {
		remedy += ", or "
	}
	return fmt.Errorf("cannot guard the provider %[1]q: %[2]s; %[3]slet it run unguarded, with --exempt %[1]s or `exempt: [%[1]s]` in %[4]s, or in the file that it extends",
		name, why, remedy, project.RulesFile)
}
