package process

import (
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func relayed() []os.Signal {
	return []os.Signal{os.Interrupt, syscall.SIGTERM}
}

// relay has nothing to pass on: the console sends its events to the child as well.
func relay(<-chan os.Signal, *os.Process) (stop func()) {
	return func() {}
}

func exitCode(state *os.ProcessState) int {
	return state.ExitCode()
}

// IsOurs is true, since each user has a temporary folder of their own.
func IsOurs(fs.FileInfo) bool { return true }

// inOwnGroup lets the command be ended with its children when its context ends.
func inOwnGroup(cmd *exec.Cmd) (kill func()) {
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
	return func() {}
}
