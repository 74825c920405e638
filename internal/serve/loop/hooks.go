package loop

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"example.com/verify/pipeline"
	"example.com/verify/result"
)

// blockMark opens every block. Some clients send a block back as the next
// prompt, and this is how it is told from one of the person's.
const blockMark = "verify blocked this stop"

// A Turn is what a client says of the moment at which it calls a hook.
type Turn struct {
	// Session is the client's name for the conversation, or "".
	Session string
	// Prompt is given at the start.
	Prompt string
	// Retry means that a hook has already kept the agent from stopping in this turn.
	Retry bool
}

// A Decision is a hook's answer. Its zero value lets the client go on in silence.
type Decision struct {
	// Block keeps the agent at work, and is what it is told.
	Block string
	// Notice is for the person.
	Notice string
}

// NotVerified lets the agent stop, and tells the person why that proves nothing.
func NotVerified(why string) Decision {
	return Decision{Notice: "verify: this work is NOT verified: " + strings.TrimSuffix(why, ".") + ". `verify run` shows how it stands."}
}

// Start begins a loop at a prompt, if the prompt is the person's.
func (l *Loop) Start(ctx context.Context, turn Turn) (Decision, error) {
	var decision Decision
	_, err := l.update(ctx, func(s *state) (err error) {
		ourOwn := strings.Contains(turn.Prompt, blockMark) || turn.Prompt == "" && s.Open && s.Failing
		if ourOwn || l.underRepair(ctx) {
			return nil
		}
		last := *s
		if *s, err = l.atWorktree(ctx, byPrompt, turn.Session); err != nil {
			return err
		}
		if last.Rev != "" && (last.Session == "" && last.Open || last.Session != "" && last.Session == turn.Session) {
			s.Rev, s.Base, s.Commit = last.Rev, last.Base, last.Commit
		}
		if (last.Failing || last.Ended != "") && s.Rev == "" && l.rev == "" && s.Start != last.Start {
			decision.Notice = "verify: the last work was NOT verified. It is now part of the base, so its problems count as old ones; `verify run` shows them."
		}
		return l.applyRev(ctx, s)
	})
	if err != nil {
		return Decision{}, err
	}
	return decision, l.remember(turn.Session)
}

// Stop decides whether the agent may stop. Unless all is set, only new problems hold it back.
func (l *Loop) Stop(ctx context.Context, turn Turn, all bool) (Decision, error) {
	if l.repairRuns(ctx) {
		return Decision{Notice: "verify: not verified here, since `verify repair` is running and gives the verdict."}, nil
	}
	s, err := l.current(ctx, turn.Session)
	if err != nil {
		return Decision{}, err
	}
	tree, err := l.Digest(ctx)
	switch {
	case err != nil:
		return Decision{}, err
	case s.Ended != "" && (s.LetGo == "" || s.LetGo == tree):
		return l.letGo(ctx, s, s.Ended, tree)
	case tree == s.Start:
		return l.letGo(ctx, s, "", tree)
	case s.Ended != "" && !turn.Retry:
		// The agent was set to work again, though no prompt was seen.
		s, err = l.update(ctx, func(s *state) error {
			s.ID, s.Ended, s.LetGo = rand.Text(), "", ""
			return nil
		})
		if err != nil {
			return Decision{}, err
		}
	}
	run, err := l.verify(ctx, s, pipeline.Options{Loop: s.count(!all), OnlyNew: !all})
	if err != nil {
		return Decision{}, err
	}
	return l.decide(ctx, s, run, all)
}

func (l *Loop) decide(ctx context.Context, s state, run *result.Run, all bool) (Decision, error) {
	switch why := cmp.Or(Exhausted(run), s.Ended); {
	case run.OK:
		decision, err := l.letGo(ctx, s, "", "")
		if i := slices.IndexFunc(run.Stages, func(stage result.Stage) bool { return checkedNothing(run, stage) }); i >= 0 {
			decision = NotVerified(run.Stages[i].Name + " fails as it did before the work began, and gets no further")
		}
		return decision, err
	case run.Verdict == result.VerdictCancelled:
		return Decision{}, cmp.Or(context.Cause(ctx), context.Canceled)
	case run.Verdict != result.VerdictFailed:
		return NotVerified(obstacle(run)), nil
	case why != "":
		decision, err := l.letGo(ctx, s, why, run.Git.After.Digest)
		decision.Notice += " Last verdict: " + run.Summary + "."
		return decision, err
	}
	advice := "Mend the problems below, then finish. If you cannot, call the report_blocked tool, or say plainly that the work is not verified."
	if !all && slices.ContainsFunc(run.Problems, isOldError) {
		advice += " Those marked existing were there before your work, and matter only where they keep another stage from running."
	}
	return Decision{Block: fmt.Sprintf("%s (attempt %d of %d). %s\n\n%s", blockMark, run.Progress.Attempt, run.Progress.MaxAttempts, advice, Brief(run))}, nil
}

// checkedNothing reports whether a stage is excused for an old fault that stops it before its tests.
func checkedNothing(run *result.Run, stage result.Stage) bool {
	return stage.Excused && (stage.Tests == nil || stage.Tests.Passed == 0) && slices.ContainsFunc(run.Problems, func(p result.Problem) bool {
		return p.Stage == stage.Name && isOldError(p) && (p.Category == result.CategoryBuild || p.Category == result.CategoryTest && p.TestName == "")
	})
}

// letGo lets the agent stop: as not verified, if there is a why.
func (l *Loop) letGo(ctx context.Context, s state, why, tree string) (Decision, error) {
	_, err := l.update(ctx, func(now *state) error {
		if now.ID == s.ID {
			// Where a server began the loop, no prompt will tell us that the agent is at work again.
			now.Open = now.By == byServer
			now.Ended, now.LetGo, now.Failing = why, tree, why != ""
		}
		return nil
	})
	if why == "" {
		return Decision{}, err
	}
	return NotVerified(why), err
}

// obstacle says what kept a run from giving a verdict.
func obstacle(run *result.Run) string {
	if i := slices.IndexFunc(run.Stages, func(s result.Stage) bool { return s.Code.Unverified() }); i >= 0 {
		return run.Summary + ": " + run.Stages[i].Message
	}
	if i := slices.IndexFunc(run.Problems, func(p result.Problem) bool { return result.Code(p.Kind).Unverified() }); i >= 0 {
		return run.Summary + ": " + run.Problems[i].Message
	}
	return run.Summary
}
