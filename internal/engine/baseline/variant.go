package baseline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	"example.com/verify/internal/engine"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// outcomes holds how stages ended, by name.
type outcomes map[string]cache.Outcome

// A variant is a set of sources other than the worktree's.
type variant struct {
	Side
	// what says, to a person, which it is.
	what string
	// sample tells runs of the same sources apart, when more than one is wanted.
	sample string
	// pause is how long to wait before a command runs on it.
	pause time.Duration
}

// outcomesOf returns how the named stages, and those that they need, end in a variant.
func (c *comparison) outcomesOf(ctx context.Context, v variant, names []string) (outcomes, error) {
	ended := outcomes{}
	if len(names) == 0 {
		return ended, nil
	}
	res, err := engine.Run(ctx, c.Session, engine.Job{
		Config: v.Config, Graph: v.Graph, Chosen: v.Graph.Closure(names...),
		Worktree: c.Now.Sources, Sources: v.Sources,
		Sample: v.sample, Reason: "run " + v.what, NoCache: c.NoCache,
		BeforeRound: func(stages []string) {
			c.Observer.Note(fmt.Sprintf("running %s %s", show.List(stages), v.what))
			select {
			case <-time.After(v.pause):
			case <-ctx.Done():
			}
		},
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, fmt.Errorf("cannot run the stages %s: %w", v.what, err)
	}
	for _, st := range res.Steps {
		if err := c.checkCouldRun(st); err != nil {
			return nil, fmt.Errorf("cannot run %s %s: %w", st.Name, v.what, err)
		}
		ended[st.Name] = st.Outcome
	}
	return ended, nil
}

// checkCouldRun tells a variant that cannot be run from one that does not build. A
// program that the change adds, or that a stage builds, is missing by the variant's own fault.
func (c *comparison) checkCouldRun(st *engine.Step) error {
	program := path.Join(st.Dir, st.Argv[0])
	_, ours := c.Now.Sources.Lookup(program)
	for _, stage := range c.Now.Graph.Stages {
		ours = ours || !stage.Fixes && runner.WriteGlobs(stage.Command).Match(program)
	}
	if code := st.Report.Code; !code.Unverified() || code == result.CodeExecutableNotFound && ours {
		return nil
	}
	return errors.New(st.Report.Message)
}
