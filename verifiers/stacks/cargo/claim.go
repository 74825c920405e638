package cargo

import (
	"cmp"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

const (
	valued = `--features -F --package -p --exclude --manifest-path --target --target-dir --profile --cargo-profile
		--color --message-format --test --bin --example --bench --jobs -j --config -Z --output-path --out -o -E -P`
	// presentation changes only what Cargo prints, or what the stack decides for itself.
	presentation = `--verbose -v -vv --quiet -q --color --message-format --offline --target-dir --no-fail-fast
		--manifest-path --timings`
	// selection is what the other test runners have in common with cargo test.
	selection = `--features -F --all-features --no-default-features --workspace --all --package -p --exclude --locked
		--all-targets --lib --bins --tests --test --doc --release`
	// ownVariables only suit the machine of one job.
	ownVariables = `RUSTUP_TOOLCHAIN RUSTC_WRAPPER CARGO_TARGET_DIR CARGO_HOME CARGO_INCREMENTAL CARGO_TERM_COLOR`
	// claimed are the subcommands that become stages, or that a toolchain provides.
	claimed = `test t build b check c clippy doc fmt nextest llvm-cov tarpaulin miri`
	// builtIn are the subcommands that come with Cargo and are left to run as written.
	builtIn = `run r bench package publish install fetch update tree metadata clean generate-lockfile rustc rustdoc
		verify-project vendor version add remove`
)

// An invocation is a command of Cargo's, less what only names the toolchain.
type invocation struct {
	*declared.Check
	toolchain, subcommand string
	args                  kit.Args
}

func readInvocation(c *declared.Check) (invocation, bool) {
	if !c.Is("cargo") || c.Files != nil {
		return invocation{}, false
	}
	in := invocation{Check: c, toolchain: c.Env["RUSTUP_TOOLCHAIN"]}
	words := c.Tool[1:]
	if len(words) > 0 && strings.HasPrefix(words[0], "+") {
		in.toolchain, words = words[0][1:], words[1:]
	}
	i := slices.IndexFunc(words, func(word string) bool { return !strings.HasPrefix(word, "-") })
	if i < 0 {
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
	if kit.IsAmong(builtIn, in.subcommand) {
		return c.Role.IsCheck() && p.obstacle(in) != "" && p.Skip(c, "%s", p.obstacle(in))
	}
	dir, ok := p.folder.Reach(c, path.Dir(in.args.Value("--manifest-path")))
	if !ok || !p.owns(dir) {
		return false
	}
	if obstacle := p.obstacle(in); obstacle != "" {
		return p.Skip(c, "%s", obstacle)
	}
	if p.wantsAnotherToolchain(in) {
		p.Note(c, "it runs with this machine's toolchain, and not with %s", in.toolchain)
	}
	p.Locked = p.Locked || in.args.Has("--locked --frozen") && p.folder.Has("Cargo.lock")
	args := in.args.Without(presentation + " --target") // It is this machine's.
	add := func(checks *[]kit.Check, command []string) bool {
		check := kit.CheckOf(c, dir, command)
		maps.DeleteFunc(check.Env, func(name, _ string) bool { return kit.IsAmong(ownVariables, name) })
		kit.AddCheck(checks, check)
		return true
	}
	switch in.subcommand {
	case "test", "t":
		if args.Has("--no-run") {
			return add(&p.Builds, command("test", dir, args.Words()))
		}
		p.tested = p.tested || dir == "." && len(args.Operands()) == 0 && !args.Has("--doc --test --examples")
		return add(&p.Tests, command("test", dir, args.Words()))
	case "nextest", "llvm-cov", "tarpaulin": // They run the tests of cargo test, and may not be installed.
		if operands := args.Operands(); len(operands) > 0 && !kit.IsAmong("run test nextest", operands[0]) {
			return true
		}
		p.tested = p.tested || dir == "."
		return add(&p.Tests, command("test", dir, args.Only(selection).Words()))
	case "build", "b", "check", "c":
		return add(&p.Builds, command(in.subcommand, dir, args.Words()))
	case "clippy":
		return !args.Has("--fix") && add(&p.Lints, command("clippy", dir, args.Words()))
	case "doc":
		return add(&p.Docs, command("doc", dir, args.Without("--open").Words()))
	case "fmt":
		args.Rest = kit.ParseArgs(args.Rest, "--color").Without("--check --color").Words()
		return c.Role != declared.RolePrepare &&
			add(&p.Formats, slices.Concat([]string{"cargo", "fmt"}, args.Without("--check").Words()))
	}
	return false
}

// skipScript leaves out a shell script if it has a command of Cargo's that cannot run here. Any other runs as written.
func (p *project) skipScript(c *declared.Check) bool {
	for _, leaf := range c.Leaves() {
		if in, ok := readInvocation(leaf); ok && p.obstacle(in) != "" {
			return p.Skip(c, "%s", p.obstacle(in))
		}
	}
	return false
}

// obstacle says why this machine's usual toolchain cannot run a command, or returns "".
func (p *project) obstacle(in invocation) string {
	flags := in.Env["RUSTFLAGS"] + " " + in.Env["RUSTDOCFLAGS"]

	target := cmp.Or(in.args.Value("--target"), in.Env["CARGO_BUILD_TARGET"])
	switch {
	case !kit.IsAmong(builtIn+" "+claimed, in.subcommand) &&
		!p.hasAlias(in.subcommand) && !p.folder.Installed("cargo-"+in.subcommand):
		return "cargo-" + in.subcommand + " is not installed"
	case p.wantsAnotherToolchain(in) && !in.holdsOnLaterToolchains():
		return "it needs the " + in.toolchain + " toolchain"
	case strings.Contains(p.pinnedToolchain(), "nightly"):
	case in.subcommand == "miri" || in.args.Has("-Z") || strings.Contains(flags, "-Z") ||
		strings.Contains(flags, "docsrs"),
		in.subcommand == "fmt" && needsNightly(p.folder.Read(p.rustfmtConfig())):
		return "it needs a nightly toolchain"
	}
	if target != "" && target != hostTarget() {
		return "it builds for " + target
	}
	return ""
}

func (p *project) pinnedToolchain() string {
	return p.folder.Read(p.folder.Nearest("rust-toolchain.toml", "rust-toolchain"))
}

func (p *project) wantsAnotherToolchain(in invocation) bool {
	return in.toolchain != "" && !strings.HasPrefix(in.toolchain, "stable") &&
		!strings.Contains(p.pinnedToolchain(), in.toolchain)
}

// holdsOnLaterToolchains reports whether a command that passes with a numbered release of
// Rust must pass with a later one. Lints and warnings change between releases.
func (in invocation) holdsOnLaterToolchains() bool {
	return strings.HasPrefix(in.toolchain, "1.") && kit.IsAmong("test t build b check c fmt", in.subcommand) &&
		!strings.Contains(in.Env["RUSTFLAGS"], "warnings")
}

func hostTarget() string {
	cpu := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}
	system := map[string]string{"linux": "unknown-linux-gnu", "darwin": "apple-darwin", "windows": "pc-windows-msvc"}
	return cpu[runtime.GOARCH] + "-" + system[runtime.GOOS]
}

func (p *project) hasAlias(name string) bool {
	_, aliases, _ := strings.Cut(p.folder.Read(p.folder.Nearest(".cargo/config.toml", ".cargo/config")), "[alias]")
	return kit.Mentions(aliases, name)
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
