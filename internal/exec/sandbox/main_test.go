//go:build linux

package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"example.com/verify/internal/files"
	"example.com/verify/internal/testenv"
	"example.com/verify/result"
	"example.com/verify/verifiers"
)

const (
	namespaces = result.LevelNamespaces
	landlock   = result.LevelLandlock
	none       = result.LevelNone
	systemPath = "/usr/local/bin:/usr/bin:/bin"
	// ordinaryID is in no passwd file, like a user from LDAP or `docker run --user`.
	ordinaryID = 54321
)

var (
	confined  = []result.Level{namespaces, landlock}
	allLevels = []result.Level{namespaces, landlock, none}
)

// TestMain lets this binary play the programs that a shell cannot.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "play" {
		if err := play(os.Args[2], os.Args[3:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			syscall.Exit(1)
		}
		syscall.Exit(0)
	}
	m.Run()
}

func play(part string, args []string) error {
	switch part {
	case "dial":
		return dial(args[0], args[1])
	case "send":
		conn, err := net.Dial("udp", args[0])
		if err != nil {
			return err
		}
		defer conn.Close()
		_, err = conn.Write([]byte("hello"))
		return err
	case "serve":
		listener, err := net.Listen(args[0], os.ExpandEnv(args[1]))
		if err != nil {
			return err
		}
		defer listener.Close()
		go greet(listener)
		return dial(args[0], listener.Addr().String())
	case "rename":
		return os.Rename(args[0], args[1])
	case "hog":
		memory := bytes.Repeat([]byte{1}, 150<<20)
		time.Sleep(30 * time.Second)
		return fmt.Errorf("still holding %d bytes", len(memory))
	case "syscalls":
		trySyscalls()
		return nil
	case "level":
		return playLevel(args[0])
	case "verify":
		return playVerify(result.Level(args[0]), args[1], args[2])
	default:
		return fmt.Errorf("no part named %s", part)
	}
}

func dial(network, address string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = io.Copy(os.Stdout, conn)
	return err
}

func greet(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		fmt.Fprint(conn, "hello")
		conn.Close()
	}
}

// TestAsOrdinaryUser runs the tests again without root, whose sandbox is set up differently.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("these tests run as an ordinary user already")
	}
	t.Parallel()
	// That user has only the system's programs.
	runCopy(t, ordinaryID, 0, 0o755, "-test.skip=^TestRealTools|^TestGoIsAsked", "-test.parallel=8")
}

// That is sudo, after an install under umask 077.
func TestNamespacesSetUpFromSomeoneElsesPrivateBinary(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file away")
	}
	t.Parallel()
	newMachine(t, namespaces)
	contains(t, runCopy(t, 0, ordinaryID, 0o700, "play", "level", t.TempDir()), "chose namespaces")
}

// runCopy has a user run a copy of this binary, of an owner and a mode, in a home of their own.
func runCopy(t *testing.T, user uint32, owner int, mode os.FileMode, args ...string) string {
	dir := t.TempDir()
	binary, err := os.ReadFile("/proc/self/exe")
	must(t, err)
	syscall.ForkLock.RLock() // A fork that inherited the open file would make it busy.
	must(t, os.WriteFile(dir+"/sandbox.test", binary, mode))
	syscall.ForkLock.RUnlock()
	must(t, os.Chown(dir+"/sandbox.test", owner, owner))
	must(t, os.Chmod(filepath.Dir(dir), 0o755))
	must(t, os.Chown(dir, int(user), int(user)))
	cmd := exec.Command(dir+"/sandbox.test", args...)
	cmd.Dir, cmd.Env = dir, []string{
		"PATH=" + systemPath,
		"HOME=" + dir,
		"VERIFY_TEST_STRICT=" + os.Getenv("VERIFY_TEST_STRICT"),
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user}}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

// A machine is a home folder with a project and a state folder in it.
type machine struct {
	t                 testing.TB
	level             result.Level
	home, root, state string
	env               []string
	// abi, if set, caps the version of Landlock.
	abi int
}

func newMachine(t testing.TB, level result.Level) *machine {
	dir := realPath(t.TempDir())
	t.Cleanup(func() { _ = files.RemoveAll(dir) })
	m := &machine{
		t:     t,
		level: level,
		home:  dir + "/home",
		root:  dir + "/home/work/my shop,v:2",
		state: dir + "/home/.local/state/verify",
	}
	m.env = []string{"HOME=" + m.home, "PATH=" + systemPath}
	must(t, makeFolders(m.root, m.state))
	if _, err := m.sandbox().Level(t.Context()); err != nil {
		testenv.Missing(t, "%v", err)
	}
	return m
}

func eachLevel(t *testing.T, levels []result.Level, test func(*testing.T, *machine)) {
	t.Parallel()
	for _, level := range levels {
		t.Run(string(level), func(t *testing.T) {
			t.Parallel()
			test(t, newMachine(t, level))
		})
	}
}

func (m *machine) sandbox() *Sandbox {
	s := New(m.level, Host{Env: m.env, Tools: verifiers.SandboxNeeds(), StateDir: m.state})
	if m.abi > 0 {
		s.landlockABI = func() int { return min(m.abi, landlockABI()) }
	}
	return s
}

func (m *machine) unconfined() *machine {
	control := *m
	control.level = none
	return &control
}

// write makes an executable file, at an absolute path or one in the project.
func (m *machine) write(path, text string) string {
	m.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(m.root, path)
	}
	must(m.t, os.MkdirAll(filepath.Dir(path), 0o755))
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	must(m.t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

type option = func(*Spec)

func readOnly(s *Spec) { s.ReadOnly = true }
func online(s *Spec)   { s.Network.Open = true }
func loopback(s *Spec) { s.Loopback = true }

// spec is for a shell script, in which $PLAY is this binary.
func (m *machine) spec(script string, options ...option) Spec {
	scratch, err := os.MkdirTemp(m.state, "scratch")
	must(m.t, err)
	self, err := os.Executable()
	must(m.t, err)
	spec := Spec{
		Program: "/bin/sh", Argv: []string{"sh", "-c", script}, Root: m.root, Dir: m.root,
		Scratch: scratch, HomeCache: m.state + "/cache", Reads: []string{self},
	}
	for _, apply := range options {
		apply(&spec)
	}
	spec.Env = append(
		append(m.sandbox().Environment(spec.Network.Open || len(spec.Network.Hosts) > 0), "PLAY="+self+" play"),
		spec.Env...)
	return spec
}

type outcome struct {
	Exit
	output, hint string
}

func (m *machine) run(script string, options ...option) outcome {
	m.t.Helper()
	return m.runUntil("", script, options...)
}

// runUntil ends the context once the command has printed cue.
func (m *machine) runUntil(cue, script string, options ...option) outcome {
	m.t.Helper()
	ctx, cancel := context.WithTimeout(m.t.Context(), 3*time.Minute)
	defer cancel()
	spec, out, s := m.spec(script, options...), &cueWriter{cue: cue, then: cancel}, m.sandbox()
	spec.Stdout, spec.Stderr = out, out
	exit, err := s.Run(ctx, spec)
	must(m.t, err)
	m.t.Cleanup(exit.Release)
	return outcome{exit, out.text.String(), s.Explain(spec, exit, out.text.String())}
}

type cueWriter struct {
	text strings.Builder
	cue  string
	then func()
}

func (w *cueWriter) Write(p []byte) (int, error) {
	w.text.Write(p)
	if w.cue != "" && strings.Contains(w.text.String(), w.cue) {
		w.then()
	}
	return len(p), nil
}

func (m *machine) passes(script string, options ...option) outcome {
	m.t.Helper()
	o := m.run(script, options...)
	if o.Code != 0 || o.Stopped || o.Breach != "" {
		m.t.Fatalf("at %s, `%s` gave %+v:\n%s", m.level, script, o.Exit, o.output)
	}
	return o
}

// denies checks that a script fails confined, and passes unconfined.
func (m *machine) denies(script string, options ...option) outcome {
	m.t.Helper()
	o := m.run(script, options...)
	if o.Code == 0 {
		m.t.Fatalf("at %s, `%s` passed:\n%s", m.level, script, o.output)
	}
	m.unconfined().passes(script, append(options, func(s *Spec) { s.ReadOnly = false })...)
	return o
}

// listen starts a server that says hello, and returns its address.
func listen(t *testing.T, network, address string) string {
	listener, err := net.Listen(network, address)
	must(t, err)
	var server sync.WaitGroup
	server.Go(func() { greet(listener) })
	t.Cleanup(func() { listener.Close(); server.Wait() })
	return listener.Addr().String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}
