// Package testproject opens a small project in a temporary folder, for the tests of the engine's parts. Start at [New].
package testproject

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/testenv"
	"example.com/verify/internal/workspace"
	"example.com/verify/project"
	"example.com/verify/result"
)

// A Project is a git repository with no commit, whose commands run at level none.
type Project struct {
	*workspace.Workspace
	Config *dsl.Config
	t      *testing.T
}

// New returns a project with that HCL, and those files by their paths.
func New(t *testing.T, hcl string, files map[string]string) Project {
	t.Helper()
	testenv.NeedPrograms(t, "git", "sh")
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	settings := project.Settings{
		Dir: t.TempDir(), Env: env, StateDir: t.TempDir(), BuildDir: t.TempDir(), Sandbox: result.LevelNone,
	}
	p := Project{t: t}
	git := exec.CommandContext(t.Context(), "git", "init", "-q")
	git.Dir, git.Env = settings.Dir, env
	p.Must(git.Run())
	var err error
	p.Workspace, err = workspace.Open(t.Context(), settings)
	p.Must(err)
	t.Cleanup(p.Sandbox.CloseIdleHelpers)
	p.Write("verify.hcl", hcl)
	for name, text := range files {
		p.Write(name, text)
	}
	p.Config, _, err = p.LoadConfig(t.Context(), p.LazySnapshot(t.Context()))
	p.Must(err)
	return p
}

// Must ends the test on an error.
func (p Project) Must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Write saves a file, with its folders.
func (p Project) Write(name, text string) {
	p.t.Helper()
	path := filepath.Join(p.Root, name)
	p.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	p.Must(os.WriteFile(path, []byte(text), 0o644))
}

// Read returns a file's text, or "" if it is missing.
func (p Project) Read(name string) string {
	data, _ := os.ReadFile(filepath.Join(p.Root, name))
	return string(data)
}

// Contents returns what a build tree would now hold.
func (p Project) Contents() *buildtree.Contents {
	p.t.Helper()
	snap, err := p.Worktree.Snapshot(p.t.Context())
	p.Must(err)
	stages := plan.NewGraph(p.Config.Stages).Stages
	return buildtree.Select(buildtree.Selection{Project: p.Root, Worktree: snap, Sources: snap, Stages: stages})
}
