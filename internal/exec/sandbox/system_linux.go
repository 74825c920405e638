package sandbox

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"example.com/verify/internal/exec/sandbox/helper"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/result"
)

// levels lists this system's, strongest first.
func levels() []result.Level { return []result.Level{result.LevelNamespaces, result.LevelLandlock} }

func (s *Sandbox) isolate(level result.Level, j *job) error {
	if level == result.LevelNamespaces {
		return confineInNamespaces(j, s.landlockABI())
	}
	return confineByLandlock(j, s.landlockABI())
}

func machineMemory() int64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // It fails only for a bad address.
	return int64(info.Totalram) * int64(info.Unit)
}

// widen lets a pipe hold two reads of a size, if the system allows it.
func widen(pipe *os.File, read int) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, max(2*read, 64<<10)) })
	}
}

func changeTime(stat *syscall.Stat_t) time.Time { return time.Unix(stat.Ctim.Unix()) }

// circumstances lists all that decides whether this process may set up namespaces.
func circumstances() string {
	facts := []string{"version 1", fmt.Sprint(os.Geteuid(), os.Getegid())}
	for _, link := range []string{"exe", "ns/user", "ns/mnt"} {
		target, _ := os.Readlink("/proc/self/" + link)
		facts = append(facts, target)
	}
	for _, file := range []string{
		"sys/kernel/random/boot_id", "sys/kernel/apparmor_restrict_unprivileged_userns",
		"sys/kernel/unprivileged_userns_clone",
		"sys/user/max_user_namespaces", "self/uid_map", "self/attr/current",
	} {
		facts = append(facts, procText(file))
	}
	for line := range strings.Lines(procText("self/status")) {
		isOfPrivileges := strings.HasPrefix(line, "CapEff") || strings.HasPrefix(line, "NoNewPrivs")
		if strings.HasPrefix(line, "Seccomp") || isOfPrivileges {
			facts = append(facts, strings.TrimSpace(line))
		}
	}
	return strings.Join(facts, "\n") + "\n"
}

// procText is empty for a file that this kernel lacks.
func procText(name string) string {
	data, _ := os.ReadFile("/proc/" + name)
	return strings.TrimSpace(string(data))
}

// listensOnHost reports whether something here listens on a TCP port. It connects to nothing.
func listensOnHost(port int) bool {
	const listening = "0A"
	for line := range strings.Lines(procText("net/tcp") + "\n" + procText("net/tcp6")) {
		f := strings.Fields(line)
		if len(f) > 3 && f[3] == listening && strings.HasSuffix(f[1], fmt.Sprintf(":%04X", port)) {
			return true
		}
	}
	return false
}

func remedy(level result.Level) string {
	switch {
	case level == result.LevelLandlock:
		return "use Linux 6.2 or later, with landlock in the lsm= list of its command line"
	case level != result.LevelNamespaces:
		return "leave out --sandbox"
	case procText("sys/kernel/apparmor_restrict_unprivileged_userns") == "1":
		return "run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`, " +
			"or give verify an AppArmor profile that grants `userns`"
	case procText("sys/kernel/unprivileged_userns_clone") == "0":
		return "run `sudo sysctl kernel.unprivileged_userns_clone=1`"
	case procText("sys/user/max_user_namespaces") == "0":
		return "run `sudo sysctl user.max_user_namespaces=15000`"
	default:
		return "use Linux 5.12 or later; for Docker, add `--security-opt seccomp=unconfined " +
			"--security-opt apparmor=unconfined --security-opt systempaths=unconfined`"
	}
}

func tracedCalls(confined bool) []helper.TracedCall {
	var calls []helper.TracedCall
	for _, rule := range trace.Rules(confined) {
		calls = append(calls, helper.TracedCall(rule))
	}
	return calls
}
