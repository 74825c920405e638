package reports

import (
	"strings"
	"testing"

	"example.com/verify/result"
)

func TestAPlanShortensOnlyWholeScripts(t *testing.T) {
	script, lines := "# Installs it.\n"+strings.Repeat("true\n", 9), strings.Repeat("make\n", 9)
	text := planText(&result.Plan{Stages: []result.PlannedStage{{Command: []string{"sh", "-c", script, lines}}}})
	if !strings.Contains(text, `"<script of 10 lines>"`) || strings.Count(text, "make") != 9 {
		t.Errorf("got %s", text)
	}
}

func TestAPlanShowsTheCommandThatAShellOnlyStarts(t *testing.T) {
	for line, want := range map[string]string{
		`PATH="$PWD"/bin:"$PATH" exec "$@"`:      "  ruff check\n",
		`root=$(pwd); OUT="$root"/out exec "$@"`: "  ruff check\n",
		`unset CI; exec "$@"`:                    "  ruff check\n",
		`make data && exec "$@"`:                 "make data",
		`make data; exec "$@"`:                   "make data",
	} {
		command := []string{"sh", "-c", line, "ruff", "ruff", "check"}
		text := planText(&result.Plan{Stages: []result.PlannedStage{{Command: command, Dir: "."}}})
		if !strings.Contains(text, want) {
			t.Errorf("%s: got %q, want %q in it", line, text, want)
		}
		within := append([]string{"timeout", "5"}, command...)
		text = planText(&result.Plan{Stages: []result.PlannedStage{{Command: within, Dir: "."}}})
		if !strings.Contains(text, want[1:]) {
			t.Errorf("%s within another command: got %q, want %q in it", line, text, want)
		}
	}
}
