package runner_test

import (
	"io/fs"
	"testing"

	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/store"
	"example.com/verify/internal/testenv/testproject"
	"example.com/verify/result"
)

const config = `stage "script" {
  command = ["sh", "script.sh"]
  writes  = ["src/**"]
  outputs = ["out/**"]
  timeout = "3s"
}`

// run runs a script in a build tree, and returns the project and that tree's files.
func run(t *testing.T, script string, mode runner.Mode) (runner.Result, testproject.Project, fs.FS) {
	files := map[string]string{"script.sh": script, "src/a": "old", "src/b": "old", "notes": "mine"}
	p := testproject.New(t, config, files)
	journal, err := p.Store.Begin()
	p.Must(err)
	t.Cleanup(journal.End)
	tree, err := p.Pool.Open(t.Context(), buildtree.Options{Purpose: buildtree.ForStages, Worktree: p.Worktree})
	p.Must(err)
	t.Cleanup(func() { p.Must(tree.Close()) })
	command := p.Config.Stages[0].Command
	stage := buildtree.Stage{Name: "script", Outputs: command.Outputs}
	p.Must(tree.Sync(t.Context(), p.Contents(), []buildtree.Stage{stage}))
	job := runner.Job{Command: command, Tree: tree, Stage: stage, Mode: mode}
	return runner.New(p.RunnerOptions(p.Config, store.BySystem, journal)).Run(t.Context(), job), p, tree.FS()
}

func TestWhatBecomesOfAWrite(t *testing.T) {
	const edit = "printf new > src/a; "
	for name, c := range map[string]struct {
		script string
		mode   runner.Mode
		code   result.Code
		want   string
	}{
		"a write is exported":                {edit, runner.Build, "", "new"},
		"not after a timeout":                {edit + "sleep 60", runner.Build, result.CodeTimeout, "old"},
		"nor after a failure":                {": > src/a; exit 2", runner.Build, result.CodeExitNonzero, "old"},
		"an undeclared edit is undone":       {"echo lost > notes", runner.Build, result.CodeWorkspaceMutated, "old"},
		"an undeclared deletion is undone":   {"rm notes", runner.Build, result.CodeWorkspaceMutated, "old"},
		"a formatter's edit is a suggestion": {edit, runner.Suggest, result.CodeProblemsReported, "old"},
		"unless it is to fix":                {edit, runner.Fix, "", "new"},
		"but not if it crashed":              {edit + ": > src/b; exit 101", runner.Fix, result.CodeExitNonzero, "old"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			res, p, tree := run(t, c.script, c.mode)
			if res.Code != c.code {
				t.Errorf("the code is %q, want %q: %s", res.Code, c.code, res.Message)
			}
			if got := p.Read("src/a") + p.Read("src/b") + p.Read("notes"); got != c.want+"oldmine" {
				t.Errorf("the project holds %q", got)
			}
			if notes, _ := fs.ReadFile(tree, "notes"); string(notes) != "mine" {
				t.Errorf("later stages would find %q in notes", notes)
			}
		})
	}
}

func TestOutputsStayInTheTree(t *testing.T) {
	res, p, tree := run(t, "mkdir out; printf built > out/app", runner.Build)
	if app, _ := fs.ReadFile(tree, "out/app"); !res.OK || string(app) != "built" || p.Read("out/app") != "" {
		t.Errorf("%s; the tree has %q, and the project %q", res.Message, app, p.Read("out/app"))
	}
}
