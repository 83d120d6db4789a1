package process

import (
	"io/fs"
	"os"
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
