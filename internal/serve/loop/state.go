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

// lapse is how long a loop may lie unused before it counts as abandoned.
const lapse = 8 * time.Hour

// A state is the stored loop. Its zero value means that there is none.
type state struct {
	// ID names the count of attempts.
	ID      string    `json:"id"`
	By      beginning `json:"by"`
	Session string    `json:"session,omitempty"`
	// Open means that the agent may be at work, so that a server which starts must not move the base.
	Open bool      `json:"open"`
	Used time.Time `json:"used"`

	// Base is frozen. It is "" if no beginning was seen and there is no commit.
	Base string `json:"base"`
	// Commit is where Base came from, if not from the worktree.
	Commit string `json:"commit,omitempty"`
	// Rev is the person's choice of a base, which has been resolved and is not resolved again.
	Rev string `json:"rev,omitempty"`
	// Head is the commit that was checked out when the work began.
	Head string `json:"head,omitempty"`

	// Start and Passed are digests: of the tree before the work, and of the last that passed.
	Start  string `json:"start"`
	Passed string `json:"passed,omitempty"`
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

// current returns the loop to work in. If no beginning was seen, its base is HEAD.
func (l *Loop) current(ctx context.Context, session string) (state, error) {
	return l.update(ctx, func(s *state) error {
		otherSession := session != "" && s.Session != "" && session != s.Session
		if s.ID == "" || !s.Open && session != "" && (otherSession || l.lapsed(s)) {
			*s = state{ID: rand.Text(), By: unseen, Session: session}
			if l.rev == "" && len(l.ws.Worktree.Git.Dirs()) > 0 {
				if err := l.rebase(ctx, s, "HEAD"); err != nil {
					return err
				}
			}
		}
		s.Open = true
		return l.applyRev(ctx, s)
	})
}

func (l *Loop) lapsed(s *state) bool { return l.ws.Now().Sub(s.Used) > lapse }

// begin replaces the loop with one whose base is the worktree, or the person's revision.
func (l *Loop) begin(ctx context.Context, s *state, by beginning) (err error) {
	if *s, err = l.atWorktree(ctx, by, ""); err != nil {
		return err
	}
	return l.applyRev(ctx, s)
}

func (l *Loop) atWorktree(ctx context.Context, by beginning, session string) (state, error) {
	tree, err := l.ws.Worktree.Snapshot(ctx)
	if err != nil {
		return state{}, err
	}
	base, err := l.pipeline.Freeze(ctx)
	return state{ID: rand.Text(), By: by, Session: session, Open: true, Base: base, Head: tree.Head, Start: tree.Digest()}, err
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

// record takes in an attempt that gave a verdict.
func (s *state) record(run *result.Run, onlyNew bool) {
	s.Failing = !run.OK && !OnlyOldErrors(run)
	if run.OK {
		s.Passed, s.Ended, s.LetGo = run.Git.After.Digest, "", ""
	}
	s.OldErrors = s.OldErrors || !onlyNew && !run.OK && slices.ContainsFunc(run.Problems, isOldError)
}

// OnlyOldErrors reports whether a run has errors, and the base has every one of them too.
func OnlyOldErrors(run *result.Run) bool {
	return slices.ContainsFunc(run.Problems, isOldError) && !slices.ContainsFunc(run.Problems, func(p result.Problem) bool {
		return p.Severity == result.SeverityError && !isOldError(p)
	})
}

func isOldError(p result.Problem) bool {
	return p.Severity == result.SeverityError && p.Baseline == result.BaselineExisting
}
