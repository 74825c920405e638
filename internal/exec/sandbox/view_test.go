//go:build linux

package sandbox

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
)

func reads(paths ...string) option  { return func(s *Spec) { s.Reads = append(s.Reads, paths...) } }
func caches(paths ...string) option { return func(s *Spec) { s.Caches = paths } }
func hidden(paths ...string) option { return func(s *Spec) { s.Hidden = paths } }

func TestHomeIsEmpty(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		m.env = append(
			m.env,
			"PATH="+m.home+":"+m.home+"/bin:"+m.home+"/.local/bin:"+
				m.home+"/.cargo/bin:"+m.home+"/other/bin:"+systemPath,
		)
		for _, dir := range []string{"bin", ".local/bin", ".cargo/bin", "other/bin"} {
			m.passes(m.write(m.home+"/"+dir+"/tool", "#!/bin/sh\n"))
		}
		for _, name := range []string{
			"notes", ".ssh/id_ed25519", ".cargo/credentials.toml", ".local/share/keyrings/login", "other/.env",
			"work/neighbour/file",
		} {
			path := m.write(m.home+"/"+name, "secret")
			contains(t, m.denies("cat "+path).hint, `reads = ["~/`+name+`"]`)
			m.passes("cat "+path, reads(path))
		}
		m.denies("cat " + m.write(m.state+"/approvals", "secret"))
		m.passes("echo mine >~/file; echo lasting >~/.cache/file; echo passing >$TMPDIR/file")
		m.passes("test ! -e ~/file && test ! -e $TMPDIR/file && grep lasting ~/.cache/file")
		if exists(m.home + "/file") {
			t.Error("a write reached the real home")
		}
	})
}

func TestASpareHoldsNothingOfTheCommandBefore(t *testing.T) {
	m := newMachine(t, namespaces)
	m.write(m.home+"/.cargo/bin/tool", "")
	spared := func(s *Spec) { s.Scratch, s.Spares = s.Scratch+"/own", m.state+"/spares" }
	const list = "find ~ /tmp -name cache -prune -o -printf '%p %y %m\\n' | sort"
	first := m.passes(list, spared)
	first.Release()
	m.passes(
		"touch ~/file ~/.cargo/file /tmp/file; mkdir ~/new; ln -s /etc ~/link; "+
			"chmod 500 ~/.cargo; echo x >>~/.gitconfig",
		spared,
	).Release()
	if spares, _ := os.ReadDir(m.state + "/spares"); len(spares) != 1 {
		t.Errorf("spares = %v, want one that served both", spares)
	}
	if again := m.passes(list+"; ! grep x ~/.gitconfig", spared); again.output != first.output {
		t.Errorf("it saw:\n%s\nand the first command saw:\n%s", again.output, first.output)
	}
}

func TestLinkedProgramsBringTheirInstallation(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		m.env = append(m.env, "PATH="+m.home+"/bin:"+systemPath)
		m.write(m.home+"/tools/x/lib/data", "found")
		secret := m.write(m.home+"/tools/key", "secret")
		must(
			t,
			errors.Join(
				os.Chmod(secret, 0o600),
				os.Mkdir(m.home+"/bin", 0o755),
				os.Symlink(secret, m.home+"/bin/key"),
				os.Symlink(
					m.write(m.home+"/tools/x/bin/x", "#!/bin/sh\ncat $(dirname $(readlink -f $0))/../lib/data"),
					m.home+"/bin/x",
				),
			),
		)
		contains(t, m.passes("x").output, "found")
		m.denies("cat " + secret)
	})
}

func TestReadsAndCaches(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		// As a dotfile manager or a second disk leaves it.
		must(t, errors.Join(os.Mkdir(m.home+"/../disk", 0o755), os.Symlink("../disk", m.home+"/.m2")))
		repository := m.home + "/.m2/repository"
		m.passes("echo jar >~/.m2/repository/a", caches(repository), reads(repository, m.home+"/missing"))
		m.passes("grep jar ~/.m2/repository/a", reads(repository))
		contains(t, m.denies("touch ~/.m2/repository/b", reads(repository)).hint, `caches = ["~/.m2/repository"]`)

		m.env = append(m.env, "GOPATH="+m.home+"/../gopath")
		m.passes("touch $GOPATH/pkg/mod/a", caches(m.home+"/go/pkg/mod"))

		m.write(m.home+"/.ssh/key", "secret")
		must(t, os.Symlink(m.home+"/.ssh", m.root+"/vendor"))
		m.denies("cat vendor/key", reads(m.root+"/vendor"), caches(m.root+"/vendor"))
	})
}

func TestStateFolderIsOutOfSightWhereverItLies(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		m.denies("cat "+m.write(m.state+"/approvals", "secret"), reads(m.home))
		m.state = m.root + "/.state"
		m.write(".state/approvals", "secret")
		m.denies("cat .state/approvals", readOnly)
		if m.level == namespaces {
			m.denies("cat .state/approvals")
			m.passes("touch out ~/.cache/out")
		} else if o := m.passes("true"); !slices.Contains(o.Sandbox.Unenforced, "state") {
			t.Errorf("unenforced = %q", o.Sandbox.Unenforced)
		}

		m.state, m.root = m.home+"/state", m.home+"/state/copy"
		m.write("source", "text")
		m.passes("echo formatted >source")
		m.denies("cat " + m.write(m.state+"/approvals", "secret"))
	})
}

func TestAnyHomeWillDo(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		m.write("home/file", "the project's")
		must(t, os.Symlink(m.home, m.home+"-link"))
		for _, home := range []string{"", "/", "/nonexistent", m.root, m.root + "/home", m.home + "-link"} {
			m.env = []string{"PATH=" + systemPath, "HOME=" + home}
			m.passes("touch ~/new ~/.cache/new; cat home/file")
		}
		if entries, _ := os.ReadDir(m.root); len(entries) != 1 {
			t.Errorf("the project holds %v", entries)
		}
	})
}

func TestHiddenFiles(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		env := m.write("api/.env", "secret")
		m.write("api/.env.example", "example")
		must(t, os.Symlink("api/.env", m.root+"/link"))
		accesses := []option{readOnly}
		if m.level == namespaces {
			accesses = append(accesses, func(*Spec) {})
		} else if o := m.passes("true", hidden(env)); !slices.Contains(o.Sandbox.Unenforced, "hide") {
			t.Errorf("unenforced = %q", o.Sandbox.Unenforced)
		}
		for _, access := range accesses {
			contains(t, m.denies("cat api/.env", hidden(env), access).hint, `reads = ["api/.env"]`)
			lacks(
				t,
				m.run(
					"cat link; chmod 644 api/.env; ln api/.env l; mv api b; cat l b/.env api/.env; mv b api",
					hidden(env),
					access,
				).output,
				"secret",
			)
			m.passes("ls api; cat api/.env.example", hidden(env, m.root+"/gone"), access)
			m.passes("cat api/.env", hidden(env), reads(env), access)
		}
	})
}

func TestReadOnlyProject(t *testing.T) {
	eachLevel(t, confined, func(_ *testing.T, m *machine) {
		m.write("source", "text")
		m.denies("echo more >>source", readOnly)
		m.denies("rm source", readOnly)
	})
}

func TestFailedSetUpIsAnError(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		for folder, want := range map[string]error{m.state: ErrStateFolder, m.home: ErrUnavailable} {
			spec := m.spec("touch ran", func(s *Spec) { s.Scratch = m.write(folder+"/not a folder", "") })
			if _, err := m.sandbox().Run(t.Context(), spec); !errors.Is(err, want) || exists(m.root+"/ran") {
				t.Errorf("error = %v, want %v", err, want)
			}
			if errors.Is(want, ErrUnavailable) && exists(m.sandbox().memo()) {
				t.Error("the level is still remembered as one that sets up")
			}
		}
	})
}

func TestOfflineSettingsHaveNoCredentials(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		password := "hunter" + "2"
		files := map[string]string{
			".m2/settings.xml": "\ufeff<?xml version='1.0' encoding='ISO-8859-1'?>\r\n" +
				"<settings xmlns='http://maven.apache.org/SETTINGS/1.0.0'>" +
				"<servers><server><password>" + password + "</password></server></servers>" +
				"<mirrors><mirror><id>corp</id><url>https://me:" + password +
				"@registry.example/m2</url></mirror></mirrors></settings>",
			".npmrc": "registry=https://registry.example/\r\n" +
				"//registry.example/:_authToken=" + password + "\r\n",
			".cargo/config.toml": "[registries.corp]\nindex = 'https://registry.example/'\n" +
				"token = '" + password + "'\n",
			".config/go/env": "GOPROXY=https://me:" + password + "@registry.example\n",
		}
		for name, text := range files {
			m.write(m.home+"/"+name, text)
			offline := m.passes("cat ~/" + name).output
			contains(t, offline, "https://registry.example")
			lacks(t, offline+m.run("cat "+m.home+"/"+name).output, password)
			contains(t, m.passes("cat ~/"+name, online).output, password)
		}
		m.write(m.home+"/.gradle/init.d/mirror.gradle", "url 'https://registry.example'")
		m.write(m.home+"/.gradle/gradle.properties", "signingKey="+password)
		const gradle = "cd $GRADLE_USER_HOME; cat init.d/mirror.gradle && " +
			"if test -e gradle.properties; then cat gradle.properties; fi"
		contains(t, m.passes(gradle, online, running("gradle")).output, "registry.example", password)
		lacks(t, m.passes(gradle, running("gradle")).output, password)
	})
}

func TestJavaHomeFollowsHome(t *testing.T) {
	t.Parallel()
	m := newMachine(t, namespaces)
	o := m.passes(`getent passwd $(id -u) | cut -d: -f6; echo "$JAVA_TOOL_OPTIONS"`)
	if strings.TrimSpace(o.output) != m.home {
		t.Errorf("output = %q, want the home alone", o.output)
	}
}
