// Command holdfast guards installed Pulumi providers, gates CI on a preview, and checks upgrades.
package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/internal/report"
	"github.com/holdfast-iac/holdfast/provider/internal/version"
)

// An exitCode is an error that ends the process with that status, and prints nothing.
type exitCode int

func (c exitCode) Error() string { return "exit status " + strconv.Itoa(int(c)) }

func main() {
	// Under `holdfast run`, the engine starts this same binary in place of each provider plugin.
	if code, served := servePlugin(); served {
		os.Exit(code)
	}
	os.Exit(execute(newRootCommand()))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "holdfast",
		Short: "Stop Pulumi from replacing resources that did not need it",
		Example: `  holdfast run -- pulumi up
  pulumi preview --json --show-replacement-steps | holdfast check
  holdfast upgrade old-schema.json new-schema.json --state stack.json`,
		Version:       version.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(newRunCommand(), newCheckCommand(), newUpgradeCommand())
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
