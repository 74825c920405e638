package golang

import (
	"go/build"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// facts are the variables of stack.hcl.
type facts struct {
	// Workspace means a go.work. Apart means a module that the go.work above it does not use.
	Workspace, Apart bool

	Tests                                      []test
	Fetches, Gets, Builds, Vets, Lints, Tidies []kit.Check
}

type test struct {
	kit.Check
	// Outputs are the profiles that it writes.
	Outputs []string
}

// A project is a module, or a workspace with the modules that it uses.
type project struct {
	kit.Build
	facts
	folder kit.Folder
	// modules are its folders, and packages the patterns that name all their packages.
	modules, packages []string
	// tested are the patterns whose tests the project's own files run.
	tested []string
	// scripted means that they choose the packages to test with a script.
	scripted bool
	// tags is the option for the build tags of such a script.
	tags []string
}

func detect(f kit.Folder) *kit.Build {
	p := &project{folder: f, modules: []string{"."}}
	p.Fetches = []kit.Check{{Command: []string{"go", "mod", "download"}}}
	if f.Has("vendor/modules.txt") { // This fetches just the toolchain, if go.mod asks for another.
		p.Fetches[0].Command = []string{"go", "version"}
	}
	if p.Workspace = f.Marker == "go.work"; p.Workspace {
		p.modules = workspaceModules(f)
	} else {
		p.Apart = f.Nearest("go.work") != ""
	}
	for _, module := range p.modules {
		if hasPackages(f.Sub(module)) {
			p.packages = append(p.packages, "./"+path.Join(module, "..."))
		}
	}
	if len(p.packages) == 0 {
		return nil
	}
	p.Build = kit.Build{
		Includes:  func(dir string) bool { return slices.Contains(p.modules, dir) },
		Claim:     p.claim,
		Variables: p.variables,
		Optional:  kit.IsTestData(f.Dir) && p.isAside(),
		Shared: kit.Shared{
			Tools: []string{
				"go", "gofmt", "gofumpt", "goimports", "golangci-lint", "staticcheck", "revive", "ginkgo",
			},
			Provides: func(c *declared.Check) bool { return startsWithGo(c) && f.Installed("go") },
			Needs:    []string{"fetch"},
			Env:      map[string]string{offlineVariable: "1"},
			Reads:    []string{"~/go/pkg/mod", "~/go/pkg/sumdb"},
		},
	}
	return &p.Build
}

// variables adds the checks that the project's own files did not name.
func (p *project) variables() any {
	p.Fetches[0].Advisory = p.isAside() && len(p.folder.Commands()) == 0
	p.fetchTools()
	p.getModules()
	if untested := p.untested(); len(untested) > 0 && !p.scripted {
		command := testCommand(slices.Concat(p.tags, untested))
		kit.AddCheck(&p.Tests, test{Check: kit.Check{Command: command, Advisory: p.isAside()}})
	}
	lintsElsewhere := len(p.Lints) == 0 && p.folder.IsRunByCI("golangci-lint")
	config := p.folder.Nearest(".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json")
	if config != "" && len(p.Lints) == 0 && !lintsElsewhere {
		// Today's linter refuses old settings, and those that CI does not use either are left over.
		if isOld := declared.IsForOldGolangci(p.folder.Read(config)); !isOld || !p.folder.HasCI() {
			p.Lints = []kit.Check{{Command: p.lintCommand(p.packages), Advisory: isOld || p.folder.HasCI()}}
		}
	}
	vetsElsewhere := lintsElsewhere || p.folder.IsRunByCI("go", "vet") // golangci-lint vets too
	if len(p.Vets)+len(p.Lints) == 0 && !vetsElsewhere {
		p.Vets = []kit.Check{{Command: slices.Concat([]string{"go", "vet"}, p.packages), Advisory: p.folder.HasCI()}}
	}
	return p.facts
}

// isAside reports whether a module below the root that CI does not test is no gate:
// it has no tests, or Bazel may generate its sources.
func (p *project) isAside() bool {
	f := p.folder
	isTest := func(name string) bool { return strings.HasSuffix(name, "_test.go") }
	return f.Dir != "." && f.HasCI() && (!f.Holds(isTest) || f.Has("MODULE.bazel", "WORKSPACE"))
}

// fetchTools adds a fetch for each toolchain that the project's own commands ask for,
// and for each other go.mod from which they run a tool.
func (p *project) fetchTools() {
	for _, c := range p.folder.Commands() {
		if toolchain := c.Env["GOTOOLCHAIN"]; strings.HasPrefix(toolchain, "go1") {
			kit.AddCheck(&p.Fetches, kit.Check{
				Variant: "toolchain", Command: []string{"go", "version"},
				Env: map[string]string{"GOTOOLCHAIN": toolchain},
			})
		}
		if !startsWithGo(c) {
			continue
		}
		for _, name := range p.otherModFiles(c) {
			if p.folder.Has(name) {
				kit.AddCheck(&p.Fetches, kit.Check{
					Variant: "tools", Command: []string{"go", "mod", "download", "-modfile=" + name},
				})
			}
		}
	}
	for _, fetch := range p.Fetches[1:] {
		p.Shared.Needs = kit.Union(p.Shared.Needs, []string{"fetch-" + fetch.Variant})
	}
}

// getModules adds a stage for the modules that CI adds with go get, if the sources name them and go.mod does not.
func (p *project) getModules() {
	var modules []string
	for _, c := range p.folder.Commands() {
		if c.Is("go", "get") && c.Dir == p.folder.Dir && !p.Workspace && !p.folder.Has("vendor/modules.txt") {
			modules = kit.Union(modules, slices.DeleteFunc(parseArgs(c.Tool[2:]).Operands(), p.doesWithout))
		}
	}
	if len(modules) > 0 {
		p.Gets = []kit.Check{{Command: append([]string{"go", "get"}, modules...)}}
		p.Shared.Needs = append(p.Shared.Needs, "fetch-added")
	}
}

// doesWithout reports whether go.mod provides a package, or no source has its path in quotes.
func (p *project) doesWithout(pattern string) bool {
	pkg, _, _ := strings.Cut(strings.TrimSuffix(pattern, "/..."), "@")
	provides := func(word string) bool { return strings.Contains(word, ".") && glob.Within(word, pkg) }
	imports := func(name string) bool {
		return path.Ext(name) == ".go" && strings.Contains(p.folder.Read(name), `"`+pkg)
	}
	return strings.HasPrefix(pkg, ".") || !strings.Contains(pkg, ".") ||
		slices.ContainsFunc(strings.Fields(p.folder.Read("go.mod")), provides) || !p.folder.Holds(imports)
}

// otherModFiles returns the paths from the folder that a command, or a generator that it runs, gives to -modfile.
func (p *project) otherModFiles(c *declared.Check) (names []string) {
	for _, name := range declared.OptionValues(c.Argv, "-modfile", "--modfile") {
		name, _ = p.folder.Reach(c, name)
		names = append(names, name)
	}
	isOther := func(name string) bool { return name != "go.mod" && path.Ext(name) == ".mod" }
	if !c.Is("go", "generate") || !p.folder.Holds(isOther) { // Then no source need be read.
		return names
	}
	words := slices.DeleteFunc(slices.Clone(c.Generators()), func(word string) bool { return word == "--" })
	for _, name := range declared.OptionValues(words, "-modfile", "--modfile") {
		names = append(names, strings.ReplaceAll(path.Clean(name), "../", "")) // It is given from some package.
	}
	return names
}

// untested returns the packages with tests that no claimed command runs. Where CI tests some,
// those without tests stay out, since they may be for another system.
func (p *project) untested() (packages []string) {
	if len(p.tested) == 0 {
		return p.packages
	}
	for _, pattern := range p.packages {
		module := p.folder.Sub(path.Dir(pattern))
		for name := range module.Files() {
			within, _ := path.Split(name)
			dir := path.Join(path.Dir(pattern), within)
			if strings.HasSuffix(name, "_test.go") && !kit.IsForeign(within) && !p.isTested(dir) &&
				isInModule(module, path.Dir(name)) && isBuiltHere(module, name) {
				packages = append(packages, strings.TrimSuffix("./"+dir, "/."))
			}
		}
	}
	slices.Sort(packages)
	return slices.Compact(packages)
}

// isBuiltHere reports whether a file's name and its build constraints let it be built on this system, with no tags.
func isBuiltHere(module kit.Folder, name string) bool {
	context := build.Default
	context.OpenFile = func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(module.Read(name))), nil
	}
	matches, err := context.MatchFile(path.Split(name))
	return matches || err != nil
}

func (p *project) isTested(dir string) bool {
	return slices.ContainsFunc(p.tested, func(pattern string) bool {
		return pattern == dir || path.Base(pattern) == "..." && glob.Within(path.Dir(pattern), dir)
	})
}

// testCommand has -count=1, so that Go reuses no result of its own.
func testCommand(args []string) []string {
	return slices.Concat([]string{"go", "test", "-json", "-count=1"}, args)
}

func (p *project) lintCommand(args []string) []string {
	command := slices.Concat([]string{"golangci-lint", "run", "--allow-parallel-runners"}, args)
	for line := range strings.Lines(p.folder.Read("go.mod")) {
		if strings.HasSuffix(strings.TrimSpace(line), "/cmd/golangci-lint") { // Only a tool directive has no version.
			return slices.Concat([]string{"go", "tool"}, command)
		}
	}
	return command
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

// hasPackages tells a module with code from one that only pins tools, or
// fences off a folder. In those, go test fails for want of packages.
func hasPackages(module kit.Folder) bool {
	return module.Holds(func(name string) bool {
		if !strings.HasSuffix(name, ".go") || !isInModule(module, path.Dir(name)) {
			return false
		}
		return path.Base(name) != "tools.go" || !strings.Contains(module.Read(name), "//go:build")
	})
}

// isInModule reports whether a folder below a module is part of it, and not of one further down.
func isInModule(module kit.Folder, dir string) bool {
	for ; dir != "."; dir = path.Dir(dir) {
		if module.Has(dir + "/go.mod") {
			return false
		}
	}
	return true
}
