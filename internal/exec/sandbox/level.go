package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/verify/internal/files"
	"example.com/verify/result"
)

// A choice is the level to use, if any, and why those tried before it failed.
type choice struct {
	level    result.Level
	refusals []refusal
}

type refusal struct {
	level result.Level
	cause error
}

// Level returns the level asked for or, if none was, the strongest that sets
// up. That is never [result.LevelNone]. Its error wraps [ErrUnavailable],
// unless it is that of the context.
func (s *Sandbox) Level(ctx context.Context) (result.Level, error) {
	c, err := s.choose(ctx)
	if err != nil {
		return "", err
	}
	if c.level == "" {
		return "", unavailable(c.refusals...)
	}
	return c.level, nil
}

func unavailable(refusals ...refusal) error {
	var causes []string
	for _, r := range refusals {
		causes = append(causes, fmt.Sprintf("%s: %v", r.level, r.cause))
	}
	if len(causes) == 0 {
		causes = []string{"there is none for " + runtime.GOOS}
	}
	const advice = "see `verify doctor`, or run unconfined with `--sandbox none`"
	return fmt.Errorf("%w (%s); %s", ErrUnavailable, strings.Join(causes, "; "), advice)
}

func (s *Sandbox) choose(ctx context.Context) (*choice, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.chosen != nil {
		return s.chosen, nil
	}
	candidates := levels()
	if s.asked != "" {
		candidates = []result.Level{s.asked}
	}
	c := &choice{}
	for _, level := range candidates {
		err := s.available(ctx, level)
		if err == nil {
			c.level = level
			break
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		c.refusals = append(c.refusals, refusal{level, err})
	}
	s.chosen = c
	return c, nil
}

func (s *Sandbox) available(ctx context.Context, level result.Level) error {
	switch {
	case level == result.LevelNone:
		return nil
	case !slices.Contains(levels(), level):
		return fmt.Errorf("there is no such level on %s", runtime.GOOS)
	case level != result.LevelNamespaces:
		return s.probe(ctx, level)
	}
	// Only the strongest level is remembered. That spares a probe, and can
	// weaken nothing: each command's own set-up must still succeed.
	now := circumstances()
	if then, err := os.ReadFile(s.memo()); err == nil && string(then) == now {
		return nil
	}
	if err := s.probe(ctx, level); err != nil {
		return err
	}
	_ = os.WriteFile(s.memo(), []byte(now), 0o600) // Without it, or with half of it, we probe again.
	return nil
}

// memo names the file that says in which circumstances namespaces last set up.
func (s *Sandbox) memo() string {
	if s.host.StateDir == "" {
		return ""
	}
	return filepath.Join(s.host.StateDir, "namespaces-probed")
}

// forget makes the next choice probe for itself.
func (s *Sandbox) forget() { _ = os.Remove(s.memo()) }

// probe does the whole set-up for an empty project, and runs nothing.
func (s *Sandbox) probe(ctx context.Context, level result.Level) error {
	parent := s.host.StateDir
	if os.MkdirAll(parent, 0o700) != nil {
		parent = s.temporaryFolder()
	}
	dir, err := os.MkdirTemp(parent, "probe-")
	if err != nil {
		return err
	}
	defer files.RemoveAll(dir) //nolint:errcheck // it holds nothing that a command wrote
	root, scratch := filepath.Join(realPath(dir), "project"), filepath.Join(realPath(dir), "scratch")
	if err := makeFolders(root, scratch); err != nil {
		return err
	}
	exit, err := s.runAt(ctx, level, Spec{Root: root, Dir: root, Scratch: scratch, ReadOnly: true})
	if err != nil {
		return err
	}
	if exit.Release(); exit.Code != 0 {
		return fmt.Errorf("a trial ended with status %d", exit.Code)
	}
	return nil
}
