package loop

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"
	"time"

	"example.com/verify/result"
)

// maxSilence is how long a session or a server may be silent before it counts as ended. A base never expires.
const maxSilence = 8 * time.Hour

// A state is the stored loop. Its zero value means that there is none.
type state struct {
	// ID names the count of attempts.
	ID      string    `json:"id"`
	By      beginning `json:"by"`
	Session string    `json:"session,omitempty"`
	// Open means that the agent may be at work, so that a server which starts must not move the base.
	Open bool      `json:"open"`
	Used time.Time `json:"used"`
	// Began is when the base was taken.
	Began time.Time `json:"began,omitzero"`
	// Working holds the sessions that are at work, by name.
	Working map[string]worker `json:"working,omitempty"`
	Settled settlement        `json:"settled,omitempty"`

	// Base is frozen. It is "" if no beginning was seen and there is no commit.
	Base string `json:"base"`
	// Commit is where Base came from, if not from the worktree.
	Commit string `json:"commit,omitempty"`
	// Rev is the person's choice of a base, which has been resolved and is not resolved again.
	Rev string `json:"rev,omitempty"`
	// Head is the commit that was checked out when the work began.
	Head string `json:"head,omitempty"`

	// Accepted and Asked are IDs of findings: those that the person accepted, and those that a stop was blocked for.
	Accepted []string `json:"accepted,omitempty"`
	Asked    []string `json:"asked,omitempty"`

	// Start, Passed and Shown are digests: of the tree before the work, of the last
	// that passed, and of the last whose review the person was told of.
	Start  string `json:"start"`
	Passed string `json:"passed,omitempty"`
	Shown  string `json:"shown,omitempty"`
	// Pending says what kept the last verification from passing.
	Pending string `json:"pending,omitempty"`
	// Untold is the notice of the last pass's warnings, until the person has had it.
	Untold string `json:"untold,omitempty"`
	// Failing means that the last attempt had errors of the agent's making.
	Failing bool `json:"failing,omitempty"`
	// OldErrors means that the count of attempts includes failures for errors that the base has too.
	OldErrors bool `json:"oldErrors,omitempty"`
	// Ended says why the loop gave up, and LetGo is the digest of the tree with which the agent then stopped.
	Ended string `json:"ended,omitempty"`
	LetGo string `json:"letGo,omitempty"`
}

// A beginning is what began a loop.
type beginning string

const (
	unseen   beginning = ""
	byPrompt beginning = "prompt"
	byServer beginning = "server"
	byRepair beginning = "repair"
	byAccept beginning = "accept"
)

// update changes the stored loop under its lock, and returns it. If change fails, nothing is stored.
func (l *Loop) update(ctx context.Context, change func(*state) error) (state, error) {
	unlock, err := l.ws.Store.Lock(ctx, "loop", nil)
	if err != nil {
		return state{}, err
	}
	defer unlock()
	s, unreadable := l.states.Get("loop")
	// The first release stored neither Began nor Settled, and closed a loop in this way only at a pass.
	if s.ID != "" && s.Began.IsZero() && !s.Open && !s.Failing && s.Ended == "" && s.Pending == "" {
		s.Settled = passed
	}
	s.forgetExpired(l.ws.Now())
	if err := change(&s); err != nil {
		return state{}, err
	}
	// Only a true beginning may replace a loop that cannot be read: HEAD may hold the agent's commits.
	if unreadable != nil && !errors.Is(unreadable, fs.ErrNotExist) && s.By == unseen {
		return state{}, unreadable
	}
	s.Used = l.ws.Now()
	return s, l.states.Put("loop", s)
}

// current returns the loop to work in.
func (l *Loop) current(ctx context.Context) (state, error) {
	return l.update(ctx, func(s *state) error { return l.open(ctx, s) })
}

// beginStop is current for a session that wants to stop, and is at work until it may.
func (l *Loop) beginStop(ctx context.Context, session string) (state, error) {
	return l.update(ctx, func(s *state) error {
		otherSession := s.Session != "" && session != s.Session
		if s.ID == "" || !s.Open && s.Settled == passed && session != "" && (otherSession || l.expired(s)) {
			if err := l.beginAtCommit(ctx, s, session, "HEAD"); err != nil {
				return err
			}
		}
		s.atWork(session, l.ws.Now())
		return l.applyRev(ctx, s)
	})
}

func (l *Loop) open(ctx context.Context, s *state) error {
	if s.ID == "" {
		if err := l.beginAtCommit(ctx, s, "", "HEAD"); err != nil {
			return err
		}
	}
	s.Open = true
	return l.applyRev(ctx, s)
}

func (l *Loop) expired(s *state) bool { return l.ws.Now().Sub(s.Used) > maxSilence }

// beginAtCommit replaces the loop with one for work whose beginning was not seen. Its base
// is the merge base of rev and HEAD, unless the person chose another.
func (l *Loop) beginAtCommit(ctx context.Context, s *state, session, rev string) error {
	*s = state{ID: rand.Text(), By: unseen, Session: session, Began: l.ws.Now()}
	if l.rev != "" || !l.ws.Worktree.Git.Exists() {
		return l.applyRev(ctx, s)
	}
	return l.rebase(ctx, s, rev)
}

// applyRev gives a loop the base that the person chose, once.
func (l *Loop) applyRev(ctx context.Context, s *state) error {
	if l.rev == "" || l.rev == s.Rev {
		return nil
	}
	s.Rev = l.rev
	return l.rebase(ctx, s, l.rev)
}

func (l *Loop) rebase(ctx context.Context, s *state, rev string) error {
	commit, err := l.ws.Worktree.Git.MergeBase(ctx, rev)
	if rev == "HEAD" && s.By != unseen {
		commit = s.Head // what was committed since is the agent's
	}
	if err != nil || commit == "" {
		return err
	}
	if s.By == unseen {
		tree, err := l.ws.Worktree.At(ctx, commit)
		if err != nil {
			return err
		}
		s.Start = tree.Digest()
	}
	s.Commit = commit
	s.Base, err = l.pipeline.FreezeAt(ctx, commit)
	return err
}

func (s *state) baseName() string { return cmp.Or(s.Commit, s.Base) }

// count names the attempts that a verification adds to. The ways in share one
// count, but failures for old errors must not use up the attempts of a caller
// that excuses those.
func (s *state) count(onlyNew bool) string {
	if onlyNew && s.OldErrors {
		return s.ID + " new"
	}
	return s.ID
}

// record takes in a verification that ran to its end.
func (s *state) record(run *result.Run, onlyNew bool) {
	s.Pending = pendingOf(run)
	if run.Verdict == result.VerdictError {
		return
	}
	s.Failing = !run.OK && !OnlyOldErrors(run)
	if run.OK {
		s.Ended, s.LetGo, s.Untold = "", "", warningsOf(run)
	}
	// The same tree can pass and then not, as when an installed dependency is edited.
	if tree := run.Git.After.Digest; s.Pending == "" {
		s.Passed = tree
	} else if s.Passed == tree && s.Failing {
		s.Passed = ""
	}
	s.OldErrors = s.OldErrors || !onlyNew && !run.OK && slices.ContainsFunc(run.Problems, isOldError)
}

// OnlyOldErrors reports whether a run has errors, and the base has every one of them too.
func OnlyOldErrors(run *result.Run) bool {
	isNewError := func(p result.Problem) bool { return p.Severity == result.SeverityError && !isOldError(p) }
	return slices.ContainsFunc(run.Problems, isOldError) && !slices.ContainsFunc(run.Problems, isNewError)
}

func isOldError(p result.Problem) bool {
	return p.Severity == result.SeverityError && p.Baseline == result.BaselineExisting
}
