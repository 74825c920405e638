package loop

import (
	"cmp"
	"context"
	"errors"

	"example.com/verify/internal/usage"
	"example.com/verify/pipeline"
	"example.com/verify/result"
)

const repairTask = "This project's checks fail. Mend the problems below in its code, and do not weaken the checks.\n\n"

// A Repair is the two halves of a round, which the caller shows as it likes.
type Repair struct {
	// Watch is called before each attempt. What it returns hears of the attempt, and then of its end.
	Watch func() (observer pipeline.Observer, done func(*result.Run))
	// Mend has the agent work on a brief.
	Mend func(ctx context.Context, brief string) error
	// Note tells the person something.
	Note func(message string)
}

// Repair begins a loop, and verifies and mends in turn until the tree passes.
// Every error counts, since old ones are what it is for. A review gets one round.
// It returns the last run and, if that failed, why it gave up.
func (l *Loop) Repair(ctx context.Context, r Repair) (run *result.Run, gaveUp string, err error) {
	release, resumed, err := l.beginRepair(ctx, r.Note)
	if err != nil {
		return nil, "", err
	}
	defer release()
	ctx, endWorkers := pipeline.KeepWorkers(ctx)
	defer endWorkers()
	for asked := false; ; resumed = false {
		s, err := l.current(ctx)
		if err != nil {
			return nil, "", err
		}
		observer, done := r.Watch()
		// A round counts once, however often the agent verifies within it.
		run, err := l.verify(ctx, s, pipeline.Options{FailFirst: true, Loop: s.ID + " repair", Observer: observer})
		if done(run); err != nil {
			return run, "", err
		}
		task := repairTask
		switch why := cmp.Or(s.Ended, Exhausted(run)); {
		case resumed && len(Waiting(run)) > 0:
			// They may be the person's own edits, which the agent would undo.
			return run, "earlier changes to the checks wait; see `verify review`, and accept or undo them", nil
		case run.Verdict == result.VerdictReview && !asked && why == "":
			task, asked = reviewTask, true
		case run.Verdict != result.VerdictFailed:
			return run, "", nil
		case why != "":
			return run, why, nil
		}
		if _, err := l.update(ctx, func(s *state) error { s.Settled = unsettled; return nil }); err != nil {
			return nil, "", err
		}
		if err := r.Mend(ctx, task+Brief(run)); err != nil {
			return nil, "", err
		}
	}
}

// beginRepair takes a lock that it holds for as long as the repair lives. It
// keeps the agent's own hooks and server from beginning another loop.
// resumed means that the base of earlier work stays.
func (l *Loop) beginRepair(ctx context.Context, note func(string)) (release func(), resumed bool, err error) {
	unlock := func() {}
	_, err = l.update(ctx, func(s *state) error {
		held, err := l.tryRepairLock(ctx)
		if errors.Is(err, context.Canceled) {
			return usage.Errorf("another verify repair is at work in this project; wait for it to end")
		} else if err != nil {
			return err
		}
		unlock = held
		tree, err := l.Digest(ctx)
		if err != nil {
			return err
		}
		// A second repair must not take what the first one's agent left for its base.
		if resumed = !s.mayMove(tree, untouched, passed); resumed {
			note(s.stillOpen())
			s.restart()
		} else if err := l.begin(ctx, s, byRepair, ""); err != nil {
			return err
		}
		return l.open(ctx, s)
	})
	if err != nil {
		unlock()
		return nil, false, err
	}
	return func() {
		defer unlock()
		_ = l.Leave(context.WithoutCancel(ctx)) // if this fails, the base only stays for longer
	}, resumed, nil
}

// tryRepairLock fails with [context.Canceled] if the lock is held.
func (l *Loop) tryRepairLock(ctx context.Context) (unlock func(), err error) {
	impatient, cancel := context.WithCancel(ctx)
	cancel()
	return l.ws.Store.Lock(impatient, "repair", nil)
}

// underRepair reports whether a repair lives. The caller holds the loop's lock,
// so that two who ask at once do not take each other for a repair.
func (l *Loop) underRepair(ctx context.Context) bool {
	unlock, err := l.tryRepairLock(ctx)
	if err == nil {
		unlock()
	}
	return errors.Is(err, context.Canceled)
}

// repairRuns is underRepair for a caller without the lock.
func (l *Loop) repairRuns(ctx context.Context) bool {
	unlock, err := l.ws.Store.Lock(ctx, "loop", nil)
	if err != nil {
		return false
	}
	defer unlock()
	return l.underRepair(ctx)
}
