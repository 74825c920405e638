package helper

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// traceThread makes the calling thread, and what it starts, report these calls. It returns the
// descriptor on which they arrive, or -1 where that cannot be had: under another such filter,
// or without a sandbox for a user who is not root, since no_new_privs would break sudo.
func traceThread(calls []TracedCall) int {
	arch, known := auditArch()
	if !known || len(calls) == 0 {
		return -1
	}
	const report = unix.SECCOMP_RET_USER_NOTIF
	var f filter
	f.load(archOffset)
	f.jump(unix.BPF_JEQ, arch, 1, 0)
	f.answer(report)
	f.load(callOffset)
	f.jump(unix.BPF_JGE, x32, 0, 1)
	f.answer(report)
	for _, call := range calls {
		var body filter
		if call.FlagsArg != 0 {
			body.load(firstArgOffset + 8*uint32(call.FlagsArg))
			body.jump(unix.BPF_JSET, unix.AT_EMPTY_PATH, 0, 1)
			body.answer(allow)
		}
		body.answer(report)
		f.when(call.Number, body)
	}
	f.answer(allow)

	// With the second flag, of Linux 5.19, a signal does not interrupt a call that we are reading.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP,
		unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return -1
	}
	return int(fd)
}
