package clients

import (
	"errors"
	"fmt"
	"time"

	"github.com/pelletier/go-toml/v2"
)

func codex() Client {
	return Client{
		Name:        "codex",
		HookTimeout: 9*time.Minute + 30*time.Second,
		NextStep:    "Start Codex in this folder, trust the project, and trust both hooks in /hooks.",
		answer:      blockingWith("block"),
		files: []file{
			{name: ".codex/config.toml", merge: addCodexServer},
			jsonFile(".codex/hooks.json", func(d *document) {
				addHookGroups(d, "codex", "UserPromptSubmit", "Stop", time.Second)
			}),
			rulesFile(".codex/rules/verify.rules",
				denyRules(`prefix_rule(pattern = [%q, %q], decision = "forbidden", `+
					`justification = "Only the person may run this.")`)),
		},
	}
}

const codexServer = `[mcp_servers.verify]
command = "verify"
args = ["mcp"]
# Codex gives a server little of your environment. The first two let it find the
# state that the hooks use. Add what your stages name in pass_env or as a secret.
env_vars = [
  "VERIFY_STATE_DIR", "XDG_STATE_HOME",
  "JAVA_HOME", "GOPATH", "GOPROXY", "CARGO_HOME", "RUSTUP_HOME", "VIRTUAL_ENV",
  "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY",
]
`

// addCodexServer appends a table, which leaves the rest of the file as it is.
func addCodexServer(text []byte) ([]byte, error) {
	var config struct {
		Servers map[string]struct{} `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal(text, &config); err != nil {
		if syntax := (*toml.DecodeError)(nil); errors.As(err, &syntax) {
			line, _ := syntax.Position()
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		return nil, err
	}
	if _, ok := config.Servers[program]; ok {
		return text, nil
	}
	text = appended(text, codexServer)
	if toml.Unmarshal(text, &config) != nil {
		return nil, errors.New("mcp_servers is an inline table, to which no [mcp_servers.verify] can be added")
	}
	return text, nil
}
