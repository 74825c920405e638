package staging

import (
	"io/fs"
	"syscall"
)

// clockLag is how far the times of files may trail the clock.
const clockLag = 0

func inodeOf(info fs.FileInfo) inode {
	stat := info.Sys().(*syscall.Stat_t)
	return inode{
		number:  stat.Ino,
		links:   uint64(stat.Nlink),
		owner:   owner{int(stat.Uid), int(stat.Gid)},
		changed: stat.Ctimespec.Nano(),
	}
}
