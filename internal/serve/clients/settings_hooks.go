package clients

import (
	"fmt"
	"regexp"
	"time"
)

// timeout is how long the settings let a hook take. Its own deadline is shorter.
func (m Moment) timeout() time.Duration {
	if m == Start {
		return 2 * time.Minute
	}
	return 30 * time.Minute
}

func (m Moment) command(client string) string {
	limit := m.timeout() - time.Minute
	return fmt.Sprintf("%s hook %s --client %s --timeout %.0fm", program, m, client, limit.Minutes())
}

// addHook adds a hook of ours to an event, unless the person has one there, with whatever flags.
func addHook[T any](d *document, event string, m Moment, hook T) {
	d.addUnless(func(text string) bool { return callsHook(text, m) }, hook, "hooks", event)
}

func callsHook(text string, m Moment) bool {
	return regexp.MustCompile(`\b` + program + `\b.* hook ` + string(m) + `\b`).MatchString(text)
}

type hookGroup struct {
	Hooks []commandHook `json:"hooks"`
}

type commandHook struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int64  `json:"timeout"`
}

// addHookGroups adds both hooks in the shape that Claude Code has, and others follow.
func addHookGroups(d *document, client, startEvent, stopEvent string, unit time.Duration) {
	group := func(m Moment) hookGroup {
		hook := commandHook{Type: "command", Command: m.command(client), Timeout: int64(m.timeout() / unit)}
		return hookGroup{Hooks: []commandHook{hook}}
	}
	addHook(d, startEvent, Start, group(Start))
	addHook(d, stopEvent, Stop, group(Stop))
}
