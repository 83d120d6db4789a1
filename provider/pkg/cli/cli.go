// Package cli is the holdfast command. It lies in this module so that it shares the guard's own code.
package cli

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/rules"
)

// An exitCode is an error that ends the process with that status, and prints nothing.
type exitCode int

func (c exitCode) Error() string { return "exit status " + strconv.Itoa(int(c)) }

// Main runs the command, and exits the process. declarations returns the declarations file of a provider, or nil.
func Main(version string, declarations func(provider string) []byte) {
	// Under `holdfast run`, the engine starts this same binary in place of each provider plugin.
	if code, served := servePlugin(declarations); served {
		os.Exit(code)
	}
	os.Exit(execute(newRootCommand(version, declarations)))
}

func newRootCommand(version string, catalog rules.Catalog) *cobra.Command {
	root := &cobra.Command{
		Use:   "holdfast",
		Short: "Stop Pulumi from replacing resources that did not need it",
		Example: `  holdfast init
  holdfast status
  holdfast up
  holdfast run -- pulumi destroy
  pulumi preview --json --show-replacement-steps | holdfast check
  holdfast upgrade old-schema.json new-schema.json --state stack.json`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(newInitCommand(catalog), newStatusCommand(catalog))
	root.AddCommand(newRunCommand(), newCheckCommand(catalog), newUpgradeCommand())
	root.AddCommand(newPreviewCommand(catalog), newUpCommand(catalog))
	return root
}

// execute runs the command and returns the exit status.
func execute(root *cobra.Command) int {
	err := root.Execute()
	if err == nil {
		return 0
	}
	var code exitCode
	if errors.As(err, &code) {
		return int(code)
	}
	// An error can name what it found in a file.
	lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
	for i, line := range lines {
		lines[i] = report.Printable(strings.ReplaceAll(line, "\t", "  "))
	}
	root.PrintErrln("holdfast:", strings.Join(lines, "\n"))
	return 1
}
