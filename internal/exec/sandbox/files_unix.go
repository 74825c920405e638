//go:build linux || darwin

package sandbox

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// footprint returns the disk space that a file takes, and when it last changed.
func footprint(info fs.FileInfo) (int64, time.Time) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Blocks * 512 / max(1, links(stat, info)), changeTime(stat)
}

// links is how many names share a file's space.
func links(stat *syscall.Stat_t, info fs.FileInfo) int64 {
	if info.IsDir() {
		return 1
	}
	return int64(stat.Nlink)
}

func freeSpace(dir string) int64 {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return 0
	}
	return int64(stat.Bfree * uint64(stat.Bsize))
}

// eachMode visits all in a folder but its links, at half the cost of a FileInfo for each.
func eachMode(dir string, visit func(name string, mode fs.FileMode)) {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	folder := os.NewFile(uintptr(fd), dir)
	defer folder.Close()
	entries, _ := folder.ReadDir(-1)
	for _, entry := range entries {
		var stat unix.Stat_t
		if entry.Type() != fs.ModeSymlink && unix.Fstatat(fd, entry.Name(), &stat, unix.AT_SYMLINK_NOFOLLOW) == nil {
			visit(entry.Name(), entry.Type()|fs.FileMode(stat.Mode).Perm())
		}
	}
}
