package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"example.com/verify/internal/files"
)

const (
	// rootFile names the project that a store belongs to.
	rootFile = "root"
	// sweepEvery is how often a run looks for the stores of projects that are gone.
	sweepEvery = time.Hour
	// Such a store is kept for abandonedFor after its last run, since its disk may only be unplugged.
	abandonedFor = 14 * 24 * time.Hour
)

// SweepIsDue reports, about once an hour among all projects, that it is time to free abandoned state.
func (s *Store) SweepIsDue() bool {
	marker := s.Path("..", "swept")
	if info, err := os.Stat(marker); err == nil && s.now().Sub(info.ModTime()).Abs() < sweepEvery {
		return false
	}
	return os.WriteFile(marker, nil, privateFile) == nil && os.Chtimes(marker, time.Time{}, s.now()) == nil
}

// Sweep removes the stores of projects whose folders are gone.
func (s *Store) Sweep() {
	projects, _ := os.ReadDir(s.Path(".."))
	for _, project := range projects {
		dir := s.Path("..", project.Name())
		root, err := os.ReadFile(filepath.Join(dir, rootFile))
		if err != nil || !filepath.IsAbs(string(root)) {
			continue
		}
		_, err = os.Stat(string(root))
		if errors.Is(err, fs.ErrNotExist) && s.now().Sub(lastUsed(dir)) > abandonedFor {
			_ = files.RemoveAll(dir)
		}
	}
	s.sweepGroups()
}

func lastUsed(dir string) (latest time.Time) {
	for _, name := range []string{rootFile, "runs"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
	}
	return latest
}
