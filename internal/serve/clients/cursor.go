package clients

import (
	"os"
	"path/filepath"
	"time"

	"example.com/verify/internal/serve/loop"
)

const (
	cursorHooks = ".cursor/hooks.json"
	// cursorLoopLimit lifts Cursor's own limit of 5, so that budget.attempts decides.
	cursorLoopLimit = 100
)

func cursor() Client {
	return Client{
		Name:        "cursor",
		HookTimeout: 50 * time.Second,
		NextStep:    "Open this folder in Cursor, and enable the server verify in its MCP settings.",
		dirVariable: "CURSOR_PROJECT_DIR",
		answer:      answerCursor,

		ignoresBlocksAfter: func([]string) int { return cursorLoopLimit },
		files: []file{
			jsonFile(".cursor/mcp.json", addServer),
			jsonFile(cursorHooks, func(d *document) {
				d.setDefault(1, "version")
				addHook(d, "beforeSubmitPrompt", Start, newCursorHook(Start, 0))
				addHook(d, "stop", Stop, newCursorHook(Stop, cursorLoopLimit))
			}),
			jsonFile(".cursor/cli.json", func(d *document) {
				d.setDefault([]string{}, "permissions", "allow") // it is required
				d.include(denyRules("Shell(%s:%s*)"), "permissions", "deny")
			}),
		},
	}
}

type cursorHook struct {
	Command   string `json:"command"`
	Timeout   int    `json:"timeout"`
	LoopLimit int    `json:"loop_limit,omitempty"`
}

func newCursorHook(m Moment, loopLimit int) cursorHook {
	return cursorHook{Command: m.command("cursor"), Timeout: int(m.timeout().Seconds()), LoopLimit: loopLimit}
}

type cursorInput struct {
	ConversationID string   `json:"conversation_id"`
	WorkspaceRoots []string `json:"workspace_roots"`
	Status         string   `json:"status"`
	LoopCount      int      `json:"loop_count"`
	CursorVersion  string   `json:"cursor_version"`
}

func (in cursorInput) workspaceRoot() string {
	if len(in.WorkspaceRoots) == 0 {
		return ""
	}
	return in.WorkspaceRoots[0]
}

// brokenOff reports whether the person stopped the agent, which a block would start again.
func (in cursorInput) brokenOff() bool { return in.Status == "aborted" }

// answeredElsewhere reports whether Cursor is calling a hook of Claude Code's
// settings, as it may, while its own settings call us too.
func (in cursorInput) answeredElsewhere(dir string) bool {
	if in.CursorVersion == "" {
		return false
	}
	text, _ := os.ReadFile(filepath.Join(dir, cursorHooks))
	return callsHook(string(text), Stop)
}

type cursorAnswer struct {
	Continue        bool   `json:"continue,omitempty"`
	FollowupMessage string `json:"followup_message,omitempty"`
	UserMessage     string `json:"user_message,omitempty"`
}

func answerCursor(m Moment, d loop.Decision) answer {
	return answer{cursorAnswer: cursorAnswer{Continue: m == Start, FollowupMessage: d.Block, UserMessage: d.Notice}}
}
