package command

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/plan"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/upgrade"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

func newCheckCommand(catalog *rules.Catalog) *cobra.Command {
	cmd := withHelpFromFile("check", &cobra.Command{Args: explaining(cobra.MaximumNArgs(1), "name one preview, and give each selector its own --allow")})
	var o outputs
	cmd.Flags().BoolVar(&o.showValues, "show-values", false, "show old and new values outside a terminal too; never a secret")
	return withFileCheckFlags(cmd, &o, func(args []string, allow *report.AllowList) (reportView, error) {
		name := pulumi.StdinName
		if len(args) > 0 {
			name = args[0]
		} else if report.IsTerminal(cmd.InOrStdin()) {
			return nil, errors.New("name a file, or pipe `pulumi preview --json` into this command")
		}
		options, err := readRulesAndAllowances(".", allow)
		if err != nil {
			return nil, err
		}
		here, _ := project.Find(".") // The preview may come from anywhere.
		if here != nil {
			options.Runtime = here.Runtime
		}
		p, err := readPreview(name, cmd.InOrStdin(), plugins.Catalog(here, catalog))
		if err != nil {
			return nil, err
		}
		options.ForPlainPulumi = true
		res, err := p.Check(options)
		return viewOf(cmd.CommandPath(), res), err
	})
}

func readRulesAndAllowances(dir string, allow *report.AllowList) (plan.Options, error) {
	variable, allowErr := rules.ParseAllowed(os.Getenv(rules.AllowVariable))
	own, err := project.Rules(dir)
	return plan.Options{Rules: own, AllowedByVariable: variable, AllowedByFlags: allow}, errors.Join(allowErr, err)
}

func readPreview(name string, stdin io.Reader, catalog *rules.Catalog) (*plan.Preview, error) {
	return pulumi.ParseFileOrStdin(name, stdin, func(r io.Reader) (*plan.Preview, error) { return plan.Read(r, catalog) })
}

func newUpgradeCommand() *cobra.Command {
	cmd := withHelpFromFile("upgrade", &cobra.Command{Args: explaining(cobra.ExactArgs(2), "name two schemas, the old and the new")})
	stateFile := cmd.Flags().String("state", "", "name the resources concerned in `EXPORT.json`, from \"pulumi stack export\"")
	return withFileCheckFlags(cmd, &outputs{}, func(args []string, allow *report.AllowList) (reportView, error) {
		if files := []string{args[0], args[1], *stateFile}; len(slices.DeleteFunc(files, isStdin)) < 2 {
			return nil, errors.New("only one file can come from standard input")
		}
		from, err := pulumi.ParseFileOrStdin(args[0], cmd.InOrStdin(), upgrade.ReadSchema)
		if err != nil {
			return nil, err
		}
		to, err := pulumi.ParseFileOrStdin(args[1], cmd.InOrStdin(), upgrade.ReadSchema)
		if err != nil {
			return nil, err
		}
		var state *upgrade.State
		if cmd.Flags().Changed("state") {
			if *stateFile == "" {
				return nil, errors.New("--state needs the name of a file")
			}
			if state, err = pulumi.ParseFileOrStdin(*stateFile, cmd.InOrStdin(), upgrade.ReadState); err != nil {
				return nil, err
			}
		}
		found, err := upgrade.Check(from, to, state, allow)
		return func(bool) report.Report { return found }, err
	})
}

func isStdin(name string) bool { return name == pulumi.StdinName }
