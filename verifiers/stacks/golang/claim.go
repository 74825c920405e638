package golang

import (
	"cmp"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// valued are the flags of go test, go build and go vet that take a value.
const valued = `-tags -run -skip -count -timeout -parallel -cpu -shuffle -list -bench -benchtime -fuzz -fuzztime
	-covermode -coverpkg -coverprofile -cpuprofile -memprofile -outputdir -exec -vet -vettool
	-ldflags -gcflags -asmflags -buildmode -modfile -mod -overlay -pgo`

// parseArgs reads Go's flags, which may have two dashes, and never have a value joined with no "=".
func parseArgs(words []string) kit.Args {
	var plain []string
	for i := 0; i < len(words); i++ {
		word := words[i]
		if len(word) > 2 && strings.HasPrefix(word, "--") {
			word = word[1:]
		}
		if kit.IsAmong("-C -o -p", word) && i+1 < len(words) {
			i++
			word += "=" + words[i]
		}
		plain = append(plain, word)
	}
	return kit.ParseArgs(plain, valued)
}

func (p *project) claim(c *declared.Check) bool {
	if c.Files != nil || c.Fetch.Names != nil && c.Tool != nil && !p.hasLatest(c) {
		return false
	}
	if dir, ok := p.folder.Rel(c.Dir); ok && dir == "." && p.choosesPackages(c) {
		p.scripted = true
	}
	p.noteTags(c)
	if c.Is("go", "mod", "tidy") {
		return p.claimTidy(c)
	}
	tool := c.Tool
	if len(tool) > 0 && tool[0] == "gotestsum" { // It only lays out the output of go test.
		own := kit.ParseArgs(tool[1:], "--format -f --junitfile --jsonfile --packages")
		tool = slices.Concat([]string{"go", "test"}, own.Rest, strings.Fields(own.Value("--packages")), own.Operands())
		if len(tool) == 2 {
			tool = append(tool, "./...")
		}
	}
	if len(tool) > 0 && kit.IsAmong("richgo gotest", tool[0]) { // They only add colour.
		tool = slices.Concat([]string{"go"}, tool[1:])
	}
	if len(tool) < 2 || tool[0] != "go" && tool[0] != "golangci-lint" {
		return false
	}
	args := parseArgs(tool[2:])
	dir, ok := p.folder.Reach(c, args.Value("-C"))
	if !ok || !p.owns(dir) {
		return false
	}
	args = args.Without("-C -v -x -json")
	switch tool[0] + " " + tool[1] {
	case "go test":
		return p.claimTest(c, dir, args)
	case "go vet":
		if args.Has("-vettool") {
			return false
		}
		kit.AddCheck(&p.Vets, kit.CheckOf(c, dir, slices.Concat([]string{"go", "vet"}, args.Words())))
	case "go build":
		if p.leavesProgram(c, args) {
			return false
		}
		kit.AddCheck(&p.Builds, kit.CheckOf(c, dir, buildCommand(args)))
	case "go install":
		if declared.AreOwnGoPackages(p.folder.Read("go.mod"), args.Operands()) {
			kit.AddCheck(&p.Builds, kit.CheckOf(c, dir, buildCommand(args)))
		}
		return false // It is an install too, for the commands that start its programs.
	case "golangci-lint run":
		return p.claimLint(c, dir)
	default:
		return false
	}
	return true
}

// buildCommand has no stamp, which would make every file an input, through git status.
func buildCommand(args kit.Args) []string {
	return slices.Concat([]string{"go", "build", "-buildvcs=false", "-o", os.DevNull}, args.Without("-o").Words())
}

// startsWithGo is true of "go tool staticcheck" too, whose Tool is staticcheck.
func startsWithGo(c *declared.Check) bool { return len(c.Argv) > 0 && c.Argv[0] == "go" }

// leavesProgram reports whether go build writes a program that a later command may want.
func (p *project) leavesProgram(c *declared.Check, args kit.Args) bool {
	if args.Has("-o") {
		return args.Value("-o") != os.DevNull
	}
	packages := args.Operands()
	isOne := len(packages) == 0 || !strings.HasSuffix(packages[0], "...")
	return isOne && slices.ContainsFunc(p.folder.Commands(), func(other *declared.Check) bool {
		mayStartIt := !other.Is("go") && !other.Is("golangci-lint") ||
			parseArgs(other.Tool[1:]).Has("-vettool -toolexec")
		return other.Job == c.Job && other.Role.IsCheck() && mayStartIt
	})
}

// claimTidy takes the modules below the project's too, since one that only pins tools is no project.
func (p *project) claimTidy(c *declared.Check) bool {
	dir, ok := p.folder.Rel(c.Dir)
	if !ok || !p.folder.Sub(dir).Has("go.mod") {
		return false
	}
	args := parseArgs(c.Tool[3:])
	command := []string{"go", "mod", "tidy"} // By itself it fails on an import that nothing provides, for any system.
	if args.Has("-diff") {
		command = append(command, "-diff")
	}
	command = append(command, args.Without("-diff -v").Words()...)
	kit.AddCheck(&p.Tidies, kit.CheckOf(c, dir, command))
	return true
}

func (p *project) claimLint(c *declared.Check, dir string) bool {
	args := kit.ParseArgs(c.Tool[2:], "--out-format --issues-exit-code")
	if args.Value("--issues-exit-code") == "0" {
		return true // It is allowed to fail.
	}
	command := p.lintCommand(args.Without("--allow-parallel-runners --out-format --fix -v --verbose").Words())
	if startsWithGo(c) && c.Fetch.Names == nil {
		launcher := c.Argv[:len(c.Argv)-len(c.Tool)+1]
		command = slices.Concat(launcher, command[slices.Index(command, "run"):])
	}
	if !p.folder.Installed(command[0]) {
		return false
	}
	kit.AddCheck(&p.Lints, kit.CheckOf(c, dir, command))
	return true
}

// choosesPackages reports whether a script tests what go list gives, less some packages. It runs as written.
func (p *project) choosesPackages(c *declared.Check) bool {
	lacksProgram := func(leaf *declared.Check) bool { return leaf.Argv != nil && !p.folder.Installed(leaf.Argv[0]) }
	return c.RunsAsWritten() && strings.Contains(c.Script, "go test") && strings.Contains(c.Script, "go list") &&
		strings.Contains(c.Script, "grep") && !slices.ContainsFunc(c.Leaves(), lacksProgram)
}

// noteTags remembers the build tags with which a script runs the tests. They may not compile without.
func (p *project) noteTags(c *declared.Check) {
	for _, leaf := range c.Leaves() {
		if c.Argv == nil && leaf.Is("go", "test") && leaf.Dir == p.folder.Dir && p.tags == nil {
			if tags := parseArgs(leaf.Tool[2:]).Value("-tags"); tags != "" && !strings.ContainsAny(tags, "$`") {
				p.tags = []string{"-tags=" + tags}
			}
		}
	}
}

// hasLatest reports whether a command pins no version of a tool that this machine has, or can do without.
func (p *project) hasLatest(c *declared.Check) bool {
	return kit.IsAmong("gotestsum richgo gotest", c.Tool[0]) ||
		strings.HasSuffix(c.Fetch.Names[0], "@latest") && p.folder.Installed(c.Tool[0])
}

func (p *project) claimTest(c *declared.Check, dir string, args kit.Args) bool {
	if args.Has("-c -list -o") {
		return false
	}
	if args.Has("-exec") {
		return p.Skip(c, "it starts its tests through %s, which verify does not set up", args.Value("-exec"))
	}
	if system, cpu := c.Env["GOOS"], c.Env["GOARCH"]; cmp.Or(system, runtime.GOOS) != runtime.GOOS ||
		cmp.Or(cpu, runtime.GOARCH) != runtime.GOARCH {
		return p.Skip(c, "the sandbox runs only programs for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	if args.Has("-fuzz") {
		return p.Skip(c, "it fuzzes, and so may fail on any day")
	}
	isElsewhere := func(pattern string) bool { return !p.owns(path.Clean(strings.TrimSuffix(pattern, "..."))) }
	if !p.Workspace && slices.ContainsFunc(patternsOf(dir, args.Operands(), p.folder), isElsewhere) {
		return p.Skip(c, "it tests another module, and so needs a go.work that is not in the project")
	}
	if args.Has("-bench") {
		p.Note(c, "its tests run here, and its benchmarks do not")
		args = args.Without("-bench -benchmem -benchtime")
	}
	var outputs []string
	if profile := args.Value("-coverprofile"); profile != "" && path.Base(profile) == path.Clean(profile) {
		outputs = kit.Globs(dir, glob.Escape(profile))
	} else {
		args = args.Without("-coverprofile") // Its folder may not be there.
	}
	if args.Value("-count") == "1" {
		args = args.Without("-count")
	}
	check := kit.CheckOf(c, dir, append(p.withOwnPrograms(c), testCommand(args.Words())...))
	if len(p.Tests) > 0 && args.Has("-race") {
		check.Variant = "race"
	}
	kit.AddCheck(&p.Tests, test{Check: check, Outputs: outputs})
	if kit.IsAmong(". .* ^Test", cmp.Or(args.Value("-run"), ".")) {
		p.tested = append(p.tested, patternsOf(dir, args.Operands(), p.folder)...)
	}
	return true
}

// withOwnPrograms returns what to start a test command with, if its job has first
// installed programs of the project's and the tests may run them. Otherwise it returns nil.
func (p *project) withOwnPrograms(test *declared.Check) []string {
	commands := p.folder.Commands()
	var packages []string
	for _, c := range commands[:max(0, slices.Index(commands, test))] {
		if c.Job == test.Job && c.Dir == test.Dir && c.Is("go", "install") && !strings.Contains(c.String(), "@") {
			packages = kit.Union(packages, parseArgs(c.Tool[2:]).Operands())
		}
	}
	startsProgram := func(name string) bool {
		return strings.HasSuffix(name, "_test.go") && strings.Contains(p.folder.Read(name), `"os/exec"`)
	}
	if packages == nil || !p.folder.Holds(startsProgram) {
		return nil
	}
	return declared.AfterGoInstall(packages)
}

// patternsOf returns the packages that a command names, as patterns from the project's folder.
func patternsOf(dir string, operands []string, f kit.Folder) []string {
	if len(operands) == 0 {
		return []string{dir}
	}
	module := modfile.ModulePath([]byte(f.Read("go.mod")))
	patterns := make([]string, len(operands))
	for i, operand := range operands {
		if rest, absolute := strings.CutPrefix(operand, module); absolute && module != "" {
			patterns[i] = path.Join(".", rest)
		} else if kit.IsAmong("all work", operand) {
			patterns[i] = "..."
		} else {
			patterns[i] = path.Join(dir, operand)
		}
	}
	return patterns
}

// owns reports whether a folder belongs to one of the project's modules.
func (p *project) owns(dir string) bool {
	return dir == "." || slices.ContainsFunc(p.modules, func(module string) bool {
		below, _ := strings.CutPrefix(dir, module+"/")
		return dir == module || glob.Within(module, dir) && isInModule(p.folder.Sub(module), below)
	})
}
