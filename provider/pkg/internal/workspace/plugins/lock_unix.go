//go:build unix

package plugins

import (
	"os"
	"syscall"
)

// lockForRun takes a lock that ends with this process. Where the file system has no locks,
// lockAbandoned fails too, so the folder is safe all the same.
func lockForRun(file *os.File) {
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
}

// lockAbandoned locks a manifest that no live run holds.
func lockAbandoned(path string) (*os.File, bool) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, false
	}
	if syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		_ = file.Close()
		return nil, false
	}
	return file, true
}
