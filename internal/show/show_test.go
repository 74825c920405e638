package show_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"example.com/verify/internal/show"
	"example.com/verify/internal/testenv"
)

func TestClippedTextFitsAndStaysValid(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		text, limit := rapid.String().Draw(t, "text"), rapid.IntRange(0, 40).Draw(t, "limit")
		clipped := []string{show.Clip(text, limit), show.ClipStart(text, limit), show.ClipMiddle(text, limit)}
		for _, got := range clipped {
			if len(got) > limit || !utf8.ValidString(got) || len(text) <= limit && got != text {
				t.Fatalf("got %q", got)
			}
		}
	})
}

func TestCellKeepsToItsColumn(t *testing.T) {
	if got, want := show.Cell("a\tb\n\x1b[2J\u200b ##[error]"), "a b  [2J  ## [error]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJSONKeepsTheValueAndCommandsNoCISystem(t *testing.T) {
	const value = "<a> ##[error] ##vso[task]"
	line, err := show.JSON(value, "")
	if err != nil {
		t.Fatal(err)
	}
	var back string
	if err := json.Unmarshal(line, &back); err != nil || back != value || strings.Contains(string(line), "[") {
		t.Errorf("%s reads as %q, %v", line, back, err)
	}
}

func TestArgvTellsItsWordsApart(t *testing.T) {
	if got, want := show.Argv([]string{"git", "", "a b", `"`, "\t", "-5"}), `git "" "a b" "\"" "\t" -5`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
