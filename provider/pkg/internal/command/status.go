package command

import (
	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/status"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

func newStatusCommand(catalog *rules.Catalog) *cobra.Command {
	var stack string
	format := report.Text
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
			found, err := statusHere(stack, catalog)
			if err != nil {
				if format != report.Text {
					_ = report.Failure(cmd.CommandPath(), err).Write(cmd.OutOrStdout(), format) // The error matters more.
				}
				return err
			}
			if err := found.Write(cmd.OutOrStdout(), format); err != nil || found.Status == report.Passed {
				return err
			}
			return exitBlocked
		},
	}
	cmd.Flags().StringVarP(&stack, "stack", "s", "", "report on the stack `NAME`, not the selected one")
	cmd.Flags().Var(&format, "format", "write the report as text, json, markdown or github")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(report.Formats(), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func statusHere(stack string, catalog *rules.Catalog) (report.Report, error) {
	p, err := projectHere()
	if err != nil {
		return report.Report{}, err
	}
	return status.Of(p, stack, catalog)
}
