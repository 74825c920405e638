package loop

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"example.com/verify/internal/usage"
	"example.com/verify/pipeline"
	"example.com/verify/result"
)

// Waiting returns the findings of a run that a person may accept.
func Waiting(run *result.Run) []result.Problem {
	waiting := []result.Problem{}
	for _, p := range run.Problems {
		if p.IsAcceptable() {
			waiting = append(waiting, p)
		}
	}
	return waiting
}

func fingerprints(problems []result.Problem) []string {
	var ids []string
	for _, p := range problems {
		ids = append(ids, p.Fingerprint)
	}
	return ids
}

// Review verifies under the loop's base, or under HEAD if there is no loop. It changes
// nothing of the loop, and is not one of its attempts.
func (l *Loop) Review(ctx context.Context, observer pipeline.Observer) (*result.Run, error) {
	s, err := l.states.Get("loop")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if s.ID == "" {
		if err := l.beginAtCommit(ctx, &s, "", "HEAD"); err != nil {
			return nil, err
		}
	}
	if err := l.applyRev(ctx, &s); err != nil {
		return nil, err
	}
	return l.run(ctx, s, reviewOptions(observer))
}

func reviewOptions(observer pipeline.Observer) pipeline.Options {
	return pipeline.Options{Loop: "review", OnlyNew: true, Observer: observer}
}

// Accept makes the worktree the base. It is for a person to call.
func (l *Loop) Accept(ctx context.Context) error {
	_, err := l.update(ctx, func(s *state) error {
		last := *s
		if err := l.begin(ctx, s, cmp.Or(s.By, byAccept), s.Session); err != nil {
			return err
		}
		s.Open, s.Rev = last.Open, last.Rev
		// A session that died would hold the base for hours. One that lives keeps it unsettled until its stop.
		if len(s.Working) > 0 {
			s.Working, s.Settled = nil, unsettled
		}
		return nil
	})
	return err
}

// AcceptFindings accepts the findings with these IDs for as long as the base stays. It returns the run that follows
// from that, and how many were not accepted before. If one does not wait, it accepts none. It is for a person to call.
func (l *Loop) AcceptFindings(
	ctx context.Context, ids []string, observer pipeline.Observer,
) (run *result.Run, accepted int, err error) {
	run, err = l.Review(ctx, observer)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, 0, err
	}
	waiting := fingerprints(Waiting(run))
	s, err := l.update(ctx, func(s *state) error {
		if s.ID == "" {
			if err := l.beginAtCommit(ctx, s, "", "HEAD"); err != nil {
				return err
			}
		}
		for _, given := range ids {
			id := strings.ToLower(strings.TrimSpace(given))
			if slices.Contains(s.Accepted, id) {
				continue
			}
			if !slices.Contains(waiting, id) {
				return usage.Errorf("no finding with the ID %q waits, so nothing was accepted; "+
					"an ID changes with its finding, and `verify review` shows those of today", given)
			}
			s.Accepted = append(s.Accepted, id)
			accepted++
		}
		if accepted > 0 {
			s.restart()
		}
		return nil
	})
	if err != nil || accepted == 0 {
		return run, 0, err
	}
	run, err = l.verify(ctx, s, reviewOptions(nil))
	return run, accepted, err
}
