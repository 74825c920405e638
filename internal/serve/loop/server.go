package loop

import (
	"context"
	"fmt"

	"example.com/verify/internal/store"
	"example.com/verify/pipeline"
	"example.com/verify/result"
)

// Join is the start of a server. It begins a loop only after work that passed: clients
// start and restart their servers in the middle of the agent's work.
func (l *Loop) Join(ctx context.Context) error {
	_, err := l.update(ctx, func(s *state) error {
		if s.Open && !l.expired(s) || l.underRepair(ctx) {
			return l.applyRev(ctx, s)
		}
		tree, err := l.Digest(ctx)
		if err != nil {
			return err
		}
		// Under an open loop that is untouched, an agent with no hooks may have worked unseen.
		if s.mayMove(tree, passed) || !s.Open && s.mayMove(tree, untouched) {
			if err := l.begin(ctx, s, byServer, ""); err != nil {
				return err
			}
		}
		return l.open(ctx, s)
	})
	return err
}

// Leave is the end of a server or a repair. It closes the loop if no session is at work, and
// nothing has changed since the base or the last pass.
func (l *Loop) Leave(ctx context.Context) error {
	tree, err := l.Digest(ctx)
	if err != nil {
		return err
	}
	_, err = l.update(ctx, func(s *state) error {
		if len(s.Working) == 0 && (tree == s.Start || tree == s.Passed) {
			s.Open, s.Settled = false, passed
		}
		return nil
	})
	return err
}

// Base returns the base, from which the profiles and their policy come too.
func (l *Loop) Base(ctx context.Context) (string, error) {
	s, err := l.current(ctx)
	return s.Base, err
}

// Verify makes an attempt in which every error counts, old or new.
func (l *Loop) Verify(ctx context.Context, observer pipeline.Observer) (*result.Run, error) {
	s, err := l.update(ctx, func(s *state) error {
		s.Settled = unsettled
		return l.open(ctx, s)
	})
	if err != nil {
		return nil, err
	}
	return l.verify(ctx, s, pipeline.Options{FailFirst: true, Loop: s.count(false), Observer: observer})
}

// GiveUp ends the loop as not verified, and puts the agent's reason, which the
// caller has redacted, in the audit log.
func (l *Loop) GiveUp(ctx context.Context, reason string) error {
	_, err := l.update(ctx, func(s *state) error {
		s.Settled = unsettled
		s.Ended, s.LetGo = fmt.Sprintf("the agent reported that it is blocked, in these words: %q", reason), ""
		return nil
	})
	if err != nil {
		return err
	}
	journal, err := l.ws.Store.Begin()
	if err != nil {
		return err
	}
	defer journal.End()
	record := &store.Record{SelectedBy: store.ByModel, Profile: "report_blocked", Reason: reason}
	return journal.Log(record, store.Succeeded)
}
