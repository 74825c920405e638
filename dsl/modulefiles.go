package dsl

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"example.com/verify/internal/textfile"
)

// WithModules adds to sources, which lie at the top of fsys, the files of the
// project's own modules that they use at any depth, and the files that those
// name in a call of file. What is missing or malformed is left for [Load] to report.
func WithModules(fsys fs.FS, sources []Source) ([]Source, error) {
	return withModules(fsys, sources, nil)
}

func withModules(fsys fs.FS, sources []Source, cache *ParseCache) ([]Source, error) {
	seen := map[string]bool{".": true}
	size := 0
	for i := 0; i < len(sources); i++ {
		size += len(sources[i].Text)
		if i >= maxFiles || size > maxTotalSize && sources[i].InModule {
			r := newReporter()
			r.report(wholeFile(sources[i].Name), "Configuration too large",
				"With its modules, a configuration may have %d files, of %d MiB together.", maxFiles, maxTotalSize>>20)
			return nil, r.err()
		}
		names, err := referredFiles(fsys, sources[i], cache)
		if err != nil {
			return nil, fmt.Errorf("read a module of %s: %w", sources[i].Name, err)
		}
		for _, name := range names {
			if seen[name] || len(sources) > maxFiles {
				continue
			}
			seen[name] = true
			if text, err := readBounded(fsys, name); err == nil {
				sources = append(sources, Source{Name: name, Text: text, InModule: true})
			} else if !isAbsent(err) {
				return nil, fmt.Errorf("read a module of %s: %w", sources[i].Name, err)
			}
		}
	}
	return sources, nil
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR)
}

// referredFiles returns the HCL files of the modules that a source uses, and the files that it reads.
func referredFiles(fsys fs.FS, src Source, cache *ParseCache) ([]string, error) {
	// Most configurations have no module, and need not be parsed twice.
	mayUse := bytes.Contains(src.Text, []byte("use")) && bytes.Contains(src.Text, []byte("./"))
	if !src.IsHCL() || !src.InModule && !mayUse {
		return nil, nil
	}
	parsed, _ := newReporter().parse(src, cache)
	if parsed == nil {
		return nil, nil
	}
	var names []string
	for _, block := range parsed.Blocks {
		if block.Type != "use" || len(block.Labels) != 1 || !IsModulePath(block.Labels[0]) {
			continue
		}
		own, err := moduleFiles(fsys, path.Join(path.Dir(src.Name), block.Labels[0]))
		if err != nil {
			return nil, err
		}
		names = append(names, own...)
	}
	if src.InModule {
		names = append(names, filesRead(parsed, path.Dir(src.Name))...)
	}
	return names, nil
}

func moduleFiles(fsys fs.FS, folder string) ([]string, error) {
	if folder == "." || !fs.ValidPath(folder) {
		return nil, nil
	}
	entries, err := fs.ReadDir(fsys, folder)
	if err != nil && !isAbsent(err) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() && IsModuleFile(entry.Name()) {
			names = append(names, path.Join(folder, entry.Name()))
		}
	}
	return names, nil
}

// IsModuleFile reports whether a file of this name, in a module's folder, is part of its HCL.
func IsModuleFile(name string) bool {
	// An editor's lock file, and a tool's own .terraform.lock.hcl, start with a dot.
	return Source{Name: name, InModule: true}.IsHCL() && !strings.HasPrefix(name, ".")
}

func filesRead(parsed *hclsyntax.Body, folder string) []string {
	var names []string
	_ = hclsyntax.VisitAll(parsed, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "file" {
			if name, ok := fileArgument(call); ok {
				names = append(names, path.Join(folder, name))
			}
		}
		return nil
	})
	slices.Sort(names) // Attributes are visited in no order.
	return names
}

// fileArgument returns the name in file("name"), which must be written out and stay in the module's folder.
func fileArgument(call *hclsyntax.FunctionCallExpr) (string, bool) {
	if len(call.Args) != 1 {
		return "", false
	}
	template, ok := call.Args[0].(*hclsyntax.TemplateExpr)
	if !ok || !template.IsStringLiteral() {
		return "", false
	}
	v, _ := template.Value(nil)
	name := path.Clean(v.AsString())
	return name, fs.ValidPath(name) && name != "." && !strings.Contains(name, `\`) &&
		!(Source{Name: name, InModule: true}).IsHCL()
}

// file returns the value of a call of file: the text of a file beside the module.
func (m *module) file(call *hclsyntax.FunctionCallExpr) cty.Value {
	name, ok := fileArgument(call)
	switch {
	case m.folder == "":
		m.report(call.NameRange, "No file here", "Only a module can read a file, and only one of its own.")
	case !ok:
		m.report(call.Range(), "Invalid file name",
			`Write out the name of a script in the module's folder, as in file("check.sh").`)
	default:
		text, found := m.readFile(name)
		if text = textfile.Plain(text); found && utf8.Valid(text) {
			return cty.StringVal(string(text))
		}
		m.report(call.Args[0].Range(), "File not found", "There is no file of UTF-8 text named %q in %s.", name,
			m.folder)
	}
	return cty.DynamicVal
}

func (m *module) readFile(name string) ([]byte, bool) {
	if m.stack != nil {
		text, err := fs.ReadFile(m.stack.Files, name)
		return text, err == nil
	}
	i := slices.IndexFunc(m.sources, func(src Source) bool { return src.Name == path.Join(m.folder, name) })
	if i < 0 {
		return nil, false
	}
	return m.sources[i].Text, true
}
