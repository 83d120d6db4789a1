// Package plugins makes the Pulumi CLI start the holdfast command wherever it would start a provider.
//
// Each run has a temporary folder:
//
//	run.json   what the run changed in the environment
//	lock       held while the run lasts
//	home/      the run's PULUMI_HOME: links to all that the real home holds, except plugins
//	plugins/   the plugin cache, with a shim in place of each provider
//	bin/       first on PATH: a shim for each provider on PATH, and one for the CLI
//
// A shim is a link to this executable. A provider's shim serves the proxy. The CLI's shim starts a
// run of its own, so that each call that a script or an Automation API program makes is checked in
// its own project and environment. A provider that no shim can stand in for stops the run, if it
// manages a resource.
//
// The shims that `holdfast init` writes into a project come before all of these, and go straight to
// the real plugin, so nothing is guarded twice.
package plugins

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/process"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/terminal"
)

func init() { terminal.Restore() }

// Run runs a command with every provider behind the proxy, except those that are exempt. It returns the command's exit
// code, which is never 0 beside an error. The names in exempt are handed on to nested runs, and those of the request are
// not. It changes this process's environment.
func Run(command, exempt []string, request protocol.Request) (int, error) {
	supervisor := process.NewSupervisor()
	defer supervisor.ReleaseSignals()

	if err := project.ExportExemptions(exempt); err != nil {
		return 1, err
	}
	outer, err := leaveOuterRun()
	if err != nil {
		return 1, err
	}
	path, err := lookPathPastShim(command[0])
	if err != nil {
		return shellExitCode(command[0], err)
	}
	call := invocation{path, command[1:], pulumi.ParseArgs(command[1:], os.Environ()), request.Phase != ""}
	if call.deploysNothing() {
		return call.run(supervisor)
	}
	projects, err := call.projects()
	if err != nil {
		return 1, err
	}
	own, _ := project.Rules(call.folders()[0]) // Each guard reports a fault in them.
	exemptions, err := project.ReadExemptions(own.Exempt, request.Exempt)
	for _, p := range projects {
		err = cmp.Or(err, call.refuseUnguarded(p, exemptions))
	}
	if len(projects) == 0 {
		call.warnIfOutsideProject()
		err = cmp.Or(err, call.refuseUnguarded(new(project.Project), exemptions))
	}
	if err != nil {
		return 1, err
	}
	if call.isCLI() && len(projects) > 0 {
		installAhead(call.path, projects[0])
	}

	dir, err := newFolder(outer.NestingDepth + 1)
	if err != nil {
		return 1, err
	}
	code, err := dir.run(call, exemptions, supervisor)
	if err = errors.Join(err, dir.saveHomeAndRemove()); err != nil && code == 0 {
		code = 1
	}
	removeAbandoned()
	pulumi.RemoveEndedFolders()
	return code, err
}

func (f *folder) run(call invocation, exempt project.Exemptions, supervisor *process.Supervisor) (int, error) {
	installer := pulumi.New(call.cli(), "") // Before the environment points at the run.
	if err := f.prepare(call, exempt); err != nil {
		return 1, err
	}
	downloads, err := interceptDownloads(f, installer, exempt)
	if err != nil {
		return 1, err
	}
	code, err := call.run(supervisor)
	// The engine fetches ahead what it may never need, so a failed download alone fails nothing.
	if failed := downloads.stopAndExplainFailures(); code != 0 {
		err = errors.Join(err, failed)
	}
	return code, errors.Join(err, f.checkNothingInstalledUnguarded(exempt))
}

func (c invocation) run(supervisor *process.Supervisor) (int, error) {
	cmd := exec.Command(c.path, c.words...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := supervisor.Start(cmd); err != nil {
		return shellExitCode(c.path, err)
	}
	return supervisor.Wait(), nil
}

func shellExitCode(name string, err error) (int, error) {
	code := 126
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		code = 127
	}
	return code, fmt.Errorf("cannot run %q: %w", name, err)
}

func PrintErrorAsOurs(w io.Writer, err error) {
	if err == nil {
		return
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		_, _ = fmt.Fprintln(w, "holdfast:", line)
	}
}

type invocation struct {
	path            string
	words           []string
	args            pulumi.Args
	startedByReport bool
}

func lookPathPastShim(name string) (string, error) {
	if name == pulumi.Name {
		return pulumi.FindCLI()
	}
	return exec.LookPath(name)
}

func (c invocation) isCLI() bool {
	return programName(c.path) == pulumi.Name
}

func (c invocation) cli() string {
	if c.isCLI() {
		return c.path
	}
	path, _ := pulumi.FindCLI()
	return path
}

// harmless are the CLI's commands that never ask a provider for a diff. They get the real home, so
// that what they install, remove or log in to takes effect at once.
var harmless = []string{
	"about", "config", "convert", "install", "login", "logout", "new", "org", "package", "plugin", "stack",
	"version", "whoami",
}

func (c invocation) deploysNothing() bool {
	runsTool := c.args.Command == "plugin" && slices.Contains(c.args.Values(""), "run") // A tool plugin may do anything.
	return c.isCLI() && slices.Contains(harmless, c.args.Command) && !runsTool
}

const CwdVariable = pulumi.OptionPrefix + "CWD"

// folders returns every folder in which the CLI may look for its project. Any other command may mean something else by -C.
func (c invocation) folders() []string {
	dir := c.args.LastValue("cwd")
	switch info, err := os.Stat(dir); {
	case err != nil || !info.IsDir():
		return []string{"."}
	case c.isCLI():
		return []string{dir}
	}
	return []string{dir, "."}
}
