//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/files"
	"example.com/verify/internal/store"
	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

// killConfig formats src, builds out from it and tests out. The build leaves a
// process behind, which would never end by itself.
const killConfig = `
stage "format" {
  command    = ["sed", "-i", "s/ugly/tidy/"]
  inputs     = ["src/**"]
  pass_files = true
  fixes      = true
}
stage "build" {
  command = ["sh", "-ec", "setsid sleep 600 >/dev/null 2>&1 & echo building; rm -rf out; cp -r src out"]
  writes  = ["out/**"]
}
stage "test" {
  needs   = [stage.build]
  command = ["sh", "-c", "! grep -rq broken out"]
}
`

const (
	killSeed    = 1
	killSources = 24
)

// TestKill ends runs with SIGKILL at 200 moments. Three in four are drawn across
// the length of a run, and the rest come just as the first write reaches a folder.
func TestKill(t *testing.T) {
	t.Parallel()
	for i, tc := range []struct {
		name    string
		level   result.Level
		apart   bool
		moments int
	}{
		{"namespaces", result.LevelNamespaces, false, 80},
		{"namespaces on another file system", result.LevelNamespaces, true, 60},
		{"landlock", result.LevelLandlock, false, 30},
		{"none", result.LevelNone, false, 30},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			v := newVictim(t, tc.level, tc.apart, killConfig)
			random := rand.New(rand.NewPCG(killSeed, uint64(i)))
			moments := tc.moments
			if testing.Short() {
				moments /= 8
			}
			first := edition{fix: true}
			v.edit(first)
			v.checkRun(first)
			last := edition{number: 1, fix: true}
			v.edit(last)
			length := v.checkRun(last)

			midway := 0
			for n := range moments {
				now := edition{number: n + 2, fix: random.IntN(3) > 0, broken: random.IntN(2) > 0}
				v.edit(now)
				delay, folder := time.Duration(random.Float64()*float64(length)), ""
				if n%4 == 3 {
					delay, folder = delay/100, []string{"src", "out"}[random.IntN(2)]
				}
				v.moment = fmt.Sprintf("kill %d of %+v, %s after %q", n, now, delay, folder)
				v.kill(folder, delay, now.args()...)
				if v.checkFiles(last, now) {
					midway++
				}
				v.checkRecords()
				length = (3*length + v.checkRun(now)) / 4
				v.checkLeftovers()
				last = now
			}
			t.Logf("%d kills across runs of %s; %d left some of a command's writes in the project",
				moments, length, midway)
		})
	}
}

// A command that renames a file is safe to kill, and must stay so under verify.
func TestKillLosesNoRenamedFile(t *testing.T) {
	t.Parallel()
	v := newVictim(t, result.LevelNamespaces, false, `
stage "rename" {
  command = ["sh", "-ec", "mkdir -p moved; mv src/* moved"]
  writes  = ["src/**", "moved/**"]
}`)
	for n := range 5 {
		now := edition{number: n}
		v.must(os.RemoveAll(v.path("moved")))
		v.edit(now)
		v.kill("src", 0, "run")
		var lost []string
		for _, name := range sourceNames() {
			if want := now.text(name, "ugly"); v.read("src", name) != want && v.read("moved", name) != want {
				lost = append(lost, name)
			}
		}
		if len(lost) > 0 {
			t.Fatalf("these files are under neither name: %v", lost)
		}
	}
}

// An incremental tool notes that it is up to date only after it has written its
// outputs. That note must not reach the project without them.
func TestKillLeavesNoStaleBuild(t *testing.T) {
	t.Parallel()
	v := newVictim(t, result.LevelNamespaces, false, `
stage "build" {
  command = [
    "sh", "-ec",
    "mkdir -p out; cksum src/* | cmp -s - out/.built || { cp src/* out; cksum src/* >out/.built; }",
  ]
  writes  = ["out/**"]
}
stage "test" {
  needs   = [stage.build]
  command = ["sh", "-c", "! grep -q broken out/*"]
}`)
	name := sourceNames()[killSources-1]
	for n := range 5 {
		v.edit(edition{number: n})
		if _, status := v.verify("run"); status != statusPassed {
			t.Fatalf("a sound project gave %v", status)
		}
		v.write(edition{number: n, broken: true}.text(name, "ugly"), "src", name)
		v.kill("out", 0, "run")
		if _, status := v.verify("run"); status != statusFailed {
			t.Fatalf("after a kill, a broken project gave %v", status)
		}
	}
}

// The caller here reaps nothing but verify, as the first process of many a container does.
func TestNoCommandLeavesAZombie(t *testing.T) {
	t.Parallel()
	testenv.NeedPrograms(t, "unshare")
	v := newVictim(t, result.LevelNamespaces, false, `
stage "quick" {
  for_each = ["a", "b", "c"]
  command  = ["true"]
}
catalog "git" {}`)
	const script = `for line in plan run "run --no-cache" "run --sandbox none" "run nothing --no-cache" \
		"exec git.status" "exec nothing" doctor; do
		verify $line >/dev/null 2>&1
	done
	cat /proc/[0-9]*/stat`
	out, err := v.command("unshare", "-rpf", "--mount-proc", "timeout", "300", "sh", "-c", script).CombinedOutput()
	if err != nil || !bytes.Contains(out, []byte("1 (timeout)")) || bytes.Contains(out, []byte("(exe)")) {
		t.Errorf("%v; these processes are left:\n%s", err, out)
	}
}

// An edition is one state of the sources, and the way in which it is verified.
type edition struct {
	number      int
	fix, broken bool
}

func sourceNames() []string {
	names := make([]string, killSources)
	for i := range names {
		names[i] = fmt.Sprintf("%02d.txt", i)
	}
	return names
}

func (e edition) text(name, style string) string {
	text := fmt.Sprintf("%s %s %d\n%s", style, name, e.number, strings.Repeat("a line of the user's work\n", 400))
	if e.broken {
		text += "broken\n"
	}
	return text
}

// verified is the text of a source, and of its output, after a whole run.
func (e edition) verified(name string) string {
	if e.fix {
		return e.text(name, "tidy")
	}
	return e.text(name, "ugly")
}

func (e edition) args() []string {
	return []string{"run", "--format", "json", "--fix=" + strconv.FormatBool(e.fix)}
}

// A victim is a project whose runs are killed.
type victim struct {
	*testing.T
	level            result.Level
	root, state, tmp string
	// cacheKey signs its results, if its configuration names a shared cache.
	cacheKey string
	// mark is a limit on CPU time that no other process has. All that a run starts
	// inherits it, whatever becomes of its session, parent and environment.
	mark   int
	moment string
	// left holds the sorts of leftover that have been reported.
	left []string
}

// newVictim makes a project. If apart is set, its state is on another file system.
func newVictim(t *testing.T, level result.Level, apart bool, config string) *victim {
	testenv.NeedPrograms(t, "git", "setsid")
	v := &victim{
		T: t, level: level, root: t.TempDir(), state: t.TempDir(), tmp: t.TempDir(),
		mark: 1<<30 + rand.IntN(1<<29), moment: t.Name(),
	}
	t.Cleanup(func() { v.must(files.RemoveAll(v.state)) })
	if apart {
		var err error
		if v.state, err = os.MkdirTemp("/dev/shm", "verify-test-"); err != nil {
			testenv.Missing(t, "there is no second file system: %v", err)
		}
	}
	if _, err := sandbox.New(level, sandbox.Host{Env: os.Environ(), StateDir: v.state}).Level(t.Context()); err != nil {
		testenv.Missing(t, "%v", err)
	}
	v.must(os.Mkdir(v.path("src"), 0o755))
	v.write(config, "verify.hcl")
	v.write("out/\n", ".gitignore")
	v.edit(edition{})
	const commit = "git init -q; git add -A; git -c user.name=test -c user.email=test@example.com commit -qm commit"
	v.must(v.command("sh", "-ec", commit).Run())
	v.write("not committed\n", "notes.txt")
	return v
}

func (v *victim) must(err error) {
	v.Helper()
	if err != nil {
		v.Fatalf("%s: %v", v.moment, err)
	}
}

func (v *victim) path(elem ...string) string { return filepath.Join(v.root, filepath.Join(elem...)) }

// read returns "" for a file that is missing.
func (v *victim) read(elem ...string) string {
	data, _ := os.ReadFile(v.path(elem...))
	return string(data)
}

// write makes a new file, since ext4 goes to the disk for one that is truncated.
func (v *victim) write(text string, elem ...string) {
	v.must(os.RemoveAll(v.path(elem...)))
	v.must(os.WriteFile(v.path(elem...), []byte(text), 0o644))
}

func (v *victim) edit(e edition) {
	for _, name := range sourceNames() {
		v.write(e.text(name, "ugly"), "src", name)
	}
}

func (v *victim) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(v.Context(), program, args...)
	cmd.Dir = v.root
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + v.tmp, "TMPDIR=" + v.tmp, "GIT_CONFIG_NOSYSTEM=1",
		"VERIFY_STATE_DIR=" + v.state, "VERIFY_BUILD_DIR=" + filepath.Join(v.state, "trees"),
		"VERIFY_CACHE_KEY=" + v.cacheKey,
	}
	return cmd
}

// verify returns the stdout and status of a command, which must give a verdict.
func (v *victim) verify(args ...string) ([]byte, status) {
	v.Helper()
	var stderr bytes.Buffer
	cmd := v.command("verify", append(args, "--sandbox", string(v.level))...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	ended := status(cmd.ProcessState.ExitCode())
	if err != nil && (ended != statusFailed || args[0] != "run") {
		v.Fatalf("%s: verify %v: %v\n%s%s", v.moment, args, err, stdout, &stderr)
	}
	return stdout, ended
}

// kill starts verify and kills it after a delay, which counts from the first
// change to a folder if one is given. Then it sees that no process survives.
func (v *victim) kill(folder string, delay time.Duration, args ...string) {
	fd, err := syscall.InotifyInit1(syscall.IN_CLOEXEC | syscall.IN_NONBLOCK)
	v.must(err)
	changes := os.NewFile(uintptr(fd), "inotify")
	defer changes.Close()
	_, err = syscall.InotifyAddWatch(fd, v.path(folder), syscall.IN_CREATE|syscall.IN_DELETE|syscall.IN_MOVED_TO)
	v.must(err)

	line := fmt.Sprintf(`ulimit -S -t %d && exec verify "$@" --sandbox %s`, v.mark, v.level)
	cmd := v.command("sh", append([]string{"-c", line, "sh"}, args...)...)
	v.must(cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // killed, or too quick for that
		_ = changes.SetDeadline(time.Now())
		close(ended)
	}()
	if folder != "" {
		_, _ = changes.Read(make([]byte, 4096)) // a run may end with no such change
	}
	time.Sleep(delay)
	_ = cmd.Process.Kill()
	<-ended

	for deadline := time.Now().Add(time.Minute); len(v.survivors()) > 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			for _, pid := range v.survivors() {
				argv, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
				v.Errorf("%s: process %d survived: %q", v.moment, pid, argv)
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
			v.FailNow()
		}
	}
}

func (v *victim) survivors() []int {
	marked := regexp.MustCompile(fmt.Sprintf(`Max cpu time +%d `, v.mark))
	entries, err := os.ReadDir("/proc")
	v.must(err)
	var pids []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if limits, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "limits")); marked.Match(limits) {
			stat, err := os.ReadFile(filepath.Join("/proc", entry.Name(), "stat"))
			if err == nil && !bytes.Contains(stat, []byte(") Z ")) {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// checkFiles sees that each file is whole, be it old or new. It reports whether
// the kill came in the midst of a command's writes.
func (v *victim) checkFiles(last, now edition) (midway bool) {
	formatted, built := 0, 0
	for _, name := range sourceNames() {
		switch source := v.read("src", name); source {
		case now.text(name, "ugly"):
		case now.verified(name):
			formatted++
		default:
			v.Fatalf("%s: src/%s is torn or lost: %d bytes, %.40q", v.moment, name, len(source), source)
		}
		switch output := v.read("out", name); {
		case output == now.verified(name):
			built++
		case output != last.verified(name):
			v.Fatalf("%s: out/%s is torn or lost: %d bytes, %.40q", v.moment, name, len(output), output)
		}
	}
	if notes := v.read("notes.txt"); notes != "not committed\n" {
		v.Fatalf("%s: notes.txt holds %q", v.moment, notes)
	}
	return formatted%killSources+built%killSources > 0
}

// checkRecords sees that no command is still said to run, and that the log of
// the last one to begin can be read.
func (v *victim) checkRecords() {
	lines, _ := v.verify("audit", "--format", "json", "--last", "3")
	var began store.Record
	for line := range bytes.Lines(lines) {
		var rec store.Record
		v.must(json.Unmarshal(line, &rec))
		if !slices.Contains([]store.State{store.Succeeded, store.Failed, store.Abandoned}, rec.State) {
			v.Fatalf("%s: the audit log says %s", v.moment, line)
		}
		if !rec.StartedAt.IsZero() {
			began = rec
		}
	}
	log, _ := v.verify("show", fmt.Sprintf("artifact://%s/commands/%s/stdout.log", began.RunID, began.CommandID))
	want := map[string]string{"build": "building\n"}[began.Stage]
	if string(log) != want && (began.State != store.Abandoned || len(log) > 0) {
		v.Fatalf("%s: the log of %s is %q, want %q", v.moment, began.Stage, log, want)
	}
}

// checkRun sees that a whole run is right, and returns how long it took.
func (v *victim) checkRun(e edition) time.Duration {
	began := time.Now()
	report, ended := v.verify(e.args()...)
	length := time.Since(began)
	var run result.Run
	v.must(json.Unmarshal(report, &run))
	var passed []bool
	for _, stage := range run.Stages {
		passed = append(passed, stage.Status == result.StatusPassed)
	}
	if !slices.Equal(passed, []bool{e.fix, true, !e.broken}) || (ended == statusPassed) != (e.fix && !e.broken) {
		v.Fatalf("%s: the next run gave %v: %s", v.moment, ended, report)
	}
	for _, name := range sourceNames() {
		if source, output := v.read("src", name), v.read("out", name); source != e.verified(name) || output != source {
			v.Fatalf("%s: after the next run, %s is %.40q in src and %.40q in out", v.moment, name, source, output)
		}
	}
	return length
}

// checkLeftovers sees that nothing that the killed run began is left. It removes what it
// finds, which would mislead the later checks.
func (v *victim) checkLeftovers() {
	for folder, patterns := range map[string][]string{
		v.root:  {".verify-*", "*/.verify-*"},
		v.state: {"projects/*/scratch/*"},
		v.tmp:   {"*"},
	} {
		for _, pattern := range patterns {
			names, err := fs.Glob(os.DirFS(folder), pattern)
			v.must(err)
			for _, name := range names {
				if !slices.Contains(v.left, pattern) {
					v.left = append(v.left, pattern)
					v.Errorf("%s: the next run left %s", v.moment, filepath.Join(folder, name))
				}
				v.must(os.RemoveAll(filepath.Join(folder, name)))
			}
		}
	}
}
