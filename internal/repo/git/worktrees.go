package git

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/verify/internal/files"
)

// A Worktree is one of the checkouts that share a repository.
type Worktree struct {
	// Top has no links in it.
	Top string
	// Added is when `git worktree add` made it, and zero for the main worktree.
	Added time.Time
}

// Worktrees lists the repository's worktrees that still exist, this one included.
// It reads the files of gitrepository-layout(5), since no command tells their age.
func (l Location) Worktrees() []Worktree {
	if !l.Exists() {
		return nil
	}
	var found []Worktree
	add := func(dotGit string, added time.Time) {
		if top, err := filepath.EvalSymlinks(filepath.Dir(dotGit)); err == nil && HasDotGit(top) {
			found = append(found, Worktree{Top: top, Added: added})
		}
	}
	if l.GitDir == l.CommonDir {
		found = append(found, Worktree{Top: l.Top})
	} else if filepath.Base(l.CommonDir) == ".git" {
		add(l.CommonDir, time.Time{})
	}
	entries, _ := os.ReadDir(filepath.Join(l.CommonDir, "worktrees"))
	for _, entry := range entries {
		dir := filepath.Join(l.CommonDir, "worktrees", entry.Name())
		dotGit, readErr := files.ReadRegular(filepath.Join(dir, "gitdir"))
		if info, err := os.Stat(filepath.Join(dir, "commondir")); err == nil && readErr == nil {
			add(resolve(dir, strings.TrimRight(string(dotGit), "\r\n")), info.ModTime())
		}
	}
	return found
}
