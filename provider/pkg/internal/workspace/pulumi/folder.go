package pulumi

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	system "github.com/shirou/gopsutil/v4/process"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/process"
)

const folderPattern = "holdfast-engine-%d-%d-"

// Folder returns the private folder in which the plugins of this preview or update find each other. The first to ask
// makes it. It is "" for an engine that was not found.
func (e *Engine) Folder() (string, error) {
	_, port, unknown := net.SplitHostPort(e.Address)
	if unknown != nil {
		return "", nil
	}
	dir := filepath.Join(os.TempDir(), fmt.Sprintf(folderPattern, e.PID, e.Started.UnixMilli())+port)
	err := os.Mkdir(dir, 0o700)
	if err == nil {
		RemoveEndedFolders()
	} else if !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	info, err := os.Lstat(dir)
	if err == nil && (!info.IsDir() || !process.IsOurs(info)) {
		err = fmt.Errorf("%s is not a folder of this user's", dir)
	}
	return dir, err
}

// RemoveEndedFolders cleans up after the engines that have exited. No plugin can know that it is the last of its run.
func RemoveEndedFolders() {
	entries, _ := os.ReadDir(os.TempDir()) // A later run tries again.
	for _, entry := range entries {
		var pid, started int64
		if _, err := fmt.Sscanf(entry.Name(), folderPattern, &pid, &started); err != nil {
			continue
		}
		if alive, err := system.PidExists(int32(pid)); err == nil && !alive {
			_ = os.RemoveAll(filepath.Join(os.TempDir(), entry.Name())) // It may be another user's.
		}
	}
}
