//go:build linux

package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"example.com/verify/internal/exec/sandbox/helper"
	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

func TestStatusAndStreams(t *testing.T) {
	eachLevel(t, allLevels, func(t *testing.T, m *machine) {
		var stdout, stderr strings.Builder
		spec := m.spec(`cat; printf '%s' "$0"; pwd >&2; exit 7`)
		spec.Argv, spec.Stdout, spec.Stderr = append(spec.Argv, "odd \xff $(bytes)"), &stdout, &stderr
		exit, err := m.sandbox().Run(t.Context(), spec)
		must(t, err)
		if exit.Code != 7 || exit.Signal != "" || exit.Stopped || exit.Sandbox.Level != m.level ||
			exit.Usage.PeakMemoryBytes == 0 {
			t.Errorf("exit = %+v", exit)
		}
		if stdout.String() != "odd \xff $(bytes)" || stderr.String() != m.root+"\n" {
			t.Errorf("stdout = %q, stderr = %q", &stdout, &stderr)
		}
		if o := m.run("kill -SEGV $$"); o.Signal != "SIGSEGV" || o.Code != 139 {
			t.Errorf("exit = %+v", o.Exit)
		}
		if o := m.passes("exec ls /proc/self/fd"); o.output != "0\n1\n2\n3\n" {
			t.Errorf("descriptors = %q, want three and that of ls", o.output)
		}
	})
}

func TestHelperSurvivesSignalsThatTheCommandDoesNotIgnore(t *testing.T) {
	testenv.RestoreSignals()
	eachLevel(t, allLevels, func(t *testing.T, m *machine) {
		for _, name := range []string{"HUP", "INT", "QUIT", "TERM"} {
			o := m.run("ulimit -c 0; kill -" + name + " $PPID; sleep 0.02; kill -" + name + " $$")
			if o.Signal != "SIG"+name {
				t.Errorf("%s: exit = %+v", name, o.Exit)
			}
		}
	})
}

func TestProgramsThatCannotStart(t *testing.T) {
	eachLevel(t, allLevels, func(t *testing.T, m *machine) {
		plain := m.write("plain", "true")
		must(t, os.Chmod(plain, 0o644))
		for want, change := range map[error]option{
			syscall.ENOENT: func(s *Spec) { s.Program = m.write("script", "#!/no/such/shell\n") },
			syscall.EACCES: func(s *Spec) { s.Program = plain },
			syscall.E2BIG:  func(s *Spec) { s.Argv = append(s.Argv, strings.Repeat("x", 3<<20)) },
		} {
			_, err := m.sandbox().Run(t.Context(), m.spec("true", change))
			if !errors.Is(err, ErrNotExecutable) || !errors.Is(err, want) {
				t.Errorf("error = %v, want %v", err, want)
			}
		}
	})
}

// A lock in the project is free only when every process that inherited it is dead.
const takeLock = "exec 9>lock; flock 9; "

func (m *machine) treeIsDead() bool {
	lock, err := os.Open(m.root + "/lock")
	must(m.t, err)
	defer lock.Close()
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil
}

func TestStopIsPoliteFirst(t *testing.T) {
	eachLevel(t, allLevels, func(t *testing.T, m *machine) {
		o := m.runUntil("ready", takeLock+`trap 'wait; echo bye; exit 0' TERM
			setsid sh -c 'trap "echo child bye; exit" TERM; sleep 60 & echo ready; wait' & wait`)
		contains(t, o.output, "child bye\nbye")
		if !o.Stopped || o.Code != 0 || !m.treeIsDead() {
			t.Errorf("exit = %+v, dead = %v", o.Exit, m.treeIsDead())
		}
	})
}

func TestStopKillsWhatIgnoresTerm(t *testing.T) {
	eachLevel(t, allLevels, func(t *testing.T, m *machine) {
		began := time.Now()
		o := m.runUntil("ready", takeLock+`trap '' TERM; (setsid sleep 60 &); echo ready; sleep 60`)
		if !o.Stopped || o.Signal != "SIGKILL" || !m.treeIsDead() || time.Since(began) < helper.Grace {
			t.Errorf("exit = %+v after %v, dead = %v", o.Exit, time.Since(began), m.treeIsDead())
		}
	})
}

func TestOrphanHoldingThePipeIsEnded(t *testing.T) {
	eachLevel(t, allLevels, func(t *testing.T, m *machine) {
		o := m.passes(takeLock + `setsid sh -c 'sleep 60; echo survived' & echo done`)
		if !strings.HasPrefix(o.output, "done\n") || strings.Contains(o.output, "survived") || !m.treeIsDead() {
			t.Errorf("output = %q, dead = %v", o.output, m.treeIsDead())
		}
	})
}

func TestEndedContextRunsNothing(t *testing.T) {
	m := newMachine(t, none)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	exit, err := m.sandbox().Run(ctx, m.spec("touch ran"))
	if err != nil || !exit.Stopped || exit.Code == 0 || exists(m.root+"/ran") {
		t.Errorf("exit = %+v, error = %v", exit, err)
	}
}

func playVerify(level result.Level, root, state string) error {
	scratch, err := os.MkdirTemp(state, "scratch")
	if err != nil {
		return err
	}
	_, err = New(level, Host{StateDir: state, Env: []string{"TMPDIR=" + state}}).Run(context.Background(), Spec{
		Program: "/bin/sh",
		Argv: []string{
			"sh",
			"-c",
			takeLock + `trap '' TERM; trap 'touch interrupted' INT; setsid sleep 100 & echo ready; wait`,
		},
		Env:     []string{"PATH=" + systemPath},
		Root:    root,
		Dir:     root,
		Scratch: scratch,
		Stdout:  os.Stdout,
	})
	return err
}

func TestTreeDiesWithVerify(t *testing.T) {
	eachLevel(t, allLevels, func(t *testing.T, m *machine) {
		// A terminal sends its Ctrl-C to the whole process group, as CI does its KILL.
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
			cmd := exec.Command("/proc/self/exe", "play", "verify", string(m.level), m.root, m.state)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			stdout, err := cmd.StdoutPipe()
			must(t, err)
			must(t, cmd.Start())
			_, err = bufio.NewReader(stdout).ReadString('\n')
			must(t, err)
			if m.treeIsDead() {
				t.Error("the tree was dead before the signal")
			}
			must(t, syscall.Kill(-cmd.Process.Pid, signal))
			_ = cmd.Process.Kill() // In a background job, SIGINT is ignored.
			_ = cmd.Wait()
			for deadline := time.Now().Add(time.Minute); !m.treeIsDead(); time.Sleep(10 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("the tree outlived %v", signal)
				}
			}
			if exists(m.root + "/interrupted") {
				t.Error("the signal reached the command")
			}
		}
	})
}

func TestLosingTheHelperIsNoPass(t *testing.T) {
	t.Parallel()
	o := newMachine(t, none).run("sleep 0.2; kill -KILL $PPID; exit 0")
	if o.Code == 0 || !slices.Contains(o.Sandbox.Unenforced, "tree") {
		t.Errorf("exit = %+v", o.Exit)
	}
}

func TestCommandsDoNotMix(t *testing.T) {
	eachLevel(t, allLevels, func(t *testing.T, m *machine) {
		s := m.sandbox()
		var group sync.WaitGroup
		for worker := range 4 {
			group.Go(func() {
				for turn := range 5 {
					var out strings.Builder
					id := worker*5 + turn
					spec := m.spec(fmt.Sprintf("echo %d; exit %[1]d", id), func(s *Spec) { s.Stdout = &out })
					exit, err := s.Run(t.Context(), spec)
					if err != nil || exit.Code != id || out.String() != fmt.Sprintln(id) {
						t.Errorf("command %d gave %+v, %q, %v", id, exit, &out, err)
					}
				}
			})
		}
		group.Wait()
	})
}

func TestAHelpersNextCommandFindsNothingOfTheLast(t *testing.T) {
	t.Parallel()
	testenv.NeedPrograms(t, "ipcmk", "ipcs")
	m := newMachine(t, namespaces)
	s := m.sandbox()
	run := func(script string) []string {
		var out strings.Builder
		exit, err := s.Run(
			t.Context(),
			m.spec("readlink /proc/self/ns/pid; "+script, func(s *Spec) { s.Stdout, s.Stderr = &out, &out }),
		)
		if err != nil || exit.Code != 0 {
			t.Fatalf("`%s` gave %+v, %v:\n%s", script, exit, err, &out)
		}
		return strings.SplitN(out.String(), "\n", 2)
	}
	const look = `ls -A /tmp /dev/shm; ipcs -m; grep lo: /proc/net/dev; cat /proc/[0-9]*/comm
		! ls /proc/1/cwd/ /proc/1/root/ /proc/1/fd/*/ 2>/dev/null`
	first := run(look)
	if again := run(look); again[1] != first[1] {
		t.Errorf("the second command saw:\n%s\nand the first:\n%s", again[1], first[1])
	}
	run("touch /tmp/file /dev/shm/file; ipcmk -M 1; bash -c ': </dev/tcp/127.0.0.1/9'; setsid sleep 60 &")
	if last := run(look); last[0] != first[0] {
		t.Skip("the helper was not kept: this machine took more than idleTime between two commands")
	} else if last[1] != first[1] {
		t.Errorf("it saw:\n%s\nand the first command saw:\n%s", last[1], first[1])
	}
	if mounts := run("cat /proc/1/mountinfo")[1]; mounts != "" {
		t.Errorf("the helper shows the host's mounts:\n%s", mounts)
	}
}

type slowWriter struct {
	written int
	once    sync.Once
}

func (w *slowWriter) Write(p []byte) (int, error) {
	w.once.Do(func() { time.Sleep(drainPatience + 300*time.Millisecond) })
	w.written += len(p)
	return 0, io.ErrShortWrite
}

func TestSlowAndFailingWriterLosesNothing(t *testing.T) {
	t.Parallel()
	m, out := newMachine(t, none), &slowWriter{}
	_, err := m.sandbox().Run(t.Context(), m.spec("head -c 60000 /dev/zero", func(s *Spec) { s.Stdout = out }))
	if err != nil || out.written != 60000 {
		t.Errorf("wrote %d bytes, error = %v", out.written, err)
	}
}
