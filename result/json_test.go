package result_test

import (
	"encoding/json"
	"strings"
	"testing"

	"example.com/verify/result"
)

func TestJSONIsCompleteWhoeverBuiltTheValue(t *testing.T) {
	problems := []result.Problem{{Fix: &result.Fix{}}}
	run := result.Run{Stages: []result.Stage{{}}, Problems: problems}
	command := result.Command{Approval: &result.Approval{}}
	for name, value := range map[string]any{
		"run": run, "run by pointer": &run,
		"command": command, "commands in a map": map[string]result.Command{"": command},
	} {
		data, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		text := string(data)
		hasVersion := strings.Contains(text, `"schemaVersion":1`)
		if strings.Contains(text, "null") || !hasVersion || !strings.Contains(text, result.Notice) {
			t.Errorf("%s has a null, or lacks the version or the notice: %s", name, text)
		}
	}
	if run.Stages[0].Notice != "" || problems[0].Fix.Edits != nil {
		t.Error("marshalling changed the caller's value")
	}
}
