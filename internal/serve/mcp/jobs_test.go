//go:build unix

package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/sourcegraph/conc"
)

// child waits for the held stage's child, and returns a check that it is gone.
func (p place) child() (gone func() bool) {
	var pid int
	p.await("the child", func() bool {
		text, _ := os.ReadFile(filepath.Join(p.outside, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return func() bool { return syscall.Kill(pid, 0) != nil }
}

// detach starts a verification that is held, and returns wait's arguments for it.
func (s session) detach() (id string) {
	s.write("hold", "")
	a := s.call("verify", `{}`)
	var status struct{ ID string }
	s.must(json.Unmarshal([]byte(a.json), &status))
	s.says(a, "running", "wait", status.ID)
	return status.ID
}

func TestCancellationEndsTheProcessTree(t *testing.T) {
	onBothRevisions(t, func(p place, terms terms) {
		s := p.connect(terms)
		p.write("hold", "")
		ctx, cancel := context.WithCancel(p.Context())
		go s.CallTool(ctx, &sdk.CallToolParams{Name: "verify"}) //nolint:errcheck // it is cancelled
		gone := p.child()
		cancel()
		p.await("the child's end", gone)
		s.says(s.call("run_command", `{"profile": "show"}`), "ok")
	})
}

func TestAVanishedClientEndsTheProcessTree(t *testing.T) {
	t.Parallel()
	for _, detachAfter := range []time.Duration{time.Hour, time.Millisecond} {
		s := newPlace(t).connect(terms{detachAfter: detachAfter})
		s.write("hold", "")
		go s.call("verify", `{}`)
		gone := s.child()
		if s.vanish(); !gone() {
			t.Errorf("the child outlived a server that detaches after %s", detachAfter)
		}
	}
}

func TestDetachAndWait(t *testing.T) {
	t.Parallel()
	s := newPlace(t).connect(terms{detachAfter: 50 * time.Millisecond})
	wait := fmt.Sprintf(`{"id": %q}`, s.detach())
	s.says(s.call("wait", wait), "still running")
	s.must(os.WriteFile(filepath.Join(s.outside, "go"), nil, 0o644))
	s.await("the result", func() bool { return !strings.Contains(s.call("wait", wait).text, "still running") })
	if a := s.call("wait", wait); !s.run(a).OK || strings.Contains(a.text, "have changed") {
		t.Errorf("got %+v", a)
	}
	s.write("errors.txt", newFault)
	s.says(s.call("wait", wait), "Files have changed since")
	if a := s.call("wait", `{"id": "other"}`); !a.isError {
		t.Errorf("got %+v", a)
	}
}

func TestWaitCancels(t *testing.T) {
	t.Parallel()
	s := newPlace(t).connect(terms{detachAfter: time.Millisecond})
	id := s.detach()
	gone := s.child()
	s.says(s.call("wait", fmt.Sprintf(`{"id": %q, "cancel": true}`, id)), "cancelled")
	if !gone() {
		t.Error("the child lives")
	}
}

// It is not parallel, since it weighs the whole process.
func TestAThousandCallsAtOnceLeaveMemoryFlat(t *testing.T) {
	s := newPlace(t).connect(terms{})
	calls := []struct{ tool, arguments, want string }{
		{"verify", `{}`, "PASSED"},
		{"run_command", `{"profile": "show"}`, "OK"},
		{"run_command", `{"profile": "rm"}`, "COMMAND_REJECTED"},
		{"read_artifact", `{"uri": "artifact://pruned/stdout.log"}`, "this project has no artifact"},
	}
	after := func(n int) (heap uint64, goroutines int) {
		var callers conc.WaitGroup
		for caller := range 10 {
			callers.Go(func() {
				for i := range n / 10 {
					c := calls[(caller+i)%len(calls)]
					if a := s.call(c.tool, c.arguments); !strings.HasPrefix(a.text, c.want) {
						t.Errorf("%s: %s", c.tool, a.text)
						return
					}
				}
			})
		}
		callers.Wait()
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first only sets pools aside
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc, runtime.NumGoroutine()
	}
	heap, goroutines := after(100)
	laterHeap, laterGoroutines := after(1000)
	t.Logf("heap %d -> %d bytes, goroutines %d -> %d", heap, laterHeap, goroutines, laterGoroutines)
	if laterHeap > heap+512<<10 || laterGoroutines > goroutines+50 {
		t.Error("the server grew")
	}
}
