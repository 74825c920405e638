package runner

import "golang.org/x/sys/unix"

// argumentLimit is the room for arguments and environment, as execve(2) gives it:
// a quarter of the stack's limit, between 128 KiB and 6 MiB.
func argumentLimit() int {
	var stack unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_STACK, &stack)
	return int(min(max(stack.Cur/4, 128<<10), 6<<20))
}
