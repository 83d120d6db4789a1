// Package status is `holdfast status`: it says whether a plain `pulumi` is guarded for a stack, and what the rules reach.
// It starts no provider, and runs no recipe.
package status

import (
	"errors"
	"os"
	"sync"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/pulumicli"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/settings"
)

// findings is the report for programs.
type findings struct {
	Status    report.Status `json:"status"`
	Providers []provider    `json:"providers"`
	Rules     []rule        `json:"rules"`
	Resources []recorded    `json:"resources"`
	// ProgramError says why the providers are only those of the state.
	ProgramError string `json:"programError,omitempty"`
}

// Of reports on a stack, or with "" on the selected one.
func Of(p *project.Project, stack string) (report.Report, error) {
	cli := pulumicli.New("", p.Root())
	var (
		asking               sync.WaitGroup
		program              []project.Plugin
		state                pulumicli.State
		programErr, stateErr error
	)
	asking.Go(func() { program, programErr = cli.ProgramPlugins() })
	asking.Go(func() { state, stateErr = cli.State(stack) })
	own, rulesErr := rules.Load(os.Getenv(settings.RulesVariable), p.Root())
	exempt, exemptErr := project.ReadExemptions(nil)
	asking.Wait()
	if err := errors.Join(stateErr, rulesErr, exemptErr); err != nil {
		return report.Report{}, err
	}

	f := findings{
		Providers: providers(p, append(program, state.Plugins...), exempt),
		Rules:     matchRules(own, state.Resources, sync.OnceValues(cli.Stacks)),
		Resources: records(state.Resources),
	}
	if programErr != nil {
		f.ProgramError = programErr.Error()
	}
	return f.report(), nil
}
