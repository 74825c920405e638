//go:build unix

package trace_test

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/verify/internal/exec/trace"
)

func TestResolveFollowsLinksAndInterpreters(t *testing.T) {
	root := t.TempDir()
	for _, err := range []error{
		os.MkdirAll(filepath.Join(root, "real", "deep"), 0o755),
		os.Symlink("real/deep", filepath.Join(root, "link")),
		os.Symlink("loop", filepath.Join(root, "loop")),
		os.WriteFile(filepath.Join(root, "script"), []byte("#!/bin/tool -x\r\n"), 0o644),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	tr := trace.New("/script")
	tr.Add("/link/../data", trace.Read)
	tr.Add("/loop", trace.Stat)
	uses := tr.Resolve(func(name string) string { return filepath.Join(root, name) })
	for name, want := range map[string]trace.Use{
		"/link": trace.Stat, "/real/data": trace.Read, "/data": 0,
		"/script": trace.Exec, "/bin/tool": trace.Exec, "/loop": trace.Stat,
	} {
		if uses[name] != want {
			t.Errorf("%s has the use %b, want %b", name, uses[name], want)
		}
	}
}

func TestAPathThatCannotBeFollowedLeavesTheTraceIncomplete(t *testing.T) {
	for name, complete := range map[string]bool{
		"/proc/self/status": true, "/dev/fd/3": true,
		"/proc/self/cwd/data": false, "/proc/7/fd/3/data": false, "/dev/fd/3/data": false,
	} {
		tr := trace.New("/bin/true")
		if tr.Add(name, trace.Read); tr.Complete != complete {
			t.Errorf("after %s, Complete is %v", name, tr.Complete)
		}
	}
}
