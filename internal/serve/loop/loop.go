// Package loop keeps an agent's repair loop: the base that its work is held to,
// the count of its attempts, and how it ended. Start at [Open].
//
// A project has one loop. It is stored, so that the MCP server (server.go), the
// hooks (start.go, stop.go), verify repair (repair.go) and the person (review.go)
// all see the same one. When its base may move is decided in settle.go. The
// verdict is package pipeline's, and a client's formats are package clients'.
//
// The base stays until the work is settled: the tree is the base, or the last tree that passed, or the
// one whose review the person saw. Edits after such a stop are the person's, unless a session is at work,
// which it is from its prompt to its stop. So two agents in one worktree cannot take each other's
// unverified work into the base. A block that the client sends back as a prompt, and a subagent's prompt
// or message, move nothing. A stop whose beginning was not seen takes HEAD for its base, and another
// worktree starts from its merge base with the commit that the work began on.
package loop

import (
	"context"
	"fmt"
	"strings"
	"time"

	"example.com/verify/internal/store"
	"example.com/verify/internal/workspace"
	"example.com/verify/pipeline"
	"example.com/verify/project"
	"example.com/verify/reports"
	"example.com/verify/result"
)

// A Loop is one process's way into the stored loop. It is safe for concurrent use.
type Loop struct {
	ws       *workspace.Workspace
	pipeline *pipeline.Pipeline
	states   store.Shelf[state]
	// rev is the revision that the person chose as the base, or "".
	rev string
	// visited is the loop of another repository, in which a hook found a session that is at work in this one.
	visited *Loop
}

// Open finds the project, and neither begins nor moves its loop. A rev other
// than "" takes the worktree's place as the base.
func Open(ctx context.Context, settings project.Settings, rev string) (*Loop, error) {
	ws, err := workspace.Open(ctx, settings)
	if err != nil {
		return nil, err
	}
	settings.Root = ws.Root
	p, err := pipeline.Open(ctx, settings)
	if err != nil {
		return nil, err
	}
	return &Loop{ws: ws, pipeline: p, states: store.ShelfOf[state](ws.Store, "state"), rev: rev}, nil
}

// Workspace returns the loop's project.
func (l *Loop) Workspace() *workspace.Workspace { return l.ws }

// OpenSince returns when the work that is under way began, or the zero time if none is.
func (l *Loop) OpenSince() time.Time {
	if s, _ := l.states.Get("loop"); s.Open && !l.expired(&s) {
		return s.Began
	}
	return time.Time{}
}

// run verifies under the base of s, with what the person has accepted.
func (l *Loop) run(ctx context.Context, s state, opts pipeline.Options) (*result.Run, error) {
	if opts.Base = s.Base; s.Base == "" {
		opts.OnlyNew = false
	} else {
		opts.Accepted, opts.Since = s.Accepted, s.Began
	}
	run, err := l.pipeline.Run(ctx, opts)
	if err != nil {
		return nil, err
	}
	run.Git.Base = s.baseName()
	return run, nil
}

// verify runs, and stores the outcome. The stored loop is not locked
// meanwhile, so the outcome is kept only if its base still stands.
func (l *Loop) verify(ctx context.Context, s state, opts pipeline.Options) (*result.Run, error) {
	run, err := l.run(ctx, s, opts)
	if err != nil || run.Verdict == result.VerdictCancelled {
		return run, err
	}
	_, err = l.update(context.WithoutCancel(ctx), func(now *state) error {
		if now.Base == s.Base {
			now.record(run, opts.OnlyNew)
		}
		return nil
	})
	return run, err
}

// Exhausted says why the loop should make no attempt after this one, or returns "".
func Exhausted(run *result.Run) string {
	switch p := run.Progress; {
	case run.OK || p == nil:
		return ""
	case p.MaxAttempts == 0:
		return "attempts cannot be counted, since attempts/ in the state folder cannot be written " +
			"(mend it, or set VERIFY_STATE_DIR)"
	case p.Stalled:
		return "the same errors came back three attempts in a row"
	case p.Attempt >= p.MaxAttempts:
		return fmt.Sprintf("budget.attempts (%d) is spent", p.MaxAttempts)
	}
	return ""
}

// Brief renders a run for a model.
func Brief(run *result.Run) string {
	var text strings.Builder
	_ = reports.Write(&text, reports.Agent, run, reports.Options{}) // a known format, into memory
	return text.String()
}

// Digest identifies the worktree as it stands, as a report's git.after does.
func (l *Loop) Digest(ctx context.Context) (string, error) {
	tree, err := l.ws.Worktree.Snapshot(ctx)
	if err != nil {
		return "", err
	}
	return tree.Digest(), nil
}
