package dsl

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"example.com/verify/internal/glob"
)

// pathsPerElement is how many paths fileset tries for the work of one element.
const pathsPerElement = 8

// filesetFunc returns fileset(glob), and fileset(folder, glob), whose results
// are relative to the folder.
func (m *module) filesetFunc() function.Function {
	return function.New(&function.Spec{
		Params:   []function.Parameter{{Name: "glob", Type: cty.String}},
		VarParam: &function.Parameter{Name: "glob", Type: cty.String},
		Type:     function.StaticReturnType(cty.List(cty.String)),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			dir, pattern, err := filesetArguments(args)
			if err != nil {
				return cty.NilVal, err
			}
			dir = path.Join(m.dir(), dir)
			candidates := withPrefix(m.tree(), path.Join(dir, glob.Base(pattern)))
			m.meter.work += len(candidates) / pathsPerElement
			return matching(candidates, dir, pattern)
		},
	})
}

func (l *loader) listTree() []string {
	if l.opts.Files == nil {
		return nil
	}
	files, err := l.opts.Files()
	if err != nil {
		l.treeErr = fmt.Errorf("list the project's files for fileset: %w", err)
	}
	return files
}

func filesetArguments(args []cty.Value) (dir, pattern string, err error) {
	dir, last := ".", len(args)-1
	if last > 1 {
		return "", "", function.NewArgErrorf(2, "fileset takes a glob, or a folder and a glob")
	}
	if last == 1 {
		if dir, err = cleanFolder(args[0].AsString()); err != nil {
			return "", "", function.NewArgError(0, err)
		}
	}
	if err := glob.Check(args[last].AsString()); err != nil {
		return "", "", function.NewArgError(last, err)
	}
	return dir, glob.Clean(args[last].AsString()), nil
}

func withPrefix(sorted []string, prefix string) []string {
	if prefix == "." {
		return sorted
	}
	start, _ := slices.BinarySearch(sorted, prefix)
	end := start
	for end < len(sorted) && strings.HasPrefix(sorted[end], prefix) {
		end++
	}
	return sorted[start:end]
}

func matching(files []string, dir, pattern string) (cty.Value, error) {
	var found []cty.Value
	for _, file := range files {
		name, inside := strings.CutPrefix(file, dir+"/")
		if !inside && dir != "." || !(glob.Set{pattern}).Match(name) {
			continue
		}
		// cty would change such a name into that of a file that does not exist.
		if !utf8.ValidString(name) || cty.NormalizeString(name) != name {
			return cty.NilVal, fmt.Errorf("the name %+q is not composed (NFC) UTF-8, as strings in HCL must be; "+
				"rename the file", file)
		}
		found = append(found, cty.StringVal(name))
	}
	if len(found) == 0 {
		return cty.ListValEmpty(cty.String), nil
	}
	return cty.ListVal(found), nil
}
