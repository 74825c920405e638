package staging

import (
	"time"

	"golang.org/x/sys/unix"
)

// maxTick is more than the kernel's slowest tick.
const maxTick = 20 * time.Millisecond

// Now returns a moment that parts the changes to files under dir: those made
// before the call have an earlier ctime, and those made after it do not.
// [time.Now] will not do, as the kernel stamps files by a clock that lags by up
// to a tick. It leaves no trace in dir. Before Linux 6.13 it waits for that tick.
func Now(dir string) (time.Time, error) {
	fd, err := unix.Open(dir, unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nextTick()
	}
	defer unix.Close(fd)
	// Once a ctime has been looked at, the kernel makes sure that the next one differs.
	// The first may be the lagging clock's, but is no earlier than any given out before.
	var first, next unix.Stat_t
	if err := unix.Fstat(fd, &first); err != nil {
		return nextTick()
	}
	for start := time.Now(); ; time.Sleep(time.Millisecond / 2) {
		late := time.Since(start) > maxTick
		if unix.Fchmod(fd, 0o600) != nil || unix.Fstat(fd, &next) != nil {
			return nextTick()
		}
		// Where files have only whole seconds, a change just before counts as one after.
		if next.Ctim != first.Ctim || late {
			return time.Unix(next.Ctim.Unix()), nil
		}
	}
}

// nextTick waits until the lagging clock has passed the present.
func nextTick() (time.Time, error) {
	for now := time.Now(); ; time.Sleep(time.Millisecond / 2) {
		var coarse unix.Timespec
		if err := unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &coarse); err != nil {
			return time.Time{}, err
		}
		if tick := time.Unix(coarse.Unix()); tick.After(now) || time.Since(now) > 10*maxTick {
			return tick, nil
		}
	}
}
