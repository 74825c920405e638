package golang

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"example.com/verify/internal/testtool"
	"example.com/verify/verifiers/kit"
)

var importsC = kit.LazyRegexp(`(?m)^(import)?\s*"C"`)

// overlookedHeaders makes up for Go's build cache, which does not see what C or assembly includes from
// another folder (go help cache). A flag that changes no code gives each such package a new key.
func overlookedHeaders(sources testtool.Sources) *testtool.Overlooked {
	var included, code []string
	for _, name := range sources.Paths() {
		switch path.Ext(name) {
		case ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".c", ".cc", ".cpp", ".a":
			included = append(included, name)
		case ".go", ".s":
			code = append(code, name)
		}
	}
	if included == nil {
		return nil
	}
	var packages []string
	for _, name := range code {
		if path.Ext(name) == ".s" || usesCgo(sources.Read(name)) {
			packages = append(packages, importPath(path.Dir(name), sources))
		}
	}
	slices.Sort(packages)
	packages = slices.DeleteFunc(slices.Compact(packages), func(name string) bool {
		return name == "" || strings.ContainsAny(name, "= \t'\"")
	})
	if len(packages) == 0 {
		return nil
	}
	options := func(digest string) string {
		flags := make([]string, len(packages))
		for i, name := range packages {
			flags[i] = "-gcflags=" + name + "=-D=" + digest // the folder of relative imports, which modules forbid
		}
		return strings.Join(flags, " ")
	}
	return &testtool.Overlooked{Files: included, Program: "go", Variable: "GOFLAGS", Options: options}
}

func usesCgo(text []byte) bool { return bytes.Contains(text, []byte(`"C"`)) && importsC().Match(text) }

// importPath returns "" for a folder that is in no module.
func importPath(dir string, sources testtool.Sources) string {
	for below := ""; ; dir, below = path.Dir(dir), path.Join(path.Base(dir), below) {
		if module := modfile.ModulePath(sources.Read(path.Join(dir, "go.mod"))); module != "" {
			return path.Join(module, below)
		}
		if dir == "." {
			return ""
		}
	}
}
