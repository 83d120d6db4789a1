package harness

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Exec returns any command, not yet started, in the stack's folder and environment. One that hangs is interrupted.
func (s *Stack) Exec(program string, args ...string) *exec.Cmd {
	s.t.Helper()
	// Not the test's context, which ends before the cleanup that destroys the stack.
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = s.Dir, s.Environ()
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 20 * time.Second
	return cmd
}

// Command returns a pulumi command, behind the wrapper if there is one, and not yet started.
func (s *Stack) Command(args ...string) *exec.Cmd {
	s.t.Helper()
	words := slices.Concat(s.wrapper, []string{s.cli}, args, []string{"--non-interactive"})
	return s.Exec(words[0], words[1:]...)
}

// Run runs a command to its end. A status other than 0 does not fail the test.
func (s *Stack) Run(cmd *exec.Cmd) Result {
	s.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err, exit := cmd.Run(), (*exec.ExitError)(nil); !errors.As(err, &exit) {
		require.NoError(s.t, err, "%s\n%s%s", cmd, &stdout, &stderr)
	}
	r := Result{t: s.t, Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	if testing.Verbose() && !slices.Contains(cmd.Args, "--json") {
		s.t.Logf("%s\n%s", cmd, r.Text())
	}
	return r
}

// Pulumi runs any pulumi command.
func (s *Stack) Pulumi(args ...string) Result {
	s.t.Helper()
	return s.Run(s.Command(args...))
}

// Up runs `pulumi up` with no preview.
func (s *Stack) Up(args ...string) Result {
	s.t.Helper()
	return s.unattended("up", args)
}

// Refresh runs `pulumi refresh` with no preview.
func (s *Stack) Refresh(args ...string) Result {
	s.t.Helper()
	return s.unattended("refresh", args)
}

// Destroy runs `pulumi destroy` with no preview.
func (s *Stack) Destroy(args ...string) Result {
	s.t.Helper()
	return s.unattended("destroy", args)
}

func (s *Stack) unattended(command string, args []string) Result {
	s.t.Helper()
	return s.Pulumi(append([]string{command, "--yes", "--skip-preview"}, args...)...)
}

// A Result is what a command printed, and its exit status. Its assertions return it, so that they chain.
type Result struct {
	Stdout, Stderr string
	Code           int

	t testing.TB
}

// Text returns both streams.
func (r Result) Text() string { return r.Stdout + r.Stderr }

// Succeeds requires a status of 0.
func (r Result) Succeeds() Result {
	r.t.Helper()
	require.Zero(r.t, r.Code, "the command failed:\n%s", r.Text())
	return r
}

// Fails requires any other status.
func (r Result) Fails() Result {
	r.t.Helper()
	require.NotZero(r.t, r.Code, "the command should have failed:\n%s", r.Text())
	return r
}

// Says checks that the output has each text.
func (r Result) Says(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.Text(), text) {
			r.t.Errorf("the output never says %q:\n%s", text, r.Text())
		}
	}
	return r
}

// NeverSays checks that the output has none of the texts.
func (r Result) NeverSays(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Text(), text) {
			r.t.Errorf("the output says %q:\n%s", text, r.Text())
		}
	}
	return r
}

// SaysOnce checks that the output has each text exactly once, apart from the progress rows, which repeat themselves.
func (r Result) SaysOnce(texts ...string) Result {
	r.t.Helper()
	output := r.Text()
	if _, diagnostics, ok := strings.Cut(output, "\nDiagnostics:\n"); ok {
		output = diagnostics
	}
	for _, text := range texts {
		if n := strings.Count(output, text); n != 1 {
			r.t.Errorf("the output says %q %d times, not once:\n%s", text, n, r.Text())
		}
	}
	return r
}
