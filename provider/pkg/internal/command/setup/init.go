package setup

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/config"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

// Init plans the program's shim, the default rules, and a shim for each plugin that is named, listed already, or used
// by the program or a stack. None is ever dropped: a stack in another backend may still need it.
func Init(p *project.Project, named []project.Plugin) (*Plan, error) {
	s, err := newSurvey(p)
	if err != nil {
		return nil, err
	}
	// Rules that cannot be read would stop every run from now on.
	_, err = config.Rules(os.Getenv(rules.RulesVariable), p.Root())
	lost := errors.Is(err, config.ErrRulesLost)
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
	notSetUp := len(p.Shims()) == 0 && !p.ListsProgramShim()
	if err != nil || notSetUp {
		return nil, nil, err
	}
	if s.used, err = s.cli.ProgramPlugins(); err != nil {
		return nil, nil, err
	}
	s.used = slices.DeleteFunc(s.used, func(plugin project.Plugin) bool {
		route, _ := plugins.AccessOf(p, plugin)
		return route != plugins.Direct || !s.canShim(plugin)
	})
	if len(s.used) == 0 {
		return nil, nil, nil
	}
	var names []string
	for _, plugin := range s.used {
		names = append(names, plugin.Name)
	}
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
	needsCopy := runtime == "yaml" || slices.ContainsFunc(slices.Concat(providers, s.used), project.Plugin.ReadsEntries)
	if folder := p.ProgramFolder(); folder != "" && needsCopy {
		plan.want(p.ShimFiles(folder, shims)...)
		s.note("%s has a copy of the shims, since terraform-provider looks for them in the program's folder; "+
			"commit it, and keep your build from removing it", folder+project.ShimFolder)
	}
	if len(p.Shims()) == 0 && !p.ListsProgramShim() {
		s.note("run `pulumi import` and `pulumi package` in the project's own folder from now on, and give `pulumi convert` " +
			"an --out outside it: in a subfolder they look for the shims there, and fail")
	}
	plan.Notes, plan.Unguarded = s.notes, s.unguarded
	return plan, nil
}

// addRules adds the default rules along with the program's shim, and never again: the user may take one out.
func (p *Plan) addRules(lost bool) error {
	e, err := readForEdit(p.path(config.RulesFile))
	if err != nil {
		return err
	}
	first := p.project.Runtime != "" && !slices.ContainsFunc(p.project.Languages, project.Entry.NamesProgramShim)
	lost = lost && os.Getenv(rules.RulesVariable) == ""
	holdsNothing := lost && !strings.Contains(e.before, "#")
	if e.before == "" || holdsNothing {
		e.after, err = withDefaults(newRulesFile)
	} else if first || lost {
		e.after, err = withDefaults(e.before)
	}
	if err != nil {
		return err
	}
	// The rules come first: a shim without them stops the run.
	p.edits = append([]edit{e}, p.edits...)
	own, err := rules.Parse(config.RulesFile, []byte(e.after))
	p.Summary = summary(own)
	return err
}
