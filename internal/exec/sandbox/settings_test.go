//go:build linux

package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

// running makes a script one that names a program, as its $0.
func running(program string) option { return func(s *Spec) { s.Argv = append(s.Argv, program) } }

func TestAFetchSeesOnlyItsOwnToolsCredentials(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		m.write(m.home+"/.m2/settings.xml",
			"<settings><servers><server><password>medlar</password></server></servers></settings>")
		m.write(m.home+"/ci/npmrc", "registry=https://registry.example/\n//registry.example/:_authToken=quince\n")
		m.env = append(m.env, "NPM_CONFIG_USERCONFIG="+m.home+"/ci/npmrc",
			"PIP_INDEX_URL=https://ann:damson@registry.example")
		m.write("install.sh", "cat ~/.m2/settings.xml ~/.npmrc; echo $PIP_INDEX_URL")
		sees := func(want string, options ...option) {
			t.Helper()
			output := m.passes("sh install.sh", append(options, online)...).output
			contains(t, output, "registry=https://registry.example")
			for _, password := range []string{"medlar", "quince", "damson"} {
				if strings.Contains(output, password) != strings.Contains(want, password) {
					t.Errorf("want only %q in:\n%s", want, output)
				}
			}
		}
		sees("")
		sees("medlar", running("./mvnw -B verify"))
		sees("quince", running("# unlike mvn\nnpm ci"))
		sees("damson quince", running("python3.12 -m pip install . && yarn"))
		sees("quince medlar", running("npm"), func(s *Spec) { s.Reads = append(s.Reads, m.home+"/.m2/settings.xml") })
		sees("damson", func(s *Spec) { s.PassEnv = []string{"PIP_INDEX_URL"} })
		m.write("api/pom.xml", "")
		sees("medlar")
		sees("quince", running("npm"))

		got := m.sandbox().Credentials()
		if slices.Sort(got); !slices.Equal(got, []string{"damson", "medlar", "quince"}) {
			t.Errorf("the credentials to redact are %q", got)
		}
	})
}

func TestACacheFollowsTheToolsSettings(t *testing.T) {
	eachLevel(t, confined, func(_ *testing.T, m *machine) {
		m.write(m.home+"/.m2/settings.xml", "<settings><!-- <localRepository>/old</localRepository> -->"+
			"<localRepository>${user.home}/jars</localRepository></settings>")
		m.write(m.home+"/.npmrc", "store-dir = ~/store\ncache=/nowhere\n")
		m.passes(`touch ~/jars/a "$npm_config_store_dir/b" && test "$npm_config_cache" = ~/.npm`, func(s *Spec) {
			s.Caches = []string{m.home + "/.m2/repository", m.home + "/.local/share/pnpm/store"}
		})
		m.unconfined().passes("test -e ~/jars/a && test -e ~/store/b")
		m.denies("test -e ~/jars/a && cat ~/jars/a")
	})
}

func TestGoIsAskedWhereItsModulesAre(t *testing.T) {
	testenv.NeedPrograms(t, "go")
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		m.env = append(m.env, "PATH="+os.Getenv("PATH"), "GOTOOLCHAIN=local", "XDG_CONFIG_HOME="+m.home+"/etc")
		m.write(m.home+"/etc/go/env", "GOMODCACHE="+m.home+"/modules\nGOCACHE="+m.home+"/objects\n")
		m.write(m.home+"/etc/go/telemetry/mode", "off")
		m.passes(`touch "$(go env GOMODCACHE)/a" && mkdir -p "$(go env GOCACHE)" && touch "$(go env GOCACHE)/b"`,
			func(s *Spec) { s.Caches = []string{m.home + "/go/pkg/mod"} })
		if !exists(m.home+"/modules/a") || exists(m.home+"/objects") {
			t.Error("want the user's module cache, and a build cache of the sandbox's own")
		}
	})
}

// pnpm/action-setup puts such a script on PATH.
func TestAScriptAmongPackagesFindsThem(t *testing.T) {
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		modules := m.home + "/setup-pnpm/node_modules"
		m.write(modules+"/pnpm/bin/pnpm.cjs", "echo found")
		shim := m.write(modules+"/.bin/pnpm", "#!/bin/sh\n. \"$(dirname \"$0\")/../pnpm/bin/pnpm.cjs\"")
		m.env = append(m.env, "PATH="+filepath.Dir(shim)+":"+systemPath)
		contains(t, m.passes("pnpm").output, "found")
	})
}

func TestSeatbeltProvidesWhatMacOSProgramsExpect(t *testing.T) {
	m := newMachine(t, none)
	folders := realPath(t.TempDir())
	must(t, makeFolders(folders+"/T"))
	m.env = append(m.env, "TMPDIR="+folders+"/T/")
	spec := m.spec("true", hidden(m.write("config/local/.env", "")))
	j := &job{Spec: spec, host: m.sandbox().host, shared: &sharedView{}, env: spec.Env, temporary: t.TempDir()}
	must(t, confineBySeatbelt(j))
	j.adaptTools(result.LevelSeatbelt)
	contains(t, strings.Join(j.env, "\n"), "-Djava.net.preferIPv4Stack=true", "DIRHELPER_USER_DIR_SUFFIX=verify")
	contains(t, strings.Join(j.Argv, "\n")+"\n", "="+folders+"/T/verify\n", "="+folders+"/C/verify\n",
		"="+m.root+"/config\n", "="+m.root+"/config/local\n", "(deny file-write-unlink (literal")
	if target, _ := os.Readlink(j.privateHome() + "/Library/Caches"); target != spec.HomeCache {
		t.Errorf("~/Library/Caches leads to %q", target)
	}
}

func TestAServerBindsToTheMachinesName(t *testing.T) {
	testenv.NeedPrograms(t, "/usr/bin/python3")
	t.Parallel()
	m := newMachine(t, namespaces)
	m.write("serve.py", `import socket as s
server = s.create_server((s.gethostname(), 0))
s.create_connection((s.gethostname(), server.getsockname()[1]))
s.getaddrinfo("localhost", 80, s.AF_INET, s.SOCK_STREAM, 0, s.AI_ADDRCONFIG)
`)
	m.passes("/usr/bin/python3 serve.py")
	for hosts, want := range map[string]string{
		"10.0.0.7 Shop.example SHOP # eth0\n": "127.0.0.1 Shop.example SHOP\n",
		"127.0.1.1 shop\n":                    "127.0.1.1 shop\n",
		"::1 localhost # shop":                "::1 localhost # shop\n127.0.0.1 shop\n",
	} {
		if got := withOwnName(hosts, "shop"); got != want {
			t.Errorf("%q became %q, want %q", hosts, got, want)
		}
	}
}
