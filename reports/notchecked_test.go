package reports_test

import (
	"strings"
	"testing"

	"example.com/verify/reports"
	"example.com/verify/result"
)

func TestEveryFormatNamesWhatWasNotChecked(t *testing.T) {
	passing := &result.Run{OK: true, Verdict: result.VerdictPassed, Stages: []result.Stage{passedStage("test", 1)}}
	for _, run := range []*result.Run{passing, failingWith()} {
		run.NotChecked = []result.NotChecked{
			{Command: "hadolint \x1b[2Jfile", Source: "ci.yml:12", Reason: "it needs Docker"},
		}
		for _, format := range []reports.Format{
			"text", "agent", "json", "junit", "sarif", "github", "gitlab", "markdown",
		} {
			text := render(t, format, run)
			for _, want := range []string{"hadolint", "ci.yml:12", "it needs Docker"} {
				if !strings.Contains(text, want) {
					t.Errorf("the %s report of a %s run lacks %q:\n%s", format, run.Verdict, want, text)
				}
			}
			if strings.Contains(text, "\x1b") {
				t.Errorf("the %s report holds an escape", format)
			}
		}
	}
}

func TestALongListHasOneLineForManyWithOneReason(t *testing.T) {
	for count, want := range map[int]int{10: 11, 60: 2} {
		run := failingWith()
		for range count {
			run.NotChecked = append(run.NotChecked, result.NotChecked{Command: "a", Source: "b", Reason: "Docker"})
		}
		run.NotChecked = append(run.NotChecked, result.NotChecked{Command: "c", Source: "d", Reason: "a browser"})
		text := render(t, "text", run)
		if got := strings.Count(text, "not checked: "); got != want || !strings.Contains(text, "c (d): a browser") ||
			strings.Contains(text, "a (b), and 59 more") != (count == 60) {
			t.Errorf("%d checks give %d lines, want %d:\n%s", count+1, got, want, text)
		}
	}
}
