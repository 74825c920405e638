package declared

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// describesMachine reports whether a command only prints the version of a tool.
// To ask that of the project's own program is to check that it starts.
func (r *Reader) describesMachine(s scope, tool []string) bool {
	return describesPython(tool) || asksForVersion(tool) && !r.buildsProgram(s.dir, tool[0])
}

// buildsProgram reports whether a manifest in a folder says that an install gives this program.
func (r *Reader) buildsProgram(dir, name string) bool {
	text := func(file string) string { return r.text(r.first(dir, file)) }
	matches := func(file, pattern string) bool {
		content := text(file)
		return strings.Contains(content, name) &&
			regexp.MustCompile(strings.ReplaceAll(pattern, "NAME", regexp.QuoteMeta(name))).MatchString(content)
	}
	pkg := r.nodePackage(dir)
	return HasEntryPoint(text("pyproject.toml")+text("setup.cfg")+text("setup.py"), name) ||
		matches("Cargo.toml", `(?m)^name *= *"NAME"`) || matches("go.mod", `(?m)^module \S*/NAME(/v\d+)?\s`) ||
		pkg != nil && pkg.Programs()[name] != "" || text(path.Join("cmd", name, "main.go")) != ""
}

// installsFolder reports whether a command installs the Python project in its folder, with that project's programs.
func (c *Check) installsFolder() bool {
	isFolder := func(arg string) bool { return arg == "." || strings.HasPrefix(arg, ".[") }
	return c.Isolates || matchLength("uv+sync poetry+install pdm+install pdm+sync", c.Tool) > 0 ||
		matchLength("pip+install uv+pip+install pipx+install uv+tool+install", c.Tool) > 0 &&
			slices.ContainsFunc(c.Tool, isFolder)
}

// isProgramOfPackage reports whether a file is one that its package.json names under bin.
func (r *Reader) isProgramOfPackage(name string) bool {
	if name == "" {
		return false
	}
	pkg := r.nodePackage(path.Dir(name))
	return pkg != nil && slices.ContainsFunc(slices.Collect(maps.Values(pkg.Programs())), func(file string) bool {
		return path.Join(pkg.dir, file) == name
	})
}

// importsOwnPackage reports whether a command is like python -c "import shop" or node -e "require('./dist')".
func (r *Reader) importsOwnPackage(c *Check) bool {
	if len(c.Tool) < 3 {
		return false
	}
	option, code := c.Tool[len(c.Tool)-2], c.Tool[len(c.Tool)-1]
	words := strings.FieldsFunc(code, func(r rune) bool { return strings.ContainsRune(" ;.,", r) })
	switch {
	case c.Is("node") && isAmong("-e --eval", option):
		return onlyLoadsFile().MatchString(code)
	case c.Is("python") && isAmong("-c -Ic", option) && len(words) > 1 && isAmong("import from", words[0]):
		return r.first(c.Dir, words[1]+".py", words[1]+"/__init__.py", "src/"+words[1]+"/__init__.py") != ""
	}
	return false
}

var onlyLoadsFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:await )?(?:require|import) ?\(?["']\.[\w./-]*["']\)?;?$`)
})

// HasEntryPoint reports whether the text of a Python manifest gives a program a function, as in "shop = shop:main".
func HasEntryPoint(manifest, name string) bool {
	const pattern = `(?m)(?:^|["'\s]|scripts\.)NAME["']? *= *["']?[\w.]+ *: *\w`
	return strings.Contains(manifest, name) &&
		regexp.MustCompile(strings.Replace(pattern, "NAME", regexp.QuoteMeta(name), 1)).MatchString(manifest)
}
