// Package command is what a person runs: init, status, preview, up, destroy, check, run and upgrade.
package command

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
)

// An exitCode is an error that ends the process with that status, and prints nothing.
type exitCode int

func (c exitCode) Error() string { return "exit status " + strconv.Itoa(int(c)) }

func Run(version string, catalog *rules.Catalog) int {
	root := newRootCommand(version, catalog)
	// Under `holdfast run`, a script that calls pulumi gets a run of its own.
	if plugins.IsCLIShim(os.Args[0]) {
		root.SetArgs(append([]string{"run", "--", "pulumi"}, os.Args[1:]...))
	}
	return execute(root)
}

func newRootCommand(version string, catalog *rules.Catalog) *cobra.Command {
	root := withHelp("holdfast", &cobra.Command{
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
	var code exitCode
	if errors.As(err, &code) {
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

// withHelp gives the command the four parts of its file.
func withHelp(name string, cmd *cobra.Command) *cobra.Command {
	parts := strings.Split(strings.TrimSuffix(helpText(name+".txt"), "\n"), "\n---\n")
	cmd.Use, cmd.Short, cmd.Long, cmd.Example = parts[0], parts[1], parts[2], parts[3]
	return cmd
}
