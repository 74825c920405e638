package clients

import "time"

const geminiPolicy = ".gemini/policies/verify.toml"

func gemini() Client {
	return Client{
		Name:        "gemini",
		HookTimeout: 50 * time.Second,
		NextStep:    "Start Gemini CLI in this folder, and trust the folder when it asks.",
		dirVariable: "GEMINI_PROJECT_DIR",
		answer:      blockingWith("deny"),
		files: []file{
			jsonFile(".gemini/settings.json", addServer, func(d *document) {
				addHookGroups(d, "gemini", "BeforeAgent", "AfterAgent", time.Millisecond)
				// Gemini CLI reads a project's policy only from this list, which takes
				// the place of the person's own folder. Its tools.exclude blocks no command.
				d.setDefault([]string{"~/.gemini/policies"}, "policyPaths")
				d.include([]string{geminiPolicy}, "policyPaths")
			}),
			rulesFile(geminiPolicy, denyRules(`[[rule]]
toolName = "run_shell_command"
commandPrefix = "%s %s"
decision = "deny"
priority = 999
denyMessage = "Only the person may run this."`)),
		},
	}
}
