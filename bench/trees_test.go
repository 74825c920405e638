//go:build linux

package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// withTenGlobs has 50,000 files in 2,500 folders, and ten stages that each take a tenth of them.
func withTenGlobs(b *testing.B) field {
	f := newField(b, 0)
	for i := range 50_000 {
		f.write(fmt.Sprintf("s%d/%d/%d.txt", i%10, i%2500, i), strings.Repeat(fmt.Sprintln("line", i), 20))
	}
	f.write("verify.hcl", tenTimes("stage \"@\" {\n  command = [\"true\"]\n  inputs  = [\"@/**/*.txt\"]\n}\n", ""))
	return f.commit()
}

func BenchmarkTenGlobs50000FilesCached(b *testing.B) {
	f := withTenGlobs(b)
	race(f.command("verify run"), f.command("git status"))
}

func BenchmarkTenGlobs50000FilesOneEdit(b *testing.B) {
	f := withTenGlobs(b)
	race(f.command("verify run").after("echo more >> s0/0/0.txt"), f.command("git status"))
}

// Each round has new folders, since ext4 is slow to use again the inodes that it has just freed.
func BenchmarkFirstSync50000Files(b *testing.B) {
	f := withTenGlobs(b)
	const aside = `mkdir -p "$VERIFY_BUILD_DIR"; mv "$VERIFY_BUILD_DIR" "$VERIFY_BUILD_DIR-$$"
		mkdir "$VERIFY_BUILD_DIR"; sync`
	race(f.command("verify run s0 --no-cache").after(aside),
		f.script("cp", `cp -r s? "$VERIFY_BUILD_DIR"`).after(aside))
}

// raceUntraced races a project against a twin whose stages have a socket, and so are not traced.
func raceUntraced(project func() field) {
	twin := project()
	twin.shell(`sed -i 's/^defaults {/&\n  sockets = ["none.sock"]/' verify.hcl && grep -q sockets verify.hcl`)
	race(project().commit().command("verify run --no-cache"),
		twin.commit().command("verify run --no-cache").named("untraced"))
}

func BenchmarkTracingMavenExample(b *testing.B) {
	raceUntraced(func() field { return mavenExample(b) })
}

// The project is this one, with Go's build cache warm.
func BenchmarkTracingGoTestExample(b *testing.B) {
	raceUntraced(func() field {
		f := newField(b, 0)
		root, err := filepath.Abs("..")
		f.check(err)
		f.shell("git -C '" + root + "' archive HEAD | tar -x")
		f.write("verify.hcl", `defaults {
  reads = ["~/go/pkg/mod"]
}
stage "test" {
  command = ["go", "test", "-json", "-short", "-count=1", "./dsl", "./parsers/...", "./reports", "./internal/glob"]
}
`)
		return f
	})
}
