package golang

import (
	"runtime"

	"example.com/verify/internal/toolneeds"
)

func sandboxNeeds() toolneeds.Tool {
	return toolneeds.Tool{
		Programs:     []string{"go"},
		Toolchains:   []string{".goenv"},
		InstallMarks: []string{"pkg/tool"},
		Variables: toolneeds.Variables{
			Toolchains: []string{"GOROOT"},
			Always:     []string{"GOPATH", "GOMODCACHE", "GOTOOLCHAIN"},
			Mirrors:    []string{"GOPROXY", "GOSUMDB", "GONOSUMDB", "GONOPROXY", "GOPRIVATE", "GOINSECURE"},
		},
		Settings: []toolneeds.Settings{{Path: settingsFile(), Variable: "GOENV", Scrub: toolneeds.WithoutCredentialLines}},
		Folders: []toolneeds.Folder{
			{Usual: "go", Variable: "GOPATH", Setting: "GOPATH", Ask: []string{"go", "env", "GOPATH"}},
			{
				Usual: "go/pkg/mod", Variable: "GOMODCACHE", Setting: "GOMODCACHE", Ask: []string{"go", "env", "GOMODCACHE"},
				Keyed: "go/pkg/mod",
			},
			{Usual: ".cache/go-build", Variable: "GOCACHE", Setting: "GOCACHE"},
		},
		Unreachable: []string{"no such host", "i/o timeout", "tls handshake timeout"},
		TooOld:      []string{"requires go >=", "toolchain not available", "requires newer go version"},
	}
}

// settingsFile is where "go env -w" writes.
func settingsFile() string {
	if runtime.GOOS == "darwin" {
		return "Library/Application Support/go/env"
	}
	return ".config/go/env"
}
