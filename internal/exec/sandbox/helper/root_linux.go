package helper

import (
	"errors"
	"os"
	"path"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	readOnly = unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID
	// stock holds the files that masks and generated files are mounts of.
	stock = "/run/verify"
)

// buildRoot replaces the thread's root with one that holds only the mounts,
// a small /dev and its own /proc.
//
// Every source is taken hold of first, and put in place only once the old root
// is gone. So no link, whoever made it, can lead a mount point out of the new root.
func buildRoot(mounts []Mount, memory int64) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return wrap("make mounts private", err)
	}
	mounts = append(devices(), mounts...)
	sources := make([]int, len(mounts))
	for i, m := range mounts {
		var err error
		if sources[i], err = takeSource(m); err != nil {
			return err
		}
	}
	// The kernel mounts a new /proc only while the old one is in sight.
	proc, err := newFileSystem("proc", unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NODEV|unix.MOUNT_ATTR_NOEXEC)
	if err != nil {
		return wrap("mount /proc", err)
	}
	if err := enterEmptyRoot(); err != nil {
		return wrap("enter a new root", err)
	}
	if err := furnish(memory); err != nil {
		return err
	}
	sealed := []string{"/"}
	for i, m := range mounts {
		if err := place(m, sources[i], i); err != nil {
			return wrap("show "+m.Path, err)
		}
		if m.Kind == Blank {
			sealed = append(sealed, m.Path)
		}
	}
	if err := attachProc(proc); err != nil {
		return wrap("mount /proc", err)
	}
	for _, dir := range sealed {
		if err := unix.MountSetattr(unix.AT_FDCWD, dir, 0, &unix.MountAttr{Attr_set: readOnly}); err != nil {
			return wrap("make "+dir+" read-only", err)
		}
	}
	return nil
}

// devices are read-only mounts, which stops a chmod but not a write.
func devices() []Mount {
	mounts := []Mount{
		{Kind: Symlink, Path: "/dev/fd", Source: "/proc/self/fd"},
		{Kind: Symlink, Path: "/dev/stdin", Source: "/proc/self/fd/0"},
		{Kind: Symlink, Path: "/dev/stdout", Source: "/proc/self/fd/1"},
		{Kind: Symlink, Path: "/dev/stderr", Source: "/proc/self/fd/2"},
		{Kind: Symlink, Path: "/dev/ptmx", Source: "pts/ptmx"},
	}
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		mounts = append(mounts, Mount{Path: "/dev/" + name, Source: "/dev/" + name})
	}
	return mounts
}

// takeSource returns a detached mount of what m shows, or -1 if there is none.
func takeSource(m Mount) (int, error) {
	switch m.Kind {
	case ReadOnly:
		fd, err := cloneTree(m.Source, readOnly)
		if errors.Is(err, unix.ENOENT) {
			return -1, nil
		}
		return fd, wrap("show "+m.Source, err)
	case Writable:
		fd, err := cloneTree(m.Source, 0)
		return fd, wrap("show "+m.Source, err)
	default:
		return -1, nil
	}
}

func cloneTree(source string, attributes uint64) (int, error) {
	fd, err := unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil || attributes == 0 {
		return fd, err
	}
	return fd, unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
}

func newFileSystem(kind string, attributes int) (int, error) {
	fd, err := unix.Fsopen(kind, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return -1, err
	}
	defer unix.Close(fd)
	if err := unix.FsconfigCreate(fd); err != nil {
		return -1, err
	}
	return unix.Fsmount(fd, unix.FSMOUNT_CLOEXEC, attributes)
}

func enterEmptyRoot() error {
	const anywhere = "/dev"
	if err := mountTmpfs(anywhere, "mode=755"); err != nil {
		return err
	}
	if err := unix.Chdir(anywhere); err != nil {
		return err
	}
	// This stacks the old root on the new one: see pivot_root(2).
	if err := unix.PivotRoot(".", "."); err != nil {
		return err
	}
	if err := unix.Unmount(".", unix.MNT_DETACH); err != nil {
		return err
	}
	return unix.Chdir("/")
}

func mountTmpfs(dir, options string) error {
	return unix.Mount("tmpfs", dir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, options)
}

// furnish makes what every root has.
func furnish(memory int64) error {
	for _, dir := range []string{"/dev", "/dev/pts", "/dev/shm", "/proc", "/run", stock} {
		if err := unix.Mkdir(dir, 0o755); err != nil {
			return wrap("make "+dir, err)
		}
	}
	terminals := "newinstance,ptmxmode=0666,mode=620"
	if err := unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, terminals); err != nil {
		return wrap("mount /dev/pts", err)
	}
	options := "mode=1777"
	if memory > 0 {
		// Room to pass the limit, so that the breach is named and not a full disk.
		options += ",size=" + strconv.FormatInt(memory+memory/4, 10)
	}
	if err := mountTmpfs("/dev/shm", options); err != nil {
		return wrap("mount /dev/shm", err)
	}
	err := errors.Join(unix.Mkdir(stock+"/folder", 0), writeFile(stock+"/file", unix.O_CREAT, 0, nil))
	return wrap("make the masks", err)
}

// place makes the nth mount.
func place(m Mount, source, n int) error {
	switch m.Kind {
	case Symlink:
		if err := os.MkdirAll(path.Dir(m.Path), 0o755); err != nil {
			return err
		}
		if err := unix.Symlink(m.Source, m.Path); !errors.Is(err, unix.EEXIST) {
			return err
		}
		return nil
	case File:
		file := stock + "/" + strconv.Itoa(n)
		if err := writeFile(file, unix.O_CREAT, 0o644, m.Data); err != nil {
			return err
		}
		return bindReadOnly(file, m.Path)
	case Mask:
		return mask(m.Path)
	case Blank:
		return mountTmpfs(m.Path, "mode=755")
	default:
		if source < 0 {
			return nil
		}
		return attach(source, m.Path)
	}
}

// mask covers only what exists, so that no placeholder is ever made.
func mask(target string) error {
	var stat unix.Stat_t
	switch err := unix.Stat(target, &stat); {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.EACCES):
		return nil
	case err != nil:
		return err
	case isDir(&stat):
		return bindReadOnly(stock+"/folder", target)
	default:
		return bindReadOnly(stock+"/file", target)
	}
}

func bindReadOnly(source, target string) error {
	fd, err := cloneTree(source, readOnly)
	if err != nil {
		return err
	}
	return attach(fd, target)
}

// attach puts a detached mount at target, which it makes if need be.
func attach(source int, target string) error {
	defer unix.Close(source)
	move := func() error {
		return unix.MoveMount(source, "", unix.AT_FDCWD, target, unix.MOVE_MOUNT_F_EMPTY_PATH)
	}
	if err := move(); !errors.Is(err, unix.ENOENT) {
		return err
	}
	var stat unix.Stat_t
	err := unix.Fstat(source, &stat)
	if err == nil && isDir(&stat) {
		err = os.MkdirAll(target, 0o755)
	} else if err == nil {
		err = errors.Join(os.MkdirAll(path.Dir(target), 0o755), writeFile(target, unix.O_CREAT, 0o644, nil))
	}
	if err != nil {
		return err
	}
	return move()
}

// attachProc closes to root the files through which it could steer the host's
// kernel: they ask for a uid of 0, and for no capability.
func attachProc(proc int) error {
	if err := attach(proc, "/proc"); err != nil || os.Getuid() != 0 {
		return err
	}
	for _, name := range []string{"sys", "sysrq-trigger", "irq", "bus", "fs", "acpi", "scsi", "dynamic_debug"} {
		if err := bindReadOnly("/proc/"+name, "/proc/"+name); err != nil && !errors.Is(err, unix.ENOENT) {
			return err
		}
	}
	return nil
}

func isDir(stat *unix.Stat_t) bool { return stat.Mode&unix.S_IFMT == unix.S_IFDIR }
