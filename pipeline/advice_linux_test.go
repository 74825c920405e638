package pipeline_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

// Each command fails for what the sandbox or the build tree keeps from it. The first
// attribute that its message gives is added to the stage, which must then pass.
func TestAdviceWorksWhenItIsFollowed(t *testing.T) {
	testenv.NeedPrograms(t, "/usr/bin/python3", "/usr/bin/curl", "git")
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(server.Close)
	port := server.Listener.Addr().(*net.TCPAddr).Port
	const namespaces, landlock = result.LevelNamespaces, result.LevelLandlock
	for _, c := range []struct {
		name, script, more, want string
		only                     result.Level
	}{
		{name: "a file outside", script: "cat HOME/data/prices", want: "reads"},
		{name: "a folder to write", script: "touch HOME/data/new", more: `reads = ["~/data"]`, want: "caches"},
		{name: "an ignored file", script: "cat local.conf", want: "reads"},
		{name: "a secret file", script: "cat .env", want: "reads"},
		{name: "a secret file in place", script: "cat .env", more: "staging = false", want: "reads", only: namespaces},
		{
			name: "a server here", script: fmt.Sprint("curl -sS http://localhost:", port),
			want: "network", only: namespaces,
		},
		{
			name: "a server of its own", want: "loopback", only: landlock,
			script: `python3 -c 'import socket; socket.create_server(("127.0.0.1", 0))'`,
		},
		{
			name: "a socket", want: "sockets", only: namespaces,
			script: `ls HOME/db.sock; cd HOME; python3 -c 'import socket as s; s.socket(s.AF_UNIX).connect("db.sock")'`,
		},
		{
			name: "another tool's password", more: "network = true", want: "reads",
			script: `: mvn; grep -q quince ~/.npmrc || { echo error E401 Unauthorized; exit 1; }`,
		},
	} {
		for _, level := range []result.Level{namespaces, landlock} {
			if c.only != "" && c.only != level {
				continue
			}
			t.Run(c.name+" at "+string(level), func(t *testing.T) {
				t.Parallel()
				m := adviceProject(t, level)
				stage := m.runScript(strings.ReplaceAll(c.script, "HOME", m.home), c.more)
				advice := regexp.MustCompile("`(" + c.want + " = [^`]+)`").FindStringSubmatch(stage.Message)
				if advice == nil {
					t.Fatalf("no advice on %s in: %s\n%s", c.want, stage.Message, stage.StderrPreview)
				}
				if stage = m.runScript(strings.ReplaceAll(c.script, "HOME", m.home), c.more+"\n"+advice[1]); !stage.OK {
					t.Errorf("with %s: %s\n%s", advice[1], stage.Message, stage.StderrPreview)
				}
			})
		}
	}
}

func TestARefusedHostIsAllowedAsAdvised(t *testing.T) {
	testenv.NeedPrograms(t, "/usr/bin/curl", "git")
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	m := adviceProject(t, result.LevelNamespaces)
	script := fmt.Sprintf(`test "$(curl -s --noproxy '' -w '%%%%{http_code}' -o /dev/null %s)" = 404`, server.URL)
	m.writeScript(script, `network = ["registry.example"]`)
	for _, p := range m.run().Problems {
		entry := regexp.MustCompile(`add ("[^"]+")`).FindStringSubmatch(p.Message)
		if p.Kind == result.KindHostRefused {
			if stage := m.runScript(script, "network = ["+entry[1]+"]"); !stage.OK {
				t.Errorf("with %s: %s", entry[1], stage.Message)
			}
			return
		}
	}
	t.Error("no host was refused")
}

func TestCachesNeverOpenTheRepository(t *testing.T) {
	testenv.NeedPrograms(t, "git")
	for _, level := range []result.Level{result.LevelNamespaces, result.LevelLandlock} {
		m := adviceProject(t, level)
		repository := m.root + "/.git"
		m.git("worktree", "add", "-q", "../linked")
		m.root = m.home + "/linked"
		caches := []string{repository, repository + "/worktrees/linked", repository + "/new", m.home + "/shop"}
		for _, cache := range caches {
			for _, staging := range []string{"true", "false"} {
				const plant = "for d in . worktrees/linked new; do touch '%s'/$d/planted || true; done"
				script := fmt.Sprintf(plant, repository)
				stage := m.runScript(script, fmt.Sprintf("caches = [%q]\nstaging = %s", cache, staging))
				planted, _ := exec.Command("find", repository, "-name", "planted", "-print", "-delete").Output()
				// Landlock cannot take away a right that it gave to a folder above.
				admitted := level == result.LevelLandlock && cache == m.home+"/shop" &&
					slices.Contains(stage.Sandbox.Unenforced, "git")
				if len(planted) > 0 && !admitted {
					t.Errorf("at %s, with %s and staging = %s, it wrote %s", level, cache, staging, planted)
				}
			}
		}
	}
}

func adviceProject(t *testing.T, level result.Level) *machine {
	m := newMachine(t, level)
	if _, err := sandbox.New(level, sandbox.Host{StateDir: t.TempDir()}).Level(t.Context()); err != nil {
		testenv.Missing(t, "%v", err)
	}
	for name, text := range map[string]string{
		".gitignore": "local.conf\n.env\n", "local.conf": "a", ".env": "A=b", "../data/prices": "1",
		"../.npmrc": "_authToken=quince\n",
	} {
		m.write(name, text)
	}
	m.git("init", "-q")
	m.git("add", "-A")
	m.git("-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "first")
	// The path of a socket has room for about 100 bytes, and a descriptor's is short.
	home, err := os.Open(m.home)
	if err != nil {
		t.Fatal(err)
	}
	socket, err := net.Listen("unix", fmt.Sprintf("/proc/self/fd/%d/db.sock", home.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close(); home.Close() })
	return m
}

func (m *machine) git(args ...string) {
	m.t.Helper()
	if out, err := exec.Command("git", append([]string{"-C", m.root}, args...)...).CombinedOutput(); err != nil {
		m.t.Fatalf("%v\n%s", err, out)
	}
}

func (m *machine) writeScript(script, attributes string) {
	m.write("verify.hcl", fmt.Sprintf("stage \"s\" {\ncommand = [\"sh\", \"-ec\", %q]\n%s\n}\n", script, attributes))
}

func (m *machine) runScript(script, attributes string) result.Stage {
	m.t.Helper()
	m.writeScript(script, attributes)
	return m.run().Stages[0]
}
