package staging

import (
	"io/fs"
	"syscall"
)

func inodeOf(info fs.FileInfo) inode {
	stat := info.Sys().(*syscall.Stat_t)
	return inode{
		number:  stat.Ino,
		links:   uint64(stat.Nlink), //nolint:unconvert // Its type depends on the architecture.
		owner:   owner{int(stat.Uid), int(stat.Gid)},
		changed: stat.Ctim.Nano(),
	}
}
