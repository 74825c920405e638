package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/verify/internal/engine/cache/remote"
)

// nginxConfig serves entries to anyone, and below /private/ to the user ci with the password open-sesame.
const nginxConfig = `
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log access.log;
  client_body_temp_path temporary;
  fastcgi_temp_path temporary;
  proxy_temp_path temporary;
  scgi_temp_path temporary;
  uwsgi_temp_path temporary;
  server {
    listen %s;
    root entries;
    dav_methods PUT;
    create_full_put_path on;
    client_max_body_size 8m;
    location /private/ {
      auth_basic verify;
      auth_basic_user_file users;
    }
  }
}
`

// findNginx also looks where Debian puts it, which is on root's PATH alone.
func findNginx() (string, error) {
	if path, err := exec.LookPath("nginx"); err == nil {
		return path, nil
	}
	return exec.LookPath("/usr/sbin/nginx")
}

// startNginx starts a server on loopback that keeps its files in dir.
func startNginx(dir string) (url string, stop func(), err error) {
	program, err := findNginx()
	if err != nil {
		return "", nil, err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	address := free.Addr().String()
	free.Close()
	if err := os.MkdirAll(filepath.Join(dir, "entries"), 0o755); err != nil {
		return "", nil, err
	}
	settings := map[string]string{"nginx.conf": fmt.Sprintf(nginxConfig, address), "users": "ci:{PLAIN}open-sesame\n"}
	for name, text := range settings {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			return "", nil, err
		}
	}
	server := exec.Command(program, "-p", dir, "-c", "nginx.conf", "-e", "error.log")
	if err := server.Start(); err != nil {
		return "", nil, err
	}
	stop = func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	}
	// It writes this file once it has the port, so whatever answers there is ours.
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(dir, "nginx.pid")); err == nil {
			return "http://" + address, stop, nil
		}
	}
	stop()
	log, _ := os.ReadFile(filepath.Join(dir, "error.log"))
	return "", nil, fmt.Errorf("nginx did not start: %s", log)
}

// cacheserver FILE starts nginx in $OUTSIDE/nginx, and adds a cache block for it to FILE. It sets $URL, and
// $PUBLIC and $PRIVATE to the pair that the block trusts. After that, "cacheserver stop" stops it.
func cacheServerCommand(ts *testscript.TestScript, _ bool, args []string) {
	stop := ts.Value(stopNginx{}).(*func())
	if args[0] == "stop" {
		(*stop)()
		return
	}
	url, end, err := startNginx(filepath.Join(ts.Getenv("OUTSIDE"), "nginx"))
	ts.Check(err)
	*stop = end
	ts.Defer(end)
	public, private, err := remote.GenerateKey("ci")
	ts.Check(err)
	ts.Setenv("URL", url)
	ts.Setenv("PUBLIC", public)
	ts.Setenv("PRIVATE", private)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(ts.ReadFile(args[0])+cacheBlock(url, public)), 0o644))
}

// stopNginx is the key under which a script finds the function that stops its server.
type stopNginx struct{}

func cacheBlock(url, public string) string {
	return fmt.Sprintf("cache {\n  url   = \"%s/verify\"\n  trust = [%q]\n}\n", url, public)
}
