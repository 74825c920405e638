package watch

import (
	"errors"
	"io/fs"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// A burst ends after quietPeriod with no event, or when it has lasted longestBurst.
	quietPeriod  = 150 * time.Millisecond
	longestBurst = 2 * time.Second
	// pollInterval applies where the system gives no events.
	pollInterval = time.Second
)

// events says when the project may have changed.
type events struct {
	// bursts receives once for each burst of events, or for several if nobody was listening.
	bursts chan struct{}
	note   func(string)
	// notifier is nil once it has been given up for polling.
	notifier  *fsnotify.Watcher
	mayMatter atomic.Pointer[func(path string) bool]
	closed    chan struct{}
}

func newEvents(note func(string)) *events {
	e := &events{bursts: make(chan struct{}, 1), note: note, closed: make(chan struct{})}
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		e.poll(err)
		return e
	}
	e.notifier = notifier
	go e.gather(notifier)
	return e
}

// follow watches these folders and no others, and reports whether any is new.
func (e *events) follow(sorted []string, mayMatter func(path string) bool) (added bool) {
	if e.notifier == nil {
		return false
	}
	e.mayMatter.Store(&mayMatter)
	watched := map[string]bool{}
	for _, folder := range e.notifier.WatchList() {
		if _, watched[folder] = slices.BinarySearch(sorted, folder); !watched[folder] {
			_ = e.notifier.Remove(folder) // it may be gone already
		}
	}
	for _, folder := range sorted {
		// One that is watched is added again, since it may be a new folder of the same name.
		switch err := e.notifier.Add(folder); {
		case err == nil:
			added = added || !watched[folder]
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission):
			e.poll(err)
			return true
		}
	}
	return added
}

// gather turns events into bursts, until the notifier is closed.
func (e *events) gather(notifier *fsnotify.Watcher) {
	var quiet, overdue <-chan time.Time
	for {
		select {
		case event, open := <-notifier.Events:
			if !open {
				return
			}
			if mayMatter := e.mayMatter.Load(); mayMatter != nil && !(*mayMatter)(event.Name) {
				continue
			}
		case _, open := <-notifier.Errors: // events were lost, so anything may have changed
			if !open {
				return
			}
		case <-quiet:
			quiet, overdue = nil, nil
			e.signal()
			continue
		case <-overdue:
			quiet, overdue = nil, nil
			e.signal()
			continue
		}
		if quiet = time.After(quietPeriod); overdue == nil {
			overdue = time.After(longestBurst)
		}
	}
}

func (e *events) signal() {
	select {
	case e.bursts <- struct{}{}:
	default:
	}
}

// poll gives up on events, as when the project has more folders than the system will watch.
func (e *events) poll(cause error) {
	why := cause.Error()
	if errors.Is(cause, syscall.ENOSPC) {
		why = "fs.inotify.max_user_watches is too low"
	}
	e.note("the project cannot be watched (" + why + "), so it is looked at once a second")
	e.closeNotifier()
	go func() {
		for {
			select {
			case <-time.After(pollInterval):
				e.signal()
			case <-e.closed:
				return
			}
		}
	}()
}

func (e *events) closeNotifier() {
	if e.notifier != nil {
		_ = e.notifier.Close()
		e.notifier = nil
	}
}

func (e *events) close() {
	close(e.closed)
	e.closeNotifier()
}
