package clients

import (
	"strings"
	"testing"
)

func TestTheAdviceForWindowsSurvivesAnotherInit(t *testing.T) {
	if advice := SandboxAdvice("linux"); advice != "" {
		t.Errorf("on Linux: %s", advice)
	}
	flag := strings.Split(SandboxAdvice("windows"), "`")[1]
	for _, m := range []Moment{Start, Stop} {
		if edited := m.command("claude") + " " + flag; flag != "--sandbox none" || !callsHook(edited, m) {
			t.Errorf("%q is not known for our hook", edited)
		}
	}
}
