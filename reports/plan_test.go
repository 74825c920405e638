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
