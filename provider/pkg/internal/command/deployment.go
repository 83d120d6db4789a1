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
