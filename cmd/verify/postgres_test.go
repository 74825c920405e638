//go:build linux

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/verify/internal/testenv"
)

const nobody = 65534

// startPostgres starts a server of the test's own, and returns its port.
func startPostgres(t *testing.T) int {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		testenv.Missing(t, "PostgreSQL's server is not installed")
	}
	data, err := os.MkdirTemp("", "postgres")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(data) })
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(found[0]), name), append(args, "-D", data)...)
		if cmd.Dir = data; os.Geteuid() == 0 && os.Chown(data, nobody, nobody) == nil { // it refuses to run as root
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		return cmd
	}
	if out, err := command("initdb", "--no-sync", "--auth=trust", "--username=shop").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := free.Addr().(*net.TCPAddr).Port
	free.Close()
	server := command("postgres", "-h", "127.0.0.1", "-p", strconv.Itoa(port), "-k", data)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGQUIT)
		_ = server.Wait()
	})
	ready := func() error { return exec.Command("pg_isready", "-h", "127.0.0.1", "-p", strconv.Itoa(port)).Run() }
	for deadline := time.Now().Add(time.Minute); ready() != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the server did not start")
		}
	}
	return port
}

func TestAListedPortReachesTheUsersDatabase(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs a real database")
	}
	testenv.NeedPrograms(t, "psql", "pg_isready")
	t.Parallel()
	port, root := startPostgres(t), t.TempDir()
	hcl := fmt.Sprintf(`stage "query" {
  for_each = { listed = ["localhost:%[1]d"], unlisted = [] }
  command  = ["psql", "-h", "localhost", "-p", "%[1]d", "-U", "shop", "-Atc", "select 6 * 7", "postgres"]
  network  = each.value
}`, port)
	if err := os.WriteFile(filepath.Join(root, "verify.hcl"), []byte(hcl), 0o644); err != nil {
		t.Fatal(err)
	}
	wants := map[string]string{"query[listed]": `"stdoutPreview": "42\n"`, "query[unlisted]": "Connection refused"}
	for stage, want := range wants {
		cmd := exec.Command("verify", "-C", root, "run", stage, "--sandbox", "namespaces", "--format", "json")
		cmd.Env = append(os.Environ(), "VERIFY_STATE_DIR="+t.TempDir(), "VERIFY_BUILD_DIR="+t.TempDir())
		out, _ := cmd.Output()
		if strings.Contains(string(out), "SANDBOX_UNAVAILABLE") {
			testenv.Missing(t, "there are no namespaces here:\n%s", out)
		}
		if !strings.Contains(string(out), want) {
			t.Errorf("%s: want %s in\n%s", stage, want, out)
		}
	}
}
