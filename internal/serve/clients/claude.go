package clients

import (
	"slices"
	"strconv"
	"time"

	"example.com/verify/internal/environ"
)

func claude() Client {
	return Client{
		Name:        "claude",
		HookTimeout: 9*time.Minute + 30*time.Second,
		NextStep:    "Start Claude Code in this folder, and approve the server verify when it asks.",
		dirVariable: "CLAUDE_PROJECT_DIR",
		answer:      blockingWith("block"),

		ignoresBlocksAfter: claudeBlockCap,
		files: []file{
			jsonFile(".mcp.json", addServer),
			jsonFile(".claude/settings.json", func(d *document) {
				addHookGroups(d, "claude", "UserPromptSubmit", "Stop", time.Second)
				d.include(denyRules("Bash(%s %s:*)"), "permissions", "deny")
			}),
		},
	}
}

func claudeBlockCap(env []string) int {
	if limit, err := strconv.Atoi(environ.Get(env, "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP")); err == nil && limit >= 0 {
		return limit
	}
	return 8
}

type claudeInput struct {
	BackgroundTasks []struct {
		Type   string `json:"type"`
		Status string `json:"status"`
	} `json:"background_tasks"`
	SessionCrons []struct{} `json:"session_crons"`
}

// atWork counts the background tasks that have not ended. One of an unknown
// type counts as a command, so that the stop is still verified.
func (in claudeInput) atWork() (agents, commands int) {
	for _, task := range in.BackgroundTasks {
		switch {
		case slices.Contains([]string{"completed", "failed", "killed", "stopped"}, task.Status):
		case slices.Contains([]string{"subagent", "teammate", "workflow"}, task.Type):
			agents++
		default:
			commands++
		}
	}
	return agents, commands
}
