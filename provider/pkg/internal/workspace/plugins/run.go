package plugins

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/process"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/terminal"
)

func init() { terminal.Restore() }

// Run runs a command with every provider behind the proxy, except those that exempt or
// HOLDFAST_EXEMPT names. It returns the command's exit code, which is never 0 beside an error.
// exemptHere is not handed on to nested runs. It changes this process's environment.
func Run(command, exempt []string, exemptHere ...string) (int, error) {
	supervisor := process.NewSupervisor()
	defer supervisor.Close()

	exemptions, err := project.ReadExemptions(exempt)
	if err == nil {
		err = exemptions.Add("--exempt", strings.Join(exemptHere, ","))
	}
	if err != nil {
		return 1, err
	}
	outer, err := leaveOuterRun()
	if err != nil {
		return 1, err
	}
	path, err := lookCommand(command[0])
	if err != nil {
		return cannotStart(command[0], err)
	}
	call := invocation{path, command[1:], pulumi.ParseArgs(command[1:], os.Environ())}
	if call.deploysNothing() {
		return call.run(supervisor)
	}
	projects, err := call.projects()
	if err != nil {
		return 1, err
	}
	if err := refuseUnguardable(call, projects, exemptions); err != nil {
		return 1, err
	}
	if len(projects) == 0 {
		call.warnOfNoRules()
	}
	if call.isCLI() && len(projects) > 0 {
		fillEmptyCache(call.path, projects[0])
	}

	dir, err := newFolder(outer.Depth + 1)
	if err != nil {
		return 1, err
	}
	code, err := dir.run(call, exemptions, supervisor)
	if err = errors.Join(err, dir.remove()); err != nil && code == 0 {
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
	if failed := downloads.stop(); code != 0 {
		err = errors.Join(err, failed)
	}
	return code, errors.Join(err, f.checkNoInstall(exempt))
}

func (c invocation) run(supervisor *process.Supervisor) (int, error) {
	cmd := exec.Command(c.path, c.words...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := supervisor.Start(cmd); err != nil {
		return cannotStart(c.path, err)
	}
	return supervisor.Wait(), nil
}

// cannotStart uses the exit codes of a shell.
func cannotStart(name string, err error) (int, error) {
	code := 126
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		code = 127
	}
	return code, fmt.Errorf("cannot run %q: %w", name, err)
}

// PrintError marks each line as ours, since it appears among another program's output.
func PrintError(w io.Writer, err error) {
	if err == nil {
		return
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		_, _ = fmt.Fprintln(w, "holdfast:", line)
	}
}
