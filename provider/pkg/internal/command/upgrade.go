package command

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/upgrade"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

func newUpgradeCommand() *cobra.Command {
	cmd := withHelp("upgrade", &cobra.Command{
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("name two schemas, the old and the new; see `%s --help`", cmd.CommandPath())
			}
			return nil
		},
	})
	stateFile := cmd.Flags().String("state", "", "name the resources concerned in `EXPORT.json`, from \"pulumi stack export\"")
	return asFileCheck(cmd, &outputs{}, func(args []string, allow *report.AllowList) (view, error) {
		if files := []string{args[0], args[1], *stateFile}; len(slices.DeleteFunc(files, isStdin)) < 2 {
			return nil, errors.New("only one file can come from standard input")
		}
		from, err := pulumi.ReadOutput(args[0], cmd.InOrStdin(), upgrade.ReadSchema)
		if err != nil {
			return nil, err
		}
		to, err := pulumi.ReadOutput(args[1], cmd.InOrStdin(), upgrade.ReadSchema)
		if err != nil {
			return nil, err
		}
		var state *upgrade.State
		if cmd.Flags().Changed("state") {
			if *stateFile == "" {
				return nil, errors.New("--state needs the name of a file")
			}
			if state, err = pulumi.ReadOutput(*stateFile, cmd.InOrStdin(), upgrade.ReadState); err != nil {
				return nil, err
			}
		}
		found, err := upgrade.Check(from, to, state, allow)
		return func(bool) report.Report { return found }, err
	})
}

func isStdin(name string) bool { return name == pulumi.Stdin }
