// Package command is what a person runs: init, status, preview, up, destroy, check, run and upgrade.
package command

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

type exitCode int

func (c exitCode) Error() string { return "exit status " + strconv.Itoa(int(c)) }

func Run(version string, catalog *rules.Catalog) int {
	root := newRootCommand(version, catalog)
	// Under `holdfast run`, a script that calls pulumi gets a run of its own.
	if plugins.IsInvokedAsPulumi(os.Args[0]) {
		root.SetArgs(append([]string{"run", "--", "pulumi"}, os.Args[1:]...))
	}
	return execute(root)
}

func newRootCommand(version string, catalog *rules.Catalog) *cobra.Command {
	root := withHelpFromFile("holdfast", &cobra.Command{
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	})
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(newInitCommand(), newStatusCommand(catalog))
	root.AddCommand(newRunCommand(catalog), newCheckCommand(catalog), newUpgradeCommand(), newTypesCommand())
	root.AddCommand(newPreviewCommand(catalog), newUpCommand(catalog), newDestroyCommand(catalog))
	return root
}

func execute(root *cobra.Command) int {
	err := root.Execute()
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	// An error can name what it found in a file.
	lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
	for i, line := range lines {
		lines[i] = prose.Printable(strings.ReplaceAll(line, "\t", "  "))
	}
	root.PrintErrln("holdfast:", strings.Join(lines, "\n"))
	return 1
}

//go:embed help
var helpFiles embed.FS

func helpText(file string) string {
	text, _ := helpFiles.ReadFile("help/" + file)
	return strings.ReplaceAll(string(text), "\r", "")
}

func withHelpFromFile(name string, cmd *cobra.Command) *cobra.Command {
	parts := strings.Split(strings.TrimSuffix(helpText(name+".txt"), "\n"), "\n---\n")
	cmd.Use, cmd.Short, cmd.Long, cmd.Example = parts[0], parts[1], parts[2], parts[3]
	return cmd
}

func explaining(check cobra.PositionalArgs, usage string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) != nil {
			return fmt.Errorf("%s; see `%s --help`", usage, cmd.CommandPath())
		}
		return nil
	}
}

func newRunCommand(catalog *rules.Catalog) *cobra.Command {
	var exempt []string
	cmd := withHelpFromFile("run", &cobra.Command{
		SuggestFor:            []string{"refresh", "import"},
		DisableFlagsInUseLine: true,
		Args:                  explaining(cobra.MinimumNArgs(1), "run needs a command, as in: holdfast run -- pulumi up"),
		RunE: func(cmd *cobra.Command, args []string) error {
			// The command's own Pulumi has had its check, and the exemptions of its request reach no other.
			request, err := pulumi.RequestFor(args)
			if err != nil {
				return err
			}
			call := pulumi.ParseArgs(args[1:], os.Environ())
			previewsInline := call.Command == "preview" && call.LastValue("client") != ""
			hasNoShim := call.Command == "destroy" || previewsInline
			if hasNoShim && plugins.IsInvokedAsPulumi(args[0]) && request.Phase == "" {
				if err := checkDeletions(cmd, args[0], call, exempt, catalog); err != nil {
					return err
				}
			}
			code, err := plugins.Run(args, exempt, request)
			plugins.PrintErrorAsOurs(cmd.ErrOrStderr(), err)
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

// checkDeletions is for the runs under `holdfast run` that no program's shim sees: a destroy, and the preview of an inline
// program. A provider hears of a protected resource only at its Delete, after all that depends on it has gone.
func checkDeletions(cmd *cobra.Command, program string, args pulumi.Args, exempt []string, catalog *rules.Catalog) error {
	var words []string
	for _, flag := range args.Flags {
		words = append(words, flag.Words...)
	}
	f, err := parseFlags(args.Command, words)
	if err != nil || f.args.IsOn("help") {
		return nil // It is for Pulumi to answer these.
	}
	d := newDeployment(cmd, f, catalog)
	d.pulumiCommand, d.exemptByFlag = program, exempt
	options, err := d.options()
	protects := func(r rules.Rule) bool { return r.Then == rules.Protect || r.Then == rules.Backup }
	if err != nil || !slices.ContainsFunc(options.Rules.All(), protects) {
		return err
	}
	// Pulumi's own preview is yet to come. But only in a terminal can it ask for a passphrase.
	var held bytes.Buffer
	stdout, stderr := io.Writer(&held), io.Writer(&held)
	if d.interactive() && !args.JSON() {
		stdout, stderr = cmd.OutOrStdout(), cmd.ErrOrStderr()
	}
	p, err := d.runPreview(protocol.Request{}, d.previewArgs(args.IsOn(pulumi.IgnoreProtect)), stdout, stderr, func() {})
	if err != nil && args.Command == "preview" {
		return nil // The one that follows fails too, and says why.
	}
	if err != nil {
		cmd.PrintErr(held.String())
		return fmt.Errorf("nothing was changed: %w", err)
	}
	options.ForPlainPulumi = true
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
