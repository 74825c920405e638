//go:build linux

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"example.com/verify/internal/engine/cache/remote"
	"example.com/verify/internal/files"
	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

// withSharedCache starts a server, and returns a configuration that uses it and the key that it trusts.
func withSharedCache(t *testing.T, config string) (_, privateKey string) {
	if _, err := findNginx(); err != nil {
		testenv.Missing(t, "nginx is not installed")
	}
	url, stop, err := startNginx(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	public, private, err := remote.GenerateKey("ci")
	if err != nil {
		t.Fatal(err)
	}
	return config + cacheBlock(url, public), private
}

func TestAnotherUserHasAHitAtAnotherPath(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can act as another user")
	}
	t.Parallel()
	config, key := withSharedCache(t, "stage \"test\" { command = [\"grep\", \"-rq\", \"work\", \"src\"] }\n")
	ci := newVictim(t, result.LevelLandlock, false, config)
	ci.cacheKey = key
	ci.run(nil)

	home, err := os.MkdirTemp("", "verify-test-") // the test's own folders are closed to other users
	ci.must(err)
	t.Cleanup(func() { ci.must(files.RemoveAll(home)) })
	ci.shell(`cp -r . ` + home + `/clone && cp "$(command -v verify)" ` + home + ` && chown -R nobody ` + home)
	cmd := ci.command(filepath.Join(home, "verify"), "run", "--sandbox", "landlock", "--format", "json")
	cmd.Dir, cmd.Env = filepath.Join(home, "clone"), []string{"HOME=" + home, "USER=nobody", "PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	report, _ := cmd.Output()
	var run result.Run
	if json.Unmarshal(report, &run) != nil || !run.OK || run.Stages[0].SignedBy != "ci" {
		t.Errorf("got %s", report)
	}
}
