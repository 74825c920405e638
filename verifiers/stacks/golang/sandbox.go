package golang

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"example.com/verify/internal/toolneeds"
)

func sandboxNeeds() toolneeds.Tool {
	return toolneeds.Tool{
		Programs:     []string{"go"},
		Walkers:      []string{"go", "golangci-lint", "staticcheck"},
		Toolchains:   []string{".goenv"},
		InstallMarks: []string{"pkg/tool"},
		Variables: toolneeds.Variables{
			Toolchains: []string{"GOROOT"},
			Always:     []string{"GOPATH", "GOMODCACHE", "GOTOOLCHAIN"},
			Options:    []string{"GOFLAGS"},
			Mirrors:    []string{"GOPROXY", "GOSUMDB", "GONOSUMDB", "GONOPROXY", "GOPRIVATE", "GOINSECURE"},
		},
		Settings: []toolneeds.Settings{
			{Path: settingsFile(), Variable: "GOENV", Scrub: toolneeds.WithoutCredentialLines},
		},
		Folders: []toolneeds.Folder{
			{Usual: "go", Variable: "GOPATH", Setting: "GOPATH", Ask: []string{"go", "env", "GOPATH"}},
			{
				Usual: "go/pkg/mod", Variable: "GOMODCACHE", Setting: "GOMODCACHE",
				Ask:   []string{"go", "env", "GOMODCACHE"},
				Keyed: "go/pkg/mod",
			},
			{Usual: ".cache/go-build", Variable: "GOCACHE", Setting: "GOCACHE", Seed: seedBuildCache},
		},
		// Go's cache of test results does not see what a test's child processes or TestMain read.
		Adapt: func(s toolneeds.Sandbox) []toolneeds.Variable {
			return append(withCacheAsProxy(s), toolneeds.Variable{Name: "GOFLAGS", Value: "-count=1"})
		},
		Unreachable: []string{
			"no such host", "i/o timeout", "tls handshake timeout", ": 403 forbidden",
			"/sumdb/…: 404 not found", // The module exists, and the mirror lacks its checksum.
		},
		Offline:  []string{"module lookup disabled by goproxy=off", "/cache/download/…: read-only file system"},
		Harmless: []string{"go: writing stat cache:"},
		NotFound: []string{"reading …: 404 not found", "reading …: 410 gone"},
		TooOld: []string{
			"requires go >=", "toolchain not available", "requires newer go version", "used to build golangci-lint",
			"export data version", "invalid array length -delta * delta", // an old linter, built with a later Go
		},
		Absent: []string{"was not found in the pkg-config search path", "executable file not found in $path"},
	}
}

// offlineVariable is set for a stage that is to use only the modules which have been fetched.
const offlineVariable = "VERIFY_GO_OFFLINE"

// withCacheAsProxy has Go take modules from those, so that a test finds them though it builds with an empty GOPATH.
func withCacheAsProxy(s toolneeds.Sandbox) []toolneeds.Variable {
	if s.Getenv(offlineVariable) == "" || s.HasNetwork {
		return nil
	}
	workspace := append(filepath.SplitList(s.Getenv("GOPATH")), filepath.Join(s.Getenv("HOME"), "go"))[0]
	cache := cmp.Or(s.Getenv("GOMODCACHE"), filepath.Join(workspace, "pkg", "mod"))
	proxy := url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(cache), "cache/download")}
	return []toolneeds.Variable{{Name: "GOPROXY", Value: strings.ReplaceAll(proxy.String(), ",", "%2C") + ",off"}}
}

// settingsFile is where "go env -w" writes.
func settingsFile() string {
	if runtime.GOOS == "darwin" {
		return "Library/Application Support/go/env"
	}
	return ".config/go/env"
}
