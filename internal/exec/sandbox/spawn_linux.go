package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// ownProgram works even if the file has been replaced since we started.
const ownProgram = "/proc/self/exe"

// spawn starts this program again. In namespaces it keeps the caller's own ids:
// git and the JVM misbehave under others.
func spawn(kind helperKind, argv []string, attributes *syscall.ProcAttr) (pid int, err error) {
	if !kind.namespaces {
		return syscall.ForkExec(ownProgram, argv, attributes)
	}
	sys := attributes.Sys
	if sys.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWPID; kind.ownNetwork {
		sys.Cloneflags |= unix.CLONE_NEWNET
	}
	// It would lose these at exec.
	sys.AmbientCaps = []uintptr{
		unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_SETPCAP,
		unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_FSETID, unix.CAP_CHOWN, unix.CAP_SETFCAP,
	}
	uids, gids := sameIDs(os.Geteuid(), "uid_map", unix.CAP_SETUID), sameIDs(os.Getegid(), "gid_map", unix.CAP_SETGID)

	// To map the ids before exec takes a true fork, after which each page that we write is
	// copied. So they are mapped while the helper waits for its first order, if that is allowed.
	if !isOpenToOurIDs(ownProgram) {
		sys.UidMappings, sys.GidMappings = uids, gids
		return syscall.ForkExec(ownProgram, argv, attributes)
	}
	sys.Cloneflags |= unix.CLONE_VM | unix.CLONE_VFORK
	if pid, err = syscall.ForkExec(ownProgram, argv, attributes); err != nil {
		return 0, err
	}
	set := func(file, text string) error {
		return os.WriteFile(fmt.Sprintf("/proc/%d/%s", pid, file), []byte(text), 0)
	}
	err = cmp.Or(set("uid_map", mapText(uids)), set("setgroups", "deny"), set("gid_map", mapText(gids)))
	if err != nil {
		_ = unix.Kill(pid, unix.SIGKILL)
		reap(pid)
		return 0, err
	}
	return pid, nil
}

// isOpenToOurIDs reports whether we can read and run a program without any capability,
// since none counts for a file while its owner is not mapped.
func isOpenToOurIDs(program string) bool {
	var stat unix.Stat_t
	if unix.Stat(program, &stat) != nil {
		return false
	}
	return stat.Mode&0o555 == 0o555 || int(stat.Uid) == os.Geteuid() && stat.Mode&0o500 == 0o500
}

// sameIDs maps every id to itself if we have the capability to, or else only our own.
func sameIDs(own int, file string, capability int) []syscall.SysProcIDMap {
	var sets [2]unix.CapUserData
	header := &unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	if unix.Capget(header, &sets[0]) != nil || sets[0].Effective>>capability&1 == 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	var ranges []syscall.SysProcIDMap
	for line := range strings.Lines(procText("self/" + file)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
			ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return ranges
}

func mapText(ranges []syscall.SysProcIDMap) string {
	var text strings.Builder
	for _, r := range ranges {
		fmt.Fprintln(&text, r.ContainerID, r.HostID, r.Size)
	}
	return text.String()
}
