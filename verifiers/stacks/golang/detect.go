package golang

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"example.com/verify/verifiers/kit"
)

type goFacts struct {
	// Packages are the patterns that name the packages of a module, or of a workspace's modules.
	Packages []string
	// Workspace means a go.work. Apart means a module that the go.work above it does not use.
	Workspace, Apart bool
	Vendored         bool
	Lints            []kit.Check
}

func detect(f kit.Folder) *kit.Build {
	facts := goFacts{Workspace: f.Marker == "go.work", Vendored: f.Has("vendor/modules.txt")}
	modules := []string{"."}
	if facts.Workspace {
		modules = workspaceModules(f)
	} else {
		facts.Apart = f.Nearest("go.work") != ""
	}
	for _, module := range modules {
		if hasGoPackages(f.Sub(module)) {
			facts.Packages = append(facts.Packages, "./"+path.Join(module, "..."))
		}
	}
	if len(facts.Packages) == 0 {
		return nil
	}
	if config := f.Nearest(".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"); config != "" {
		linter := []string{"golangci-lint"}
		if regexp.MustCompile(`(?m)^(tool)?\s+\S+/cmd/golangci-lint\s*$`).MatchString(f.Read("go.mod")) {
			linter = []string{"go", "tool", "golangci-lint"}
		}
		// Version 2 refuses to read a configuration for version 1.
		old := !regexp.MustCompile(`(?m)(^version|"version")\s*[:=]\s*["']?[2-9]`).MatchString(f.Read(config))
		facts.Lints = []kit.Check{{Command: slices.Concat(linter, []string{"run", "--allow-parallel-runners"}, facts.Packages), Advisory: old}}
	}
	return &kit.Build{
		Variables: func() any { return facts },
		Includes:  func(dir string) bool { return slices.Contains(modules, dir) },
	}
}

// workspaceModules returns the folders that a go.work uses. If it is malformed,
// go itself will say how.
func workspaceModules(f kit.Folder) []string {
	work, err := modfile.ParseWork("go.work", []byte(f.Read("go.work")), nil)
	if err != nil {
		return []string{"."}
	}
	var dirs []string
	for _, use := range work.Use {
		dirs = append(dirs, path.Clean(use.Path))
	}
	return dirs
}

// hasGoPackages tells a module with code from one that only pins tools, or
// fences off a folder. In those, go test fails for want of packages.
func hasGoPackages(module kit.Folder) bool {
	return module.Holds(func(name string) bool {
		if !strings.HasSuffix(name, ".go") {
			return false
		}
		return path.Base(name) != "tools.go" || !strings.Contains(module.Read(name), "//go:build")
	})
}
