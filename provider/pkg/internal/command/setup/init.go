package setup

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// Init plans the program's shim, the default rules, and a shim for each plugin that is named, listed already, or used
// by the program or a stack. None is ever dropped: a stack in another backend may still need it.
func Init(p *project.Project, named []project.Plugin) (*Plan, error) {
	s, err := newSurvey(p)
	if err != nil {
		return nil, err
	}
	// Rules that cannot be read would stop every run from now on.
	_, err = project.Rules(p.Root())
	lost := errors.Is(err, project.ErrRulesLost)
	if err != nil && !lost {
		return nil, err
	}
	if err := s.look(); err != nil {
		return nil, err
	}
	plan, err := s.plan(named, p.Runtime)
	if err != nil {
		return nil, err
	}
	return plan, plan.addRules(lost)
}

// NewProviders plans a shim for each provider that the program uses and a plain `pulumi` would run unguarded, and
// returns their names. It plans nothing else, and nothing at all for a project that init has not set up.
func NewProviders(p *project.Project) (*Plan, []string, error) {
	s, err := newSurvey(p)
	notSetUp := len(p.ListedShims()) == 0 && !p.ListsProgramShim()
	if err != nil || notSetUp {
		return nil, nil, err
	}
	if s.usedPlugins, err = s.cli.ProgramPlugins(); err != nil {
		return nil, nil, err
	}
	s.usedPlugins = slices.DeleteFunc(s.usedPlugins, func(plugin project.Plugin) bool {
		route, _ := plugins.AccessOf(p, plugin)
		return route != plugins.UnguardedOnPathOrInCache || !s.canShim(plugin)
	})
	if len(s.usedPlugins) == 0 {
		return nil, nil, nil
	}
	names := slice.Map(s.usedPlugins, func(plugin project.Plugin) string { return plugin.Name })
	runtime := ""
	if p.ListsProgramShim() {
		runtime = p.Runtime
	}
	plan, err := s.plan(nil, runtime)
	return plan, slices.Compact(slices.Sorted(slices.Values(names))), err
}

func (s *survey) plan(named []project.Plugin, runtime string) (*Plan, error) {
	p := s.project
	providers, err := s.shims(named)
	if err != nil {
		return nil, err
	}
	shims := project.Shims{Runtime: runtime, Providers: providers}
	plan, err := newPlan(p, shims)
	if err != nil {
		return nil, err
	}
	plan.want(p.ShimFiles("", shims)...)
	// A YAML program asks each provider for its schema, also one that it gains later.
	needsCopy := runtime == "yaml" || slices.ContainsFunc(slices.Concat(providers, s.usedPlugins), project.Plugin.ReadsEntriesFromOwnFolder)
	if folder := p.ProgramFolder(); folder != "" && needsCopy {
		plan.want(p.ShimFiles(folder, shims)...)
		s.note("%s has a copy of the shims, since terraform-provider looks for them in the program's folder; "+
			"commit it, and keep your build from removing it", folder+project.ShimFolder)
	}
	if len(p.ListedShims()) == 0 && !p.ListsProgramShim() {
		s.note("run `pulumi import` and `pulumi package` in the project's own folder from now on, and give `pulumi convert` " +
			"an --out outside it: in a subfolder they look for the shims there, and fail")
	}
	plan.Notes, plan.LeavesProviderUnguarded = s.notes, s.unguarded
	return plan, nil
}

// addRules adds the default rules along with the program's shim, and never again: the user may take one out.
func (p *Plan) addRules(lost bool) error {
	path := p.path(project.RulesFile)
	e, err := readOrEmpty(path)
	if err != nil {
		return err
	}
	first := p.project.Runtime != "" && !slices.ContainsFunc(p.project.Languages, project.Entry.NamesProgramShim)
	lost = lost && os.Getenv(rules.RulesVariable) == ""
	holdsNothing := lost && !strings.Contains(e.before, "#")
	if e.before == "" || holdsNothing {
		e.after, err = appendMissingDefaults(newRulesFile, path)
	} else if first || lost {
		e.after, err = appendMissingDefaults(e.before, path)
	}
	if err != nil {
		return err
	}
	// The rules come first: a shim without them stops the run.
	p.edits = append([]userFileEdit{e}, p.edits...)
	inForce, err := withSharedRules(e.after, path)
	p.Summary = summary(inForce)
	return err
}

type survey struct {
	project *project.Project
	cli     pulumi.CLI
	exempt  project.Exemptions

	usedPlugins, pluginsManagingResources []project.Plugin
	notes                                 []report.Line
	unguarded                             bool
}

func newSurvey(p *project.Project) (*survey, error) {
	own, _ := project.Rules(p.Root()) // Init reports a fault in them.
	exempt, err := project.ReadExemptions(own.Exempt, nil)
	return &survey{project: p, cli: pulumi.New("", p.Root()), exempt: exempt}, err
}

func (s *survey) note(prose string, names ...string) {
	line := report.Say(prose, names...)
	if !slices.ContainsFunc(s.notes, func(l report.Line) bool { return l.String() == line.String() }) {
		s.notes = append(s.notes, line)
	}
}

func (s *survey) leaveOut(prose string, names ...string) {
	s.unguarded = true
	s.note(prose, names...)
}

func (s *survey) look() error {
	stacks, err := s.cli.Stacks()
	if err != nil {
		return err
	}
	var (
		asking     sync.WaitGroup
		programErr error
	)
	asking.Go(func() { s.usedPlugins, programErr = s.cli.ProgramPlugins() })
	states, stateErrs := s.cli.States(stacks)
	asking.Wait()

	// Neither is a reason to stop. The cause may be a missing shim, which the plan puts back, or a
	// stack that this user may not read.
	if programErr != nil {
		s.note("a provider that only the program uses may be left out, since Pulumi cannot list them: %s", programErr.Error())
	}
	for i, err := range stateErrs {
		if err != nil {
			s.note("a provider that only the stack %s uses may be left out: %s", stacks[i].Name, err.Error())
		}
	}

	for _, state := range states {
		s.usedPlugins, s.pluginsManagingResources = append(s.usedPlugins, state.AllPlugins()...), append(s.pluginsManagingResources, state.Managing()...)
	}
	return nil
}

func (s *survey) shims(named []project.Plugin) ([]project.Plugin, error) {
	servers := map[project.Plugin]string{}
	add := func(p project.Plugin) {
		key := project.Plugin{Name: p.Name, Version: p.Version}
		servers[key] = cmp.Or(p.Server, servers[key])
	}
	for _, p := range s.project.ListedShims() {
		add(p)
	}
	chosen := slices.Concat(s.project.ListedShims(), named)
	for _, p := range slices.Concat(named, s.usedPlugins) {
		installed, err := pulumi.Installed(p.Name)
		if err != nil {
			return nil, err
		}
		if !s.canShim(p) {
			continue
		}
		add(project.Plugin{Name: p.Name})
		// What one machine happens to have installed must not change what the team has chosen.
		if p.Version == "" && project.HighestNamed(chosen, p.Name).Version == "" {
			if p, err = s.withVersion(p, installed); err != nil {
				return nil, err
			}
		}
		if p.Version != "" {
			add(p)
		}
	}
	shims := slices.SortedFunc(maps.Keys(servers), project.Plugin.Compare)
	for i, p := range shims {
		shims[i].Server = servers[p]
		versioned := i > 0 && shims[i-1].Name == p.Name
		if p.Version == "" && !versioned && !plugins.IsOnPathOrBesideCLI(p.Name) {
			return nil, errors.New("no version of " + p.Name + " is asked for or installed; name one, as in: holdfast init " + p.Name + "@1.2.3")
		}
	}
	s.noteUnversionedRequests(shims)
	return shims, nil
}

func (s *survey) noteUnversionedRequests(shims []project.Plugin) {
	for _, p := range s.usedPlugins {
		switch first := project.HighestNamed(shims, p.Name); {
		case p.Version != "" || first.Version == "":
		case first.IsHoldfastPlugin():
			s.note("%s is asked for with no version, and gets %s: that is Holdfast's own plugin, which every machine must then "+
				"have installed. To avoid that, list only official versions: holdfast init --undo; holdfast init %s@VERSION",
				p.Name, first.Version, p.Name)
		case first.Version != project.HighestNamed(s.project.ListedShims(), p.Name).Version:
			s.note("%s is asked for with no version, and from now on gets %s on every machine", p.Name, first.Version)
		}
	}
}

// canShim leaves a note where the answer is no, and the provider manages a resource with no guard of its own.
func (s *survey) canShim(p project.Plugin) bool {
	route, _ := plugins.AccessOf(s.project, p)
	at := slices.IndexFunc(s.project.Entries, func(e project.Entry) bool { return e.Name == p.Name && !e.NamesShim() })
	manages := slices.ContainsFunc(s.pluginsManagingResources, func(other project.Plugin) bool { return other.Name == p.Name })
	switch {
	case s.exempt[p.Name]:
		s.leaveOut("%s is exempt, and stays unguarded", p.Name)
	case at < 0 && route != plugins.UnguardedSourceCode:
		return true
	case !manages || route == plugins.GuardBuiltIn:
	case at >= 0:
		s.leaveOut("%s is left as it is, since the project gives its path under %s", p.Name, s.project.Entries[at].Key)
	default:
		s.leaveOut("%s stays unguarded, since it is source code that a language host runs", p.Name)
	}
	return false
}

// withVersion gives a request with no version the one that Pulumi would take now: the highest that is
// installed, or else the latest. The first entry answers such requests, so it must not be a lower one.
func (s *survey) withVersion(p project.Plugin, installed map[project.Plugin]string) (_ project.Plugin, err error) {
	if plugins.IsOnPathOrBesideCLI(p.Name) {
		return p, nil
	}
	_, listed := s.project.EntryFor(p)
	if len(installed) == 0 && !listed && !env.DisableAutomaticPluginAcquisition.Value() {
		if err := s.cli.InstallForProgram(); err != nil {
			s.note("%s", err.Error())
		}
		if installed, err = pulumi.Installed(p.Name); err != nil {
			return p, err
		}
	}
	// Holdfast's own plugin stands in for any other where it is installed. Listed, it would be needed everywhere.
	all := slices.Collect(maps.Keys(installed))
	official := func(plugins []project.Plugin) string {
		return project.HighestNamed(slices.DeleteFunc(slices.Clone(plugins), project.Plugin.IsHoldfastPlugin), p.Name).Version
	}
	p.Version = cmp.Or(official(all), official(s.usedPlugins), project.HighestNamed(all, p.Name).Version)
	return p, nil
}
