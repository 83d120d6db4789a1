package plugins

import "os"

// lockForRun has nothing to do: Windows does not remove a file that is open.
func lockForRun(*os.File) {}

// lockAbandoned takes over a manifest that no live run holds open.
func lockAbandoned(path string) (*os.File, bool) {
	return nil, os.Remove(path) == nil
}
