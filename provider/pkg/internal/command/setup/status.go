package setup

import (
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/config"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// findings is the report for programs.
type findings struct {
	Status    report.Status `json:"status"`
	Providers []provider    `json:"providers"`
	Rules     []rule        `json:"rules"`
	Resources []recorded    `json:"resources"`
	Data      []holder      `json:"data,omitempty"`
	// Unstored are the resources that a rule protects, and that lack Pulumi's protect option. stores is set if an update
	// would add it.
	Unstored []resource.URN `json:"unstored,omitempty"`
	stores   bool
	// ProgramShimError says why a plain `pulumi` cannot run the program.
	ProgramShimError string `json:"programShimError,omitempty"`
	// ProgramError says why the providers are only those of the state.
	ProgramError string        `json:"programError,omitempty"`
	Notes        []report.Line `json:"notes,omitempty"`
}

// Status reports on a stack, or with "" on the selected one.
func Status(p *project.Project, name string, builtIn *rules.Catalog) (report.Report, error) {
	cli := pulumi.New("", p.Root())
	var (
		asking               sync.WaitGroup
		program              []project.Plugin
		state                pulumi.State
		programErr, stateErr error
	)
	asking.Go(func() { program, programErr = cli.ProgramPlugins() })
	asking.Go(func() { state, stateErr = cli.State(name) })
	own, rulesErr := config.Rules(os.Getenv(rules.RulesVariable), p.Root())
	exempt, exemptErr := project.ReadExemptions(own.Exempt, nil)
	asking.Wait()
	if err := errors.Join(stateErr, rulesErr, exemptErr); err != nil {
		return report.Report{}, err
	}

	f := findings{Providers: providers(p, append(program, state.Used()...), state.Managing(), exempt), Resources: records(state.Resources)}
	if err := f.checkSettings(state.Resources); err != nil {
		return report.Report{}, err
	}
	judge := loss.NewJudge(own, plugins.Catalog(p, builtIn), nil)
	f.Rules = matchRules(own, judge.Rules, state, f.exempt(), p.ListsProgramShim(), func() []*stack.Resource { return f.otherStacks(cli, state) })
	f.checkStackNames(own, cli)
	f.checkProtection(judge, state.Resources)
	f.checkProgramShim(p)
	for _, name := range own.NotExempt {
		f.Notes = append(f.Notes, report.Say("%s is not exempt: only the shared file can exempt a provider from its rules", name))
	}
	if programErr != nil {
		f.ProgramError = programErr.Error()
	}
	return f.report(), nil
}

// checkSettings reads the variables as each guard will, under its plugin's name or its package's.
func (f *findings) checkSettings(resources []*stack.Resource) error {
	names := map[string]bool{"": true}
	for _, p := range f.Providers {
		names[p.Name] = true
	}
	for _, r := range resources {
		names[rules.Package(r.URN.Type())] = true
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if _, err := rules.ReadSettings(name, os.Getenv); err != nil {
			return err
		}
	}
	if allowed := strings.TrimSpace(os.Getenv(rules.AllowVariable)); allowed != "" {
		f.Notes = append(f.Notes, report.Say(rules.AllowVariable+" is set, and lifts deny and protect from: %s", allowed))
	}
	return nil
}

func (f *findings) exempt() map[string]bool {
	names := map[string]bool{}
	for _, p := range f.Providers {
		names[p.Name] = names[p.Name] || p.State == exempted
	}
	return names
}

// checkStackNames finds the rules that name a stack which is not there, as after `pulumi stack rename`. An allow rule that
// matches nothing costs nothing.
func (f *findings) checkStackNames(own rules.Rules, cli pulumi.CLI) {
	stacks := sync.OnceValues(cli.Stacks)
	for i, r := range own.All() {
		rest, isURN := strings.CutPrefix(r.Resource.Pattern(), resource.URNPrefix)
		name, _, _ := strings.Cut(rest, resource.URNNameDelimiter)
		if found := f.Rules[i]; !isURN || strings.ContainsAny(name, `*\`) || r.Allows() || found.Matches+found.Exempt > 0 || found.OtherStack {
			continue
		}
		if all, err := stacks(); err == nil && !slices.ContainsFunc(all, func(s pulumi.Stack) bool { return path.Base(s.Name) == name }) {
			f.Rules[i].UnknownStack = name
		}
	}
}

func (f *findings) otherStacks(cli pulumi.CLI, own pulumi.State) []*stack.Resource {
	stacks, err := cli.Stacks()
	if err != nil {
		f.Notes = append(f.Notes, report.Say("a rule may match in another stack: %s", err.Error()))
	}
	stacks = slices.DeleteFunc(stacks, func(s pulumi.Stack) bool {
		return len(own.Resources) > 0 && s.Name == string(own.Resources[0].URN.Stack())
	})
	var resources []*stack.Resource
	states, errs := cli.States(stacks)
	for i, state := range states {
		resources = append(resources, state.Resources...)
		if errs[i] != nil {
			f.Notes = append(f.Notes, report.Say("a rule may match in the stack %s: %s", stacks[i].Name, errs[i].Error()))
		}
	}
	return resources
}
