package declared

import (
	"path"
	"slices"
	"strings"
)

// crateOf returns the crate that provides a subcommand of Cargo's, for the checks that work offline
// with a stable toolchain and take a minute or so to build.
func crateOf(tool []string) Packages {
	rest := operands(tool[1:], "")
	switch {
	case tool[0] != "cargo" || len(rest) == 0:
	case isAmong("hack machete shear sort readme rdme", rest[0]):
		return Packages{Manager: "cargo", Names: []string{"cargo-" + rest[0]}}
	case isAmong("all-features build-all-features check-all-features test-all-features", rest[0]):
		return Packages{Manager: "cargo", Names: []string{"cargo-all-features"}}
	}
	return Packages{}
}

// spellAsSubcommand turns "cargo-sort --check" into "cargo sort --check".
func (l *launch) spellAsSubcommand() {
	if name, found := strings.CutPrefix(l.tool[0], "cargo-"); found && crateOf([]string{"cargo", name}).Names != nil {
		args := l.tool[1:]
		if len(args) > 0 && args[0] == name {
			args = args[1:]
		}
		l.tool = slices.Concat([]string{"cargo", name}, args)
		l.argv = slices.Clone(l.tool)
	}
}

// cargoPrograms is [Check.Programs] for Cargo: the program of its subcommand, and then its toolchain.
func cargoPrograms(c *Check) (programs []string) {
	const builtIn = "build check clippy doc fmt test run rustc rustdoc package"
	if rest := operands(c.Tool[1:], "--config --color -Z -C"); len(rest) > 0 && !isAmong(builtIn, rest[0]) {
		programs = []string{"cargo-" + rest[0]}
	}
	switch {
	case len(c.Tool) > 1 && strings.HasPrefix(c.Tool[1], "+") && c.Tool[1] != "+stable":
		return append(programs, "cargo "+c.Tool[1])
	case c.Env["RUSTUP_TOOLCHAIN"] != "":
		return append(programs, "cargo +"+c.Env["RUSTUP_TOOLCHAIN"])
	case programs == nil:
		return c.Argv[:1]
	}
	return programs
}

// followCargoInstall takes the version of a command's crate from an earlier "cargo install".
func followCargoInstall(c, install *Check) {
	if c.Fetch.Manager != "cargo" || !install.Is("cargo") {
		return
	}
	crate := c.Fetch.Names[0]
	for _, word := range install.Tool {
		if strings.HasPrefix(word, crate+"@") {
			c.Fetch.Names = []string{word}
		}
	}
	if versions := OptionValues(install.Tool, "--version", "--vers"); versions != nil &&
		slices.Contains(install.Tool, crate) {
		c.Fetch.Names = []string{crate + "@" + versions[0]}
	}
}

// followOwnCrate has cargo start a program of the project's that an earlier "cargo install --path" puts on PATH.
func (r *Reader) followOwnCrate(c, install *Check) {
	folders := OptionValues(install.Tool, "--path")
	if !install.Is("cargo", "install") || install.Obstacle != "" || folders == nil || c.Argv == nil ||
		c.Is("cargo") || !r.buildsProgram(install.Resolve(folders[0]), c.Argv[0]) {
		return
	}
	manifest := Relative(c.Dir, path.Join(install.Resolve(folders[0]), "Cargo.toml"))
	run := []string{"cargo", "run", "--quiet", "--release", "--manifest-path=" + manifest, "--bin", c.Argv[0]}
	for _, features := range OptionValues(install.Tool, "--features", "-F") {
		run = append(run, "--features", features)
	}
	for _, option := range install.Tool {
		if isAmong("--all-features --no-default-features", option) {
			run = append(run, option)
		}
	}
	c.Argv = slices.Concat(run, []string{"--"}, c.Argv[1:])
	c.Tool, c.rewritten = slices.Clone(c.Argv), true
}

// chosenToolchain returns the toolchain that a command of rustup's chooses for the rest of its job, or "".
func chosenToolchain(argv []string) string {
	line := strings.Join(argv, " ")
	for _, start := range []string{"rustup default ", "rustup override set "} {
		if toolchain, ok := strings.CutPrefix(line, start); ok && toolchain != "stable" {
			return toolchain
		}
	}
	return ""
}

// asCargoPackage returns the command that does the checks of "cargo publish --dry-run" and cannot publish.
// For any other command it returns nil.
func asCargoPackage(tool []string) []string {
	isDryRun := func(arg string) bool { return arg == "--dry-run" || arg == "-n" }
	if matchLength("cargo+publish", tool) == 0 || !slices.ContainsFunc(tool, isDryRun) ||
		hasAny(tool, "--token --registry --index") {
		return nil
	}
	return append([]string{"cargo", "package"}, slices.DeleteFunc(slices.Clone(tool[2:]), isDryRun)...)
}
