//go:build linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"example.com/verify/internal/testenv"
)

// bump returns a shell line that changes the constant 1000 in a file, to another each time.
func bump(file string) string { return `sed -i "s/\b1000[0-9]*/1000$$/" ` + file }

// twin returns a copy of the project, for the commands by hand.
func (f field) twin() field {
	root := f.TempDir()
	f.check(os.CopyFS(root, os.DirFS(f.root)))
	f.root = root
	return f
}

func BenchmarkWarmMavenEdit(b *testing.B) {
	const class = "src/main/java/com/acme/orders/Stock.java"
	f := newField(b, 0)
	f.check(os.CopyFS(f.root, os.DirFS("../examples/java-maven")))
	f.shell("rm -r verify*.hcl faults")
	f.write(class, "package com.acme.orders;\n\nfinal class Stock {\n    static final int LIMIT = 1000;\n}\n")
	race(f.twin().commit().command("verify run").after(bump(class)),
		f.command("mvn --batch-mode --offline checkstyle:check test").after(bump(class)))
}

// The project is a library of 20 files, with 4 test programs.
func BenchmarkWarmCMakeEdit(b *testing.B) {
	f := newField(b, 0)
	f.write("CMakeLists.txt", `cmake_minimum_required(VERSION 3.21)
project(shop C)
enable_testing()
file(GLOB sources src/*.c)
add_library(shop ${sources})
foreach(n RANGE 3)
  add_executable(test${n} tests/test${n}.c)
  target_link_libraries(test${n} shop)
  add_test(NAME test${n} COMMAND test${n})
endforeach()
`)
	for i := range 20 {
		f.write(fmt.Sprintf("src/part%d.c", i),
			fmt.Sprintf("#include <stdlib.h>\nlong part%d(long n) { return labs(n) + 1000; }\n", i))
	}
	for i := range 4 {
		f.write(fmt.Sprintf("tests/test%d.c", i),
			fmt.Sprintf("long part%[1]d(long);\nint main(void) { return part%[1]d(1) < 0; }\n", i))
	}
	ours := f.twin().commit()
	f.shell("cmake -S . -B build")
	race(ours.command("verify run").after(bump("src/part0.c")),
		f.script("cmake", "cmake --build build --parallel 4 && ctest --test-dir build").after(bump("src/part0.c")))
}

func BenchmarkWarmGradleEditThroughMCP(b *testing.B) {
	const class = "src/main/java/shop/Cart.java"
	f := newField(b, 0)
	f.env = append(
		f.env,
		"GRADLE_USER_HOME="+b.TempDir(),
		"PATH="+os.Getenv("PATH")+":"+os.Getenv("VERIFY_BENCH_PEERS"),
	)
	f.write("settings.gradle", "rootProject.name = 'shop'\n")
	f.write("build.gradle", `plugins { id 'java' }
repositories { mavenCentral() }
dependencies {
  testImplementation 'org.junit.jupiter:junit-jupiter:5.12.1'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
}
test { useJUnitPlatform() }
`)
	f.write(class, "package shop;\nclass Cart { static long total() { return 1000L; } }\n")
	f.write("src/test/java/shop/CartTest.java", `package shop;
class CartTest {
  @org.junit.jupiter.api.Test
  void addsUp() { org.junit.jupiter.api.Assertions.assertTrue(Cart.total() > 0); }
}
`)
	ours, byHand := f.twin().commit(), f.command("gradle --offline check")
	testenv.NeedPrograms(b, byHand.argv[0])
	f.shell("gradle check")
	defer f.shell("gradle --stop") // only those of this home
	server := ours.throughMCP()
	server.run() // before any edit, so that this is the base's result too
	race(server.after(bump(class)), byHand.after(bump(class)))
}

// throughMCP starts a server, and returns a command that calls its tool verify.
func (f field) throughMCP() runner {
	server := exec.Command(f.verify, "mcp", "--detach-after", "10m")
	server.Dir, server.Env = f.root, f.env
	var pipes [2]*os.File
	for i := range pipes {
		path := filepath.Join(f.TempDir(), "pipe")
		f.check(syscall.Mkfifo(path, 0o600))
		pipe, err := os.OpenFile(path, os.O_RDWR, 0)
		f.check(err)
		f.Cleanup(func() { _ = pipe.Close() })
		pipes[i] = pipe
	}
	server.Stdin, server.Stdout = pipes[0], pipes[1]
	f.check(server.Start())
	f.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGTERM)
		_ = server.Wait()
	})
	call := func(method, params string) string {
		const line = `echo '{"jsonrpc": "2.0", "id": '$$', "method": %q, "params": %s}' >'%s'; head -n 1 '%s'`
		return fmt.Sprintf(line, method, params, pipes[0].Name(), pipes[1].Name())
	}
	f.shell(
		call("initialize", `{"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench"}}`),
	)
	return f.script(
		"verify",
		call("tools/call", `{"name": "verify", "arguments": {}}`)+` | grep -q '"verdict":"passed"'`,
	)
}

// Each round has a module that neither side has seen, and verify has no state at all.
func BenchmarkWarmFirstGoRun(b *testing.B) {
	f := newField(b, 0)
	f.env = append(f.env, "CGO_ENABLED=") // as commands have it
	f.write("go.mod", "module shop1000\n\ngo 1.24\n")
	f.write("shop.go", `package shop

import (
	"encoding/json"
	"net/http"
)

func Serve(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode("open") }
`)
	f.write("shop_test.go", `package shop

import (
	"net/http/httptest"
	"testing"
)

func TestServe(t *testing.T) {
	reply := httptest.NewRecorder()
	if Serve(reply, nil); reply.Body.Len() == 0 {
		t.Fail()
	}
}
`)
	const rename = `sed -i "s/shop[0-9]*/shop$$/" go.mod`
	const forget = `; for dir in "$VERIFY_STATE_DIR" "$VERIFY_BUILD_DIR"; do mv "$dir" "$dir-$$"; mkdir "$dir"; done`
	byHand := f.twin().script("go", "go vet ./... && go test ./...").after(rename)
	byHand.run()
	race(f.commit().command("verify run").after(rename+forget), byHand)
}
