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
	cmd := &cobra.Command{
		Use:   "upgrade OLD.json NEW.json",
		Short: "Compare two versions of a provider's schema before an upgrade",
		Long: `Upgrade compares two schemas of one provider, as "pulumi package get-schema" prints them. It
lists inputs that now force replacement, new ones that do, changed defaults, removed enum values
and types that went with no alias. With --state it names the resources concerned, and only the
changes that concern one of them count. One of the files may be -, for standard input.

A schema cannot show what the provider's code decides, so check a preview as well.

Exit status: 0 if nothing is at risk or all of it is allowed, 2 if something is, 1 on error.`,
		Example: `  pulumi package get-schema openstack@4.1.3 > old.json
  pulumi package get-schema openstack@5.5.1 > new.json
  holdfast upgrade old.json new.json
  pulumi stack export | holdfast upgrade old.json new.json --state -`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("name two schemas, the old and the new; see `%s --help`", cmd.CommandPath())
			}
			return nil
		},
	}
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
