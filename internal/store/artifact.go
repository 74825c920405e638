package store

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/files"
	"example.com/verify/internal/usage"
)

const scheme = "artifact://"

// fileOf names an artifact's file. A run has no folders, which are dear to make and to remove.
func fileOf(name string) string { return strings.ReplaceAll(name, "/", ".") }

// OpenArtifact opens the artifact that a result named.
func (s *Store) OpenArtifact(uri string) (*os.File, error) {
	name, ok := strings.CutPrefix(uri, scheme)
	if !ok || !fs.ValidPath(name) {
		const example = scheme + "RUN/commands/1/stdout.log"
		return nil, usage.Errorf("%q is not an artifact; give one of a result's artifactUris, such as %s", uri, example)
	}
	run, name, _ := strings.Cut(name, "/")
	file, err := os.OpenInRoot(s.Path("runs"), filepath.Join(run, fileOf(name)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, usage.Errorf("this project has no artifact %q; old runs are pruned, so run the command again", uri)
	}
	if err != nil {
		return nil, fmt.Errorf("open %q: %w", uri, err)
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, usage.Errorf("%q is not a file; give one of a result's artifactUris", uri)
	}
	return file, nil
}

// LatestArtifacts yields the artifact of a name from each of the latest runs that has one, the newest first.
func (s *Store) LatestArtifacts(name string, runs int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		all, _ := os.ReadDir(s.Path("runs"))
		for _, run := range slices.Backward(all[max(0, len(all)-runs):]) {
			if data, err := files.ReadRegular(s.Path("runs", run.Name(), fileOf(name))); err == nil && !yield(data) {
				return
			}
		}
	}
}
