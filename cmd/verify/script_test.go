package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/verify/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"verify": main})
}

// TestScripts runs the scripts that need no more than git and a shell. Each has
// $WORK for its project, $OUTSIDE for what is no part of that, and an empty home.
func TestScripts(t *testing.T) {
	t.Parallel()
	testenv.RestoreSignals()
	testscript.Run(t, scriptParams(t, "script", func(env *testscript.Env) error {
		env.Setenv("HOME", filepath.Join(env.Getenv("OUTSIDE"), "home"))
		return os.Mkdir(env.Getenv("HOME"), 0o755)
	}))
}

// TestRealTools runs the scripts that use real build tools, with the user's own
// toolchains and download caches. They fetch dependencies, so -short skips them.
func TestRealTools(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs real build tools")
	}
	t.Parallel()
	testscript.Run(t, scriptParams(t, "tools", func(env *testscript.Env) error {
		var inherited []string
		for _, entry := range os.Environ() {
			if !strings.HasPrefix(entry, "GIT") || strings.HasPrefix(entry, "GIT_SSL") {
				inherited = append(inherited, entry)
			}
		}
		env.Vars = append(inherited, env.Vars...)
		env.Setenv("HOME", os.Getenv("HOME"))
		return nil
	}))
}

func scriptParams(t *testing.T, folder string, setup func(*testscript.Env) error) testscript.Params {
	repo, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		Dir:                 filepath.Join("testdata", folder),
		Cmds:                scriptCommands(),
		RequireExplicitExec: true,
		Condition: func(name string) (bool, error) {
			if name != "root" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return os.Geteuid() == 0, nil
		},
		Setup: func(env *testscript.Env) error {
			outside := t.TempDir()
			env.Values[scriptT{}] = env.T()
			env.Values[stopNginx{}] = new(func())
			env.Vars = append(env.Vars,
				"REPO="+repo, "OUTSIDE="+outside, "TMPDIR="+outside,
				"VERIFY_STATE_DIR="+filepath.Join(outside, "state"),
				"VERIFY_BUILD_DIR="+filepath.Join(outside, "trees"),
				"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
				"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
			)
			return setup(env)
		},
	}
}
