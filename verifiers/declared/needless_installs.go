package declared

import (
	"slices"
	"strings"
)

// isNeedlessInstall reports whether a command gets only what a stage has without it, from a fetch or
// from this machine's toolchain. Its words must be known, since a stage passes over it by those.
func (c *Check) isNeedlessInstall() bool {
	if c.Role != RoleInstall || c.Inner() != nil || c.Tool == nil || !slices.Equal(c.Argv, c.Tool) ||
		slices.ContainsFunc(c.Tool, func(word string) bool { return strings.ContainsFunc(word, needsQuotes) }) {
		return false
	}
	isUsualComponent := func(name string) bool { return isAmong("clippy rustfmt", name) }
	hasVersion := func(pkg string) bool { return strings.Contains(pkg, "@") }
	switch {
	case c.Is("rustup", "component", "add"):
		return all(c.Tool[3:], isUsualComponent)
	case c.Is("go", "install"):
		return len(c.Tool) > 2 && all(c.Tool[2:], hasVersion) && c.Env["GOBIN"] == ""
	}
	return isAmong(`rustup+update rustup+update+stable rustup+show rustup+default+stable rustup+toolchain+install+stable
		go+mod+download cargo+fetch`, strings.Join(c.Tool, "+"))
}

// NeedlessInstalls returns the lines of the installs within a command that its stage must pass over.
func (c *Check) NeedlessInstalls() (lines []string) {
	for _, leaf := range c.Leaves() {
		if leaf.isNeedlessInstall() && !slices.Contains(lines, leaf.String()) {
			lines = append(lines, leaf.String())
		}
	}
	return lines
}

// fetchForScript has the programs fetched that a script installs for itself.
func fetchForScript(script *Check) {
	for _, leaf := range script.Leaves() {
		if !leaf.Is("go", "install") || !leaf.isNeedlessInstall() {
			continue
		}
		if script.Fetch.Manager != "" && script.Fetch.Manager != "go" {
			script.obstruct(leaf.whyNotWithin())
			return
		}
		names := slices.Concat(script.Fetch.Names, leaf.Tool[2:])
		script.Fetch = Packages{Manager: "go", Names: slices.Compact(slices.Sorted(slices.Values(names)))}
	}
}
