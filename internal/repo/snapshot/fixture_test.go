package snapshot

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/verify/internal/testenv"
)

// A fixture is a folder in which a test runs shell scripts and real git.
type fixture struct {
	testing.TB
	dir, state string
	env        []string
}

// committed is the script for a small repository with one commit.
const committed = `git init -q .; mkdir src; echo one >src/a.txt; echo two >b.txt
printf 'build/\n*.log\n' >.gitignore; git add .; git commit -qm first
`

func newFixture(t testing.TB, script string) *fixture {
	t.Helper()
	testenv.NeedPrograms(t, "git", "sh")
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	f := &fixture{TB: t, dir: filepath.Join(base, "project"), state: filepath.Join(base, "state")}
	f.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + base, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + base,
	}
	must(t, os.Mkdir(f.dir, 0o755))
	must(t, os.WriteFile(filepath.Join(base, ".gitconfig"), []byte(
		"[user]\nname=Test\nemail=test@example.com\n[init]\ndefaultBranch=main\n"+
			"[protocol \"file\"]\nallow=always\n[gc]\nauto=0\n[maintenance]\nauto=false\n"), 0o600))
	f.sh(script)
	return f
}

func (f *fixture) sh(script string) string {
	f.Helper()
	var stderr strings.Builder
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env, cmd.Stderr = f.dir, f.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		f.Fatalf("%s: %v\n%s%s", script, err, out, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// open opens the project at a path from the fixture's folder.
func (f *fixture) open(root string, env ...string) *Worktree {
	f.Helper()
	r, err := Open(f.Context(), filepath.Join(f.dir, root), Options{Env: append(env, f.env...), Dir: f.state})
	must(f, err)
	return r
}

func (f *fixture) snapshot(r *Worktree) *Snapshot {
	f.Helper()
	s, err := r.Snapshot(f.Context())
	must(f, err)
	return s
}

// settled takes a snapshot late enough for the next one to rely on its stamps.
func (f *fixture) settled(r *Worktree) *Snapshot {
	f.Helper()
	time.Sleep(30 * time.Millisecond)
	return f.snapshot(r)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func paths(s *Snapshot) string {
	var list []string
	for _, f := range s.Files() {
		list = append(list, f.Path)
	}
	return strings.Join(list, " ")
}

func changes(before, after *Snapshot) string {
	var list []string
	for _, c := range Diff(before, after) {
		list = append(list, string(c.Kind)+" "+c.Path)
	}
	return strings.Join(list, ", ")
}
