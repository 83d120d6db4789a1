package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/proxy"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/proxy/launch"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/rules"
)

func newRunCommand() *cobra.Command {
	var exempt []string
	cmd := &cobra.Command{
		Use:        "run [--exempt NAME]... -- COMMAND [ARG]...",
		Short:      "Run a command with the guard in front of every installed provider",
		SuggestFor: []string{"destroy", "refresh", "import"},
		Long: `Run the Pulumi CLI, or a script or Automation API program that calls it, with the guard in
front of every provider plugin. The plugins run unmodified, in the versions asked for.

A plugin that is missing is installed, and then guarded. A provider that cannot be guarded stops
the run, unless --exempt or HOLDFAST_EXEMPT names it.

The exit code is the command's.`,
		Example: `  holdfast run -- pulumi up
  PROVIDER_DENY_REPLACEMENTS=true holdfast run -- pulumi up --yes
  holdfast run --exempt my-component -- node deploy.js`,
		DisableFlagsInUseLine: true,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("run needs a command, as in: holdfast run -- pulumi up")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			code, err := launch.Run(args, exempt)
			printRunError(cmd.ErrOrStderr(), err)
			if code != 0 {
				return exitCode(code)
			}
			return nil
		},
	}
	cmd.Flags().SetInterspersed(false) // The command's flags are its own, even without "--".
	cmd.Flags().StringArrayVar(&exempt, "exempt", nil, "let the provider `NAME` run unguarded (repeatable, or separated by commas)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("exempt", cobra.NoFileCompletions))
	return cmd
}

// servePlugin does this executable's work when it was started as a run's shim, or by a project's.
func servePlugin(catalog rules.Catalog) (code int, served bool) {
	var err error
	if name, ok := launch.ProviderShim(os.Args[0]); ok {
		code, err = proxy.Serve(name, func() (string, error) { return launch.Target(os.Args[0]) }, os.Args[1:], catalog)
	} else if launch.IsCLIShim(os.Args[0]) {
		code, err = launch.Run(append([]string{"pulumi"}, os.Args[1:]...), nil)
	} else if len(os.Args) > 2 && os.Args[1] == project.ShimCommand {
		code, err = serveProjectShim(os.Args[2], os.Args[3:], catalog)
	} else {
		return 0, false
	}
	printRunError(os.Stderr, err)
	return code, true
}

func serveProjectShim(script string, args []string, catalog rules.Catalog) (int, error) {
	wanted, err := project.ReadShim(filepath.Dir(script))
	if err != nil {
		return 1, err
	}
	return proxy.Serve(wanted.Name, func() (string, error) { return launch.Resolve(wanted) }, args, catalog)
}

// printRunError marks each line as ours, since it appears among the command's output.
func printRunError(w io.Writer, err error) {
	if err == nil {
		return
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		_, _ = fmt.Fprintln(w, "holdfast:", line)
	}
}
