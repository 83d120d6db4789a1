//go:build unix

package process

import (
	"io/fs"
	"os"
	"syscall"
)

// IsOurs reports whether this user owns a file. Another may have left it in a shared temporary folder.
func IsOurs(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
