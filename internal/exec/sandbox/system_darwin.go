package sandbox

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"example.com/verify/result"
)

// levels lists this system's, strongest first.
func levels() []result.Level { return []result.Level{result.LevelSeatbelt} }

func (s *Sandbox) isolate(_ result.Level, j *job) error { return confineBySeatbelt(j) }

// spawn starts this program again.
func spawn(_ helperKind, argv []string, attributes *syscall.ProcAttr) (pid int, err error) {
	program, err := os.Executable()
	if err != nil {
		return 0, err
	}
	return syscall.ForkExec(program, argv, attributes)
}

func machineMemory() int64 {
	bytes, _ := unix.SysctlUint64("hw.memsize")
	return int64(bytes)
}

func changeTime(stat *syscall.Stat_t) time.Time { return time.Unix(stat.Ctimespec.Unix()) }

func remedy(level result.Level) string {
	if level == result.LevelSeatbelt {
		return "run verify outside any other sandbox: sandbox-exec cannot nest"
	}
	return "leave out --sandbox"
}
