package plan_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/plan"
)

// graph takes a line for each stage: its name, and then its needs.
func graph(lines ...string) *plan.Graph {
	var stages []dsl.Stage
	for _, line := range lines {
		words := strings.Fields(line)
		stage := dsl.Stage{Needs: words[1:]}
		stage.Name = words[0]
		stage.Block, _, _ = strings.Cut(words[0], "[")
		stages = append(stages, stage)
	}
	return plan.NewGraph(stages)
}

func sample() *plan.Graph {
	return graph("test[a] build", "test[b] build", "build fetch", "fetch", "lint fetch", "spell")
}

func wantNames[V any](t *testing.T, got map[string]V, want string) {
	t.Helper()
	if names := strings.Join(slices.Sorted(maps.Keys(got)), " "); names != want {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestChooseTakesBlocksInstancesAndTheirNeeds(t *testing.T) {
	for arg, want := range map[string]string{
		"test": "build fetch test[a] test[b]", "test[b]": "build fetch test[b]", "spell": "spell",
	} {
		chosen, err := sample().Choose([]string{arg})
		if err != nil {
			t.Fatal(err)
		}
		wantNames(t, chosen, want)
	}
	if _, err := sample().Choose([]string{"tset"}); err == nil || !strings.Contains(err.Error(), "spell") {
		t.Errorf("an unknown name should list the stages, and gave %v", err)
	}
}

func TestWhateverNeedsAStaleStageIsStale(t *testing.T) {
	g := sample()
	var asked []string
	stale := g.Stale(g.All(), func(stage *dsl.Stage) string {
		asked = append(asked, stage.Name)
		return map[string]string{"build": "edited"}[stage.Name]
	})
	wantNames(t, stale, "build test[a] test[b]")
	if stale["build"] != "edited" || !strings.Contains(stale["test[a]"], "needs build") {
		t.Errorf("the reasons are %q", stale)
	}
	if want := []string{"fetch", "build", "lint", "spell"}; !slices.Equal(asked, want) {
		t.Errorf("asked about %v, want %v", asked, want)
	}
}

func TestMissingOutputsAreRebuiltOnlyForAStageThatRuns(t *testing.T) {
	inPlace := func(stage *dsl.Stage) bool { return stage.Name != "fetch" }
	wantNames(t, sample().Rebuilds(plan.Set{"test[a]": true}, inPlace), "build fetch")
	wantNames(t, sample().Rebuilds(plan.Set{"spell": true}, inPlace), "")
}

func TestShardsCoverEveryStageWithItsNeeds(t *testing.T) {
	g := sample()
	for count := 1; count <= 6; count++ {
		groups, all := g.Groups(g.All(), g.Split(g.All(), count)), plan.Set{}
		if len(groups) != min(count, 4) {
			t.Errorf("%d shards were asked for, and there are %d", count, len(groups))
		}
		for _, group := range groups {
			if closed := g.Closure(slices.Collect(maps.Keys(group))...); !maps.Equal(closed, group) {
				t.Errorf("%v lacks a need", group)
			}
			maps.Copy(all, group)
		}
		wantNames(t, all, "build fetch lint spell test[a] test[b]")
	}
}

func TestShardsAreBalancedByTimeOnlyWhereThatGains(t *testing.T) {
	const s = time.Second
	g := graph("a", "b", "c", "d")
	for want, durations := range map[string]map[string]time.Duration{
		"1.2.2.2": {"a": 60 * s, "b": s, "c": 50 * s, "d": s},
		"1.1.2.2": {"a": 60 * s, "b": s, "c": 50 * s, "d": 11 * s},
		"2.2.1.2": {"a": 10 * s, "b": 10 * s, "c": 70 * s}, // d counts as the average
		"even":    {"a": 60 * s, "b": 59 * s, "c": 60 * s, "d": 58 * s},
		"brief":   {"a": s / 10, "b": 1, "c": s / 10, "d": 1},
		"unknown": {"gone": 60 * s},
	} {
		split, gains := g.SplitByTime(g.All(), 2, durations)
		if gains != strings.Contains(want, ".") || gains && split.String() != want {
			t.Errorf("got %s and %t, want %s", split, gains, want)
		}
	}
}

func TestASplitIsReadOnlyIfItFitsTheStages(t *testing.T) {
	g := sample()
	for text, want := range map[string]bool{
		"1.2.2.1": true, "1.2.2": false, "1.2.2.1.1": false,
		"1.1.1.1": false, "1.2.3.1": false, "0.1.2.1": false, "": false,
	} {
		if split, fits := g.ParseSplit(text, g.All(), 2); fits != want || fits && split.String() != text {
			t.Errorf("%q gives %s and %t", text, split, fits)
		}
	}
}
