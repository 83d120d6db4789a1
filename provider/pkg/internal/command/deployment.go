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

// A deployment is one run of `holdfast preview`, `up` or `destroy`.
type deployment struct {
	flags
	cmd     *cobra.Command
	catalog *rules.Catalog
	cli     pulumi.CLI
	// project is empty if there is none, which is for Pulumi to report.
	project *project.Project
	// program is the CLI as it is to be called.
	program string
	// backend and stack are those that the report is about.
	backend, stack string
	// exempt has the names that the flag gives, and exemptions all.
	exempt     []string
	exemptions project.Exemptions
	// direct is set while the project's own shims guard every provider, so that the CLI needs no run around it.
	direct bool

	// rules are those that the report goes by, and renamed the aliases that it was made with.
	rules   rules.Rules
	renamed []plan.Rename
}

func newDeployment(cmd *cobra.Command, f flags, builtIn *rules.Catalog) *deployment {
	p, _ := project.Find(f.dir())
	return &deployment{
		flags: f, cmd: cmd, project: cmp.Or(p, new(project.Project)), catalog: plugins.Catalog(p, builtIn), cli: pulumi.New("", f.dir()), program: pulumi.Name,
		stack: f.args.Value("stack"), exempt: f.args.Values("exempt"),
	}
}

// asDeployment makes a command take Pulumi's flags beside its own.
func asDeployment(name string, catalog *rules.Catalog, run func(*deployment) error) *cobra.Command {
	cmd := withHelp(name, &cobra.Command{DisableFlagParsing: true})
	cmd.SetHelpTemplate(helpText("deployment.tmpl"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f, err := parseFlags(cmd.Name(), args)
		switch {
		case err != nil:
			return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
		case f.args.On("help"):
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

// reportIsOutput is true of the formats that go to a file, which must hold nothing else.
func (d *deployment) reportIsOutput() bool {
	return d.format == report.JSON || d.format == report.Markdown
}

// show writes the report. It returns exitBlocked if something needs approval.
func (d *deployment) show(res *plan.Result, failure error) error {
	out := d.cmd.OutOrStdout()
	if d.args.JSON() && !d.reportIsOutput() {
		out = d.cmd.ErrOrStderr()
	}
	return d.conclude(d.cmd.CommandPath(), out, viewOf(d.cmd.CommandPath(), res), failure)
}

func (d *deployment) pulumiOutput() io.Writer {
	if d.reportIsOutput() {
		return d.cmd.ErrOrStderr()
	}
	return d.cmd.OutOrStdout()
}

// guarded runs the CLI with a request to the guard, and returns its exit code. dir is a folder for the request.
func (d *deployment) guarded(request protocol.Request, dir string, stdout, stderr io.Writer, args ...string) (int, error) {
	request.Allow, request.Exempt, request.Rules = d.args.Values("allow"), d.exempt, d.rules.Sum()
	if request.Renames == nil {
		request.Renames = map[string][]resource.URN{}
	}
	for _, r := range d.renamed {
		request.Renames[string(r.To)] = []resource.URN{r.From}
	}
	if d.stack != "" {
		args = append(args, "--stack="+d.stack)
	}
	variable, flag, sendErr := request.Send(dir)
	self, err := os.Executable()
	if err := errors.Join(sendErr, err); err != nil {
		return 0, err
	}
	words := slices.Concat([]string{d.program, args[0], flag}, args[1:])
	if d.direct {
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
	defer supervisor.Close()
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
	args pulumi.Args
	// These are the words that each run of Pulumi is given.
	preview, update, followUpRefresh, followUpUpdate []string
}

var (
	ownFlags = strings.Fields("allow exempt format rename report")
	// booleans are those that Holdfast reads.
	booleans = strings.Fields("help show-values yes json non-interactive preview-only exclude-protected remote strict")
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
	f.showValues = f.args.On("show-values")
	switch {
	case f.args.On("remote"):
		return f, errors.New("--remote runs Pulumi elsewhere, where Holdfast cannot guard it")
	case f.args.On("strict"):
		return f, errors.New("--strict needs a preview of Pulumi's own; `holdfast up` holds the update to its preview in any case")
	}
	return f, nil
}

func (f *flags) take(flag pulumi.Flag) (err error) {
	if flag.Missing {
		return fmt.Errorf("%s needs a value", flag.Words[0])
	}
	if _, err := strconv.ParseBool(flag.Value); err != nil && slices.Contains(booleans, flag.Name) {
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
	case "continue-on-error", "plan", "secrets-provider", "event-log", "remove", "strict":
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

func (f flags) dir() string { return cmp.Or(f.args.Value("cwd"), ".") }

func (f flags) yes() bool {
	byVariable := f.args.Values("yes") == nil && env.SkipConfirmations.Value()
	return f.args.On("yes") || byVariable
}
