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
}

// Repair begins a loop, and verifies and mends in turn until the tree passes.
// Every error counts, since old ones are what it is for. It returns the last
// run and, if that failed, why it gave up.
func (l *Loop) Repair(ctx context.Context, r Repair) (run *result.Run, gaveUp string, err error) {
	release, err := l.beginRepair(ctx)
	if err != nil {
		return nil, "", err
	}
	defer release()
	for {
		s, err := l.current(ctx, "")
		if err != nil {
			return nil, "", err
		}
		observer, done := r.Watch()
		// A round counts once, however often the agent verifies within it.
		run, err := l.verify(ctx, s, pipeline.Options{Loop: s.ID + " repair", Observer: observer})
		if done(run); err != nil || run.Verdict != result.VerdictFailed {
			return run, "", err
		}
		if why := cmp.Or(s.Ended, Exhausted(run)); why != "" {
			return run, why, nil
		}
		if err := r.Mend(ctx, repairTask+Brief(run)); err != nil {
			return nil, "", err
		}
	}
}

// beginRepair takes a lock that it holds for as long as the repair lives. It
// keeps the agent's own hooks and server from beginning another loop.
func (l *Loop) beginRepair(ctx context.Context) (release func(), err error) {
	unlock := func() {}
	_, err = l.update(ctx, func(s *state) error {
		held, err := l.tryRepairLock(ctx)
		if errors.Is(err, context.Canceled) {
			return usage.Errorf("another verify repair is at work in this project; wait for it to end")
		} else if err != nil {
			return err
		}
		unlock = held
		return l.begin(ctx, s, byRepair)
	})
	if err != nil {
		unlock()
		return nil, err
	}
	return func() {
		defer unlock()
		// If this fails, the next prompt or the lapse closes the loop.
		_, _ = l.update(context.WithoutCancel(ctx), func(s *state) error { s.Open = false; return nil })
	}, nil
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
