//go:build linux

package bench

import (
	"os"
	"strings"
	"testing"
)

const tenNames = "s0 s1 s2 s3 s4 s5 s6 s7 s8 s9"

// tenTimes joins a text for each of the ten names, which stands for the @.
func tenTimes(text, separator string) string {
	var parts []string
	for name := range strings.FieldsSeq(tenNames) {
		parts = append(parts, strings.ReplaceAll(text, "@", name))
	}
	return strings.Join(parts, separator)
}

// withTenChecks gives verify and each peer ten checks that do nothing.
func withTenChecks(b *testing.B, files int) field {
	f := newField(b, files).withStages(10)
	f.write("lefthook.yml", "check:\n  parallel: true\n  commands:\n"+tenTimes("    @: {run: 'true'}\n", ""))
	const hook = "  - {id: @, name: @, entry: 'true', language: system, pass_filenames: false, always_run: true}\n"
	f.write(".pre-commit-config.yaml", "repos:\n- repo: local\n  hooks:\n"+
		tenTimes(hook, ""))
	f.write("Taskfile.yml", "version: '3'\ntasks:\n"+
		"  default: {deps: ["+tenTimes("@", ", ")+"]}\n"+tenTimes("  @: {cmds: [/usr/bin/true]}\n", "")+
		"  cached: {cmds: [{task: default}], sources: ['src/**/*']}\n")
	scripts := tenTimes(`"@": "true"`, ", ")
	f.write("package.json", `{"name": "bench", "packageManager": "npm@10.0.0", "scripts": {`+scripts+"}}")
	f.write("package-lock.json", `{"name": "bench", "lockfileVersion": 3, "packages": {"": {"name": "bench"}}}`)
	f.write("turbo.json", `{"tasks": {`+tenTimes(`"@": {}`, ", ")+"}}")
	f.write(".gitignore", "/.turbo\n/.task\n")
	return f.commit()
}

const (
	lefthook  = "lefthook run check --force --no-auto-install"
	prek      = "prek run --all-files"
	preCommit = "pre-commit run --all-files"
)

func BenchmarkAllCached50000Files(b *testing.B) {
	f := withTenChecks(b, 50_000)
	race(f.command("verify run"), f.command("git status"), f.command("turbo run "+tenNames), f.command("task cached"))
}

func BenchmarkTenStagesUnconfined(b *testing.B) {
	f := withTenChecks(b, 200)
	race(f.command("verify run --no-cache --sandbox none"),
		f.command(lefthook), f.command(prek), f.command("task"), f.command(preCommit))
}

func BenchmarkTenStagesSandboxed(b *testing.B) {
	f := withTenChecks(b, 200)
	race(f.command("verify run --no-cache --sandbox namespaces"), f.command(lefthook))
}

func BenchmarkTenStagesSandboxed50000Files(b *testing.B) {
	f := withTenChecks(b, 50_000)
	race(f.command("verify run --no-cache --sandbox namespaces"), f.command(prek), f.command(preCommit))
}

func BenchmarkOneSandboxedProfile(b *testing.B) {
	f := newField(b, 200)
	f.write("verify.hcl", "profile \"noop\" {\n  risk    = \"read\"\n  command = [\"true\"]\n}\n")
	const mounts = "--ro-bind / / --dev /dev --proc /proc --tmpfs /tmp"
	race(f.commit().command("verify exec noop --sandbox namespaces"),
		f.command("bwrap --unshare-all --die-with-parent --new-session "+mounts+" true"))
}

// verify stores a new file every round. One that is overwritten finds its memory ready, so cat does both.
func BenchmarkMavenLog100MB(b *testing.B) {
	f := newField(b, 0).withPassingLog(100e6).commit()
	race(f.command("verify run --no-cache"), f.script("cat", "cat maven.log | cat > copy.log"),
		f.script("cat-to-new-file", "cat maven.log | cat > copy-$$.log"))
}

// Each side has a copy of its own, starts with no outputs, and runs one command at a time.
func BenchmarkMavenExample(b *testing.B) {
	race(mavenExample(b).commit().command("verify run --no-cache"),
		mavenExample(b).commit().script("mvn", byHand).after("rm -rf target"))
}

func mavenExample(b *testing.B) field {
	f := newField(b, 0)
	f.check(os.CopyFS(f.root, os.DirFS("../examples/java-maven")))
	f.shell(`sed -i 's/^budget {/&\n  parallel = 1/' verify.hcl && grep -q parallel verify.hcl`)
	return f
}

const byHand = `mvn -B test checkstyle:check \
	-Dmaven.resources.skip -Dmaven.main.skip -Dmaven.test.skip -Dcheckstyle.skip &&
	mvn -B -o compile && mvn -B -o checkstyle:check && mvn -B -o test`
