//go:build unix

package mcp_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/verify/internal/serve/loop"
	"example.com/verify/result"
)

const newFault = "cart.c:7: no such price\n"

func (s session) baselineOfFault() result.Baseline {
	s.Helper()
	return s.run(s.call("verify", `{}`)).Problems[0].Baseline
}

func TestARestartKeepsTheBase(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	first := p.connect(terms{})
	p.write("errors.txt", newFault)
	first.vanish()
	second := p.connect(terms{})
	if got := second.baselineOfFault(); got != result.BaselineNew {
		t.Errorf("after a restart, the agent's fault is %s", got)
	}
	second.vanish()

	p.settings.Now = func() time.Time { return time.Now().Add(24 * time.Hour) }
	if got := p.connect(terms{}).baselineOfFault(); got != result.BaselineNew {
		t.Errorf("a day later, the fault is %s", got)
	}
}

func TestAServerBeginsAnewAfterFinishedWork(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	first := p.connect(terms{})
	p.write("notes.txt", "the agent's")
	first.says(first.call("verify", `{}`), "passed")
	first.vanish()
	p.write("errors.txt", newFault)
	if got := p.connect(terms{}).baselineOfFault(); got != result.BaselineExisting {
		t.Errorf("the person's fault is %s", got)
	}
}

func TestTheServerAndTheHooksShareALoop(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	hooks, err := loop.Open(t.Context(), p.settings, "")
	p.must(err)
	turn := loop.Turn{Session: "one", Prompt: "Add a price"}
	_, err = hooks.Start(t.Context(), turn)
	p.must(err)
	p.connect(terms{}).vanish()
	p.write("errors.txt", newFault)

	s := p.connect(terms{})
	if got := s.baselineOfFault(); got != result.BaselineNew {
		t.Errorf("to a server that starts late, the agent's fault is %s", got)
	}
	if d, err := hooks.Stop(t.Context(), turn, false); !strings.Contains(d.Block, "attempt 2 of 5") {
		t.Errorf("got %+v, %v", d, err)
	}
	if a := s.call("report_blocked", `{"reason": " "}`); !a.isError {
		t.Errorf("it took no reason: %+v", a)
	}
	s.says(s.call("report_blocked", `{"reason": "the price list is missing"}`), "NOT verified")
	d, err := hooks.Stop(t.Context(), turn, false)
	if d.Block != "" || !strings.Contains(d.Notice, "NOT verified") || !strings.Contains(d.Notice, "price list") {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestThePersonsEditsBeforeTheFirstPromptJoinTheBase(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	s := p.connect(terms{})
	p.write("errors.txt", newFault)
	hooks, err := loop.Open(t.Context(), p.settings, "")
	p.must(err)
	turn := loop.Turn{Session: "one", Prompt: "Add a price"}
	if d, err := hooks.Start(t.Context(), turn); d.Notice != "" || err != nil {
		t.Errorf("got %+v, %v", d, err)
	}
	if got := s.baselineOfFault(); got != result.BaselineExisting {
		t.Errorf("the person's fault is %s", got)
	}
}

func TestTheServerAsksWhichWorktreeIsMeant(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	git := func(args ...string) {
		author := []string{"-c", "user.name=a", "-c", "user.email=a@b"}
		cmd := exec.CommandContext(t.Context(), "git", append(author, args...)...)
		cmd.Dir, cmd.Env = p.settings.Dir, p.settings.Env
		p.must(cmd.Run())
	}
	git("init")
	git("add", ".")
	git("commit", "-m", "first")
	s := p.connect(terms{})
	task := filepath.Join(t.TempDir(), "task")
	git("worktree", "add", task)
	p.must(os.WriteFile(filepath.Join(task, "errors.txt"), []byte(newFault), 0o644))

	for _, call := range [][2]string{
		{"verify", `{}`}, {"run_command", `{"profile": "show"}`}, {"verify", fmt.Sprintf(`{"folder": %q}`, p.outside)},
	} {
		if a := s.call(call[0], call[1]); !a.isError {
			t.Errorf("%s: got %+v", call, a)
		}
	}
	run := s.run(s.call("verify", fmt.Sprintf(`{"folder": %q}`, task)))
	if run.OK || run.Problems[0].Baseline != result.BaselineNew {
		t.Errorf("in the new worktree, got %+v", run)
	}
	s.says(s.call("run_command", `{"profile": "show"}`), "no such price")
	s.says(s.call("verify", fmt.Sprintf(`{"folder": %q}`, p.settings.Dir)), "passed")
}
