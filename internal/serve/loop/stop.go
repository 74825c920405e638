package loop

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/verify/internal/show"
	"example.com/verify/pipeline"
	"example.com/verify/result"
)

// Stop decides whether the agent may stop. Unless all is set, only new problems hold it back.
// If the agent has moved to another worktree or repository, both must pass.
func (l *Loop) Stop(ctx context.Context, turn Turn, all bool) (Decision, error) {
	if l.repairRuns(ctx) {
		const notice = "verify: not verified here, since `verify repair` is running and gives the verdict."
		return Decision{Notice: notice}, nil
	}
	s, err := l.beginStop(ctx, turn.Session)
	if err != nil {
		return Decision{}, err
	}
	other, err := l.Follow(ctx, turn.Cwd)
	if err != nil {
		return Decision{}, err
	}
	if other == l && l.visited != nil {
		other = l.visited
	}
	lastStop := turn.MaxBlocks > 0 && s.Working[turn.Session].Blocks >= turn.MaxBlocks
	var decision Decision
	if other != l {
		theirs, err := other.beginStop(ctx, turn.Session)
		if err == nil {
			decision, err = stop{Loop: other, state: theirs, turn: turn, all: all, last: lastStop}.decide(ctx)
		}
		if err != nil {
			return Decision{}, fmt.Errorf("in the worktree %s: %w", other.ws.Root, err)
		}
		decision = decision.in(other)
	}
	if decision.Block == "" {
		own, err := stop{Loop: l, state: s, turn: turn, all: all, last: lastStop}.decide(ctx)
		if err != nil {
			return Decision{}, err
		}
		decision = decision.and(own)
	}
	if decision.Block != "" {
		_, err = l.update(ctx, func(s *state) error {
			s.atWork(turn.Session, l.ws.Now())
			s.changeWorker(turn.Session, func(w *worker) { w.Blocks++ })
			return nil
		})
	}
	return decision, err
}

// A stop is an agent's wish to stop, as it concerns one worktree.
type stop struct {
	*Loop
	state state
	turn  Turn
	all   bool
	// last means that the client would ignore one more block.
	last bool
}

func (st stop) decide(ctx context.Context) (Decision, error) {
	tree, err := st.Digest(ctx)
	changed := tree != st.state.Start
	if err == nil && !changed {
		changed, err = st.pipeline.HasEditedDependencies(ctx, st.state.Began)
	}
	switch s := st.state; {
	case err != nil:
		return Decision{}, err
	case s.Ended != "" && (s.LetGo == "" || s.LetGo == tree):
		return st.giveUp(ctx, s.Ended, tree)
	case !changed:
		return Decision{}, st.allowStop(ctx, untouched, func(s *state) { s.Failing, s.Ended, s.LetGo = false, "", "" })
	case st.turn.Agents > 0:
		// Their edits are half made, and a block would set the agent to mend them.
		why := "it waits for " + show.Count(st.turn.Agents, "background task") + ", and is verified at the next stop"
		return NotVerified(why), st.allowStop(ctx, unsettled, nil)
	case s.Ended != "" && !st.turn.Retry:
		// The agent was set to work again.
		if st.state, err = st.update(ctx, func(s *state) error { s.restart(); return nil }); err != nil {
			return Decision{}, err
		}
	}
	count := st.state.count(!st.all)
	if st.turn.Commands > 0 {
		count += " background" // a failure may be the passing work of a command, and must not spend the budget
	}
	run, err := st.verify(ctx, st.state, pipeline.Options{FailFirst: true, Loop: count, OnlyNew: !st.all})
	if err != nil {
		return Decision{}, err
	}
	switch run.Verdict {
	case result.VerdictPassed:
		return st.onPass(ctx, run)
	case result.VerdictReview:
		return st.onReview(ctx, run)
	case result.VerdictFailed:
		return st.onFailure(ctx, run)
	case result.VerdictCancelled:
		return Decision{}, cmp.Or(context.Cause(ctx), context.Canceled)
	}
	return NotVerified(obstacle(run)), st.allowStop(ctx, unsettled, nil)
}

func (st stop) onPass(ctx context.Context, run *result.Run) (Decision, error) {
	decision, settled := Decision{Notice: warningsOf(run)}, passed
	if why := checkedNothing(run); why != "" {
		decision, settled = NotVerified(why).and(decision), unsettled
	} else if n := st.turn.Commands; n > 0 {
		decision = decision.and(Decision{Notice: "verify: with " + show.Count(n, "background task") +
			" still at work, later changes are not verified until the next stop."})
	}
	return decision, st.allowStop(ctx, settled, func(s *state) { s.Untold = "" })
}

// onReview has the agent look at its change once, and then leaves it to the person.
func (st stop) onReview(ctx context.Context, run *result.Run) (Decision, error) {
	ids := fingerprints(Waiting(run))
	unasked := slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(st.state.Asked, id) })
	if unasked && !st.state.Working[st.turn.Session].Asked && !st.last {
		_, err := st.update(ctx, func(s *state) error {
			s.Asked = ids
			s.changeWorker(st.turn.Session, func(w *worker) { w.Asked = true })
			return nil
		})
		return Decision{Block: blockMark + " once. " + reviewTask + Brief(run)}, err
	}
	decision := Decision{Notice: reviewNotice(run, !st.turn.Unattended && st.state.Rev == "")}
	decision = decision.and(Decision{Notice: warningsOf(run)})
	if st.turn.Unattended {
		return decision, st.allowStop(ctx, unsettled, nil)
	}
	return decision, st.allowStop(ctx, shown, func(s *state) { s.Shown = run.Git.After.Digest })
}

func (st stop) onFailure(ctx context.Context, run *result.Run) (Decision, error) {
	why := cmp.Or(Exhausted(run), st.state.Ended)
	if why == "" && st.last {
		why = fmt.Sprintf("the client would ignore another block, after %d in a row", st.turn.MaxBlocks)
	}
	if why != "" {
		decision, err := st.giveUp(ctx, why, run.Git.After.Digest)
		decision.Notice += " Last verdict: " + run.Summary + "."
		return decision, err
	}
	advice := "Mend the problems below, then finish. " +
		"If you cannot, call the report_blocked tool, or say plainly that the work is not verified."
	if !st.all && slices.ContainsFunc(run.Problems, isOldError) {
		advice += " Those marked existing were there before your work, " +
			"and matter only where they keep another stage from running."
	}
	attempt := fmt.Sprintf("attempt %d of %d", run.Progress.Attempt, run.Progress.MaxAttempts)
	return Decision{Block: fmt.Sprintf("%s (%s). %s\n\n%s", blockMark, attempt, advice, Brief(run))}, nil
}

// giveUp lets the agent stop with its work not verified.
func (st stop) giveUp(ctx context.Context, why, tree string) (Decision, error) {
	return NotVerified(why), st.allowStop(ctx, unsettled, func(s *state) {
		if st.turn.background() == 0 {
			s.Ended, s.LetGo, s.Failing = why, tree, true
		}
	})
}

// allowStop ends the session's turn. Its outcome, and change if that is not nil, count only if the
// base is still the one that the stop began with. A session with work in the background stays at work.
func (st stop) allowStop(ctx context.Context, outcome settlement, change func(*state)) error {
	_, err := st.update(ctx, func(now *state) error {
		delete(now.Working, st.turn.Session)
		if now.Base == st.state.Base {
			if now.Settled = outcome; change != nil {
				change(now)
			}
		}
		// Where a server began the loop, no prompt will tell us that the agent is at work again.
		now.Open = now.By == byServer || len(now.Working) > 0
		if st.turn.background() > 0 {
			now.atWork(st.turn.Session, st.ws.Now())
		}
		return nil
	})
	return err
}
