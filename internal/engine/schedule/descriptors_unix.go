//go:build unix

package schedule

import "golang.org/x/sys/unix"

// MaxCommands is how many commands the limit on open files leaves room for.
func MaxCommands() int {
	const reserved, perCommand = 64, 16
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return 1
	}
	return max(1, (int(min(limit.Cur, 1<<20))-reserved)/perCommand)
}
