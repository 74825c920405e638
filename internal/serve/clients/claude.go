package clients

import "time"

func claude() Client {
	return Client{
		Name:        "claude",
		Patience:    9*time.Minute + 30*time.Second,
		NextStep:    "Start Claude Code in this folder, and approve the server verify when it asks.",
		dirVariable: "CLAUDE_PROJECT_DIR",
		answer:      blockingWith("block"),
		files: []file{
			jsonFile(".mcp.json", addServer),
			jsonFile(".claude/settings.json", func(d *document) {
				addHookGroups(d, "claude", "UserPromptSubmit", "Stop", time.Second)
				d.include(denyRules("Bash(%s %s:*)"), "permissions", "deny")
			}),
		},
	}
}
