package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/setup"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

func newInitCommand() *cobra.Command {
	var yes, undo bool
	var dir string
	cmd := withHelpFromFile("init", &cobra.Command{
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := planInit(dir, args, undo)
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
				if plan.LeavesProviderUnguarded {
					verdict = "No file was changed, and not every provider is guarded: see the notes above."
				}
				return conclude(verdict)
			}
			if !yes && !isYes(ask(cmd, report.Say("Make these changes? [y/N] "))) {
				return errors.New("nothing was changed; --yes skips the question")
			}
			if err := plan.Apply(); err != nil {
				return err
			}
			next := "Done. Commit these changes. The next `holdfast up` of each stack stores the protection in its state."
			if undo {
				next = "Done. A plain `pulumi` is no longer guarded here: read its next preview."
			}
			return conclude(next)
		},
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "make the changes without asking")
	cmd.Flags().BoolVar(&undo, "undo", false, "take the shims out again")
	addCwdFlag(cmd, &dir)
	return cmd
}

func planInit(dir string, args []string, undo bool) (*setup.Plan, error) {
	p, err := projectForCwd(dir)
	if err != nil {
		return nil, err
	}
	if undo && len(args) > 0 {
		return nil, errors.New("--undo takes out every shim, so name no provider")
	} else if undo {
		return setup.Undo(p)
	}
	named, err := slice.MapError(args, project.ParseNameAtVersion)
	if err != nil {
		return nil, err
	}
	plan, err := setup.Init(p, named)
	if err == nil && !p.FindsCommand() {
		plan.Notes = append(plan.Notes, report.Say("holdfast is not on PATH or among the project's packages, where shims look for it, "+
			"so a plain `pulumi` stops on this machine"))
	}
	return plan, err
}

func addCwdFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVarP(dir, "cwd", "C", "", "run as if in the folder `DIR`")
}

func projectForCwd(dir string) (*project.Project, error) {
	dir = cmp.Or(dir, os.Getenv(plugins.CwdVariable), ".")
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	p, err := project.Find(dir)
	if errors.Is(err, workspace.ErrProjectNotFound) {
		return nil, errors.New("there is no Pulumi.yaml in this folder or above it")
	}
	return p, err
}

func newStatusCommand(catalog *rules.Catalog) *cobra.Command {
	var stack, dir string
	var o outputs
	cmd := withHelpFromFile("status", &cobra.Command{
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var found report.Report
			p, err := projectForCwd(dir)
			if err == nil {
				found, err = setup.Status(p, stack, catalog)
			}
			return o.writeReportOrError(cmd.CommandPath(), cmd.OutOrStdout(), func(bool) report.Report { return found }, err)
		},
	})
	cmd.Flags().StringVarP(&stack, "stack", "s", "", "report on the stack `NAME`, not the selected one")
	addCwdFlag(cmd, &dir)
	o.addFormatFlag(cmd)
	return cmd
}

func newTypesCommand() *cobra.Command {
	return withHelpFromFile("types", &cobra.Command{
		RunE: func(cmd *cobra.Command, args []string) error {
			classes, providers := []string{class.DataList, class.RoutineList}, class.Providers()
			words := slices.Concat(classes, providers)
			if len(args) > 0 {
				if name := strings.TrimPrefix(args[0], "holdfast:"); slices.Contains(classes, name) {
					classes, words, args = []string{name}, providers, args[1:]
				}
			}
			if len(args) > 0 && !slices.Contains(providers, class.Family(args[0])) {
				return fmt.Errorf("there is no list for %q%s", args[0], prose.Hint(args[0], words))
			}
			if len(args) > 1 {
				return fmt.Errorf("name at most a class and then a provider; see `%s --help`", cmd.CommandPath())
			}
			if len(args) == 1 {
				providers = args
			}
			var out strings.Builder
			for _, name := range classes {
				for _, provider := range providers {
					for _, token := range class.TypesIn(provider, name) {
						out.WriteString(name + "\t" + token + "\n")
					}
				}
			}
			_, err := io.WriteString(cmd.OutOrStdout(), out.String())
			return err
		},
	})
}
