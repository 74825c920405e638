package dsl

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	// MainFile marks the root of a project.
	MainFile = "verify.hcl"
	// MaxFileSize is in bytes.
	MaxFileSize = 1 << 20
	maxFiles    = 100
	// maxTotalSize bounds the syntax trees, which take up to 400 times the size of their text.
	maxTotalSize = 1 << 20
)

// A Source is one file of a configuration. Name is the path that its problems carry.
type Source struct {
	Name string
	Text []byte
	// InModule marks a file of one of the project's own modules: HCL, or a script.
	InModule bool
}

// IsHCL tells HCL from a module's script.
func (s Source) IsHCL() bool {
	return !s.InModule || strings.EqualFold(path.Ext(s.Name), ".hcl")
}

// IsConfigFile reports whether the last element of a path is verify.hcl or
// verify.*.hcl, in any letter case.
func IsConfigFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasPrefix(base, "verify.") && strings.HasSuffix(base, ".hcl")
}

// Read returns verify.hcl, then each verify.*.hcl by name, from the top of fsys,
// and then the files of their modules. To find none is no error. A file that is
// too large, or whose name is in the wrong letter case, is an [*Error].
func Read(fsys fs.FS) ([]Source, error) { return read(fsys, nil) }

// Read is the function [Read], with the help of the cache.
func (c *ParseCache) Read(fsys fs.FS) ([]Source, error) { return read(fsys, c) }

func read(fsys fs.FS, cache *ParseCache) ([]Source, error) {
	names, err := configFiles(fsys)
	if err != nil {
		return nil, fmt.Errorf("look for %s: %w", MainFile, err)
	}
	r := newReporter()
	if len(names) > maxFiles {
		r.report(wholeFile(names[maxFiles]), "Too many files", "A configuration may have %d files. Merge some of them.",
			maxFiles)
		return nil, r.err()
	}
	var sources []Source
	for _, name := range names {
		text, err := readBounded(fsys, name)
		if err != nil {
			return nil, fmt.Errorf("read the configuration: %w", err)
		}
		src := Source{Name: name, Text: text}
		r.checkCase(name)
		r.checkSize(src)
		sources = append(sources, src)
	}
	if err := r.err(); err != nil {
		return nil, err
	}
	return withModules(fsys, sources, cache)
}

func configFiles(fsys fs.FS) ([]string, error) {
	entries, err := fs.ReadDir(fsys, ".")
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() || !IsConfigFile(name):
		case name == MainFile:
			names = slices.Insert(names, 0, name)
		default:
			names = append(names, name)
		}
	}
	return names, nil
}

// readBounded reads one byte more than a file may hold.
func readBounded(fsys fs.FS, name string) ([]byte, error) {
	// Opening a named pipe would wait for ever.
	if info, err := fs.Stat(fsys, name); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeDevice) != 0 {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxFileSize+1))
}

func (r *reporter) checkCase(name string) {
	middle := name[strings.Index(name, ".") : strings.LastIndex(name, ".")+1]
	if want := "verify" + middle + "hcl"; name != want {
		r.report(wholeFile(name), "Wrong letter case in a file name",
			"Some systems would find %q and others would not. Rename it to %q.", name, want)
	}
}

func (r *reporter) checkSize(src Source) bool {
	if len(src.Text) > MaxFileSize {
		r.report(wholeFile(src.Name), "File too large",
			"An HCL file may hold %s. Use for_each for stages that are alike.", humanize.IBytes(MaxFileSize))
		return false
	}
	return true
}
