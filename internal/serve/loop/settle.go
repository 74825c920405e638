package loop

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"
)

// A settlement is a reason to take the edits made since for the person's, and so
// to let the base move past them. It ends as soon as an agent is seen at work.
type settlement string

const (
	unsettled settlement = ""
	// untouched means that no agent has changed anything since the base.
	untouched settlement = "untouched"
	// passed means that the work passed, and that the agent then stopped.
	passed settlement = "passed"
	// shown means that the work ended in a review, of which the person was told.
	shown settlement = "shown"
)

// A worker is a session that has been prompted, and has not yet been let stop.
type worker struct {
	Seen time.Time `json:"seen"`
	// Blocks counts the stops in a row that were blocked.
	Blocks int `json:"blocks,omitempty"`
	// Asked means that one of them was blocked for a review.
	Asked bool `json:"asked,omitempty"`
}

// atWork notes that a session may edit the tree from now on.
func (s *state) atWork(session string, now time.Time) {
	s.Open, s.Settled = true, unsettled
	s.changeWorker(session, func(w *worker) { w.Seen = now })
}

func (s *state) changeWorker(session string, change func(*worker)) {
	if s.Working == nil {
		s.Working = map[string]worker{}
	}
	w := s.Working[session]
	change(&w)
	s.Working[session] = w
}

// forgetExpired drops the sessions that ended without a stop, as far as their silence tells.
func (s *state) forgetExpired(now time.Time) {
	maps.DeleteFunc(s.Working, func(_ string, w worker) bool { return now.Sub(w.Seen) > maxSilence })
}

// mayMove reports whether the tree can become the base without taking in an agent's
// unverified work. The caller names the settlements that are enough for it.
func (s *state) mayMove(tree string, enough ...settlement) bool {
	return s.ID == "" || tree == s.Start || tree == s.Passed ||
		tree == s.Shown && slices.Contains(enough, shown) ||
		len(s.Working) == 0 && slices.Contains(enough, s.Settled)
}

// restart begins a new count of attempts under the same base.
func (s *state) restart() {
	s.ID, s.OldErrors, s.Ended, s.LetGo = rand.Text(), false, "", ""
}

// begin replaces the loop with one whose base is the worktree. The sessions at work stay so.
func (l *Loop) begin(ctx context.Context, s *state, by beginning, session string) error {
	tree, err := l.ws.Worktree.Snapshot(ctx)
	if err != nil {
		return err
	}
	base, err := l.pipeline.Freeze(ctx)
	*s = state{
		ID: rand.Text(), By: by, Session: session, Open: true, Working: s.Working, Settled: untouched,
		Began: l.ws.Now(), Base: base, Head: tree.Head, Start: tree.Digest(),
	}
	return err
}
