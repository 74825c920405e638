package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

const (
	// htmlStagesFirst is how many stages are shown before the rest are folded.
	htmlStagesFirst = 60
	// htmlOutputs is how many failed stages show the start and end of their output.
	htmlOutputs = 100
	// leastWaitMs is the shortest wait that is worth a word. Less is the scheduler's own time.
	leastWaitMs = 50
)

// An htmlTimeline has a row for each stage. Places along it are percentages of the run's time.
type htmlTimeline struct {
	Rows  folded[htmlStage]
	Count int
	Ticks []htmlTick
	// Untimed means that the report has no times of starts, so that each bar begins at zero.
	Untimed bool
	// Path names the stages that decided how long the run took, and Comparison is the time that the base then took.
	Path                 []string
	PathTime             string
	Comparison           *htmlSpan
	ComparisonTime       string
	HasCached, HasWaited bool
}

type htmlTick struct{ At, Label string }

// An htmlSpan is a stretch of the timeline.
type htmlSpan struct{ At, Width string }

type htmlStage struct {
	Name, Status, Time, Facts string
	Tone                      tone
	Cached, Critical          bool
	Bar, Wait                 *htmlSpan
	Ticks                     []htmlTick
	Details                   []htmlFact
	Message, Output           string
	Logs                      []string
}

func endOf(s *result.Stage) int64 { return s.Timing.StartMs + s.DurationMs }

func timelineOf(run *result.Run) htmlTimeline {
	stages := slices.Clone(run.Stages)
	path := criticalPath(stages)
	t := htmlTimeline{Count: len(stages)}
	total, last := int64(0), int64(0)
	for _, s := range stages {
		total = max(total, s.DurationMs)
		t.HasCached = t.HasCached || s.Cached
		t.HasWaited = t.HasWaited || s.Timing != nil && s.Timing.WaitMs >= leastWaitMs
	}
	if t.Untimed = len(path) == 0 && total > 0; len(path) > 0 {
		last = endOf(path[len(path)-1])
		total, t.PathTime = max(run.DurationMs, last), duration(last-path[0].Timing.StartMs)
	}
	scale := timeScale(max(total, 1))
	if total > 0 {
		t.Ticks = scale.ticks()
	}
	if rest := total - last; run.Git.Base != "" && len(path) > 0 && rest >= max(leastWaitMs, total/20) {
		t.Comparison, t.ComparisonTime = scale.span(last, rest), duration(rest)
	}
	critical := map[string]bool{}
	for _, s := range path {
		// With one stage that ran, there is no path to speak of.
		isAnother := func(other result.Stage) bool { return other.Timing != nil && other.Name != s.Name }
		if slices.ContainsFunc(stages, isAnother) {
			t.Path, critical[s.Name] = append(t.Path, htmlLine(s.Name)), true
		}
	}
	t.Rows = foldList(stageRows(stages, critical, scale, t.Ticks), htmlStagesFirst)
	return t
}

// stageRows orders the stages by their starts. Of more than are shown, those that failed or are critical come first.
func stageRows(stages []result.Stage, critical map[string]bool, scale timeScale, ticks []htmlTick) []htmlStage {
	startOf := func(s result.Stage) int64 {
		switch {
		case s.Timing != nil:
			return s.Timing.StartMs
		case s.Cached:
			return -1
		}
		return int64(scale) + 1
	}
	matters := func(s result.Stage) bool { return len(stages) > htmlStagesFirst && (broke(&s) || critical[s.Name]) }
	slices.SortStableFunc(stages, func(a, b result.Stage) int {
		return cmp.Or(trueFirst(matters(a), matters(b)), cmp.Compare(startOf(a), startOf(b)))
	})
	rows, outputs := make([]htmlStage, len(stages)), 0
	for i := range stages {
		s := &stages[i]
		rows[i] = stageRow(s, scale)
		rows[i].Critical, rows[i].Ticks = critical[s.Name], ticks
		if outputs += oneIf(broke(s)); broke(s) && outputs <= htmlOutputs {
			rows[i].Output = htmlBlock(joinPresent("\n", s.StdoutPreview, s.StderrPreview))
		}
	}
	return rows
}

func stageRow(s *result.Stage, scale timeScale) htmlStage {
	row := htmlStage{
		Name: htmlLine(s.Name), Status: htmlLine(string(s.Status)), Tone: stageTone(s), Cached: s.Cached,
		Time: duration(s.DurationMs), Message: htmlLine(when(broke(s), s.Message)),
	}
	row.Facts = joinPresent(", ",
		when(s.Flaky, "flaky"), when(s.Advisory && broke(s), "advisory"), when(s.Excused, "as at the base"))
	var started, waited string
	switch {
	case s.Cached:
		row.Time = "cached"
	case s.Timing != nil:
		row.Bar, started = scale.span(s.Timing.StartMs, s.DurationMs), "after "+duration(s.Timing.StartMs)
		if wait := s.Timing.WaitMs; wait >= leastWaitMs {
			row.Wait, waited = scale.span(s.Timing.StartMs-wait, wait), duration(wait)+", for its turn"
		}
	case s.DurationMs > 0:
		row.Bar = scale.span(0, s.DurationMs)
	case s.Status == result.StatusSkipped:
		row.Time, row.Facts = "", htmlLine(skipReason(s))
	}
	for _, fact := range []htmlFact{
		{"Result", joinPresent(", ", string(s.Status), when(s.Excused, "as at the base"), stageFacts(s))},
		{"Command", show.Argv(s.Command)},
		{"Needs", show.List(s.Needs)}, {"Started", started}, {"Waited", waited}, {"Declared", position(s.Declared)},
	} {
		if fact.Value = htmlLine(fact.Value); fact.Value != "" {
			row.Details = append(row.Details, fact)
		}
	}
	if broke(s) {
		for _, command := range showCommands(&s.Outcome) {
			row.Logs = append(row.Logs, htmlLine(command))
		}
	}
	return row
}

func stageTone(s *result.Stage) tone {
	switch {
	case s.Status == result.StatusSkipped:
		return toneQuiet
	case s.Status == result.StatusPassed && !s.Flaky:
		return toneGood
	case failsRun(s):
		return toneBad
	}
	return toneWarn
}

// criticalPath returns the chain of stages that ends last. Each is preceded by what
// held it up: the need that ended last or, if it then waited for its turn, the stage that made way.
func criticalPath(stages []result.Stage) []*result.Stage {
	var byEnd []*result.Stage
	for _, s := range stages {
		if s.Timing != nil {
			byEnd = append(byEnd, &s)
		}
	}
	slices.SortStableFunc(byEnd, func(a, b *result.Stage) int { return cmp.Compare(endOf(b), endOf(a)) })
	var path []*result.Stage
	for _, s := range byEnd {
		if len(path) == 0 {
			path = append(path, s)
			continue
		}
		next := path[len(path)-1]
		holdsUp := next.Timing.WaitMs >= leastWaitMs || slices.Contains(next.Needs, s.Name)
		if holdsUp && endOf(s) <= next.Timing.StartMs+1 { // times are rounded
			path = append(path, s)
		}
	}
	slices.Reverse(path)
	return path
}

// A timeScale is the milliseconds that the whole width stands for.
type timeScale int64

func (total timeScale) percent(ms int64) string {
	return fmt.Sprintf("%.2f%%", min(100, max(0, 100*float64(ms)/float64(total))))
}

// span is never too narrow to be seen.
func (total timeScale) span(start, length int64) *htmlSpan {
	length = max(length, int64(total)/150, 1)
	return &htmlSpan{At: total.percent(min(start, int64(total)-length)), Width: total.percent(length)}
}

// ticks returns at most four round times, which stay clear of the right edge.
func (total timeScale) ticks() []htmlTick {
	const second, minute, most = 1000, 60_000, 4
	step := max(int64(total)/most, 1)
	for _, round := range []int64{
		10, 20, 50, 100, 200, 500, second, 2 * second, 5 * second, 10 * second, 20 * second, 30 * second,
		minute, 2 * minute, 5 * minute, 10 * minute, 20 * minute, 30 * minute,
	} {
		if round*(most+1) > int64(total) {
			step = round
			break
		}
	}
	plain := strings.NewReplacer(".0s", "s", "m0s", "m")
	ticks := []htmlTick{{"0%", "0"}}
	for n := int64(1); n <= most && n*step < int64(total)/100*90; n++ {
		ticks = append(ticks, htmlTick{total.percent(n * step), plain.Replace(duration(n * step))})
	}
	return ticks
}
