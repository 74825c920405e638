// Package clients knows the coding agents' own formats: what each gives a hook,
// what it takes for an answer, and where it keeps a project's settings. Start
// at [Find]. Each client has a file.
//
// Whether an agent may stop is package loop's decision.
package clients

import (
	"strings"
	"time"

	"example.com/verify/internal/serve/loop"
	"example.com/verify/internal/usage"
)

// A Client is one coding agent.
type Client struct {
	Name string
	// HookTimeout is how long a stop hook may take where the settings give it no timeout.
	HookTimeout time.Duration
	// NextStep is what the person must do before the client heeds new settings.
	NextStep string

	// dirVariable holds the folder that the client was started in, wherever the agent has gone since.
	dirVariable string
	// ignoresBlocksAfter gives how many stops in a row the client lets hooks block. Nil or 0 is no limit.
	ignoresBlocksAfter func(env []string) int
	answer             func(Moment, loop.Decision) answer
	files              []file
}

func all() []Client { return []Client{claude(), codex(), gemini(), cursor()} }

// Names lists the clients. The first is the default.
func Names() []string {
	var names []string
	for _, c := range all() {
		names = append(names, c.Name)
	}
	return names
}

// Find returns the client of that name, in any letter case. With an error it
// returns the default, in whose format the error can be told.
func Find(name string) (Client, error) {
	for _, c := range all() {
		if strings.EqualFold(c.Name, name) {
			return c, nil
		}
	}
	return all()[0], usage.Errorf("there is no client %q; use one of %s", name, strings.Join(Names(), ", "))
}

// SandboxAdvice says what the settings still need on a system, named as by GOOS, or "" if nothing.
// They are shared with people on other systems, so turning the sandbox off is left to the person.
func SandboxAdvice(system string) string {
	if system != "windows" {
		return ""
	}
	return "Windows has no sandbox, so nothing can be verified yet. Run the client in WSL 2, or let commands run " +
		"unconfined: add `--sandbox none` to the end of both hooks' commands, and to the server's args."
}
