package command

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

func newDestroyCommand(catalog *rules.Catalog) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "destroy",
		Short: "Destroy a stack, once you have named all that is protected in it",
		Long: `Destroy lists what the stack holds, and asks for the name of each protected resource. Unless you
give them all, it changes nothing. It then runs "pulumi destroy". Whatever survives a failure is
still protected.

Without a terminal it asks nothing, and --allow or HOLDFAST_ALLOW must name what is protected. The
selector of a rule names all that the rule protects.

Exit status: 2 if something was not approved, 1 on error, and otherwise that of "pulumi destroy".`,
		Example: `  holdfast destroy --stack staging
  holdfast destroy --yes --stack staging --allow holdfast:data`,
	}
	return asDeployment(cmd, catalog, func(d *deployment) error {
		if d.args.Values("rename") != nil {
			return errors.New("--rename is for `holdfast preview` and `holdfast up`")
		}
		return d.deploy()
	})
}

// checkDeletions is for the runs under `holdfast run` that no program's shim sees: a destroy, and the preview of an inline
// program. A provider hears of a protected resource only at its Delete, after all that depends on it has gone.
func checkDeletions(cmd *cobra.Command, program string, args pulumi.Args, exempt []string, catalog *rules.Catalog) error {
	var words []string
	for _, flag := range args.Flags {
		words = append(words, flag.Words...)
	}
	f, err := parseFlags(args.Command, words)
	if err != nil || f.args.On("help") {
		return nil // It is for Pulumi to answer these.
	}
	d := newDeployment(cmd, f, catalog)
	d.program, d.exempt = program, exempt
	options, err := d.options()
	if err != nil || !options.Rules.WithoutBackups().Has(rules.Protect) {
		return err
	}
	// Pulumi's own preview is yet to come. But only in a terminal can it ask for a passphrase.
	var held bytes.Buffer
	stdout, stderr := io.Writer(&held), io.Writer(&held)
	if d.interactive() && !args.JSON() {
		stdout, stderr = cmd.OutOrStdout(), cmd.ErrOrStderr()
	}
	p, err := d.runPreview(protocol.Request{}, d.previewArgs(args.On(pulumi.IgnoreProtect)), stdout, stderr, func() {})
	if err != nil && args.Command == "preview" {
		return nil // The one that follows fails too, and says why.
	}
	if err != nil {
		cmd.PrintErr(held.String())
		return fmt.Errorf("nothing was changed: %w", err)
	}
	options.Plain = true
	res, err := p.Check(options)
	if err != nil {
		return err
	}
	if found := res.Report(cmd.CommandPath(), false); res.Refused > 0 || args.Command == "destroy" && found.Status != report.Passed {
		return errors.Join(found.Write(cmd.ErrOrStderr(), report.Text), errors.New("the run would reach what is protected, so nothing was changed"))
	}
	return nil
}
