package command

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/plan"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/config"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

func newCheckCommand(catalog *rules.Catalog) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Fail if a preview would destroy something, and say why it would",
		Long: `Check reads the output of "pulumi preview --json", of any provider, from FILE or standard
input. It gives the report of "holdfast preview". What a protect rule in this project's
holdfast.yaml covers passes only if HOLDFAST_ALLOW names it, since a plain "pulumi" is to follow.

Preview with --show-replacement-steps: without it, Pulumi hides some deletions. Add
--ignore-protect, or the preview fails at a protected resource. Heed Pulumi's own exit status as
well, as with "set -o pipefail".

Exit status: 0 if nothing is destroyed or all of it is allowed, 2 if something is destroyed,
1 on error. A failed, empty or cut-off preview is an error.`,
		Example: `  pulumi preview --json --show-replacement-steps | holdfast check
  holdfast check preview.json --format markdown > comment.md
  holdfast check preview.json --allow '**::scratch' --allow 'openstack:compute/instance:Instance#userData'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fmt.Errorf("name one preview, and give each selector its own --allow; see `%s --help`", cmd.CommandPath())
			}
			return nil
		},
	}
	var o outputs
	cmd.Flags().BoolVar(&o.showValues, "show-values", false, "show old and new values outside a terminal too; never a secret")
	return asFileCheck(cmd, &o, func(args []string, allow *report.AllowList) (view, error) {
		name := pulumi.Stdin
		if len(args) > 0 {
			name = args[0]
		} else if report.IsTerminal(cmd.InOrStdin()) {
			return nil, errors.New("name a file, or pipe `pulumi preview --json` into this command")
		}
		options, err := readOptions(".", allow)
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
		options.Plain = true
		res, err := p.Check(options)
		return viewOf(cmd.CommandPath(), res), err
	})
}

// readOptions has the rules of the project around dir, HOLDFAST_ALLOW, and the selectors of --allow.
func readOptions(dir string, allow *report.AllowList) (plan.Options, error) {
	variable, allowErr := rules.ParseAllowed(os.Getenv(rules.AllowVariable))
	own, err := config.Rules(os.Getenv(rules.RulesVariable), dir)
	return plan.Options{Rules: own, Variable: variable, Flags: allow}, errors.Join(allowErr, err)
}

func readPreview(name string, stdin io.Reader, catalog *rules.Catalog) (*plan.Preview, error) {
	return pulumi.ReadOutput(name, stdin, func(r io.Reader) (*plan.Preview, error) { return plan.Read(r, catalog) })
}
