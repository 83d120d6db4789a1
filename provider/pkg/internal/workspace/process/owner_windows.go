package process

import "io/fs"

// IsOurs is true, since each user has a temporary folder of their own.
func IsOurs(fs.FileInfo) bool { return true }
