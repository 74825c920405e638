package declared

import (
	"cmp"
	"slices"
	"strings"
)

// BuildsManual reports whether all that a command builds is documentation.
func (c *Check) BuildsManual() bool {
	buildsMore := func(leaf *Check) bool {
		return leaf.Role == RoleBuild && matchLength(manualBuilders+" mdbook doxygen", leaf.Tool) == 0
	}
	leaves := c.Leaves()
	return roleAmong(leaves, []Role{RoleBuild}) != "" && !slices.ContainsFunc(leaves, buildsMore)
}

// readsOtherManuals reports whether a command builds a manual that links to others, with warnings as errors.
func (r *Reader) readsOtherManuals(s scope, c *Check) bool {
	switch {
	case c.Is("mkdocs", "build"):
		names := append(OptionValues(c.Tool, "-f", "--config-file"), "mkdocs.yml", "mkdocs.yaml")
		settings := r.text(r.first(s.dir, names...))
		isStrict := hasAny(c.Tool, "-s --strict") || strings.Contains("\n"+settings, "\nstrict: true")
		return isStrict && strings.Contains(settings, "/objects.inv")
	case c.Is("make") && slices.Contains(c.Tool, "html"):
		s = s.in(cmp.Or(append(OptionValues(c.Tool, "-C"), ".")...))
		return r.usesIntersphinx(s, append(strings.Fields(r.text(r.first(s.dir, "Makefile"))), c.Tool...))
	}
	return (c.Is("sphinx-build") || c.Is("sphinx")) && r.usesIntersphinx(s, c.Tool)
}

// usesIntersphinx reports whether Sphinx, given these flags, fails without the indexes of other manuals.
func (r *Reader) usesIntersphinx(s scope, flags []string) bool {
	isStrict := slices.ContainsFunc(flags, func(flag string) bool {
		isShort := len(flag) <= 4 && strings.HasPrefix(flag, "-")
		return flag == "--fail-on-warning" || isShort && strings.Contains(flag, "W")
	})
	settings := r.first(s.dir, "conf.py", "source/conf.py", "docs/conf.py", "doc/conf.py", "docs/source/conf.py")
	return isStrict && strings.Contains(r.text(settings), "intersphinx_mapping")
}
