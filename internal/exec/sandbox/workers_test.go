//go:build linux

package sandbox

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/glob"
)

// clientScript has a daemon run $1. The daemon counts its requests, and reads its settings only when it starts.
const clientScript = `d=${VERIFY_WORKER_DIR:-$TMPDIR}
if [ ! -p $d/in ]; then
  mkfifo $d/in $d/out
  sh -c 'exec 3<>$1/in; read settings <settings; mkdir -p ~/.cache/tool; : >~/.cache/tool/lock; n=0
    while read request <&3; do n=$((n+1)); eval "$request" >$1/out 2>&1; done' "$0" $d >/dev/null 2>&1 &
fi
echo "$1" >$d/in
cat $d/out`

// A daemonUser runs commands that may leave a worker.
type daemonUser struct {
	*machine
	ctx  context.Context
	end  func()
	mark string
}

func withDaemon(t *testing.T, test func(*testing.T, *daemonUser)) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		u := &daemonUser{machine: m, mark: "daemon-" + rand.Text()}
		m.root = m.home + "/tree/shop"
		m.write("settings", "strict\n")
		m.write("src/a", "one\n")
		u.ctx, u.end = KeepWorkers(t.Context())
		defer u.end()
		test(t, u)
	})
}

func (u *daemonUser) ask(request string, options ...option) outcome {
	u.t.Helper()
	spec, out := u.spec(clientScript, options...), &strings.Builder{}
	spec.Argv, spec.Trace, spec.Stdout, spec.Stderr = append(spec.Argv, u.mark, request), true, out, out
	project := u.home + "/work/shop"
	spec.Tree = &Tree{Dir: filepath.Dir(u.root), Top: u.root, Project: project, ProjectTop: project}
	if spec.Worker == nil {
		spec.Worker = &Worker{}
	}
	spec.Worker.Processes = []string{u.mark}
	spec.Worker.Rereads, spec.Worker.IsOutput = glob.Set{"src/**"}.Match, glob.Set{"out/**"}.Match
	exit, err := u.sandbox().Run(u.ctx, spec)
	must(u.t, err)
	exit.Release()
	return outcome{Exit: exit, output: strings.TrimSpace(out.String())}
}

func (u *daemonUser) answers(request, want string, options ...option) {
	u.t.Helper()
	if got := u.ask(request, options...); got.output != want {
		u.t.Fatalf("`%s` gave %q, want %q: %+v", request, got.output, want, got.Exit)
	}
}

// states returns a letter for each process of the daemon's.
func (u *daemonUser) states() (letters string) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range lines {
		if line, _ := os.ReadFile(name); strings.Contains(string(line), u.mark) {
			status, _ := os.ReadFile(filepath.Join(filepath.Dir(name), "status"))
			_, state, _ := strings.Cut(string(status)+"State:\t?", "State:\t")
			letters += state[:1]
		}
	}
	return letters
}

func (u *daemonUser) awaitStates(want string) {
	u.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); u.states() != want; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.t.Fatalf("the daemon's processes are %q, want %q", u.states(), want)
		}
	}
}

func TestAWorkerWaitsSuspendedUntilItsKeeperEnds(t *testing.T) {
	withDaemon(t, func(t *testing.T, u *daemonUser) {
		u.answers("echo $n", "1")
		u.awaitStates("T")
		u.answers("echo $n", "2")
		temporary := u.ask("echo $VERIFY_WORKER_DIR").output
		u.end()
		left, _ := filepath.Glob(workersFolder(u.state+"/cache") + "/worker-*")
		if u.states() != "" || len(left) > 0 || exists(temporary) {
			t.Errorf("processes %q, and %v or %s, are left", u.states(), left, temporary)
		}
	})
}

func TestNoWorkerStaysWhereItCouldDoHarm(t *testing.T) {
	withDaemon(t, func(t *testing.T, u *daemonUser) {
		const strayServer = "sleep 60 >/dev/null 2>&1 & until grep -q ^sleep /proc/$!/comm; do :; done"
		withCaches := func(s *Spec) { s.Caches = []string{u.home + "/shared"} }
		for name, run := range map[string]func(){
			"with network":          func() { u.ask("true", online) },
			"with caches":           func() { u.ask("true", withCaches) },
			"beside a stray server": func() { u.ask(strayServer) },
			"with no keeper":        func() { u.ctx = t.Context(); u.ask("true"); u.ctx, u.end = KeepWorkers(u.ctx) },
		} {
			if run(); u.states() != "" {
				t.Errorf("a worker stayed %s", name)
			}
		}
	})
}

func TestAWorkerEndsWhenItsTermsChange(t *testing.T) {
	withDaemon(t, func(t *testing.T, u *daemonUser) {
		must(t, makeFolders(u.home+"/data"))
		for _, change := range []option{
			func(s *Spec) { s.Worker = &Worker{Definition: "new"} },
			func(s *Spec) { s.Env = []string{"MODE=new"} },
			func(s *Spec) { s.Limits.Memory = 1 << 30 },
			func(s *Spec) { s.Reads = append(s.Reads, u.home+"/data") },
		} {
			u.answers("echo $n", "1")
			u.answers("echo $n", "1", change)
			u.answers("echo $n", "2", change)
			if states := u.states(); len(states) != 1 {
				t.Fatalf("the daemon's processes are %q", states)
			}
		}
	})
}

func TestWhatAWorkerOpenedStillCounts(t *testing.T) {
	withDaemon(t, func(t *testing.T, u *daemonUser) {
		u.answers("echo $n $settings $(cat src/a)", "1 strict one")
		u.write("src/a", "two\n")
		later := u.ask("echo $n")
		read := map[string]bool{}
		for path, use := range later.Trace.Resolve(func(path string) string { return path }) {
			read[filepath.Base(path)] = read[filepath.Base(path)] || use&trace.Read != 0
		}
		if later.output != "2" || !later.Trace.Complete || !read["settings"] || !read["a"] {
			t.Fatalf("request %s read %v", later.output, read)
		}
		u.write("settings", "lax\n")
		u.answers("echo $n $settings; test -e extra", "1 lax")
		u.write("extra", "")
		u.answers("echo $n", "1")
	})
}

func TestACommandFindsNothingOfTheLastInAWorker(t *testing.T) {
	withDaemon(t, func(_ *testing.T, u *daemonUser) {
		u.answers("mkdir ~/d && touch ~/d/f $TMPDIR/f && echo $n", "1")
		u.answers("test -e ~/d || test -e $TMPDIR/f || echo $n", "2")
	})
}

func TestAWorkerKeepsItsConfinementAndLimits(t *testing.T) {
	withDaemon(t, func(t *testing.T, u *daemonUser) {
		private := u.write(u.home+"/private", "secret")
		small := func(s *Spec) { s.Limits.Memory = 100 << 20 }
		u.ask("true", small)
		u.answers("cat "+private+" 2>/dev/null; echo $n", "2", small)
		if o := u.ask("$PLAY hog", small); !strings.Contains(o.Breach, "limits.memory") || u.states() != "" {
			t.Errorf("got %+v, and processes %q", o.Exit, u.states())
		}
	})
}

func TestAnIdleWorkerEnds(t *testing.T) {
	withDaemon(t, func(_ *testing.T, u *daemonUser) {
		u.ctx.Value(workerPoolKey{}).(*workerPool).idleTime = workerPoll
		u.answers("echo $n", "1")
		u.awaitStates("")
		u.answers("echo $n", "1")
	})
}

func TestAWorkerGivesWayToAnotherUserOfItsCache(t *testing.T) {
	withDaemon(t, func(t *testing.T, u *daemonUser) {
		u.answers("echo $n", "1")
		u.passes("mkdir ~/.cache/other; touch ~/.cache/other/file", traced)
		u.answers("echo $n", "2")
		if u.passes("cat ~/.cache/tool/lock", traced); u.states() != "" {
			t.Error("it stayed while another command used its folder")
		}
		u.answers("echo $n", "1")
		if u.passes("true"); u.states() != "" {
			t.Error("it stayed while a command ran that was not traced")
		}
	})
}
