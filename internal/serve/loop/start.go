package loop

import (
	"context"
	"crypto/rand"
	"strings"
)

// Start hears of a prompt. If it is the person's and the last work is settled, the
// worktree becomes the base. If not, the decision tells what is still open.
func (l *Loop) Start(ctx context.Context, turn Turn) (Decision, error) {
	if l.visited != nil && turn.Prompt != "" && !turn.Relayed && !strings.Contains(turn.Prompt, blockMark) {
		return l.visited.Start(ctx, turn) // the session has been taken up in another repository
	}
	// The other worktree comes first, since its base derives from ours as it stood.
	other, err := l.Follow(ctx, turn.Cwd)
	if err != nil {
		return Decision{}, err
	}
	var decision Decision
	if other != l {
		if decision, err = other.start(ctx, turn); err != nil {
			return Decision{}, err
		}
	}
	own, err := l.start(ctx, turn)
	if err != nil {
		return Decision{}, err
	}
	return decision.in(other).and(own), l.remember(turn.Session)
}

func (l *Loop) start(ctx context.Context, turn Turn) (decision Decision, err error) {
	_, err = l.update(ctx, func(s *state) error {
		if l.underRepair(ctx) {
			return nil
		}
		ourOwn := strings.Contains(turn.Prompt, blockMark) || turn.Prompt == "" && s.Open && s.Failing
		if !ourOwn && !turn.Relayed {
			if decision, err = l.takePrompt(ctx, s, turn.Session); err != nil {
				return err
			}
			delete(s.Working, turn.Session) // its count of blocks starts again
		}
		if s.ID != "" {
			s.atWork(turn.Session, l.ws.Now())
		}
		return nil
	})
	return decision, err
}

func (l *Loop) takePrompt(ctx context.Context, s *state, session string) (Decision, error) {
	tree, err := l.Digest(ctx)
	if err != nil {
		return Decision{}, err
	}
	last := *s
	if !s.mayMove(tree, untouched, passed, shown) {
		// Work that was given up stays so until the tree changes, so that the person can ask about it in peace.
		if s.ID, s.Session = rand.Text(), session; s.LetGo != tree {
			s.restart()
		}
		return Decision{Notice: "verify: " + last.stillOpen()}, l.applyRev(ctx, s)
	}
	if err := l.begin(ctx, s, byPrompt, session); err != nil {
		return Decision{}, err
	}
	if len(last.Working) > 0 || last.ID != "" && last.Settled == unsettled && last.Passed != tree {
		s.Began = last.Began // an agent may have edited installed dependencies, which are not in the tree
	}
	if last.Rev != "" && (last.Session == "" && last.Open || last.Session != "" && last.Session == session) {
		s.Rev, s.Base, s.Commit, s.Accepted, s.Asked = last.Rev, last.Base, last.Commit, last.Accepted, last.Asked
	}
	return Decision{Notice: last.Untold}, l.applyRev(ctx, s)
}
