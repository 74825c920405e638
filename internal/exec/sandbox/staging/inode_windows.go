package staging

import (
	"io/fs"
	"time"
)

// clockLag is how far the times of files may trail the clock.
const clockLag = 16 * time.Millisecond

// inodeOf makes do with the time of the last write.
func inodeOf(info fs.FileInfo) inode {
	return inode{links: 1, changed: info.ModTime().UnixNano()}
}

func setLinkTime(string, time.Time) error { return nil }
