// Package command is what a person runs: init, status, preview, up, destroy, check, run and upgrade.
package command

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
)

// An exitCode is an error that ends the process with that status, and prints nothing.
type exitCode int

func (c exitCode) Error() string { return "exit status " + strconv.Itoa(int(c)) }

// Run runs the command that the process's arguments name, and returns its exit status.
func Run(version string, catalog *rules.Catalog) int {
	root := newRootCommand(version, catalog)
	// Under `holdfast run`, a script that calls pulumi gets a run of its own.
	if plugins.IsCLIShim(os.Args[0]) {
		root.SetArgs(append([]string{"run", "--", "pulumi"}, os.Args[1:]...))
	}
	return execute(root)
}

func newRootCommand(version string, catalog *rules.Catalog) *cobra.Command {
	root := &cobra.Command{
		Use:   "holdfast",
		Short: "Stop Pulumi from replacing what has not changed, and from losing data that nobody named",
		Long: `Holdfast guards the Pulumi and the providers that you have. It drops a replacement where nothing
really changes, and can turn a real one into an update in place. After one "holdfast init", whatever
holds data is protected until a person names it, and an ordinary release asks nothing.`,
		Example: `  holdfast init
  holdfast status
  holdfast up
  holdfast destroy
  holdfast run -- node deploy.js
  pulumi preview --json --show-replacement-steps | holdfast check
  holdfast upgrade old-schema.json new-schema.json --state stack.json`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(newInitCommand(), newStatusCommand(catalog))
	root.AddCommand(newRunCommand(catalog), newCheckCommand(catalog), newUpgradeCommand(), newTypesCommand())
	root.AddCommand(newPreviewCommand(catalog), newUpCommand(catalog), newDestroyCommand(catalog))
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
