//go:build unix

package stamp

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Of stamps what a path leads to.
func Of(path string) Stamp { return statAt(unix.AT_FDCWD, path, 0) }

// OfLink is [Of], but does not follow a final link.
func OfLink(path string) Stamp { return statAt(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW) }

// OfFile stamps an open file.
func OfFile(file *os.File) Stamp {
	var st unix.Stat_t
	if unix.Fstat(int(file.Fd()), &st) != nil {
		return Stamp{}
	}
	return fromStat(&st)
}

// In returns [OfLink] for paths below an open folder, which saves the kernel a
// part of every lookup.
func In(dir *os.File) func(path string) Stamp {
	fd := int(dir.Fd())
	return func(path string) Stamp { return statAt(fd, path, unix.AT_SYMLINK_NOFOLLOW) }
}

func statAt(fd int, path string, flags int) Stamp {
	var st unix.Stat_t
	err := unix.Fstatat(fd, path, &st, flags)
	for err == unix.EINTR {
		err = unix.Fstatat(fd, path, &st, flags)
	}
	if err != nil {
		return Stamp{}
	}
	return fromStat(&st)
}

func fromStat(st *unix.Stat_t) Stamp {
	mode := fs.FileMode(st.Mode).Perm()
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	default:
		mode |= fs.ModeIrregular
	}
	return Stamp{Ctime: st.Ctim.Nano(), Mtime: st.Mtim.Nano(), Size: st.Size, Inode: st.Ino, Mode: mode}
}
