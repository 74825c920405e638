package reports_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"example.com/verify/reports"
)

// A screen is a terminal that knows only how to erase its last lines.
type screen struct {
	mu    sync.Mutex
	lines []string
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := string(p)
	if erase := regexp.MustCompile(`^\r\x1b\[(\d*)A\x1b\[J`).FindStringSubmatch(text); erase != nil {
		n, _ := strconv.Atoi(erase[1])
		s.lines, text = s.lines[:len(s.lines)-max(n, 1)], text[len(erase[0]):]
	}
	for line := range strings.Lines(text) {
		s.lines = append(s.lines, line)
	}
	return len(p), nil
}

func (s *screen) mustShow(t *testing.T, want string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := strings.Join(s.lines, ""); got != want {
		t.Errorf("the screen shows:\n%q\nwant:\n%q", got, want)
	}
}

func TestLiveProgressRedrawsRunningStages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s screen
		p := reports.NewProgress(&s, reports.ProgressOptions{Live: true, Width: 24})
		p.Started("lint")
		p.Started("a stage with a long name")
		p.Started("test")
		time.Sleep(3100 * time.Millisecond)
		s.mustShow(t, "running   lint  3s\nrunning   a stage with…\nrunning   test  3s\n")

		p.Finished(passedStage("test", 1))
		s.mustShow(t, "passed    test  1.2s\nrunning   lint  3s\nrunning   a stage with…\n")

		p.Close()
		p.Started("late")
		time.Sleep(time.Second)
		s.mustShow(t, "passed    test  1.2s\n")
	})
}

func TestPlainProgressOnlyAddsLines(t *testing.T) {
	var b strings.Builder
	p := reports.NewProgress(&b, reports.ProgressOptions{})
	p.Started("lint")
	p.Finished(failedStage("lint", 1))
	p.Finished(failingRun().Stages[3])
	p.Close()
	if want := "running   lint\nfailed    lint  1.2s\nskipped   package  compile[api] failed\n"; b.String() != want {
		t.Errorf("got %q, want %q", b.String(), want)
	}
}

func TestLiveProgressOfManyConcurrentStages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s screen
		p := reports.NewProgress(&s, reports.ProgressOptions{Live: true})
		defer p.Close()
		each := func(do func(name string)) string {
			var wg sync.WaitGroup
			for i := range 50 {
				wg.Go(func() { do(fmt.Sprint("s", i)) })
			}
			wg.Wait()
			return strings.Join(s.lines, "")
		}
		if got := each(p.Started); strings.Count(got, "\n") != 10 || !strings.Contains(got, "41 more stages") {
			t.Errorf("while they run:\n%s", got)
		}
		if got := each(func(name string) {
			p.Finished(passedStage(name, 1))
		}); strings.Count(got, "passed") != 50 || strings.Contains(got, "running") {
			t.Errorf("once they have finished:\n%s", got)
		}
	})
}
