//go:build unix

package pipeline_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"example.com/verify/internal/files"
	"example.com/verify/pipeline"
	"example.com/verify/project"
	"example.com/verify/result"
)

// A machine is a home folder with a project in it.
type machine struct {
	t          *testing.T
	home, root string
	level      result.Level
}

func newMachine(t *testing.T, level result.Level) *machine {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = files.RemoveAll(home) })
	return &machine{t: t, home: home, root: filepath.Join(home, "shop"), level: level}
}

// write makes a file, by its path from the project's root.
func (m *machine) write(name, text string) {
	m.t.Helper()
	path := filepath.Join(m.root, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		m.t.Fatal(err)
	}
}

// run runs every stage afresh.
func (m *machine) run(env ...string) *result.Run {
	m.t.Helper()
	checks, err := pipeline.Open(m.t.Context(), project.Settings{
		Dir: m.root, StateDir: filepath.Join(m.home, "state"), BuildDir: filepath.Join(m.home, "trees"),
		Sandbox: m.level,
		Env:     append([]string{"HOME=" + m.home, "PATH=/usr/bin:/bin"}, env...),
	})
	if err != nil {
		m.t.Fatal(err)
	}
	run, err := checks.Run(m.t.Context(), pipeline.Options{NoCache: true})
	if err != nil {
		m.t.Fatal(err)
	}
	return run
}
