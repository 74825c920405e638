//go:build unix

package buildtree

import (
	"os"

	"golang.org/x/sys/unix"
)

// copyOwner gives a file the owner and group of the first path that exists, as far as we may.
func copyOwner(file *os.File, paths ...string) {
	for _, path := range paths {
		var stat unix.Stat_t
		if unix.Lstat(path, &stat) == nil {
			_ = file.Chown(int(stat.Uid), int(stat.Gid))
			return
		}
	}
}
