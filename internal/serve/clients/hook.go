package clients

import (
	"cmp"
	"encoding/json"
	"io"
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
	// Idle means that there is nothing to do: the prompt is not the person's, the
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
	cursorInput
}

// ReadEvent reads a hook's stdin. What it cannot understand is left out, since a
// hook that knows nothing can still verify.
func (c Client) ReadEvent(stdin io.Reader, env []string, moment Moment) Event {
	var in input
	_ = json.NewDecoder(textfile.Decode(io.LimitReader(stdin, maxInput))).Decode(&in)
	e := Event{
		Turn: loop.Turn{Session: cmp.Or(in.ConversationID, in.SessionID), Prompt: in.Prompt, Retry: in.StopHookActive || in.LoopCount > 0},
		Dir:  cmp.Or(environ.Get(env, c.dirVariable), in.workspaceRoot(), in.Cwd),
	}
	// A subagent's prompt, and the news of a background task, come in the middle of the work.
	notThePersons := in.AgentID != "" || strings.HasPrefix(strings.TrimSpace(in.Prompt), "<task-notification>")
	e.Idle = moment == Start && notThePersons || in.brokenOff() || c.Name == "claude" && in.answeredElsewhere(e.Dir)
	return e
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
