package trace

import "golang.org/x/sys/unix"

// archCalls lists the calls that not every architecture has.
func archCalls() []call {
	return []call{
		{number: unix.SYS_FSTATAT, paths: at(Stat), kind: statCall, flags: 3},
		{number: unix.SYS_RENAMEAT, paths: renamedAt()},
	}
}

const auditArch = unix.AUDIT_ARCH_AARCH64
