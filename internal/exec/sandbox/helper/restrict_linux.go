package helper

import (
	"errors"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// fileRights are the rights of Landlock that apply to what is not a folder.
const fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE |
	unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX

// restrictThread binds the calling thread, and what it starts, for good. The
// libraries for Landlock and seccomp bind a whole process, hence the plain system calls.
func restrictThread(plan *Plan) error {
	if plan.CPUs > 0 {
		if err := keepCPUs(plan.CPUs); err != nil {
			return wrap("limit CPUs", err)
		}
	}
	r := plan.Restrictions
	if r == nil {
		return nil
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return wrap("set no_new_privs", err)
	}
	if r.Handled != 0 || r.Scoped != 0 {
		if err := applyLandlock(r); err != nil {
			return wrap("apply Landlock", err)
		}
	}
	if err := keepCapabilities(r.Capabilities); err != nil {
		return wrap("drop capabilities", err)
	}
	return wrap("apply the seccomp filter", applyFilter(r, plan.CPUs > 0))
}

// keepCPUs starts from an arbitrary CPU, so that parallel commands spread out.
func keepCPUs(count int) error {
	var allowed, kept unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return err
	}
	var cpus []int
	for cpu := 0; len(cpus) < allowed.Count(); cpu++ {
		if allowed.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	first := time.Now().Nanosecond() / 1000
	for i := range min(count, len(cpus)) {
		kept.Set(cpus[(first+i)%len(cpus)])
	}
	return unix.SchedSetaffinity(0, &kept)
}

// keepCapabilities needs no_new_privs, which stops root from regaining the
// others at exec even where the bounding set cannot be changed.
func keepCapabilities(keep uint32) error {
	for c := range 64 {
		if keep>>c&1 == 0 && unix.Prctl(unix.PR_CAPBSET_DROP, uintptr(c), 0, 0, 0) != nil {
			break
		}
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	keep &= sets[0].Permitted
	sets = [2]unix.CapUserData{{Permitted: keep, Effective: keep}}
	return unix.Capset(&header, &sets[0])
}

func applyLandlock(r *Restrictions) error {
	attributes := unix.LandlockRulesetAttr{Handled_access_fs: r.Handled, Scoped: r.Scoped}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET,
		uintptr(unsafe.Pointer(&attributes)), unsafe.Sizeof(attributes), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))
	for _, rule := range r.Rules {
		if err := addRule(ruleset, rule.Path, rule.Access&r.Handled); err != nil {
			return wrap("grant "+rule.Path, err)
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func addRule(ruleset uintptr, path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EACCES) {
		return nil
	} else if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if !isDir(&stat) {
		access &= fileRights
	}
	if access == 0 || stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		return nil
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE,
		ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
