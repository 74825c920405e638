package main

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/verify/internal/glob"
)

// layers is the table of docs/architecture.md, from the top down. A package imports only from its own layer and
// those below. Each entry is a folder with all the packages in it, and a package belongs to the longest that fits.
var layers = [][]string{
	{"cmd/verify", "bench", "examples", "internal/testenv/testproject"},
	{"internal/serve"},
	{"pipeline", "agentcmds"},
	{"internal/workspace"},
	{"internal/engine"},
	{"internal/exec"},
	{"verifiers", "internal/catalogs"},
	{"parsers", "reports", "schemas"},
	{"dsl"},
	{"internal/repo", "internal/store"},
	{
		"internal/cienv", "internal/environ", "internal/files", "internal/glob", "internal/judges",
		"internal/packagejson", "internal/secretfile", "internal/show", "internal/testenv", "internal/testtool",
		"internal/textfile", "internal/toolneeds", "internal/usage", "internal/version", "internal/wordlist",
	},
	{"project", "result"},
}

func TestImportsFollowTheLayers(t *testing.T) {
	for _, fault := range layerFaults(t, os.DirFS("../..")) {
		t.Error(fault)
	}
}

func TestLayerFaultsAreFound(t *testing.T) {
	importing := func(pkg string) *fstest.MapFile {
		return &fstest.MapFile{Data: fmt.Appendf(nil, "package p\nimport %q", modulePrefix+pkg)}
	}
	got := layerFaults(t, fstest.MapFS{
		"agentcmds/a.go":     importing("pipeline"),
		"dsl/down.go":        importing("result"),
		"dsl/up_test.go":     importing("pipeline"),
		"dsl/up_windows.go":  importing("internal/exec/runner"),
		"internal/new/a.go":  importing("result"),
		"pipeline/a.go":      importing("agentcmds"),
		"pipeline/a_test.go": importing("pipeline"),
	})
	want := []string{
		"agentcmds/a.go imports pipeline; pipeline and agentcmds must not import each other",
		"dsl/up_windows.go imports internal/exec/runner, which is in a higher layer",
		"internal/new/a.go has no layer; add its package to layers and to docs/architecture.md",
		"pipeline/a.go imports agentcmds; pipeline and agentcmds must not import each other",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// layerFaults checks the Go files of a module, for every operating system. Tests may import any package.
func layerFaults(t *testing.T, module fs.FS) (faults []string) {
	t.Helper()
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case entry.IsDir() || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		imports, err := ownImports(module, name)
		faults = append(faults, importFaults(name, imports)...)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return faults
}

func importFaults(file string, imports []string) (faults []string) {
	from, own := layerOf(path.Dir(file))
	if from == "" {
		return []string{file + " has no layer; add its package to layers and to docs/architecture.md"}
	}
	for _, pkg := range imports {
		switch to, other := layerOf(pkg); {
		case from == "pipeline" && to == "agentcmds", from == "agentcmds" && to == "pipeline":
			faults = append(faults, file+" imports "+pkg+"; pipeline and agentcmds must not import each other")
		case to != "" && other < own:
			faults = append(faults, file+" imports "+pkg+", which is in a higher layer")
		}
	}
	return faults
}

// layerOf returns the entry of layers that holds a package, or "", and the index of its layer.
func layerOf(pkg string) (entry string, index int) {
	for i, layer := range layers {
		for _, folder := range layer {
			if glob.Within(folder, pkg) && len(folder) > len(entry) {
				entry, index = folder, i
			}
		}
	}
	return entry, index
}

const modulePrefix = "example.com/verify/"

// ownImports returns the packages of this module that a file imports, by their folders.
func ownImports(module fs.FS, name string) ([]string, error) {
	text, err := fs.ReadFile(module, name)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	var folders []string
	for _, spec := range file.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		if folder, ok := strings.CutPrefix(imported, modulePrefix); ok {
			folders = append(folders, folder)
		}
	}
	return folders, nil
}
