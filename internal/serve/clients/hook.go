package clients

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"example.com/verify/internal/environ"
	"example.com/verify/internal/serve/loop"
	"example.com/verify/internal/show"
	"example.com/verify/internal/textfile"
)

// maxInput is past any prompt that a model can take.
const maxInput = 16 << 20

// A Moment is when a hook is called.
type Moment string

// The moments, by the names of their subcommands.
const (
	Start Moment = "start"
	Stop  Moment = "stop"
)

// An Event is one call of a hook.
type Event struct {
	loop.Turn
	// Dir is the project's folder, as far as the client tells.
	Dir string
	// Idle means that there is nothing to do: the prompt is a subagent's, the
	// person broke the turn off, or another call of ours answers for it.
	Idle bool
}

// input has the fields of every client, whose names do not clash.
type input struct {
	SessionID      string `json:"session_id"`
	Cwd            string `json:"cwd"`
	Prompt         string `json:"prompt"`
	StopHookActive bool   `json:"stop_hook_active"`
	AgentID        string `json:"agent_id"`
	claudeInput
	cursorInput
}

// ReadEvent reads a hook's stdin. What it cannot understand is left out, since a
// hook that knows nothing can still verify.
func (c Client) ReadEvent(stdin io.Reader, env []string, moment Moment) Event {
	var in input
	_ = json.NewDecoder(textfile.Decode(io.LimitReader(stdin, maxInput))).Decode(&in)
	project := cmp.Or(environ.Get(env, c.dirVariable), in.workspaceRoot())
	e := Event{Dir: cmp.Or(project, in.Cwd)}
	e.Turn = loop.Turn{
		Session: cmp.Or(in.ConversationID, in.SessionID), Cwd: in.Cwd, ProjectNamed: project != "",
		Prompt: in.Prompt, Relayed: isRelayed(in.Prompt),
		Retry: in.StopHookActive || in.LoopCount > 0,
		// A scheduled prompt looks like the person's, and Cursor shows no notice at a stop.
		Unattended: len(in.SessionCrons) > 0 || c.Name == "cursor" || in.CursorVersion != "",
	}
	e.Agents, e.Commands = in.atWork()
	if c.ignoresBlocksAfter != nil {
		// One is left over for another hook's block.
		if limit := c.ignoresBlocksAfter(env); limit > 0 {
			e.MaxBlocks = max(limit-1, 1)
		}
	}
	e.Idle = moment == Start && in.AgentID != "" || in.brokenOff() || c.Name == "claude" && in.answeredElsewhere(e.Dir)
	return e
}

// isRelayed reports whether a prompt is news from a task or another agent, which a client wraps in a tag.
func isRelayed(prompt string) bool {
	tags := []string{"<task-notification", "<agent-message", "<teammate-message", "<subagent_notification"}
	return slices.ContainsFunc(tags, func(tag string) bool { return strings.HasPrefix(strings.TrimSpace(prompt), tag) })
}

// answer has the fields of every client. Codex refuses one that it does not know.
type answer struct {
	Decision      string `json:"decision,omitempty"`
	Reason        string `json:"reason,omitempty"`
	SystemMessage string `json:"systemMessage,omitempty"`
	cursorAnswer
}

// WriteAnswer writes a hook's stdout.
func (c Client) WriteAnswer(stdout io.Writer, moment Moment, d loop.Decision) error {
	line, err := show.JSON(c.answer(moment, d), "")
	if err == nil {
		_, err = stdout.Write(line)
	}
	return err
}

// blockingWith answers as Claude Code asks, and with another word, the clients that follow it.
func blockingWith(word string) func(Moment, loop.Decision) answer {
	return func(_ Moment, d loop.Decision) answer {
		if d.Block != "" {
			return answer{Decision: word, Reason: d.Block}
		}
		return answer{SystemMessage: d.Notice}
	}
}
