// Package git asks the git program about a repository: where it is, what it tracks and
// ignores, and what its commits hold. Start at [NewClient] and [Client.Describe].
//
// It stores nothing in .git and runs no hook. Whether a file changed is left to package snapshot.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/verify/internal/environ"
)

// A Client starts the git program. Its methods that return a Client leave the
// receiver as it was.
type Client struct {
	program string
	dir     string
	env     []string
}

// NewClient finds git on the PATH of env.
func NewClient(env []string) (Client, error) {
	program, err := lookPath(environ.Get(env, "PATH"))
	if err != nil {
		return Client{}, fmt.Errorf("git is needed to see what changes; install it, or add it to PATH: %w", err)
	}
	g := Client{program: program, env: slices.DeleteFunc(slices.Clone(env), redirectsGit)}
	return g.With(
		"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_FLUSH=1",
		// Either would let a local edit rewrite history.
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE="+filepath.Join(os.DevNull, "none"),
	), nil
}

func lookPath(path string) (string, error) {
	if path == "" {
		return exec.LookPath("git")
	}
	for _, dir := range filepath.SplitList(path) {
		// A relative entry could name a program of the project's.
		if program, err := exec.LookPath(filepath.Join(dir, "git")); err == nil && filepath.IsAbs(dir) {
			return program, nil
		}
	}
	return "", exec.ErrNotFound
}

// redirectsGit reports whether a variable would turn git to another repository
// or index, as those that a hook inherits do, or change how it reads a path.
func redirectsGit(variable string) bool {
	switch name, _, _ := strings.Cut(variable, "="); name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE",
		"GIT_PREFIX", "GIT_INTERNAL_SUPER_PREFIX", "GIT_NAMESPACE", "GIT_CONFIG", "GIT_SHALLOW_FILE",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_ATTR_SOURCE",
		"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS":
		return true
	}
	return false
}

// With returns a client with more variables.
func (g Client) With(variables ...string) Client {
	g.env = slices.Concat(g.env, variables)
	return g
}

// In returns a client that works in a folder.
func (g Client) In(dir string) Client {
	g.dir = dir
	return g
}

func (g Client) command(ctx context.Context, args ...string) *exec.Cmd {
	quiet := []string{"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, g.program, append(quiet, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = g.dir, g.env, 10*time.Second
	return cmd
}

// Run runs git, and returns its output.
func (g Client) Run(ctx context.Context, args ...string) (string, error) {
	return g.RunWithInput(ctx, "", args...)
}

// RunWithInput runs git with the given standard input, and returns its output.
func (g Client) RunWithInput(ctx context.Context, input string, args ...string) (string, error) {
	var stdout strings.Builder
	var stderr bytes.Buffer
	cmd := g.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	if err := cmd.Run(); err != nil {
		for args[0] == "-c" {
			args = args[2:]
		}
		return "", commandError(ctx, args[0], err, &stderr)
	}
	return stdout.String(), nil
}

func commandError(ctx context.Context, subcommand string, err error, stderr *bytes.Buffer) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("git %s: %s (%w)", subcommand, strings.Join(strings.Fields(stderr.String()), " "), err)
}

// answeredNo reports whether git answered a question with "no", and did not fail.
func answeredNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// Records yields the NUL-terminated records of git's output.
func Records(out string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for out != "" {
			var record string
			record, out, _ = strings.Cut(out, "\x00")
			if !yield(record) {
				return
			}
		}
	}
}

// Quote writes a path in the C style that git reads.
func Quote(path string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(path) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}

// Program returns the path of git.
func (g Client) Program() string { return g.program }

// Settings identifies the program, and the variables that choose its configuration.
func (g Client) Settings() string {
	settings := []string{g.program}
	for _, variable := range g.env {
		for _, prefix := range []string{"GIT_CONFIG", "HOME=", "XDG_CONFIG_HOME="} {
			if strings.HasPrefix(variable, prefix) {
				settings = append(settings, variable)
			}
		}
	}
	return fmt.Sprintf("%q", settings)
}
