// Package loop keeps an agent's repair loop: the base that its work is held to,
// the count of its attempts, and how it ended. Start at [Open].
//
// A project has one loop. It is stored, so that the MCP server (server.go), the
// hooks (hooks.go) and verify repair (repair.go) all see the same one. The
// verdict is package pipeline's, and a client's formats are package clients'.
package loop

import (
	"cmp"
	"context"
	"fmt"
	"strings"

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

// Accept makes the worktree the base. It is for a person to call.
func (l *Loop) Accept(ctx context.Context) error {
	_, err := l.update(ctx, func(s *state) error {
		next, err := l.atWorktree(ctx, cmp.Or(s.By, byAccept), s.Session)
		next.Open, next.Rev = s.Open, s.Rev
		*s = next
		return err
	})
	return err
}

// verify makes one attempt, under the base of s. The stored loop is not locked
// meanwhile, so what it learns is kept only if that loop still stands.
func (l *Loop) verify(ctx context.Context, s state, opts pipeline.Options) (*result.Run, error) {
	opts.Base, opts.OnlyNew = s.Base, opts.OnlyNew && s.Base != ""
	run, err := l.pipeline.Run(ctx, opts)
	if err != nil {
		return nil, err
	}
	run.Git.Base = s.baseName()
	if run.Progress == nil {
		return run, nil
	}
	_, err = l.update(context.WithoutCancel(ctx), func(now *state) error {
		if now.ID == s.ID {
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
		return "attempts cannot be counted, since attempts/ in the state folder cannot be written (mend it, or set VERIFY_STATE_DIR)"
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
