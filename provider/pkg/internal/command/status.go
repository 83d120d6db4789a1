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
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show whether a plain pulumi is guarded here, and what each rule matches",
		Long: `Status shows, for the selected stack, each provider and whether it is guarded, what each rule
matches in the state, and what is kept or unproven. It needs no cloud credentials.

Exit status: 0 if all is well, 1 on error, and 2 if a provider is not guarded, a rule looks misspelt,
or a resource's protection is not yet in the state.`,
		Example: `  holdfast status
  holdfast status --stack prod --format json`,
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
	}
	cmd.Flags().StringVarP(&stack, "stack", "s", "", "report on the stack `NAME`, not the selected one")
	addCwdFlag(cmd, &dir)
	o.addFormatFlag(cmd)
	return cmd
}
