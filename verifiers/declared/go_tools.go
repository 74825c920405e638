package declared

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
	"mvdan.cc/sh/v3/syntax"

	"example.com/verify/internal/glob"
)

// goTools are the programs that projects often install in a bin folder of their own.
const goTools = "golangci-lint staticcheck govulncheck goimports gofumpt revive gosec gotestsum golint errcheck"

// goBuildValued are the usual flags of Go's builds that take a value.
const goBuildValued = "-modfile -mod -tags -ldflags"

// lastOldLinter is the last release of golangci-lint that reads a configuration for version 1.
const lastOldLinter = "v1.64.8"

// requiredVersion returns the version of a module, of any major version, in the first of some go.mod files that has it.
func (r *Reader) requiredVersion(modulePath string, names ...string) string {
	for _, name := range names {
		file, err := modfile.ParseLax(name, []byte(r.text(r.first(".", name))), nil)
		if err != nil {
			continue // The Go stack names it.
		}
		for _, required := range file.Require {
			if prefix, _, _ := module.SplitPathVersion(required.Mod.Path); prefix == modulePath {
				return required.Mod.Version
			}
		}
	}
	return ""
}

// IsForOldGolangci reports whether a configuration is for version 1 of golangci-lint, which version 2 refuses.
func IsForOldGolangci(config string) bool {
	for line := range strings.Lines(config) {
		if strings.HasPrefix(line, "version") || strings.Contains(line, `"version"`) {
			_, value, _ := strings.Cut(line, "version")
			if value = strings.TrimLeft(value, `"':= `); value >= "2" && value < ":" {
				return false
			}
		}
	}
	return true
}

func golangciLint(version string) Packages {
	if semver.Major(version) == "v1" {
		return goPackage("github.com/golangci/golangci-lint/cmd/golangci-lint", version)
	}
	return goPackage("github.com/golangci/golangci-lint/v2/cmd/golangci-lint", version)
}

// releasedGolangci is golangci-lint as its releases are built. With Go's folder compiled in, revive would find more.
func releasedGolangci(version string) Packages {
	release := golangciLint(version)
	release.TrimsPaths = true
	return release
}

// downloadedGolangci returns the release of golangci-lint that a command gets with its install.sh.
func downloadedGolangci(install *Check) Packages {
	text := install.String()
	if !strings.Contains(text, "golangci-lint") || !strings.Contains(text, "install.sh") {
		return Packages{}
	}
	for _, word := range slices.Backward(strings.Fields(text)) {
		if word = strings.Trim(word, `"';`); semver.IsValid(word) {
			return releasedGolangci(word)
		}
	}
	return Packages{}
}

// outdatedAnalyzer names a package that cannot be built with Go 1.24 or later, or cannot read what those compile.
func outdatedAnalyzer(p Packages) string {
	for _, name := range p.Names {
		_, version, _ := strings.Cut(name, "@")
		first := map[string]string{"golangci-lint": "v1.64", "staticcheck": "v0.6"}[goProgram(name)]
		isOldYear := strings.HasPrefix(version, "20") && version < "2025" // as in staticcheck 2024.1.1
		isOld := semver.IsValid(version) && semver.Compare(version, first) < 0
		if p.Manager == "go" && first != "" && (isOld || isOldYear) {
			return goProgram(name) + " " + version
		}
	}
	return ""
}

// toolOfModule returns the command that "go tool" or "go run" starts, if its program comes from another module.
func (l *launch) toolOfModule() []string {
	const ofGo = "asm buildid cgo compile covdata cover dist doc fix link nm objdump pack pprof test2json trace vet"
	rest := operands(l.tool[2:], goBuildValued)
	if len(rest) == 0 {
		return nil
	}
	host, _, isPath := strings.Cut(rest[0], "/")
	isImported := isPath && strings.Index(host, ".") > 0
	if !isImported && (l.tool[1] == "run" || isAmong(ofGo, rest[0])) {
		return nil
	}
	if strings.Contains(rest[0], "@") {
		l.fetch = Packages{Manager: "go", Names: rest[:1]}
	}
	return append([]string{goProgram(rest[0])}, rest[1:]...)
}

// withGoPath returns the words of a command, with a program in ~/go/bin spelt as $(go env GOPATH) would.
func (sh *shell) withGoPath(words []*syntax.Word) []*syntax.Word {
	if words[0].Lit() != "" && !strings.HasPrefix(words[0].Lit(), "~") {
		return words
	}
	folder, program := path.Split(strings.ReplaceAll(sh.textOf(words[0]), `"`, ""))
	if !isAmong("~/go/bin/ $HOME/go/bin/ ${HOME}/go/bin/", folder) || strings.ContainsFunc(program, needsQuotes) {
		return words
	}
	spelt := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: "GOPATH/bin/" + program}}}
	return append([]*syntax.Word{spelt}, words[1:]...)
}

// stamp matches an option of Go's linker that gives a variable a value which only CI knows, such as the commit.
var stamp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-X[ =]['"]?[\w./-]+=[\w.+-]*` + unknownMark + `[\w.-]+` + unknownMark)
})

// isStamp reports whether all that is unknown in an argument is such values. Their names serve as well.
func isStamp(arg string) bool {
	return strings.Contains(arg, unknownMark) &&
		!strings.ContainsAny(stamp().ReplaceAllString(arg, ""), unknownMark+unreadMark)
}

// installAsBuild turns a "go install" of the project's own programs into one of its folders
// into the build that it is.
func (r *Reader) installAsBuild(l *launch) {
	folder := l.scope.env["GOBIN"]
	if matchLength("go+install", l.tool) == 0 || !strings.HasPrefix(folder, rootMark) {
		return
	}
	if AreOwnGoPackages(r.text(r.nearest(l.scope.dir, "go.mod")), operands(l.tool[2:], goBuildValued)) {
		l.tool = slices.Concat([]string{"go", "build", "-o", path.Clean(folder) + "/"}, l.tool[2:])
		l.argv = slices.Clone(l.tool)
	}
}

// goSettings returns the variables that "go env -w" sets for the rest of its job, less those about downloads.
func goSettings(argv []string) map[string]string {
	if len(argv) < 4 || strings.Join(argv[:3], " ") != "go env -w" {
		return nil
	}
	settings := map[string]string{}
	for _, assignment := range argv[3:] {
		name, value, _ := strings.Cut(assignment, "=")
		if isAmong("GOFLAGS GOEXPERIMENT GOOS GOARCH GOAMD64 GOFIPS140", name) || strings.HasPrefix(name, "CGO_") {
			settings[name] = value
		}
	}
	return settings
}

// AreOwnGoPackages reports whether some patterns all name packages of a module as they are on disk,
// given the text of its go.mod.
func AreOwnGoPackages(goMod string, patterns []string) bool {
	own := modfile.ModulePath([]byte(goMod))
	return all(patterns, func(pattern string) bool {
		isOwn := strings.HasPrefix(pattern, ".") || own != "" && glob.Within(own, pattern)
		return isOwn && !strings.Contains(pattern, "@")
	})
}

// describeGo adds to a command of Go's what only the project's files can tell.
func (r *Reader) describeGo(c *Check) {
	switch line := strings.Join(c.Tool, " "); {
	case line == "go install" || line == "go install .": // Its program is named after the module.
		if own := modfile.ModulePath([]byte(r.text(path.Join(c.Dir, "go.mod")))); own != "" {
			c.Tool = []string{"go", "install", own}
		}
	case line == "go install ./..." || line == "go install ./cmd/...":
		for _, name := range r.below(path.Join(c.Dir, "cmd")) {
			if dir := Relative(c.Dir, path.Dir(name)); path.Base(name) == "main.go" && path.Dir(dir) == "cmd" {
				c.mainPackages = append(c.mainPackages, "./"+dir)
			}
		}
	case line == "go install tool":
		if file, err := modfile.Parse("", []byte(r.text(r.nearest(c.Dir, "go.mod"))), nil); err == nil {
			c.Tool = c.Tool[:2]
			for _, tool := range file.Tool {
				c.Tool = append(c.Tool, tool.Path)
			}
		}
	case c.Is("go", "install") && strings.Contains(line+"<", "@<"): // Only CI knows the version.
		own := modfile.ModulePath([]byte(r.text(r.first(".", "go.mod"))))
		c.installsOwnCommit = own != "" && strings.Contains(line, " "+own)
	case c.Is("go", "generate"):
		c.generators = sync.OnceValue(r.generators)
	}
}

// classifyVendoring has go mod vendor run if the project lacks what it makes. It copies what the fetch has downloaded.
func (r *Reader) classifyVendoring(c *Check) {
	if c.Is("go", "mod", "vendor") && !r.exists(c.Resolve("vendor")) {
		c.Role = RolePrepare
	}
}

// Generators returns the words of the lines that the command runs, if it is go generate.
func (c *Check) Generators() []string {
	if c.generators == nil {
		return nil
	}
	return slices.Concat(c.generators()...)
}

// HasOwnGenerators reports whether the command is go generate, and runs only programs of the project's.
func (c *Check) HasOwnGenerators() bool {
	isOwn := func(line []string) bool {
		program := append(operands(line[min(2, len(line)):], goBuildValued), "")[0]
		return matchLength("go+run", line) > 0 && (strings.HasPrefix(program, ".") || path.Ext(program) == ".go")
	}
	return c.generators != nil && len(c.generators()) > 0 && all(c.generators(), isOwn)
}

// generators returns the words of each of the project's go:generate lines.
func (r *Reader) generators() (lines [][]string) {
	for _, name := range r.tree.Files {
		if !strings.HasSuffix(name, ".go") || strings.HasPrefix(name, "vendor/") {
			continue
		}
		text, _ := r.tree.Read(name) // The compiler will say if it cannot be read.
		for line := range bytes.Lines(text) {
			if directive, ok := bytes.CutPrefix(line, []byte("//go:generate ")); ok {
				lines = append(lines, strings.Fields(string(directive)))
			}
		}
	}
	return lines
}

// followGoInstall gives a command what an earlier "go install" of its job put on the PATH. A package with
// no version comes from the go.mod of the folder in which it was installed, and so "go run" can start it.
func followGoInstall(c, install *Check) {
	if !install.Is("go", "install") || install.Job != c.Job {
		return
	}
	for _, pkg := range slices.Concat(operands(install.Tool[2:], goBuildValued), install.mainPackages) {
		switch hasVersion := strings.Contains(pkg, "@"); {
		case slices.Contains(c.Fetch.Names, pkg):
		case hasVersion && mayStart(c, goProgram(pkg)) && cmp.Or(c.Fetch.Manager, "go") == "go":
			c.Fetch = Packages{Manager: "go", Names: append(slices.Clone(c.Fetch.Names), pkg)}
		case hasVersion || c.Argv == nil:
		case c.generators != nil && install.Dir == c.Dir:
			installForGenerators(c, pkg)
		case goProgram(pkg) != path.Base(c.Argv[0]):
		case install.Dir == c.Dir:
			c.Argv = slices.Concat([]string{"go", "run", pkg}, c.Argv[1:])
			c.rewritten = true
		case !strings.HasPrefix(pkg, "."):
			modfile := "-modfile=" + Relative(c.Dir, path.Join(install.Dir, "go.mod"))
			c.Argv = slices.Concat([]string{"go", "run", modfile, pkg}, c.Argv[1:])
			c.rewritten = true
		}
	}
}

// installForGenerators has "go generate" install a package first, if it starts that program by name or from bin.
func installForGenerators(c *Check, pkg string) {
	program := goProgram(pkg)
	isInBin := func(word string) bool { return strings.HasSuffix(word, "bin/"+program) }
	switch {
	case slices.ContainsFunc(c.Generators(), isInBin):
		c.Argv, c.rewritten = append(afterGoInstall(`"$PWD"/bin`, []string{pkg}), c.Argv...), true
	case mayStart(c, program):
		c.Argv, c.rewritten = append(AfterGoInstall([]string{pkg}), c.Argv...), true
	}
}

// AfterGoInstall returns what to start a command with, for it to find the programs of some packages on its PATH.
func AfterGoInstall(packages []string) []string { return afterGoInstall("$(mktemp -d)", packages) }

func afterGoInstall(folder string, packages []string) []string {
	install := ShellLine(append([]string{"go", "install", "-buildvcs=false"}, packages...))
	return []string{"sh", "-ec", `bin=` + folder + `; GOBIN=$bin ` + install + `; PATH=$bin:$PATH exec "$@"`, "go"}
}

// mayStart reports whether a script or a generator starts a program. One of protoc's plugins is not named.
func mayStart(c *Check, program string) bool {
	return c.parts != nil && c.Runs(program) || slices.ContainsFunc(c.Leaves(), func(leaf *Check) bool {
		return slices.Contains(leaf.Generators(), program) ||
			leaf.generators != nil && strings.HasPrefix(program, "protoc-gen-")
	})
}
