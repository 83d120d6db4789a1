package command

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/setup"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

func newInitCommand() *cobra.Command {
	var yes, undo bool
	cmd := &cobra.Command{
		Use:   "init [PROVIDER@VERSION]...",
		Short: "Guard a plain pulumi, for everyone who checks this project out",
		Long: `Init lists shims in Pulumi.yaml, for the program and for each provider that it or one of its
stacks uses. It writes two rules into holdfast.yaml, which protect what holds data and let routine
changes pass. Once both files are committed with .holdfast/, a plain "pulumi" is guarded or stops.
It shows the changes, and asks before it makes them.

Run it again after you add a provider. Name any that it cannot see, such as one that only a
component uses.`,
		Example: `  holdfast init
  holdfast init --yes aws@7.1.0
  holdfast init --undo`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := planInit(args, undo)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			if _, err := fmt.Fprint(out, plan); err != nil {
				return err
			}
			conclude := func(verdict string) error {
				_, err := fmt.Fprintln(out, strings.Join(append([]string{verdict}, plan.Summary...), "\n"))
				return err
			}
			if plan.Empty() {
				verdict := "Nothing to change."
				if plan.Unguarded {
					verdict = "No file was changed, and not every provider is guarded: see the notes above."
				}
				return conclude(verdict)
			}
			if !yes && !agreesToChanges(cmd) {
				return errors.New("nothing was changed; --yes skips the question")
			}
			if err := plan.Apply(); err != nil {
				return err
			}
			next := "Done. Commit these changes. The next `pulumi up` of each stack stores the protection in its state."
			if undo {
				next = "Done. A plain `pulumi` is no longer guarded here: read its next preview."
			}
			return conclude(next)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "make the changes without asking")
	cmd.Flags().BoolVar(&undo, "undo", false, "take the shims out again")
	return cmd
}

func planInit(args []string, undo bool) (*setup.Plan, error) {
	p, err := projectHere()
	if err != nil {
		return nil, err
	}
	if undo && len(args) > 0 {
		return nil, errors.New("--undo takes out every shim, so name no provider")
	} else if undo {
		return setup.Undo(p)
	}
	named := make([]project.Plugin, len(args))
	for i, arg := range args {
		if named[i], err = project.ParsePlugin(arg); err != nil {
			return nil, err
		}
	}
	plan, err := setup.Init(p, named)
	if err == nil && !p.FindsCommand() {
		plan.Notes = append(plan.Notes, report.Say("holdfast is not on PATH or among the project's packages, where shims look for it, "+
			"so a plain `pulumi` stops on this machine"))
	}
	return plan, err
}

func agreesToChanges(cmd *cobra.Command) bool {
	cmd.PrintErr("Make these changes? [y/N] ")
	answer, err := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	if err != nil {
		cmd.PrintErrln()
	}
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

// projectHere returns the project that the CLI would use.
func projectHere() (*project.Project, error) {
	p, err := project.Find(cmp.Or(os.Getenv(plugins.CwdVariable), "."))
	if errors.Is(err, workspace.ErrProjectNotFound) {
		return nil, errors.New("there is no Pulumi.yaml in this folder or above it")
	}
	return p, err
}
