package process

import (
	"os/exec"
	"strconv"
)

// inOwnGroup lets the command be ended with its children when its context ends.
func inOwnGroup(cmd *exec.Cmd) (kill func()) {
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
	return func() {}
}
