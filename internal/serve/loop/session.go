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
	if settings.Root = l.rootOfSession(turn); settings.Root == "" {
		settings.Root = l.rootAtHead(ctx)
	}
	if settings.Root == "" || settings.Root == l.ws.Root {
		return l, nil
	}
	return Open(ctx, settings, rev)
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

// rootOfSession returns "" for a session that is unknown, or that has moved to quite another project.
func (l *Loop) rootOfSession(turn Turn) string {
	shelf, err := l.sessions()
	if err != nil {
		return ""
	}
	root, err := shelf.Get(sessionKey(turn.Session))
	if err != nil || !exists(root) {
		return ""
	}
	worktree, ok := l.worktreeOf(root)
	related := within(root, l.ws.Root) || within(l.ws.Root, root) || ok && worktree.Top != l.ws.Worktree.Git.Top
	if !related && (turn.ProjectNamed || exists(filepath.Join(l.ws.Root, mainFile))) {
		return ""
	}
	return root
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
