package command

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/config"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

func newRunCommand(catalog *rules.Catalog) *cobra.Command {
	var exempt []string
	cmd := withHelp("run", &cobra.Command{
		SuggestFor:            []string{"refresh", "import"},
		DisableFlagsInUseLine: true,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("run needs a command, as in: holdfast run -- pulumi up")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			// The command's own Pulumi has had its check, and the exemptions of its request reach no other.
			request, err := config.RequestFor(args)
			if err != nil {
				return err
			}
			call := pulumi.ParseArgs(args[1:], os.Environ())
			previewsInline := call.Command == "preview" && call.Value("client") != ""
			hasNoShim := call.Command == "destroy" || previewsInline
			if hasNoShim && plugins.IsCLIShim(args[0]) && request.Phase == "" {
				if err := checkDeletions(cmd, args[0], call, exempt, catalog); err != nil {
					return err
				}
			}
			code, err := plugins.Run(args, exempt, request)
			plugins.PrintError(cmd.ErrOrStderr(), err)
			if code != 0 {
				return exitCode(code)
			}
			return nil
		},
	})
	cmd.Flags().SetInterspersed(false) // The command's flags are its own, even without "--".
	cmd.Flags().StringArrayVar(&exempt, "exempt", nil, "let the provider `NAME` run unguarded (repeatable, or separated by commas)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("exempt", cobra.NoFileCompletions))
	return cmd
}
