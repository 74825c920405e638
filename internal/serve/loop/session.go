package loop

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"example.com/verify/internal/store"
	"example.com/verify/project"
)

const (
	mainFile         = "verify.hcl"
	keptSessions     = 500
	keptSessionBytes = 1 << 20
)

// OpenSession is [Open] for a hook. Each call of a hook seeks the project anew,
// by when the agent may have changed its folder, deleted verify.hcl or added
// another. So a session keeps to the root at which its work began.
func OpenSession(ctx context.Context, settings project.Settings, rev string, turn Turn) (*Loop, error) {
	l, err := Open(ctx, settings, rev)
	if err != nil {
		return nil, err
	}
	root, related := l.rootOfSession(turn.Session)
	if root != "" && !related && !turn.ProjectNamed {
		// Only the agent's folder is known. It may have gone there, or the session's ID may be in use again.
		settings.Root = root
		first, err := Open(ctx, settings, rev)
		if !l.ws.Worktree.Git.Exists() && !exists(filepath.Join(l.ws.Root, mainFile)) {
			return first, err
		} else if err == nil && first.isAtWork(turn.Session) {
			first.visited = l
			return first, nil
		}
	}
	if settings.Root = root; !related {
		settings.Root = l.rootAtHead(ctx)
	}
	if settings.Root == "" || settings.Root == l.ws.Root {
		return l, nil
	}
	return Open(ctx, settings, rev)
}

func (l *Loop) isAtWork(session string) bool {
	s, _ := l.states.Get("loop")
	s.forgetExpired(l.ws.Now())
	_, working := s.Working[session]
	return working
}

// sessions holds the root of each recent session, in a store that is no project's.
func (l *Loop) sessions() (store.Shelf[string], error) {
	common, err := store.Open(l.ws.StateDir, "", l.ws.Now)
	if err != nil {
		return store.Shelf[string]{}, err
	}
	return store.ShelfOf[string](common, "sessions"), nil
}

func sessionKey(session string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(session))) }

func (l *Loop) remember(session string) error {
	shelf, err := l.sessions()
	if err != nil || session == "" {
		return err
	}
	defer shelf.Trim(keptSessions, keptSessionBytes)
	return shelf.Put(sessionKey(session), l.ws.Root)
}

// rootOfSession returns "" for a session that is unknown. related is false if its root is quite another project's.
func (l *Loop) rootOfSession(session string) (root string, related bool) {
	shelf, err := l.sessions()
	if err != nil {
		return "", false
	}
	root, err = shelf.Get(sessionKey(session))
	if err != nil || !exists(root) {
		return "", false
	}
	worktree, ok := l.worktreeOf(root)
	return root, within(root, l.ws.Root) || within(l.ws.Root, root) || ok && worktree.Top != l.ws.Worktree.Git.Top
}

// rootAtHead returns a nearer root than the one found, whose verify.hcl has been deleted since HEAD.
func (l *Loop) rootAtHead(ctx context.Context) string {
	below, err := filepath.Rel(l.ws.Root, l.ws.Dir)
	if err != nil || below == "." {
		return ""
	}
	head, err := l.ws.Worktree.At(ctx, "HEAD")
	if err != nil {
		return ""
	}
	for dir := filepath.ToSlash(below); dir != "."; dir = path.Dir(dir) {
		if _, ok := head.Lookup(path.Join(dir, mainFile)); ok {
			return filepath.Join(l.ws.Root, dir)
		}
	}
	return ""
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func within(folder, name string) bool {
	rel, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(rel)
}
