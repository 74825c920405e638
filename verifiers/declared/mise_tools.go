package declared

import (
	"cmp"
	"path"
	"strings"
)

// miseTools returns commands that install the linters of a mise.toml, each through its own ecosystem.
func (r *Reader) miseTools(s scope) (installs []*Check) {
	tools := r.toml(r.nearest(s.dir, miseFiles()...)).get("tools")
	for _, name := range tools.keys() {
		version := cmp.Or(tools.get(name).text(), tools.get(name, "version").text(), "latest")
		if c := r.command(s, installOf(name, strings.TrimPrefix(version, "v"))); c != nil {
			installs = append(installs, c)
		}
	}
	return installs
}

func miseFiles() []string { return []string{"mise.toml", ".mise.toml", ".config/mise.toml"} }

// installOf returns the command for a tool such as "npm:prettier" or "aqua:rhysd/actionlint", or nil.
// A version such as 2.5 means the latest that starts so.
func installOf(tool, version string) []string {
	backend, name, found := strings.Cut(tool, ":")
	if !found {
		backend, name = "", tool
	}
	goVersion, pipVersion := "v"+version, version
	switch {
	case version == "latest":
		goVersion, pipVersion = version, ""
	case strings.Count(version, ".") < 2:
		pipVersion += ".*"
	}
	program := path.Base(name)
	goPackage := map[string]string{
		"actionlint": "github.com/rhysd/actionlint/cmd/actionlint", "gofumpt": "mvdan.cc/gofumpt",
		"revive": "github.com/mgechev/revive", "shfmt": "mvdan.cc/sh/v3/cmd/shfmt",
		"staticcheck": "honnef.co/go/tools/cmd/staticcheck", "yamlfmt": "github.com/google/yamlfmt/cmd/yamlfmt",
	}[program]
	switch {
	case backend == "go":
		return []string{"go", "install", name + "@" + goVersion}
	case program == "golangci-lint":
		return append([]string{"go", "install"}, golangciLint(goVersion).Names...)
	case program == "staticcheck": // Its releases go by year, with no "v".
		return []string{"go", "install", goPackage + "@" + version}
	case goPackage != "":
		return []string{"go", "install", goPackage + "@" + goVersion}
	case backend == "npm", isAmong("prettier markdownlint-cli2 cspell", tool):
		return []string{"npm", "install", "--global", name + "@" + version}
	case isAmong(standaloneLinters, program):
		return append([]string{"pipx", "install"}, pinned(program, pipVersion).Names...)
	}
	return nil
}
