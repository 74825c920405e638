package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/testenv"
)

// TestManualCommands follows each page as a reader would, in a fresh copy of examples/shop:
//
//   - An hcl block that starts with "# NAME.hcl" is saved under that name.
//   - In a console block, each line that starts with "$ " is run, and must print the lines below it.
//     Times and IDs may differ, and "..." stands for any text.
//   - An sh block must succeed.
//   - A block that names examples/shop starts in the clone.
//   - A block that follows "<!-- not run: REASON -->" is left out.
func TestManualCommands(t *testing.T) {
	t.Parallel()
	testenv.NeedPrograms(t, "python3", "sh")
	host := sandbox.Host{Env: os.Environ(), StateDir: t.TempDir()}
	if _, err := sandbox.New("", host).Level(t.Context()); err != nil {
		testenv.Missing(t, "there is no sandbox: %v", err)
	}
	for _, p := range readManual(t) {
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			t.Parallel()
			session := newShellSession(t)
			for _, block := range p.blocks {
				session.follow(block)
			}
		})
	}
}

// copyExample is how docs/getting-started.md makes the project that every page uses.
const copyExample = `cp -R examples/shop ~/shop
cd ~/shop
git init -q -b main && git add . && git commit -q -m "First commit"
`

// sandboxLine is the line of a report that differs from one machine to the next.
var sandboxLine = regexp.MustCompile(`(?m)^sandbox: .*\n`)

// A shellSession runs the commands of one page.
type shellSession struct {
	t   *testing.T
	dir string
	env []string
	// status is that of the last command, for "echo $?".
	status int
	// ids holds pairs of an ID that the page showed and the one that was really printed.
	ids []string
}

func newShellSession(t *testing.T) *shellSession {
	home, outside := t.TempDir(), t.TempDir()
	s := &shellSession{t: t, dir: repoRoot, env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1",
		"VERIFY_STATE_DIR=" + filepath.Join(outside, "state"), "VERIFY_BUILD_DIR=" + filepath.Join(outside, "trees"),
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}}
	s.mustRun("the example", copyExample)
	s.dir = filepath.Join(home, "shop")
	return s
}

func (s *shellSession) follow(block codeBlock) {
	if strings.Contains(block.text, "examples/shop") {
		defer func(dir string) { s.dir = dir }(s.dir)
		s.dir = repoRoot
	}
	switch {
	case block.notRun, block.text == copyExample:
	case block.fileName() != "":
		path := filepath.Join(s.dir, block.fileName())
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(block.text), 0o644))
		if err != nil {
			s.t.Fatal(err)
		}
	case block.language == "sh":
		s.mustRun(block.place, block.text)
	case block.language == "console":
		for _, step := range regexp.MustCompile(`(?m)^\$ `).Split(block.text, -1)[1:] {
			command, want, _ := strings.Cut(step, "\n")
			want = sandboxLine.ReplaceAllString(want, "")
			got := s.run(fmt.Sprintf("(exit %d); %s", s.status, command))
			if !s.matches(want, got) {
				s.t.Errorf("%s: $ %s\n--- the page has:\n%s--- it prints:\n%s", block.place, command, want, got)
			}
		}
	}
}

func (s *shellSession) mustRun(place, script string) {
	if output := s.run("set -e\n" + script); s.status != 0 {
		s.t.Fatalf("%s: exit status %d:\n%s", place, s.status, output)
	}
}

// run returns what a script leaves on a terminal: its errors, less the progress, and then its output.
func (s *shellSession) run(script string) string {
	cmd := exec.CommandContext(s.t.Context(), "sh", "-c", strings.NewReplacer(s.ids...).Replace(script))
	var stdout, stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, s.env, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.t.Fatal(err)
	}
	s.status = cmd.ProcessState.ExitCode()
	progress := regexp.MustCompile(`(?m)^(running|passed|failed|skipped|cancelled|note: running) .*\n`)
	return progress.ReplaceAllString(stderr.String(), "") + sandboxLine.ReplaceAllString(stdout.String(), "")
}

// matches compares a command's output with the page's, and records the IDs that differ.
func (s *shellSession) matches(want, got string) bool {
	const (
		// An ID is that of a run, a hash, or that of a request for approval.
		id       = `\b(?:\d{6}-\d{9}-\w{5}|[0-9a-f]{8,}|approve \w{10})\b`
		duration = `\b\d[\d.]*m?s\b`
	)
	var shownIDs []string
	variable := regexp.MustCompile(`(?m)^\.\.\.\n|\.\.\.|` + id + "|" + duration + `| +|(?s:.)`)
	isID, isDuration := regexp.MustCompile(id), regexp.MustCompile(duration)
	pattern := variable.ReplaceAllStringFunc(want, func(part string) string {
		switch {
		case part == "...\n":
			return `(?s:.*)`
		case part == "...":
			return `.*`
		case part[0] == ' ': // columns are as wide as their widest time
			return ` +`
		case isDuration.MatchString(part):
			return duration
		case isID.MatchString(part):
			shownIDs = append(shownIDs, part)
			return "(" + id + ")"
		}
		return regexp.QuoteMeta(part)
	})
	match := regexp.MustCompile("^" + pattern + "$").FindStringSubmatch(got)
	if match == nil {
		return false
	}
	for i, shown := range shownIDs {
		s.ids = append(s.ids, shown, match[i+1])
	}
	return true
}
