package command

import (
	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/setup"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

func newStatusCommand(catalog *rules.Catalog) *cobra.Command {
	var stack, dir string
	var o outputs
	cmd := withHelp("status", &cobra.Command{
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var found report.Report
			p, err := projectIn(dir)
			if err == nil {
				found, err = setup.Status(p, stack, catalog)
			}
			return o.conclude(cmd.CommandPath(), cmd.OutOrStdout(), func(bool) report.Report { return found }, err)
		},
	})
	cmd.Flags().StringVarP(&stack, "stack", "s", "", "report on the stack `NAME`, not the selected one")
	addCwdFlag(cmd, &dir)
	o.addFormatFlag(cmd)
	return cmd
}
