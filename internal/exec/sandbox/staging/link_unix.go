//go:build unix

package staging

import (
	"time"

	"golang.org/x/sys/unix"
)

// setLinkTime sets the times of a link itself.
func setLinkTime(name string, t time.Time) error {
	stamp := unix.NsecToTimespec(t.UnixNano())
	return unix.UtimesNanoAt(unix.AT_FDCWD, name, []unix.Timespec{stamp, stamp}, unix.AT_SYMLINK_NOFOLLOW)
}
