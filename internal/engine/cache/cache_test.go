package cache_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/testenv/testproject"
)

// A fixture is a project with one stage, whose inputs are src.
type fixture struct {
	testproject.Project
	cache *cache.Cache
	stage *dsl.Stage
}

func newFixture(t *testing.T) fixture {
	p := testproject.New(t, `stage "test" {
  command = ["true"]
  inputs  = ["src/**"]
}`, map[string]string{"src/a": "", "opened": "former", "seen": "former", "measured": "", "listed/a": "", "unused": ""})
	return fixture{p, cache.Open(cache.Options{
		Store: p.Store, Environment: func(dsl.Command) []string { return nil },
		Locate: func(paths []string) []string { return paths },
	}), &p.Config.Stages[0]}
}

func (f fixture) query(t *testing.T) cache.Query {
	return cache.Query{Stage: f.stage, State: cache.NewState(t.Context(), f.Contents(), f.Worktree.Git)}
}

func (f fixture) store(t *testing.T, usage runner.Usage) {
	usage.Began = time.Now().Add(time.Minute) // so that no file looks as if it changed during the run
	f.cache.Store(f.cache.NewEntry(t.Context(), f.query(t), cache.Run{Usage: &usage}), "")
}

func (f fixture) why(t *testing.T) string {
	if _, miss := f.cache.Lookup(t.Context(), f.query(t)); miss != nil {
		return miss.Reason
	}
	return "hit"
}

func TestAResultHoldsUntilSomethingThatItUsedChanges(t *testing.T) {
	uses := trace.Uses{
		"opened": trace.Read, "listed": trace.Read,
		"seen": trace.Stat, "measured": trace.Stat, "sought/deep": trace.Stat,
	}
	for edited, want := range map[string]string{
		"src/a": "no result", "src/new": "no result",
		"opened": "opened", "listed/new": "listed", "sought/deep": "sought",
		"measured": "measured", "seen": "hit", "listed/a": "hit", "unused": "hit", "new": "hit",
	} {
		t.Run(edited, func(t *testing.T) {
			f := newFixture(t)
			f.store(t, runner.Usage{Project: uses})
			f.Write(edited, "edited")
			if why := f.why(t); !strings.Contains(why, want) {
				t.Errorf("got %q, want %q", why, want)
			}
		})
	}
}

func TestWithNoTraceEveryFileCounts(t *testing.T) {
	f := newFixture(t)
	f.store(t, runner.Usage{})
	before := f.why(t)
	f.Write("unused", "edited")
	if after := f.why(t); before != "hit" || !strings.Contains(after, "could not be traced") {
		t.Errorf("got %q, and after an edit %q", before, after)
	}
}

// An incremental tool such as make asks only for the time of a file that it has built from.
func TestALookAtAFileThatWasOnceOpenedCountsAsReadingIt(t *testing.T) {
	f := newFixture(t)
	f.store(t, runner.Usage{Project: trace.Uses{"opened": trace.Read}})
	f.Write("src/a", "edited")
	f.store(t, runner.Usage{Project: trace.Uses{"opened": trace.Stat}})
	f.Write("opened", "edited")
	if why := f.why(t); !strings.Contains(why, "opened") {
		t.Errorf("got %q", why)
	}
}

func TestAProgramIsKnownByItsContent(t *testing.T) {
	f, program := newFixture(t), filepath.Join(t.TempDir(), "tool")
	install := func(text string) { f.Must(os.WriteFile(program, []byte(text), 0o755)) }
	install("1.0")
	f.store(t, runner.Usage{Project: trace.Uses{}, Shared: trace.Uses{program: trace.Exec}})
	install("2.0")
	upgraded := f.why(t)
	install("1.0")
	if restored := f.why(t); !strings.Contains(upgraded, program) || restored != "hit" {
		t.Errorf("after an upgrade %q, and after a downgrade %q", upgraded, restored)
	}
}
