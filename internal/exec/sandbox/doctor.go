package sandbox

import (
	"context"
	"fmt"
	"runtime"

	"example.com/verify/result"
)

// The versions of Landlock that brought what we use.
const (
	abiTruncate    = 3
	abiScopes      = 6
	abiUnixSockets = 9
)

// State says how well a control holds.
type State string

// The states of a control.
const (
	Enforced State = "enforced"
	// Polled means that a breach is found, and ends the command, shortly after it happens.
	Polled State = "polled"
	Absent State = "absent"
)

// A Control is one thing that a sandbox does, and how it stands on this machine.
type Control struct {
	Name  string
	State State
	// Remedy says how to get a control that is absent.
	Detail, Remedy string
}

// Doctor tries each level afresh. It lists those that failed, as "level NAME",
// then the one that would be used, if any, and its controls.
func (s *Sandbox) Doctor(ctx context.Context) []Control {
	s.forget()
	fresh := New(s.asked, s.host)
	fresh.landlockABI = s.landlockABI
	defer fresh.CloseIdleHelpers()
	c, err := fresh.choose(ctx)
	if err != nil {
		return []Control{{Name: "level", State: Absent, Detail: err.Error()}}
	}
	var controls []Control
	for _, r := range c.refusals {
		controls = append(controls, Control{"level " + string(r.level), Absent, r.cause.Error(), remedy(r.level)})
	}
	if c.level == "" {
		unconfined := Control{"level", Absent, "no command can run confined", "run unconfined with `--sandbox none`"}
		return append(controls, unconfined)
	}
	controls = append(controls, s.confinement(c.level)...)
	return append(controls, limitControls()...)
}

func (s *Sandbox) confinement(level result.Level) []Control {
	staging := Control{"staging", Enforced, "commands run in a build tree, and only `writes` reach the project", ""}
	hide := Control{"hide", Enforced, "secret files are absent or unreadable, and .git cannot be changed", ""}
	abi := s.landlockABI()
	switch level {
	case result.LevelNamespaces:
		return []Control{
			{"level namespaces", Enforced, "user, mount, PID, IPC and network namespaces, and seccomp", ""},
			{"filesystem", Enforced, "only the project, system folders, toolchains, `reads` and `caches` exist", ""},
			staging,
			hide,
			{"network", Enforced, "a loopback of its own, and the proxy", ""},
			{"sockets", Enforced, "the host's Unix sockets are out of sight", ""},
		}
	case result.LevelLandlock:
		sockets := Control{"sockets", Enforced, "the host's Unix sockets are refused", ""}
		if abi < abiUnixSockets {
			sockets.Detail = "all Unix sockets are refused, but `loopback` or `network` opens them"
		}
		signals := Control{"signals", Enforced, "a command can signal only its own tree", ""}
		if abi < abiScopes {
			signals = Control{"signals", Absent, "a command can signal your other processes", "use Linux 6.12 or later"}
		}
		return []Control{
			{"level landlock", Enforced, fmt.Sprintf("Landlock version %d, and seccomp", abi), ""},
			{"filesystem", Enforced, onlyShownOpens, ""},
			staging,
			hide,
			{"network", Enforced, "IP sockets are refused, but `loopback` or a list of hosts opens them all", ""},
			sockets, signals,
		}
	case result.LevelSeatbelt:
		return []Control{
			{"level seatbelt", Enforced, "sandbox-exec", ""},
			{"filesystem", Enforced, onlyShownOpens, ""},
			staging,
			hide,
			{"network", Enforced, "only the proxy, but `loopback` opens every local port", ""},
			{"sockets", Enforced, "the host's Unix sockets are refused", ""},
		}
	default:
		controls := []Control{{"level none", Absent, "commands run with all your rights", "leave out `--sandbox none`"}}
		for _, name := range []string{"filesystem", "hide", "network", "sockets"} {
			controls = append(controls, Control{Name: name, State: Absent, Detail: "not at level none"})
		}
		return append(controls, staging)
	}
}

func limitControls() []Control {
	tree := Control{"tree", Enforced, "every process ends with its command, and with verify", ""}
	cpus := Control{"cpus", Enforced, "by CPU affinity", ""}
	if runtime.GOOS == "darwin" {
		tree = Control{"tree", Polled, "a process that detaches between two polls is missed", ""}
		cpus = Control{"cpus", Absent, "macOS has no CPU affinity", ""}
	}
	return []Control{
		tree, cpus,
		{"memory", Polled, "summed over the tree", ""},
		{"processes", Polled, "counted over the tree", ""},
		{"disk", Polled, "summed over the folders that it can write", ""},
	}
}

const onlyShownOpens = "only the project, system folders, toolchains, `reads` and `caches` can be opened"
