//go:build unix

package recipe

import (
	"os/exec"
	"syscall"
)

// inOwnGroup lets the command be ended with its children: gently when its context ends, and then for good by the
// function that it returns.
func inOwnGroup(cmd *exec.Cmd) (kill func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return func() {
		if cmd.Process != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // It fails only if all have ended.
		}
	}
}
