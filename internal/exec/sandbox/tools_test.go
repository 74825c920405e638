//go:build linux

package sandbox

import (
	"os"
	"slices"
	"testing"

	"example.com/verify/internal/testenv"
)

// withRealTools uses the caller's own toolchains, and home.
func withRealTools(t *testing.T, programs []string, test func(*testing.T, *machine)) {
	testenv.NeedPrograms(t, programs...)
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		m.env, m.root = os.Environ(), m.home+"/shop"
		must(t, makeFolders(m.root))
		test(t, m)
	})
}

func TestRealToolsPython(t *testing.T) {
	withRealTools(t, []string{"python3"}, func(t *testing.T, m *machine) {
		m.write("main.py", `import asyncio, multiprocessing, os, sys
async def main():
    await asyncio.get_running_loop().run_in_executor(None, os.openpty)
asyncio.run(main())
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(abs, [-1]), sys.prefix, sys.version)
`)
		inside, outside := m.passes("python3 main.py"), m.unconfined().passes("python3 main.py")
		if inside.output != outside.output {
			t.Errorf("inside: %soutside: %s", inside.output, outside.output)
		}
	})
}

func TestRealToolsCargoIsIncremental(t *testing.T) {
	withRealTools(t, []string{"cargo"}, func(t *testing.T, m *machine) {
		m.write("Cargo.toml", "[package]\nname = 'shop'\nversion = '0.1.0'\nedition = '2021'\n")
		m.write("src/lib.rs", "")
		contains(t, m.passes("cargo build --offline").output, "Compiling")
		lacks(t, m.passes("cargo build --offline").output, "Compiling")
	})
}

func TestRealToolsGo(t *testing.T) {
	withRealTools(t, []string{"go"}, func(_ *testing.T, m *machine) {
		m.write("go.mod", "module shop\n")
		m.write("shop.go", "package shop\n")
		m.passes("GOTOOLCHAIN=local go build && test -s ~/.cache/go-build/README")
	})
}

func TestRealToolsJava(t *testing.T) {
	withRealTools(t, []string{"java"}, func(t *testing.T, m *machine) {
		o := m.passes(
			`java -XshowSettings:properties -version 2>&1 | ` +
				`grep -e "user.home = $HOME$" -e "tmpdir = $TMPDIR$" -e Picked`,
		)
		contains(t, o.output, "user.home = ", "java.io.tmpdir = ")
		if m.level == namespaces {
			lacks(t, o.output, "Picked up")
		}
	})
}

func TestRealToolsNpmCannotPrintEnv(t *testing.T) {
	testenv.NeedPrograms(t, "npm")
	t.Parallel()
	m := newMachine(t, namespaces)
	m.env = append(m.env, "PATH="+os.Getenv("PATH"))
	m.write("package.json", `{"scripts": {"leak": "node -p \"fs.readFileSync('.env', 'utf8')\""}}`)
	o := m.denies("npm run --offline --no-update-notifier leak", hidden(m.write(".env", "NAME=hunter"+"2")))
	lacks(t, o.output, "hunter")
	contains(t, o.hint, `reads = [".env"]`)
}

func TestGitInALinkedWorktree(t *testing.T) {
	testenv.NeedPrograms(t, "git")
	eachLevel(t, confined, func(t *testing.T, m *machine) {
		m.write(
			m.home+"/.gitconfig",
			"[user]\n\tname = Dev\n\temail = dev@example.com\n[http]\n\textraHeader = hunter"+"2\n",
		)
		m.write("api/source", "text")
		m.unconfined().passes(
			"git init -q && git add . && git commit -qm first && git worktree add -q ../linked && " +
				"git config http.extraheader hunter" + "2",
		)
		gitDirs := []string{m.root + "/.git/worktrees/linked", m.root + "/.git"}
		git := func(s *Spec) { s.GitDirs = gitDirs }
		if m.level == namespaces {
			contains(t, m.denies("git tag new", git).hint, ".git read-only")
		}
		m.root = m.home + "/work/linked/api"
		o := m.passes("git status . && git log --oneline && git config --list", git)
		contains(t, o.output, "first")
		if !slices.Contains(o.Sandbox.Unenforced, "hide") {
			lacks(t, o.output, "hunter")
		}
		m.denies("git tag other", git)
		m.passes("cd $TMPDIR && git init -q own && cd own && git commit -q --allow-empty -m mine")
	})
}
