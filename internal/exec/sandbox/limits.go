package sandbox

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/sandbox/helper"
)

// A breachError names a limit and its value. As a context's cause, it kills the tree at once.
type breachError string

func (b breachError) Error() string { return string(b) }

func sizeBreach(name string, limit int64) breachError {
	return breachError(fmt.Sprintf("limits.%s (%s)", name, humanize.IBytes(uint64(limit))))
}

func describeBreach(limit helper.Limit, limits dsl.Limits) string {
	switch limit {
	case helper.Memory:
		return string(sizeBreach("memory", limits.Memory))
	case helper.Processes:
		return fmt.Sprintf("limits.processes (%d)", limits.Processes)
	default:
		return ""
	}
}

const (
	diskPoll = 100 * time.Millisecond
	// restFactor keeps measuring to a twentieth of the time.
	restFactor = 20
	// clockSlack allows for the coarse clock that stamps files.
	clockSlack = 10 * time.Millisecond
)

// A diskMeter measures what one command has written.
type diskMeter struct {
	limit int64
	start time.Time
	// own folders count whole. In lasting ones, files count that changed since the start.
	own, lasting []string
	// free is the space last seen for each lasting folder, and consumed the sum of its falls.
	free, consumed []int64
}

// watchDisk calls stop if the job passes its limit. The function returned ends
// the watch, after a last look.
func watchDisk(j *job, stop context.CancelCauseFunc) (finish func()) {
	if j.Limits.Disk <= 0 {
		return func() {}
	}
	m := newDiskMeter(j)
	check := func() {
		if m.used() > m.limit {
			stop(sizeBreach("disk", m.limit))
		}
	}
	ended, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for rest := diskPoll; ; {
			select {
			case <-ended:
				return
			case <-time.After(rest):
			}
			began := time.Now()
			check()
			rest = max(diskPoll, restFactor*time.Since(began))
		}
	}()
	return func() {
		close(ended)
		<-done
		check()
	}
}

func newDiskMeter(j *job) *diskMeter {
	m := &diskMeter{limit: j.Limits.Disk, start: time.Now().Add(-clockSlack), own: []string{j.Scratch, j.temporary}}
	m.lasting = slices.Compact(slices.Sorted(slices.Values(j.lasting)))
	m.consumed = make([]int64, len(m.lasting))
	for _, dir := range m.lasting {
		m.free = append(m.free, freeSpace(dir))
	}
	return m
}

func (m *diskMeter) used() int64 {
	var total int64
	for _, dir := range m.own {
		total += sizeSince(dir, time.Time{}, nil)
	}
	for i, dir := range m.lasting {
		free := freeSpace(dir)
		m.consumed[i] += max(0, m.free[i]-free)
		m.free[i] = free
		// These can be huge, so they are walked only once their disk has filled by enough to matter.
		if m.consumed[i] > m.limit/4 {
			total += sizeSince(dir, m.start, slices.Concat(m.own, m.lasting))
		}
	}
	return total
}

// sizeSince sums the files in dir that changed after a time, leaving out some folders within it.
func sizeSince(dir string, after time.Time, except []string) int64 {
	var total int64
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil {
			return nil
		}
		if path != dir && slices.Contains(except, path) {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && path != dir {
			if size, changed := footprint(info); changed.After(after) {
				total += size
			}
		}
		return nil
	})
	return total
}

// DefaultMemory is the limit of a command that sets none: half of the machine's.
func DefaultMemory() int64 { return machineMemory() / 2 }
