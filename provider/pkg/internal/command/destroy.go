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
	return asDeployment("destroy", catalog, func(d *deployment) error {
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
	found := res.Report(cmd.CommandPath(), false)
	blocksDestroy := args.Command == "destroy" && found.Status != report.Passed
	if res.Refused > 0 || blocksDestroy {
		return errors.Join(found.Write(cmd.ErrOrStderr(), report.Text), errors.New("the run would reach what is protected, so nothing was changed"))
	}
	return nil
}
