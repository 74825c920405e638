package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// installOf returns the command that gets a linter from its own ecosystem, or nil if none is known. The tool is
// named as mise does, such as "typos", "npm:prettier" or "aqua:rhysd/actionlint".
// A version such as 2.5 means the latest that starts so.
func installOf(tool, version string) []string {
	backend, name, found := strings.Cut(tool, ":")
	if !found {
		backend, name = "", tool
	}
	version = strings.TrimLeft(version, "=v")
	goVersion, pattern := "v"+version, version
	switch {
	case version == "latest":
		goVersion, pattern = version, ""
	case strings.IndexFunc(version, unicode.IsDigit) != 0: // a range, or a value that only CI knows
		return nil
	case strings.Count(version, ".") < 2:
		pattern += ".*"
	}
	program := strings.TrimSuffix(path.Base(name), "-cli")
	goPackage := goLinter(program, version)
	switch {
	case backend == "go":
		return []string{"go", "install", name + "@" + goVersion}
	case program == "golangci-lint":
		return append([]string{"go", "install", "-trimpath"}, golangciLint(goVersion).Names...)
	case program == "staticcheck": // Its releases go by year, with no "v".
		return []string{"go", "install", goPackage + "@" + version}
	case goPackage != "":
		return []string{"go", "install", goPackage + "@" + goVersion}
	case backend == "npm", isAmong("prettier markdownlint-cli markdownlint-cli2 cspell", tool):
		return []string{"npm", "install", "--global", name + "@" + version}
	case isAmong(standaloneLinters, program):
		return append([]string{"pipx", "install"}, pinned(program, pattern).Names...)
	case strings.HasPrefix(program, "cargo-") && pattern != "":
		return []string{"cargo", "install", program + "@" + pattern}
	}
	return nil
}

// goLinter returns the package of a linter that is written in Go, or "".
func goLinter(program, version string) string {
	if program == "editorconfig-checker" && (version == "latest" || strings.HasPrefix(version, "3")) {
		return "github.com/editorconfig-checker/editorconfig-checker/v3/cmd/editorconfig-checker"
	}
	return map[string]string{
		"actionlint": "github.com/rhysd/actionlint/cmd/actionlint", "gofumpt": "mvdan.cc/gofumpt",
		"revive": "github.com/mgechev/revive", "shfmt": "mvdan.cc/sh/v3/cmd/shfmt",
		"staticcheck": "honnef.co/go/tools/cmd/staticcheck", "yamlfmt": "github.com/google/yamlfmt/cmd/yamlfmt",
	}[program]
}

// installs returns the commands that get the linters among some tools, each a name with any "@" and version.
func (r *Reader) installs(s scope, tools ...string) (installs []*Check) {
	for _, tool := range tools {
		name, version, _ := strings.Cut(tool, "@")
		if c := r.command(s, installOf(name, cmp.Or(version, "latest"))); c != nil {
			installs = append(installs, c)
		}
	}
	return installs
}

// toolsOfAction returns the tools that an action installs, for [Reader.installs], or nil if it is no such action.
func toolsOfAction(name, ref string, with func(input, fallback string) string) []string {
	switch name {
	case "taiki-e/install-action", "taiki-e/cache-cargo-install-action":
		return strings.Fields(strings.ReplaceAll(with("tool", ref), ",", " "))
	case "actions-rs/install", "baptiste0928/cargo-install":
		return []string{with("crate", "") + "@" + with("version", "")}
	case "editorconfig-checker/action-editorconfig-checker":
		return []string{"editorconfig-checker@" + with("version", "")}
	}
	if tool, isSetUp := strings.CutPrefix(path.Base(name), "setup-"); isSetUp && installOf(tool, "latest") != nil {
		return []string{tool + "@" + with(tool+"-version", with("version", ""))}
	}
	return nil
}

// callFetchedByName has a script call the tools of its fetch by their names, and not where CI installs them.
func (c *Check) callFetchedByName() {
	if c.Argv != nil || c.Fetch.Manager == "" || !strings.Contains(c.Script, "bin/") {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(c.Script), "")
	if err != nil {
		return
	}
	var script strings.Builder
	var copied uint
	for node := range syntax.Preorder(file) {
		word, isWord := node.(*syntax.Word)
		if !isWord || word.Pos().Offset() < copied {
			continue
		}
		start, end := word.Pos().Offset(), word.End().Offset()
		folder, program := path.Split(strings.TrimSuffix(c.Script[start:end], `"`))
		if strings.HasSuffix(folder, "bin/") && c.Fetch.Provide(program) {
			script.WriteString(c.Script[copied:start] + program)
			copied = end
		}
	}
	c.Script = script.String() + c.Script[copied:]
	for _, leaf := range c.parts {
		if leaf.Argv != nil && strings.Contains(leaf.Argv[0], "bin/") && c.Fetch.Provide(path.Base(leaf.Argv[0])) {
			leaf.Argv[0] = path.Base(leaf.Argv[0])
		}
	}
}

// installedCrate returns the crate that a "cargo install" builds for a program of the same name. It leaves out
// those that download or start containers as they run, and the ones that only wrap or report on a build.
func installedCrate(install *Check, program string) Packages {
	const others = "cross wasm-pack trunk dist sccache grcov just"
	if !install.Is("cargo", "install") || hasAny(install.Tool, "--git --path --features -F --no-default-features") ||
		isAmong(others, program) || strings.HasPrefix(program, "cargo") {
		return Packages{}
	}
	crate, version := crateFor(install, program)
	if crate == "" {
		return Packages{}
	}
	return Packages{Manager: "cargo", Names: []string{strings.TrimSuffix(crate+"@"+version, "@")}}
}

// crateFor returns the crate among those of an install that is named after a program, and any version of it.
func crateFor(install *Check, program string) (crate, version string) {
	for _, word := range install.Tool[2:] {
		if crate, version, _ = strings.Cut(word, "@"); strings.TrimSuffix(crate, "-cli") == program {
			return crate, cmp.Or(version, cmp.Or(OptionValues(install.Tool, "--version", "--vers")...))
		}
	}
	return "", ""
}

// prebuiltInstall returns the command that gets from PyPI the linter which "cargo install" would take minutes to build.
// It returns nil if the install is no such command for this program.
func prebuiltInstall(install *Check, program string) []string {
	if matchLength("cargo+install cargo+binstall", install.Tool) == 0 || hasAny(install.Tool, "--git --path") {
		return nil
	}
	if crate, version := crateFor(install, program); crate != "" {
		return installOf(crate, cmp.Or(version, "latest"))
	}
	return nil
}

// SetUpsForTests returns the commands within an install that get data or keys, or change the machine's settings.
func (c *Check) SetUpsForTests() []*Check {
	if c.Role != RoleInstall || c.Obstacle != "" || c.Advisory {
		return nil
	}
	return slices.DeleteFunc(c.Leaves(), func(leaf *Check) bool {
		tool := leaf.Tool
		if leaf.Is("sudo") {
			tool = operands(tool[1:], "-u")
		}
		setsUp := matchLength("git+clone ssh-keygen gpg+--import locale-gen timedatectl curl wget", tool) > 0 ||
			matchLength("cp tee ln mkdir sed", tool) > 0 && strings.Contains(leaf.String(), " /etc/")
		return !setsUp || hasAny(splitName(leaf.String()), "apt")
	})
}
