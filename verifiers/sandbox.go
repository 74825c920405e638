package verifiers

import (
	"example.com/verify/internal/toolneeds"
	"example.com/verify/verifiers/stacks/jvm"
)

// SandboxNeeds returns what every stack's tools need of the machine. All of them count
// for every project, since a stage that a person wrote may run any tool.
func SandboxNeeds() []toolneeds.Tool {
	tools := []toolneeds.Tool{withoutStack(), jvm.SandboxNeeds()}
	for _, stack := range Stacks() {
		if stack.Sandbox != nil {
			tool := stack.Sandbox()
			tool.Manifests = stack.Markers
			tools = append(tools, tool)
		}
	}
	return tools
}

// withoutStack is for the version managers that serve many languages, and the toolchains that have no stack.
func withoutStack() toolneeds.Tool {
	return toolneeds.Tool{
		Toolchains: []string{
			".asdf",
			".tool-versions",
			".local/share/mise",
			".config/mise/config.toml",
			".local/state/mise/trusted-configs",
		},
		InstallMarks: []string{"bin/cache/dart-sdk"},
		Variables: toolneeds.Variables{
			Toolchains: []string{
				"ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "DOTNET_ROOT", "DEVELOPER_DIR", "SDKROOT",
			},
		},
	}
}
