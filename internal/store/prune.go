package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/exec/sandbox/staging"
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
		total += sizeOf(dir)
		if (i >= keptRuns || total > keptBytes) && !s.isAlive(run.Name()) {
			_ = os.RemoveAll(dir)
		}
	}
}

// clearScratch removes the staging layers and copies of runs that were killed.
func (s *Store) clearScratch() {
	folders, _ := os.ReadDir(s.Path("scratch"))
	for _, folder := range folders {
		if run, _, _ := strings.Cut(folder.Name(), "."); !s.isAlive(run) {
			staging.Sweep(s.Path("scratch", folder.Name()))
		}
	}
}

// clearTemporaries removes what a kill left half written. Nothing says whose it is, so it must be old.
func (s *Store) clearTemporaries() {
	for dir, pattern := range map[string]string{s.dir: "*/*.tmp", s.Path("git"): "scratch-*", s.Path("..", ".."): "probe-*"} {
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		for _, name := range names {
			if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && s.now().Sub(info.ModTime()) > 24*time.Hour {
				_ = staging.Remove(filepath.Join(dir, name))
			}
		}
	}
}

func sizeOf(dir string) int64 {
	var total int64
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}
