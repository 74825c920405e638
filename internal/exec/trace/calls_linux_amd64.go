package trace

import "golang.org/x/sys/unix"

// archCalls lists the calls that not every architecture has.
func archCalls() []call {
	return []call{
		{number: unix.SYS_NEWFSTATAT, paths: at(Stat), kind: statCall, flags: 3},
		{number: unix.SYS_RENAMEAT, paths: renamedAt()},
		{number: unix.SYS_OPEN, paths: here(0), kind: openCall, flags: 1},
		{number: unix.SYS_CREAT, paths: here(Write | replace)},
		{number: unix.SYS_STAT, paths: here(Stat)},
		{number: unix.SYS_LSTAT, paths: here(Stat)},
		{number: unix.SYS_ACCESS, paths: here(Walk)},
		{number: unix.SYS_READLINK, paths: here(Stat)},
		{number: unix.SYS_MKDIR, paths: here(Write | Stat)},
		{number: unix.SYS_RMDIR, paths: here(Write | Stat)},
		{number: unix.SYS_UNLINK, paths: here(Write | Stat)},
		{number: unix.SYS_MKNOD, paths: here(Write)},
		{number: unix.SYS_CHMOD, paths: here(Write)},
		{number: unix.SYS_UTIME, paths: here(Write)},
		{number: unix.SYS_UTIMES, paths: here(Write)},
		{number: unix.SYS_FUTIMESAT, paths: at(Write)},
		{number: unix.SYS_RENAME, paths: []operand{{none, 0, Read | Write | move}, {none, 1, Write | move}}},
		{number: unix.SYS_LINK, paths: []operand{{none, 0, Read | Write}, {none, 1, Write}}},
		{number: unix.SYS_SYMLINK, paths: []operand{{none, 1, Write}}, kind: symlinkCall},
	}
}

const auditArch = unix.AUDIT_ARCH_X86_64
