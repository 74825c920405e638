//go:build linux

package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/verify/internal/testenv"
	"example.com/verify/result"
	"example.com/verify/verifiers"
)

func TestAutoRemembersOnlyNamespaces(t *testing.T) {
	t.Parallel()
	if m := newMachine(t, landlock); exists(m.sandbox().memo()) {
		t.Error("landlock was remembered")
	}
	m := newMachine(t, namespaces)
	m.level = ""
	must(t, os.WriteFile(m.sandbox().memo(), []byte("another boot"), 0o600))
	level, err := m.sandbox().Level(t.Context())
	memo, _ := os.ReadFile(m.sandbox().memo())
	if level != namespaces || err != nil || string(memo) != circumstances() {
		t.Errorf("level = %q, %v; memo = %q", level, err, memo)
	}
}

// No run answers for a probe, so nothing would clear what a killed one left there.
func TestProbeKeepsOutOfTheTemporaryFolder(t *testing.T) {
	eachLevel(t, allLevels, func(t *testing.T, m *machine) {
		tmp, long := t.TempDir(), time.Unix(1e9, 0)
		must(t, os.Chtimes(tmp, long, long))
		_, err := New(m.level, Host{Env: []string{"TMPDIR=" + tmp}, StateDir: t.TempDir()}).Level(t.Context())
		must(t, err)
		if info, err := os.Stat(tmp); err != nil || !info.ModTime().Equal(long) {
			t.Errorf("something was made in TMPDIR (%v)", err)
		}
	})
}

// The sandbox refuses mounts, as Docker does, so it can play a machine without namespaces.
func TestAutoFallsBackToLandlock(t *testing.T) {
	t.Parallel()
	newMachine(t, landlock)
	o := newMachine(t, namespaces).passes("$PLAY level $TMPDIR/state")
	contains(t, o.output, "level namespaces absent", "level landlock enforced", "chose landlock")
}

func playLevel(state string) error {
	s := New("", Host{StateDir: state})
	for _, control := range s.Doctor(context.Background()) {
		fmt.Println(control.Name, control.State, control.Detail)
	}
	level, err := s.Level(context.Background())
	fmt.Println("chose", level)
	return err
}

func TestUnavailableLevelSaysWhy(t *testing.T) {
	for level, cause := range map[result.Level]string{landlock: "no Landlock", result.LevelSeatbelt: "no such level"} {
		s := New(level, Host{StateDir: t.TempDir()})
		s.landlockABI = func() int { return 0 }
		_, err := s.Run(t.Context(), Spec{Program: "/bin/true"})
		if !errors.Is(err, ErrUnavailable) {
			t.Fatalf("error = %v", err)
		}
		contains(t, err.Error(), cause, "--sandbox none")
		if first := s.Doctor(t.Context())[0]; first.State != Absent || first.Remedy == "" {
			t.Errorf("doctor says %+v", first)
		}
	}
}

func TestDoctorAgreesWithRun(t *testing.T) {
	eachLevel(t, allLevels, func(t *testing.T, m *machine) {
		unenforced := m.passes("true", m.inTree).Sandbox.Unenforced
		for _, control := range m.sandbox().Doctor(t.Context())[1:] {
			if (control.State == Absent) != slices.Contains(unenforced, control.Name) {
				t.Errorf("doctor says %+v, and a run lacks %q", control, unenforced)
			}
		}
	})
}

func TestEnvironment(t *testing.T) {
	s := New("", Host{Tools: verifiers.SandboxNeeds(), Env: []string{
		"PATH=/bin:.:/usr/bin::/bin",
		"HOME=/home/dev",
		"JAVA_HOME=/jdk",
		"LANG=de_DE",
		"GIT_DIR=/x",
		"GOFLAGS=-run=none",
		"NPM_TOKEN=x",
		"https_proxy=http://proxy.example",
		"MAVEN_OPTS=-DskipTests -Djavax.net.ssl.trustStore=/ca",
	}})
	want := []string{"CI=true", "GIT_OPTIONAL_LOCKS=0", "HOME=/home/dev", "JAVA_HOME=/jdk", "LANG=C.UTF-8",
		"PATH=/bin:/usr/bin"}
	if got := s.Environment(false); !slices.Equal(got, want) {
		t.Errorf("offline: %q", got)
	}
	want = slices.Sorted(
		slices.Values(append(want, "https_proxy=http://proxy.example", "MAVEN_OPTS=-Djavax.net.ssl.trustStore=/ca")),
	)
	if got := s.Environment(true); !slices.Equal(got, want) {
		t.Errorf("online: %q", got)
	}
}

func TestALinkBetweenMountsIsExplained(t *testing.T) {
	eachLevel(t, []result.Level{result.LevelNamespaces}, func(t *testing.T, m *machine) {
		got := m.run(`touch "${TMPDIR:-/tmp}/a" && ln "${TMPDIR:-/tmp}/a" b`)
		if !strings.Contains(got.hint, "mounts") {
			t.Errorf("after %q, the hint is %q", got.output, got.hint)
		}
	})
}

func TestOrdinaryFailuresGetNoHint(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		spec := m.spec("", hidden(m.write(".env", "")))
		explain := func(output string) string {
			return m.sandbox().Explain(spec, Exit{Code: 1, Sandbox: result.Sandbox{Level: m.level}}, output)
		}
		for _, output := range []string{
			"open testdata/cart.json: no such file or directory",
			"open /no/such/place: no such file or directory",
			"expected 200 but got 404 Not Found for / and /tmp",
			"/usr/bin/ld: cannot find -lshop",
			"/bin/sh: 1: shop: not found",
			"AssertionError: permission denied for user guest",
			"FAIL TestRegexDevelopment: indexDevices is empty",
			"loaded .env\ndial tcp 127.0.0.1:1: connect: connection refused",
		} {
			if hint := explain(output); hint != "" {
				t.Errorf("%q got the hint %q", output, hint)
			}
		}
		contains(t, explain("java.net.UnknownHostException: registry.example"), "`network = true`")
	})
}

func TestARefusedWriteInTmpIsNamed(t *testing.T) {
	eachLevel(t, []result.Level{landlock}, func(t *testing.T, m *machine) {
		traced := func(s *Spec) { s.Trace = true }
		path := "/tmp/verify-test-" + rand.Text()
		t.Cleanup(func() { _ = os.Remove(path) })
		contains(t, m.run("touch "+path).hint, path, "$TMPDIR", `caches = ["/tmp"]`)
		contains(t, m.run("touch "+path+" 2>/dev/null", traced).hint, path, "$TMPDIR", `caches = ["/tmp"]`)
		lacks(t, m.run("touch $TMPDIR/a ~/b ~/.cache/c d; rm $TMPDIR/a ~/b ~/.cache/c d; false", traced).hint, "/tmp")
	})
}

// The profile is checked here as text. It has not been run on macOS.
func TestSeatbeltProfile(t *testing.T) {
	m := newMachine(t, none)
	env := m.write(`.env") (allow default) ("`, "")
	m.write(".git/HEAD", "")
	profileFor := func(options ...option) (string, func(string) string) {
		spec := m.spec("true", options...)
		j := &job{Spec: spec, host: m.sandbox().host, shared: &sharedView{}, env: spec.Env, temporary: t.TempDir()}
		must(t, confineBySeatbelt(j))
		if j.Program != sandboxExec || !slices.Equal(j.Argv[len(j.Argv)-4:], []string{"--", "/bin/sh", "-c", "true"}) {
			t.Errorf("argv = %q", j.Argv)
		}
		return j.Argv[2], func(path string) string {
			name := ""
			for _, arg := range j.Argv[3:] {
				if before, ok := strings.CutSuffix(arg, "="+path); ok && name == "" {
					name = before[len("-D"):]
				}
			}
			return `(subpath (param "` + name + `")))`
		}
	}
	text, subpath := profileFor(hidden(env))
	lacks(t, text, m.home, "allow default", "remote ip", "trustd")
	position := 0
	for _, rule := range []string{
		"(deny default)", "file-write* " + subpath(m.root),
		"(deny file-write* " + subpath(m.root+"/.git"), "(deny file-read-data file-write* " + subpath(env),
	} {
		next := strings.Index(text[position:], rule)
		if next < 0 {
			t.Fatalf("%s is missing or out of order in:\n%s", rule, text)
		}
		position += next
	}
	if strings.Count(text, "(") != strings.Count(text, ")") {
		t.Errorf("unbalanced:\n%s", text)
	}
	text, subpath = profileFor(readOnly, online)
	contains(t, text, "(deny file-write* "+subpath(m.root), "com.apple.trustd", "(remote ip)")
}

// BenchmarkNoOp compares a command's whole cost with bubblewrap's. Each run has
// a new Sandbox, as each start of verify does.
func BenchmarkNoOp(b *testing.B) {
	for _, level := range allLevels {
		b.Run(string(level), func(b *testing.B) {
			m := newMachine(b, level)
			m.env = os.Environ()
			for b.Loop() {
				spec := m.spec(
					"",
					func(s *Spec) { s.Program, s.Argv, s.Limits.Disk = "/bin/true", []string{"true"}, 1<<30 },
				)
				s := m.sandbox()
				s.Warm(b.Context(), spec.Network, 1)
				exit, err := s.Run(b.Context(), spec)
				if err != nil || exit.Code != 0 {
					b.Fatal(exit, err)
				}
				exit.Release()
			}
		})
	}
	b.Run("bubblewrap", func(b *testing.B) {
		testenv.NeedPrograms(b, "bwrap")
		dir := b.TempDir()
		for b.Loop() {
			must(b, exec.Command("bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--ro-bind", "/", "/",
				"--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--bind", dir, dir, "/bin/true").Run())
		}
	})
}
