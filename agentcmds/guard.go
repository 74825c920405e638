package agentcmds

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

// A pathGuard keeps a request's paths inside the project, and away from .git and
// secret files. It holds at every sandbox level.
type pathGuard struct {
	// root and dir are absolute, with their links resolved.
	root, dir string
	gitDirs   []string
	// revealed holds the secret files that the profile's reads name.
	revealed glob.Set
	hidden   func() ([]hiddenFile, error)
	// assumeExists takes every path of the project to exist, as an example's paths need not.
	assumeExists bool
}

// newPathGuard calls findHidden at most once, when it first judges a path.
func newPathGuard(root string, gitDirs, reads []string, findHidden func() ([]string, error)) *pathGuard {
	g := &pathGuard{root: root, dir: root, gitDirs: gitDirs}
	for _, read := range reads {
		if name := path.Clean(read); name != "." {
			g.revealed = append(g.revealed, name)
		}
	}
	g.hidden = sync.OnceValues(func() ([]hiddenFile, error) {
		names, err := findHidden()
		var files []hiddenFile
		for _, name := range names {
			full := filepath.Join(root, name)
			if info, err := os.Stat(full); err == nil && !info.IsDir() {
				target, _ := filepath.EvalSymlinks(full)
				files = append(files, hiddenFile{full, info}, hiddenFile{cmp.Or(target, full), info})
			}
		}
		return files, err
	})
	return g
}

// projectPath returns the project's name for an absolute path, if it lies inside.
func (g *pathGuard) projectPath(full string) (string, bool) {
	rel, err := filepath.Rel(g.root, full)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// absolute makes an argument absolute without cleaning it, since a .. after a
// link leads from the link's target.
func (g *pathGuard) absolute(arg string) string {
	if filepath.IsAbs(arg) {
		return arg
	}
	return g.dir + string(filepath.Separator) + arg
}

func (g *pathGuard) exists(arg string) bool {
	_, err := os.Lstat(g.absolute(arg))
	return err == nil
}

// resolve follows the links of a path as far as it exists. It returns what is
// wrong with the place that it leads to, if anything.
func (g *pathGuard) resolve(arg string) (target, reason string) {
	written := filepath.Clean(g.absolute(arg))
	target, err := filepath.EvalSymlinks(g.absolute(arg))
	for known, rest := written, ""; err != nil && known != filepath.Dir(known); known = filepath.Dir(known) {
		rest = filepath.Join(filepath.Base(known), rest)
		target, err = filepath.EvalSymlinks(filepath.Dir(known))
		target = filepath.Join(target, rest)
	}
	for _, full := range []string{written, target} {
		name, inside := g.projectPath(full)
		switch {
		case !inside || arg == "~" || strings.HasPrefix(arg, "~/"):
			return "", "is outside the project"
		case g.isInGitDir(name, full):
			return "", "is in .git"
		}
	}
	return target, ""
}

func (g *pathGuard) isInGitDir(name, full string) bool {
	isAround := func(dir string) bool { return isWithin(dir, full) }
	return strings.Contains(strings.ToLower("/"+name+"/"), "/.git/") || slices.ContainsFunc(g.gitDirs, isAround)
}

func isWithin(folder, full string) bool {
	return glob.Within(filepath.ToSlash(folder), filepath.ToSlash(full))
}

// setWorkingDir makes a folder of the project the working folder, and returns its name.
func (g *pathGuard) setWorkingDir(dir string) (string, error) {
	target, reason := g.resolve(dir)
	info, err := os.Stat(g.absolute(dir))
	switch {
	case !isPlainText(dir):
		reason = "holds a control character"
	case filepath.IsAbs(dir):
		reason = "is absolute"
	case reason != "":
	case err != nil:
		reason = "does not exist"
	case !info.IsDir():
		reason = "is not a folder"
	default:
		g.dir = target
		name, _ := g.projectPath(target)
		return name, nil
	}
	const hint = `give a folder of the project, relative to its root, such as "."`
	message := fmt.Sprintf("the working directory %s %s; %s", quote(dir), reason, hint)
	return "", &refusal{result.CodeWorkdirRejected, message}
}

// checkPath checks a path operand, and returns it as the program is to get it: as
// written, or else free of links, so that the program finds the file that we judged.
func (g *pathGuard) checkPath(arg string, mayBeMissing bool) (string, error) {
	target, reason := g.resolve(arg)
	secret, err := g.isSecret(arg, target)
	if err != nil {
		return "", err
	}
	info, missing := os.Stat(g.absolute(arg))
	switch {
	case reason != "":
	case secret:
		reason = "is a secret or hidden file"
	case arg == "" || missing != nil && !mayBeMissing && !g.assumeExists:
		reason = "does not exist"
	case missing == nil && !info.IsDir() && !info.Mode().IsRegular():
		reason = "is neither a file nor a folder"
	case mayBeMissing && strings.HasPrefix(arg, ":") && !isExcludingPathspec(arg):
		reason = "is a pathspec that could reach outside the project"
	case filepath.IsAbs(arg) || target != filepath.Clean(g.absolute(arg)):
		return g.relative(target), nil
	default:
		return arg, nil
	}
	const hint = "give a file or folder of the project, relative to the working directory"
	return "", refuseArgument("the path %s %s; %s", quote(arg), reason, hint)
}

func isExcludingPathspec(arg string) bool {
	return strings.HasPrefix(arg, ":!") || strings.HasPrefix(arg, ":^") || strings.HasPrefix(arg, ":(exclude)")
}

// relative spells a path from the working folder, in a form that is nothing but a path.
func (g *pathGuard) relative(full string) string {
	rel, _ := filepath.Rel(g.dir, full)
	if rel = filepath.ToSlash(rel); strings.ContainsAny(rel[:1], "-@:~") {
		return "./" + rel
	}
	return rel
}

// expand returns the paths that a typed glob matches, less those that checkPath would
// refuse. With no match the word stands for itself, as in a shell.
func (g *pathGuard) expand(w word) ([]string, error) {
	dir, _ := g.projectPath(g.dir)
	pattern := path.Join(glob.Escape(dir), w.glob)
	if path.IsAbs(w.glob) {
		pattern = path.Clean(strings.TrimPrefix(w.glob, filepath.ToSlash(g.root)+"/"))
	}
	if w.glob == "" || !fs.ValidPath(pattern) {
		return []string{w.text}, nil
	}
	names, err := glob.Expand(g.root, pattern, maxArguments)
	if err != nil {
		return nil, refuseArgument("%s cannot be expanded: %v", quote(w.text), err)
	}
	if len(names) == 0 {
		return []string{w.text}, nil
	}
	var args []string
	var refused error
	for _, name := range names {
		arg := g.relative(filepath.Join(g.root, name))
		if info, err := os.Stat(g.absolute(arg)); strings.HasSuffix(w.glob, "/") && (err != nil || !info.IsDir()) {
			continue
		}
		if _, refused = g.checkPath(arg, false); refused == nil {
			args = append(args, arg)
		}
	}
	if len(args) == 0 && refused == nil {
		return []string{w.text}, nil
	}
	if len(args) == 0 {
		return nil, refused
	}
	return args, nil
}
