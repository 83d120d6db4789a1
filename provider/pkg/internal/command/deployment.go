package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/spf13/cobra"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/plan"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/process"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

type deployment struct {
	flags
	cmd     *cobra.Command
	catalog *rules.Catalog
	cli     pulumi.CLI
	// project is empty if there is none, which is for Pulumi to report.
	project                *project.Project
	pulumiCommand          string
	backendOfReport, stack string
	exemptByFlag           []string
	exemptions             project.Exemptions
	shimsSuffice           bool

	rulesOfReport rules.Rules
	renamed       []plan.Rename
}

func newDeployment(cmd *cobra.Command, f flags, builtIn *rules.Catalog) *deployment {
	p, _ := project.Find(f.dir())
	return &deployment{
		flags: f, cmd: cmd, project: cmp.Or(p, new(project.Project)), catalog: plugins.Catalog(p, builtIn), cli: pulumi.New("", f.dir()), pulumiCommand: pulumi.Name,
		stack: f.args.LastValue("stack"), exemptByFlag: f.args.Values("exempt"),
	}
}

func commandWithPulumiFlags(name string, catalog *rules.Catalog, run func(*deployment) error) *cobra.Command {
	cmd := withHelpFromFile(name, &cobra.Command{DisableFlagParsing: true})
	cmd.SetHelpTemplate(helpText("deployment.tmpl"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f, err := parseFlags(cmd.Name(), args)
		switch {
		case err != nil:
			return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
		case f.args.IsOn("help"):
			return cmd.Help()
		}
		// Only the plan decides on that flag.
		if err := os.Unsetenv(pulumi.OptionPrefix + "IGNORE_PROTECT"); err != nil {
			return err
		}
		return run(newDeployment(cmd, f, catalog))
	}
	return cmd
}

func (d *deployment) reportOwnsStdout() bool {
	return d.format == report.JSON || d.format == report.Markdown
}

// showReport writes the report. It returns exitBlocked if something needs approval.
func (d *deployment) showReport(res *plan.Result, failure error) error {
	out := d.cmd.OutOrStdout()
	if d.args.JSON() && !d.reportOwnsStdout() {
		out = d.cmd.ErrOrStderr()
	}
	return d.writeReportOrError(d.cmd.CommandPath(), out, viewOf(d.cmd.CommandPath(), res), failure)
}

func (d *deployment) pulumiOutput() io.Writer {
	if d.reportOwnsStdout() {
		return d.cmd.ErrOrStderr()
	}
	return d.cmd.OutOrStdout()
}

func (d *deployment) runPulumi(request protocol.Request, dir string, stdout, stderr io.Writer, args ...string) (int, error) {
	request.Allow, request.Exempt, request.RulesChecksum = d.args.Values("allow"), d.exemptByFlag, d.rulesOfReport.Checksum()
	if request.Renames == nil {
		request.Renames = map[string][]resource.URN{}
	}
	for _, r := range d.renamed {
		request.Renames[string(r.To)] = []resource.URN{r.From}
	}
	if d.stack != "" {
		args = append(args, "--stack="+d.stack)
	}
	variable, flag, sendErr := request.WriteFile(dir)
	self, err := os.Executable()
	if err := errors.Join(sendErr, err); err != nil {
		return 0, err
	}
	words := slices.Concat([]string{d.pulumiCommand, args[0], flag}, args[1:])
	if d.shimsSuffice {
		words[0] = d.cli.Path()
	} else {
		words = append([]string{self, "run", "--"}, words...)
	}
	run := exec.Command(words[0], words[1:]...)
	run.Env = append(os.Environ(), variable)
	if request.Phase == protocol.Preview {
		// There is no --event-log without the first, and no --preview-only with the others.
		run.Env = append(run.Env, "PULUMI_DEBUG_COMMANDS=true",
			"PULUMI_SKIP_CONFIRMATIONS=false", pulumi.OptionPrefix+"YES=false", pulumi.OptionPrefix+"SKIP_PREVIEW=false")
	}
	run.Stdin, run.Stdout, run.Stderr = d.cmd.InOrStdin(), stdout, stderr
	supervisor := process.NewSupervisor()
	defer supervisor.ReleaseSignals()
	if err := supervisor.Start(run); err != nil {
		return 0, err
	}
	return supervisor.Wait(), nil
}

// inPrivateFolder is for requests and events, which hold values.
func inPrivateFolder(use func(dir string) error) error {
	dir, err := os.MkdirTemp("", "holdfast-")
	if err == nil {
		defer func() { _ = os.RemoveAll(dir) }()
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	return use(dir)
}

// flags are the arguments of `holdfast preview`, `up` or `destroy`: ours, and Pulumi's for each of its commands.
type flags struct {
	outputs
	args                                             pulumi.Args
	preview, update, followUpRefresh, followUpUpdate []string
}

var (
	ownFlags     = strings.Fields("allow exempt format rename report")
	booleanFlags = strings.Fields("help show-values yes json non-interactive preview-only exclude-protected remote strict")
)

func parseFlags(command string, words []string) (flags, error) {
	// Pulumi takes any of its flags from a variable too, but none of ours.
	environ := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc(ownFlags, func(name string) bool { return strings.HasPrefix(entry, pulumi.OptionPrefix+strings.ToUpper(name)+"=") })
	})
	f := flags{outputs: outputs{format: report.Text}, args: pulumi.ParseArgs(append([]string{command}, words...), environ, ownFlags...)}
	for _, flag := range f.args.Flags {
		if err := f.take(flag); err != nil {
			return f, err
		}
	}
	f.showValues = f.args.IsOn("show-values")
	switch {
	case f.args.IsOn("remote"):
		return f, errors.New("--remote runs Pulumi elsewhere, where Holdfast cannot guard it")
	case f.args.IsOn("strict"):
		return f, errors.New("--strict needs a preview of Pulumi's own; `holdfast up` holds the update to its preview in any case")
	}
	return f, nil
}

func (f *flags) take(flag pulumi.Flag) (err error) {
	if flag.LacksValue {
		return fmt.Errorf("%s needs a value", flag.Words[0])
	}
	if _, err := strconv.ParseBool(flag.Value); err != nil && slices.Contains(booleanFlags, flag.Name) {
		return fmt.Errorf("--%s: %q is neither true nor false", flag.Name, flag.Value)
	}
	switch flag.Name {
	case "format":
		err = f.format.Set(flag.Value)
	case "report":
		err = f.files.Set(flag.Value)
	case "allow", "exempt", "rename", "help", "show-values":
	case "yes", "skip-preview", "preview-only", "message", "exec-agent", pulumi.IgnoreProtect: // Holdfast sets these itself.
	case "save-plan", "import-file":
		f.preview = append(f.preview, flag.Words...)
	case "continue-on-error", "plan", "secrets-provider", "event-log", "remove":
		f.update = append(f.update, flag.Words...)
	case "cwd", "color", "config-file", "non-interactive", "parallel", "suppress-outputs":
		f.followUpRefresh = append(f.followUpRefresh, flag.Words...)
		fallthrough
	case "config", "config-path", "policy-pack", "policy-pack-config":
		f.followUpUpdate = append(f.followUpUpdate, flag.Words...)
		fallthrough
	default:
		f.preview, f.update = append(f.preview, flag.Words...), append(f.update, flag.Words...)
	}
	if err != nil {
		return fmt.Errorf("--%s: %w", flag.Name, err)
	}
	return nil
}

func (f flags) dir() string { return cmp.Or(f.args.LastValue("cwd"), ".") }

func (f flags) yes() bool {
	byVariable := f.args.Values("yes") == nil && env.SkipConfirmations.Value()
	return f.args.IsOn("yes") || byVariable
}
