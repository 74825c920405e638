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
	return fixture{Project: p, stage: &p.Config.Stages[0]}.after(0)
}

// after returns the fixture for a run that begins later.
func (f fixture) after(elapsed time.Duration) fixture {
	f.cache = cache.Open(cache.Options{
		Store: f.Store, Now: time.Unix(0, 0).Add(elapsed), Environment: func(dsl.Command) []string { return nil },
		Locate: func(paths []string) []string { return paths },
	})
	return f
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

func TestAResultEndsAfterADay(t *testing.T) {
	f := newFixture(t)
	usage := &runner.Usage{Project: trace.Uses{}}
	part := f.cache.NewEntry(t.Context(), f.query(t), cache.Run{Usage: usage})
	reusing := cache.Run{Usage: usage, Reused: []*cache.Entry{part}}
	for name, c := range map[string]struct {
		run        cache.Run
		made, used time.Duration
		want       string
	}{
		"within the day":       {cache.Run{Usage: usage}, 0, 23 * time.Hour, "hit"},
		"after it":             {cache.Run{Usage: usage}, 0, 25 * time.Hour, "a day old"},
		"with its oldest part": {reusing, 20 * time.Hour, 25 * time.Hour, "old"},
		"unless it downloads":  {cache.Run{Usage: usage, DeclaredOnly: true}, 0, 1000 * time.Hour, "hit"},
	} {
		then := f.after(c.made).cache
		then.Store(then.NewEntry(t.Context(), f.query(t), c.run), "")
		if why := f.after(c.used).why(t); !strings.Contains(why, c.want) {
			t.Errorf("%s: got %q, want %q", name, why, c.want)
		}
	}
}

func TestSettingsInEtcCountUnlessTheyNameTheMachine(t *testing.T) {
	f := newFixture(t)
	read := trace.Uses{"/etc/shop.conf": trace.Read, "/etc/hosts": trace.Read}
	usage := &runner.Usage{Project: trace.Uses{}, Shared: read}
	observed := f.cache.NewEntry(t.Context(), f.query(t), cache.Run{Usage: usage}).Observed
	if len(observed) != 1 || observed[0].Path != "/etc/shop.conf" {
		t.Errorf("got %v", observed)
	}
}
