package agentcmds

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/internal/secretfile"
)

// A hiddenFile is one that the sandbox hides, or the target of such a link.
type hiddenFile struct {
	path string
	info fs.FileInfo
}

// isSecret reports whether an argument, which leads to target, is a secret file under any name.
func (g *pathGuard) isSecret(arg, target string) (bool, error) {
	info, missing := os.Stat(target)
	if target == "" || missing == nil && info.IsDir() {
		return false, nil
	}
	for _, full := range []string{filepath.Clean(g.absolute(arg)), target} {
		if name, _ := g.projectPath(full); secretfile.Is(g.root, name) && !g.revealed.Match(name) {
			return true, nil
		}
	}
	hidden, err := g.hidden()
	isSame := func(h hiddenFile) bool { return os.SameFile(h.info, info) }
	return missing == nil && slices.ContainsFunc(hidden, isSame), err
}

// exclusions returns the options that keep a program which searches these
// operands out of .git and hidden files. With no way to exclude, it refuses a
// folder that holds one.
func (g *pathGuard) exclusions(operands []string, prefix string) ([]string, error) {
	if len(operands) == 0 {
		operands = []string{"."}
	}
	var options []string
	for _, operand := range operands {
		folder, _ := g.resolve(operand)
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			continue
		}
		hidden, err := g.hidden()
		if err != nil {
			return nil, err
		}
		var names []string
		if prefix != "" || g.exists(filepath.Join(folder, ".git")) {
			names = append(names, ".git")
		}
		for _, h := range hidden {
			if isWithin(folder, h.path) {
				names = append(names, filepath.Base(h.path))
			}
		}
		if prefix == "" && len(names) > 0 {
			return nil, refuseArgument("the folder %s holds %q, which may not be read; name files or narrower folders",
				quote(operand), names[0])
		}
		for _, name := range names {
			// In a rule of git's kind, such as rg's, a final space counts only if it is escaped.
			options = append(options, prefix+strings.ReplaceAll(glob.Escape(name), " ", `\ `))
		}
	}
	slices.Sort(options)
	return slices.Compact(options), nil
}
