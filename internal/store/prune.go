package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/files"
)

const (
	keptRuns  = 200
	keptBytes = 1 << 30

	// Sizing every run is too slow to do each time. It waits until there are
	// this many runs too many, or the run that just ended is large.
	pruneSlack = 20
	largeRun   = 1 << 20
)

func (s *Store) pruneIfMany() {
	if runs, _ := os.ReadDir(s.Path("runs")); len(runs) >= keptRuns+pruneSlack {
		s.prune()
	}
}

// prune removes the oldest runs beyond keptRuns and keptBytes, never a live one.
func (s *Store) prune() {
	runs, _ := os.ReadDir(s.Path("runs"))
	s.clearTemporaries()
	slices.Reverse(runs)
	var total int64
	for i, run := range runs {
		dir := s.Path("runs", run.Name())
		total += files.Size(dir)
		if (i >= keptRuns || total > keptBytes) && !s.isAlive(run.Name()) {
			_ = os.RemoveAll(dir)
		}
	}
}

// clearScratch removes the scratch folders of runs that were killed.
func (s *Store) clearScratch() {
	folders, _ := os.ReadDir(s.Path("scratch"))
	for _, folder := range folders {
		if run, _, _ := strings.Cut(folder.Name(), "."); !s.isAlive(run) {
			files.Sweep(s.Path("scratch", folder.Name()))
		}
	}
}

// clearTemporaries removes what a kill left half written. Nothing says whose it is, so it must be old.
func (s *Store) clearTemporaries() {
	for dir, pattern := range map[string]string{s.dir: "*/*.tmp", s.Path("..", ".."): "probe-*"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			path := filepath.Join(dir, name)
			if info, err := os.Lstat(path); err == nil && s.now().Sub(info.ModTime()) > 24*time.Hour {
				_ = files.RemoveAll(path)
			}
		}
	}
}
