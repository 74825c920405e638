//go:build linux

package bench

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A field is a project, with a state folder of its own.
type field struct {
	*testing.B
	root, verify string
	env          []string
}

func newField(b *testing.B, files int) field {
	b.Helper()
	f := field{B: b, root: "..", verify: filepath.Join(b.TempDir(), "verify"), env: append(os.Environ(),
		"VERIFY_STATE_DIR="+b.TempDir(), "VERIFY_BUILD_DIR="+b.TempDir(),
		"CGO_ENABLED=0", "PRE_COMMIT_HOME="+b.TempDir(), "PREK_HOME="+b.TempDir(),
		"TURBO_TELEMETRY_DISABLED=1", "TURBO_NO_UPDATE_NOTIFIER=1")}
	f.shell("go build -o '" + f.verify + "' ./cmd/verify")
	f.root = b.TempDir()
	for i := range files {
		f.write(fmt.Sprintf("src/%d/%d/%d.txt", i/2500, i/50, i), strings.Repeat(fmt.Sprintln("line", i), 20))
	}
	return f
}

func (f field) write(name, text string) {
	f.writeParts(name, 1, func(int) string { return text })
}

// writeParts keeps this process small, since a child's peak memory begins at its parent's.
func (f field) writeParts(name string, count int, part func(i int) string) {
	path := filepath.Join(f.root, name)
	f.check(os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.Create(path)
	f.check(err)
	w := bufio.NewWriter(file)
	for i := range count {
		_, _ = w.WriteString(part(i)) // Flush reports it
	}
	f.check(cmp.Or(w.Flush(), file.Close()))
}

// commit waits a second first, or git would take every file for racily clean.
func (f field) commit() field {
	const commit = "git -c gc.auto=0 -c user.name=b -c user.email=b@example.com commit -qm files"
	f.shell("sleep 1; git init -q && git add -A && " + commit + " && sync")
	return f
}

func (f field) shell(line string) {
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = f.root, f.env
	if out, err := cmd.CombinedOutput(); err != nil {
		f.Fatalf("%s: %v\n%s", line, err, out)
	}
}

func (f field) check(err error) {
	if err != nil {
		f.Fatal(err)
	}
}

// withStages gives verify stages that do nothing.
func (f field) withStages(count int) field {
	f.write("verify.hcl", fmt.Sprintf(`stage "noop" {
  for_each = [for i in range(%d) : "s${i}"]
  command  = ["true"]
}
`, count))
	return f
}

// withLog gives verify a stage that prints a Maven log.
func (f field) withLog(count int, part func(i int) string) field {
	f.write("verify.hcl", `stage "log" {
  command = ["cat", "maven.log"]
  reads   = ["maven.log"]
  parser  = "maven"
  limits { output = "2GiB" }
}
`)
	f.write(".gitignore", "*.log\n")
	f.writeParts("maven.log", count, part)
	return f
}

func (f field) withPassingLog(size int) field {
	const module = `[INFO] --- maven-compiler-plugin:3.13.0:compile (default-compile) @ orders ---
[INFO] Compiling 48 source files with javac [debug release 17] to target/classes
[INFO] Running com.acme.orders.CartTest
2026-01-05 10:15:02.114 DEBUG [main] com.acme.orders.OrderService - placed order 4711 for customer 12, total 18.00
[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.041 s -- in com.acme.orders.CartTest
`
	return f.withLog(size/len(module), func(int) string { return module })
}
