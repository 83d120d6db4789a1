//go:build unix

package run

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestStreamsAndExitCodesPass(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	cmd := s.Exec(harness.Holdfast(t), "run", "sh", "-c", `cat; echo "$1" >&2; exit 42`, "sh", "--exempt")
	cmd.Stdin = strings.NewReader("typed")
	r := s.Run(cmd)
	assert.Equal(t, []any{42, "typed", "--exempt\n"}, []any{r.Code, r.Stdout, r.Stderr})

	assert.Equal(t, 128+int(syscall.SIGKILL), s.script(`kill -KILL $$`).Code)
	assert.Equal(t, 127, s.Run(s.Exec(harness.Holdfast(t), "run", "no-such-command")).Says("no-such-command").Code)
}

// A busyRun is an `up` that waits in the provider's Create.
type busyRun struct {
	*exec.Cmd
	output       *strings.Builder
	plugin, shim int
}

func startBusyRun(t *testing.T, s stack) busyRun {
	s.Install("native", "1.0.0", native(t))
	s.Program(`db: {type: "native:index:Store", properties: {label: slow}}`)
	run := busyRun{Cmd: s.Command("up", "--yes", "--skip-preview"), output: &strings.Builder{}}
	run.Stdout, run.Stderr = run.output, run.output
	run.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, run.Start())
	require.Eventually(t, func() bool {
		busy, err := s.cloud.Load("busy")
		if err == nil && busy != nil {
			run.plugin, run.shim = int(busy["plugin"].(float64)), int(busy["parent"].(float64))
		}
		return run.plugin != 0
	}, 2*time.Minute, 50*time.Millisecond)
	return run
}

// ends waits for the run to fail and for its plugin and shim to be gone, and returns its output.
func (r busyRun) ends(t *testing.T) string {
	require.Error(t, r.Wait())
	for _, pid := range []int{r.plugin, r.shim} {
		assert.Eventually(t, func() bool {
			// In a container, nothing may be there to reap an orphan that has ended.
			stat, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), "stat"))
			return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
		}, time.Minute, 50*time.Millisecond, "process %d is left", pid)
	}
	return r.output.String()
}

func TestAnInterruptArrivesOnce(t *testing.T) {
	t.Parallel()
	const counter = `trap 'echo INT' INT; trap 'echo TERM; exit 7' TERM; echo ready; while :; do sleep 0.05; done`
	s := newStack(t)
	cmd := s.Exec(harness.Holdfast(t), "run", harness.Holdfast(t), "run", "sh", "-c", counter)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	lines := bufio.NewScanner(stdout)
	next := func() string {
		lines.Scan()
		time.Sleep(300 * time.Millisecond) // A second copy of the signal would come now.
		return lines.Text()
	}
	require.Equal(t, "ready", next())

	// Ctrl-C goes to the whole group, and a CI runner's signal to one process.
	for _, target := range []int{-cmd.Process.Pid, cmd.Process.Pid, -cmd.Process.Pid} {
		require.NoError(t, syscall.Kill(target, syscall.SIGINT))
		require.Equal(t, "INT", next())
	}
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	assert.Equal(t, "TERM", next())
	assert.EqualError(t, cmd.Wait(), "exit status 7")
}

func TestCtrlCCancelsTheProvider(t *testing.T) {
	t.Parallel()
	run := startBusyRun(t, newStack(t))
	require.NoError(t, syscall.Kill(-run.Process.Pid, syscall.SIGINT))
	output := run.ends(t)
	assert.Contains(t, output, "the provider was cancelled")
	assert.NotContains(t, output, "^C received; terminating")
	assert.NotContains(t, output, "prematurely")
}

func TestAKilledProcessLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for name, victim := range map[string]func(busyRun) int{
		"plugin": func(r busyRun) int { return r.plugin },
		"shim":   func(r busyRun) int { return r.shim },
		"run":    func(r busyRun) int { return -r.Process.Pid },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t)
			run := startBusyRun(t, s)
			s.script("true").Succeeds()
			require.Len(t, s.folders("run-*"), 1, "another run leaves a live run's folder alone")

			require.NoError(t, syscall.Kill(victim(run), syscall.SIGKILL))
			run.ends(t)
			if name == "run" {
				s.script("true").Succeeds() // Only the next run can remove the folder.
			}
		})
	}
}

func TestAPluginThatCannotStartIsHeard(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	broken := filepath.Join(t.TempDir(), "broken")
	require.NoError(t, os.WriteFile(broken, []byte("#!/bin/sh\necho no licence >&2\nexit 3\n"), 0o700))
	s.Install("native", "1.0.0", broken)
	s.Program(oneStore)
	s.Pulumi("preview").Fails().Says("exit status 3")
}
