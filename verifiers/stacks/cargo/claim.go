package cargo

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

const (
	valued = `--features -F --package -p --exclude --manifest-path --target --target-dir --profile --cargo-profile
		--color --message-format --test --bin --example --bench --jobs -j --config -Z --output-path --out -o -E -P
		--filterset --filter-expr --retries --partition --run-types --packages
		--run-ignored --test-threads --path --root`
	// presentation changes only what Cargo prints, or what the stack decides for itself.
	presentation = `--verbose -v -vv --quiet -q --color --message-format --offline --target-dir --no-fail-fast
		--manifest-path --timings`
	// selection is what the other test runners have in common with cargo test.
	selection = `--features -F --all-features --no-default-features --workspace --all --package -p --exclude --locked
		--all-targets --lib --bins --tests --test --doc --release -r --bin --examples --example --benches --bench
		--frozen --config`
	// ownVariables only suit the machine of one job.
	ownVariables = `RUSTUP_TOOLCHAIN RUSTC_WRAPPER CARGO_TARGET_DIR CARGO_HOME CARGO_INCREMENTAL CARGO_TERM_COLOR`
	// claimed are the subcommands that become stages, or that a toolchain provides.
	claimed = `test t build b check c clippy doc fmt package nextest llvm-cov tarpaulin insta miri`
	// builtIn are the subcommands that come with Cargo and are left to run as written.
	builtIn = `run r bench publish install fetch update tree metadata clean generate-lockfile rustc rustdoc
		verify-project vendor version add remove`
)

// An invocation is a command of Cargo's, less what only names the toolchain.
type invocation struct {
	*declared.Check
	toolchain, subcommand string
	args                  kit.Args
}

func readInvocation(c *declared.Check) (invocation, bool) {
	if !c.Is("cargo") && !c.Is("cross") || c.Files != nil { // For this machine's target, cross does what Cargo does.
		return invocation{}, false
	}
	in := invocation{Check: c, toolchain: c.Env["RUSTUP_TOOLCHAIN"]}
	words := c.Tool[1:]
	if len(words) > 0 && strings.HasPrefix(words[0], "+") {
		in.toolchain, words = words[0][1:], words[1:]
	}
	i := 0
	for ; i < len(words) && strings.HasPrefix(words[i], "-"); i++ {
		if kit.IsAmong("--config --color -Z -C", words[i]) {
			i++
		}
	}
	if i >= len(words) {
		return invocation{}, false
	}
	in.subcommand, in.args = words[i], kit.ParseArgs(slices.Concat(words[:i], words[i+1:]), valued)
	return in, true
}

func (p *project) claim(c *declared.Check) bool {
	if c.Argv == nil {
		return p.skipScript(c)
	}
	in, ok := readInvocation(c)
	if !ok {
		return false
	}
	dir, ok := p.folder.Reach(c, cmp.Or(in.args.Value("--path"), path.Dir(in.args.Value("--manifest-path"))))
	switch {
	case !ok || !p.owns(dir):
		isForeign := ok && in.args.Has("--manifest-path") && kit.IsAmong(claimed, in.subcommand)
		return isForeign && p.Skip(c, "its crate is in a folder that detection skips")
	case kit.IsAmong("update generate-lockfile", in.subcommand) && !in.args.Has("--locked"):
		p.relocked = append(p.relocked, c.Job)
		return false
	case in.subcommand == "install" && in.args.Has("--path") && p.obstacle(in) == "":
		in.subcommand, in.args = "check", kit.ParseArgs(in.installSelection(), valued)
		p.claimInvocation(in, dir)
		return false // It is an install too, for the commands that start its programs.
	case kit.IsAmong("update fetch metadata tree", in.subcommand):
		p.Locked = p.Locked || in.args.Has("--locked") && p.folder.Has("Cargo.lock")
		return false
	case !c.Role.IsCheck() && !kit.IsAmong(claimed, in.subcommand):
		return false
	case p.obstacle(in) != "":
		p.crossBuilt = p.crossBuilt || in.otherTarget() != ""
		return p.Skip(c, "%s", p.obstacle(in))
	}
	return kit.IsAmong(claimed, in.subcommand) && p.claimInvocation(in, dir)
}

// claimInvocation makes a stage of a command that can run here.
func (p *project) claimInvocation(in invocation, dir string) bool {
	isRelocked := slices.Contains(p.relocked, in.Job)
	if isRelocked {
		p.Note(in.Check, "it runs with the project's dependencies, and not with those that CI chooses first")
	}
	p.Locked = p.Locked || !isRelocked && p.needsLock(in)
	args := in.args.Without(presentation)
	if target := in.otherTarget(); target != "" {
		p.Note(in.Check, "it runs for this machine, and not for %s", target)
	}
	if !p.namesTargetFolder(in.Job, hostTarget()) {
		args = args.Without("--target") // It is this machine's, and would only build everything again.
	}
	add := func(checks *[]kit.Check, command []string) bool {
		check := kit.CheckOf(in.Check, dir, command)
		maps.DeleteFunc(check.Env, func(name, _ string) bool { return kit.IsAmong(ownVariables, name) })
		kit.AddCheck(checks, p.withToolchain(check, in))
		return true
	}
	switch in.subcommand {
	case "test", "t":
		if args.Has("--no-run") {
			return add(&p.Builds, command("test", dir, args.Words()))
		}
		p.tested = p.tested || dir == "." && len(args.Operands()) == 0 && !args.Has("--doc --test --examples")
		return add(&p.Tests, command("test", dir, args.Words()))
	case "nextest", "llvm-cov", "tarpaulin", "insta": // They run the tests of cargo test, and may not be installed.
		if strings.Contains(in.String(), " --fail-un") {
			p.Note(in.Check, "the tests run here, and their coverage is not measured")
		}
		const runNoTests = "report clean show-env list archive show-config self review accept reject pending-snapshots"
		if operands := args.Operands(); len(operands) > 0 && kit.IsAmong(runNoTests, operands[0]) {
			return true
		}
		p.tested = p.tested || dir == "."
		return add(&p.Tests, command("test", dir, in.testSelection()))
	case "build", "b", "check", "c":
		return add(&p.Builds, command(in.subcommand, dir, args.Words()))
	case "package": // It would refuse uncommitted changes.
		return add(&p.Builds, command("package", dir, kit.Union(args.Words(), []string{"--allow-dirty"})))
	case "clippy":
		return !args.Has("--fix") && add(&p.Lints, command("clippy", dir, args.Words()))
	case "doc":
		return add(&p.Docs, command("doc", dir, args.Without("--open").Words()))
	case "fmt":
		args.Rest = kit.ParseArgs(args.Rest, "--color").Without("--check --color").Words()
		return in.Role != declared.RolePrepare &&
			add(&p.Formats, slices.Concat([]string{"cargo", "fmt"}, args.Without("--check").Words()))
	}
	return false
}

// needsLock reports whether CI fails if a command has to write Cargo.lock. With none, an earlier command makes one.
func (p *project) needsLock(in invocation) bool {
	if p.folder.Has("Cargo.lock") {
		return in.args.Has("--locked --frozen") || in.MustNotEdit(p.folder.Path("Cargo.lock"))
	}
	mayWriteLock := func(c *declared.Check) bool {
		return c.Job == in.Job && !c.Is("rustup") && !slices.Contains(c.Tool, "--locked")
	}
	commands := p.folder.Commands()
	return in.args.Has("--locked --frozen") && p.folder.Nearest("Cargo.lock") == "" &&
		!slices.ContainsFunc(commands[:max(0, slices.Index(commands, in.Check))], mayWriteLock)
}

// namesTargetFolder reports whether a command of a job names the folder that --target gives to a build.
func (p *project) namesTargetFolder(job, target string) bool {
	return slices.ContainsFunc(p.folder.Commands(), func(c *declared.Check) bool {
		return c.Job == job && strings.Contains(c.String(), "target/"+target)
	})
}

// onlyExcludes matches a filter of nextest's that does nothing but leave out tests by a part of their names.
var onlyExcludes = kit.LazyRegexp(`^(not |!)test\([\w:]+\)( *(and not|& not|& *!|-) *test\([\w:]+\))*$`)

// skipOptions returns the options with which Rust's test harness leaves out what nextest's filter does.
// For any other filter all tests run, since to skip too many would be a false pass.
func (in invocation) skipOptions() (options []string) {
	filters := in.args.Values("-E --filterset --filter-expr")
	if len(filters) == 1 && onlyExcludes().MatchString(filters[0]) {
		for _, rest := range strings.Split(filters[0], "test(")[1:] {
			name, _, _ := strings.Cut(rest, ")")
			options = append(options, "--skip", name)
		}
	}
	return options
}

// testSelection returns the options with which cargo test runs the tests that another runner would.
func (in invocation) testSelection() []string {
	words := in.args.Only(selection).Words()
	if in.subcommand == "nextest" && !in.args.Has("--all-targets --lib --bins --bin --tests --test") {
		words = append(words, "--tests") // It runs no test of the documentation.
	}
	profile := in.args.Value("--cargo-profile")
	if !slices.Contains(in.Tool, "nextest") { // That has profiles of its own.
		profile = in.args.Value("--profile")
	}
	if profile != "" {
		words = append(words, "--profile", profile)
	}
	forTests := slices.Clone(in.args.Rest) // Each of these runners takes the options of Rust's test harness there.
	switch ignored := in.args.Value("--run-ignored"); {
	case ignored == "all", in.subcommand == "tarpaulin" && in.args.Has("--ignored -i"):
		forTests = append(forTests, "--include-ignored")
	case ignored == "only", ignored == "ignored-only":
		forTests = append(forTests, "--ignored")
	}
	forTests = append(forTests, in.skipOptions()...)
	isSerial := in.subcommand == "nextest" && (in.args.Value("-j") == "1" || in.args.Has("--no-capture --nocapture"))
	if isSerial || in.args.Value("--test-threads") == "1" {
		forTests = append(forTests, "--test-threads=1")
	}
	if forTests == nil {
		return words
	}
	return slices.Concat(words, []string{"--"}, forTests)
}

// installSelection returns the options with which cargo check compiles what cargo install would.
func (in invocation) installSelection() []string {
	words := in.args.Only("--features -F --all-features --no-default-features --locked --bin --bins --profile").Words()
	if !in.args.Has("--debug --profile") {
		words = append(words, "--release")
	}
	return words
}

// skipScript leaves out a shell script if it has a command of Cargo's that cannot run here. Any other runs as written.
func (p *project) skipScript(c *declared.Check) bool {
	for _, leaf := range c.Leaves() {
		switch in, ok := readInvocation(leaf); {
		case ok && p.obstacle(in) != "":
			return p.Skip(c, "%s", p.obstacle(in))
		case ok && in.otherTarget() != "":
			return p.Skip(c, "it builds for %s", in.otherTarget())
		}
	}
	return false
}

// provides reports whether a command of Cargo's can run as it is written, though it is no program on PATH.
func (p *project) provides(c *declared.Check) bool {
	in, ok := readInvocation(c)
	return ok && c.Is("cargo") && p.folder.Installed("cargo") && !p.lacksToolchain(in) &&
		(kit.IsAmong(builtIn+" test build check clippy doc fmt", in.subcommand) || p.hasAlias(in.subcommand))
}

// obstacle says why this machine cannot run a command, or returns "".
func (p *project) obstacle(in invocation) string {
	isKnown := kit.IsAmong(builtIn+" "+claimed, in.subcommand) || p.hasAlias(in.subcommand)
	if !isKnown && in.Fetch.Manager == "" && !p.folder.Installed("cargo-"+in.subcommand) {
		return "cargo-" + in.subcommand + " is not installed"
	}
	// A static build for this same machine mostly passes and fails with the usual one.
	isStatic := kit.IsAmong(claimed, in.subcommand) && in.Env["CARGO_BUILD_TARGET"] == "" &&
		in.otherTarget() == strings.Replace(hostTarget(), "-gnu", "-musl", 1)
	if target := in.otherTarget(); target != "" && (!isStatic || p.namesTargetFolder(in.Job, target)) {
		return "it builds for " + target
	}
	if in.subcommand == "package" && !in.args.Has("--list -l") && p.dependsOnOwnCrates() {
		return "Cargo needs the network to pack a crate that depends on another of the project's"
	}
	return p.toolchainObstacle(in)
}

var pathOfCrate = kit.LazyRegexp(`\bpath *= *["']([^"']*)`)

// dependsOnOwnCrates reports whether any manifest gives the path of another crate, as against that of a source.
func (p *project) dependsOnOwnCrates() bool {
	return p.folder.Holds(func(name string) bool {
		if path.Base(name) != "Cargo.toml" || !p.owns(path.Dir(name)) {
			return false
		}
		return slices.ContainsFunc(pathOfCrate().FindAllStringSubmatch(p.folder.Read(name), -1),
			func(match []string) bool { return path.Ext(match[1]) != ".rs" })
	})
}

// otherTarget returns the target that a command builds for, unless that is this machine.
func (in invocation) otherTarget() string {
	if target := cmp.Or(in.args.Value("--target"), in.Env["CARGO_BUILD_TARGET"]); target != hostTarget() {
		return target
	}
	return ""
}

// aliases returns Cargo's settings from the start of that table.
func (p *project) aliases() string {
	_, aliases, _ := strings.Cut(p.folder.Read(p.folder.Nearest(".cargo/config.toml", ".cargo/config")), "[alias]")
	return aliases
}

func (p *project) hasAlias(name string) bool { return kit.Mentions(p.aliases(), name) }

var aliasWithManifest = kit.LazyRegexp(`(?m)^([\w-]+) *=.*--manifest-path[ =",]+([\w./-]+)`)

func (p *project) toolManifests() (manifests []string) {
	for _, alias := range aliasWithManifest().FindAllStringSubmatch(p.aliases(), -1) {
		manifest := path.Clean(alias[2])
		if p.folder.IsRunByCI("cargo", alias[1]) && p.folder.Has(manifest) && !p.owns(path.Dir(manifest)) {
			manifests = kit.Union(manifests, []string{manifest})
		}
	}
	return manifests
}

// owns reports whether Cargo, when run in a folder, works on this project.
func (p *project) owns(dir string) bool {
	for ; dir != "."; dir = path.Dir(dir) {
		if p.folder.Has(dir + "/Cargo.toml") {
			return p.hasMember(dir)
		}
	}
	return true
}
