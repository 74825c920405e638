package helper

import (
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in struct seccomp_data. An argument's is that of its low half.
const (
	callOffset      = 0
	archOffset      = 4
	firstArgOffset  = 16
	secondArgOffset = 24
	argSize         = 8
)

const (
	allow  = unix.SECCOMP_RET_ALLOW
	refuse = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	// absent makes a program fall back as it would on an older kernel.
	absent = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	// pretend reports success, and does nothing.
	pretend = unix.SECCOMP_RET_ERRNO
	// x32 marks the calls of a second ABI that shares amd64's architecture number.
	x32 = 0x40000000
)

func auditArch() (arch uint32, known bool) {
	arch, known = map[string]uint32{
		"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64, "riscv64": unix.AUDIT_ARCH_RISCV64,
	}[runtime.GOARCH]
	return arch, known
}

func applyFilter(r *Restrictions, pinned bool) error {
	arch, ok := auditArch()
	if !ok {
		return errors.New("there is none for " + runtime.GOARCH)
	}
	f := newFilter(arch, r, pinned)
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL,
		unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	return nil
}

// newFilter refuses what no build needs. It judges the making of a socket and
// never its use, since event loops write to socket pairs of their own.
func newFilter(arch uint32, r *Restrictions, pinned bool) filter {
	var f filter
	f.load(archOffset)
	f.jump(unix.BPF_JEQ, arch, 1, 0)
	f.answer(unix.SECCOMP_RET_KILL_PROCESS)
	f.load(callOffset)
	f.jump(unix.BPF_JGE, x32, 0, 1)
	f.answer(absent)

	f.answerAny(absent, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER)
	f.answerAny(refuse,
		unix.SYS_BPF, unix.SYS_USERFAULTFD, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
		unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT,
		unix.SYS_OPEN_TREE, unix.SYS_OPEN_TREE_ATTR, unix.SYS_MOVE_MOUNT,
		unix.SYS_FSOPEN, unix.SYS_FSPICK, unix.SYS_MOUNT_SETATTR, unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_SYSLOG)
	if pinned {
		f.answerAny(refuse, unix.SYS_SCHED_SETAFFINITY)
	}

	if unix.Geteuid() == 0 && r.Capabilities&(1<<unix.CAP_CHOWN) == 0 {
		f.ignoreOtherOwners()
	}

	var ioctl filter
	ioctl.load(secondArgOffset)
	ioctl.answerAny(refuse, unix.TIOCSTI, unix.TIOCLINUX)
	ioctl.answer(allow)
	f.when(unix.SYS_IOCTL, ioctl)

	families := []uint32{unix.AF_NETLINK}
	if !r.NoUnix {
		families = append(families, unix.AF_UNIX)
	}
	if !r.NoIP {
		families = append(families, unix.AF_INET, unix.AF_INET6)
	}
	var socket filter
	socket.load(firstArgOffset)
	socket.answerAny(allow, families...)
	socket.answer(refuse)
	f.when(unix.SYS_SOCKET, socket)

	f.answer(allow)
	return f
}

// ignoreOtherOwners lets root's attempt to give a file away succeed, though the file stays its own. As root, tar,
// Python's tarfile and cp -p restore owners, and if they cannot, they fail or leave a file without its mode.
func (f *filter) ignoreOtherOwners() {
	const unchanged = 1<<32 - 1
	type call struct{ number, ownerArg uint32 }
	calls := []call{{unix.SYS_FCHOWNAT, 2}, {unix.SYS_FCHOWN, 1}}
	if runtime.GOARCH == "amd64" {
		const chown, lchown = 92, 94 // No other architecture here has these.
		calls = append(calls, call{chown, 1}, call{lchown, 1})
	}
	for _, c := range calls {
		var body filter
		for _, arg := range []uint32{c.ownerArg, c.ownerArg + 1} { // the user, and then the group
			body.load(firstArgOffset + arg*argSize)
			body.jump(unix.BPF_JEQ, 0, 2, 0)
			body.jump(unix.BPF_JEQ, unchanged, 1, 0)
			body.answer(pretend)
		}
		body.answer(allow)
		f.when(c.number, body)
	}
}

// A filter is a classic BPF program. Its tests look at the value last loaded.
type filter []unix.SockFilter

func (f *filter) load(offset uint32) {
	*f = append(*f, unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset})
}

func (f *filter) jump(test uint16, value uint32, skipIfTrue, skipIfFalse int) {
	code := unix.BPF_JMP | test | unix.BPF_K
	*f = append(*f, unix.SockFilter{Code: code, K: value, Jt: uint8(skipIfTrue), Jf: uint8(skipIfFalse)})
}

func (f *filter) answer(action uint32) {
	*f = append(*f, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action})
}

func (f *filter) answerAny(action uint32, values ...uint32) {
	for i, value := range values {
		if rest := len(values) - i - 1; rest > 0 {
			f.jump(unix.BPF_JEQ, value, rest, 0)
		} else {
			f.jump(unix.BPF_JEQ, value, 0, 1)
		}
	}
	f.answer(action)
}

// when runs body, which must answer, if the value matches.
func (f *filter) when(value uint32, body filter) {
	f.jump(unix.BPF_JEQ, value, 0, len(body))
	*f = append(*f, body...)
}
