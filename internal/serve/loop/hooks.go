package loop

import (
	"fmt"
	"strings"
)

// blockMark opens every block. Some clients send a block back as the next
// prompt, and this is how it is told from one of the person's.
const blockMark = "verify blocked this stop"

// A Turn is what a client says of the moment at which it calls a hook.
type Turn struct {
	// Session is the client's name for the conversation, or "".
	Session string
	// Cwd is the agent's folder, which may be in another worktree than the project.
	Cwd string
	// ProjectNamed means that the client said where the project is, and not only where the agent is.
	ProjectNamed bool

	// Prompt is given at the start.
	Prompt string
	// Relayed means that the prompt is not the person's, but news from another agent or a task.
	Relayed bool

	// Retry means that a hook has already kept the agent from stopping in this turn.
	Retry bool
	// MaxBlocks is how many stops in a row may be blocked before the client ceases to listen. Zero is no limit.
	MaxBlocks int
	// Unattended means that the next prompt does not show that the person saw a notice.
	Unattended bool
	// Agents and Commands count what is still at work in the background. An agent ends, and
	// another stop follows. A command may be a server, which never does.
	Agents, Commands int
}

func (t Turn) background() int { return t.Agents + t.Commands }

// A Decision is a hook's answer. Its zero value lets the client go on in silence.
type Decision struct {
	// Block keeps the agent at work, and is what it is told.
	Block string
	// Notice is for the person.
	Notice string
}

// NotVerified lets the agent stop, and tells the person why that proves nothing.
func NotVerified(why string) Decision {
	why = strings.TrimSuffix(why, ".")
	return Decision{Notice: "verify: this work is NOT verified: " + why + ". `verify run` shows how it stands."}
}

// and joins two decisions, of which one at most blocks.
func (d Decision) and(next Decision) Decision {
	return Decision{Block: d.Block + next.Block, Notice: strings.TrimSpace(d.Notice + "\n" + next.Notice)}
}

// in says which worktree a decision is about.
func (d Decision) in(l *Loop) Decision {
	if d.Block != "" {
		d.Block += fmt.Sprintf("\nThis is about the worktree %q.", l.ws.Root)
	}
	if d.Notice != "" {
		d.Notice = fmt.Sprintf("In the worktree %s:\n%s", l.ws.Root, d.Notice)
	}
	return d
}
