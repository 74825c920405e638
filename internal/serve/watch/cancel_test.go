package watch

import (
	"testing"
	"testing/synctest"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/result"
)

func TestWhenAnOutdatedRunIsCancelled(t *testing.T) {
	const s, never = time.Second, -1
	graph := plan.NewGraph([]dsl.Stage{
		{Name: "lint", Inputs: []string{"src/**"}},
		{Name: "fetch", Inputs: []string{"go.mod"}},
		{Name: "build", Inputs: []string{"src/**"}, Command: dsl.Command{Outputs: []string{"out/**"}}},
		{Name: "test", Inputs: []string{"tests/**"}, Needs: []string{"build"}},
	})
	// The stage has run for ten seconds when the edit comes. left and want count from then.
	for name, tc := range map[string]struct {
		stage, edited string
		known         timings
		left, want    time.Duration
	}{
		"a stage with no outputs":           {"lint", "src/a", timings{}, 60 * s, 0},
		"a stage whose need is outdated":    {"test", "src/a", timings{}, 60 * s, 0},
		"an edit of the HCL":                {"fetch", "verify.hcl", timings{}, 60 * s, 0},
		"an edit that touches no stage":     {"lint", "README.md", timings{}, 60 * s, never},
		"a stage that is not touched":       {"fetch", "src/a", timings{}, 60 * s, 60 * s},
		"a first build that ends soon":      {"build", "src/a", timings{}, 4 * s, 4 * s},
		"a first build that goes on":        {"build", "src/a", timings{}, 60 * s, 10 * s},
		"a build that is slow when cold":    {"build", "src/a", timings{"build": {30 * s, 90 * s}}, 20 * s, 20 * s},
		"a build that is as slow when warm": {"build", "src/a", timings{"build": {30 * s, 31 * s}}, 20 * s, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cancelled := make(chan time.Time, 2)
				c := newCanceller(engine.Silent{}, graph, tc.known, time.Now, func() { cancelled <- time.Now() })
				defer c.stop()
				c.Started(tc.stage)
				time.Sleep(10 * s)
				edited := time.Now()
				c.edited([]string{tc.edited})
				time.Sleep(tc.left)
				c.Finished(result.Stage{Name: tc.stage})
				got := time.Duration(never)
				if len(cancelled) > 0 {
					got = (<-cancelled).Sub(edited)
				}
				if got != tc.want {
					t.Errorf("cancelled after %s, want %s", got, tc.want)
				}
			})
		})
	}
}
