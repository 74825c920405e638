package kit

import (
	"cmp"
	"io"
	"io/fs"
	"iter"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/verify/result"
)

// maxSource is how much of a project's file a parser may read.
const maxSource = 1 << 20

// A Place is somewhere that a problem may be, as printed: its Path may be
// absolute, relative, a file URL or a bare name.
type Place struct {
	result.Location
	// Class is the JVM class of a frame, whose package says which file is meant.
	Class string
}

// A Locator ties printed paths to the project's files.
type Locator struct {
	// Command is the argv of the tool, if known.
	Command []string
	// roots are where the root may have stood, each with a final slash.
	roots []string
	// rootKnown means that an absolute path outside the roots is not the project's.
	rootKnown bool
	Dir       string
	// Near is the folder to prefer among files of one name, where a finding names none.
	Near string
	fsys fs.FS
	// Files returns the sorted paths of the project.
	Files  func() []string
	ByName func() map[string][]string
}

// A Project says where a tool ran. Its fields are those of parsers.Options.
type Project struct {
	Root, LogRoot, Dir string
	Files              func() []string
	FS                 fs.FS
	Command            []string
}

// NewLocator returns a locator that lists the project's files when it first needs them.
func NewLocator(opts Project) *Locator {
	l := &Locator{rootKnown: opts.LogRoot != "", Dir: path.Clean(Slashed(opts.Dir)), fsys: opts.FS}
	l.Command = opts.Command
	for _, root := range []string{opts.LogRoot, opts.Root} {
		if root != "" {
			l.roots = append(l.roots, strings.TrimSuffix(path.Clean(Slashed(root)), "/")+"/")
		}
	}
	l.Files = func() []string { return nil }
	if opts.Files != nil {
		l.Files = sync.OnceValue(opts.Files)
	}
	l.ByName = sync.OnceValue(func() map[string][]string {
		index := map[string][]string{}
		for _, file := range l.Files() {
			index[path.Base(file)] = append(index[path.Base(file)], file)
		}
		return index
	})
	return l
}

// Locate settles where a finding is.
func (l *Locator) Locate(f Finding) result.Location {
	for _, p := range f.Places {
		if file, ok := l.Find(p, f.Near); ok && !IsDependency(file) {
			p.Path = file
			return p.Location
		}
	}
	if f.Path == "" {
		return result.Location{}
	}
	at := f.Location
	at.Path, _ = l.Find(Place{Location: at}, f.Near)
	return at
}

// Find returns the project's file that p means. Failing that it returns p's
// path, tidied and if possible relative to the root, and false.
func (l *Locator) Find(p Place, near string) (string, bool) {
	if p.Class != "" {
		return l.findClass(p, near)
	}
	printed := path.Clean(Slashed(p.Path))
	if IsAbsolute(printed) {
		if inside, ok := l.belowRoot(printed); ok {
			return inside, l.Has(inside)
		}
		if l.rootKnown || IsDependency(printed) {
			return printed, false
		}
		return l.underAnotherRoot(printed)
	}
	joined := path.Join(l.Dir, printed)
	for _, file := range []string{joined, printed} {
		if l.Has(file) {
			return file, true
		}
	}
	if file, ok := l.EndingIn(printed, near); ok {
		return file, true
	}
	return joined, false
}

// Has reports whether the project has a file of exactly this path.
func (l *Locator) Has(file string) bool {
	_, ok := slices.BinarySearch(l.Files(), file)
	return ok
}

func (l *Locator) belowRoot(abs string) (string, bool) {
	for _, root := range l.roots {
		windows := root[0] != '/'
		if len(abs) > len(root) && (abs[:len(root)] == root || windows && strings.EqualFold(abs[:len(root)], root)) {
			return abs[len(root):], true
		}
	}
	return "", false
}

// underAnotherRoot finds the longest end of abs that is a file of the project.
func (l *Locator) underAnotherRoot(abs string) (string, bool) {
	for rest, more := abs, true; more; {
		if _, rest, more = strings.Cut(rest, "/"); l.Has(rest) {
			return rest, true
		}
	}
	return abs, false
}

// findClass finds the source of a JVM class by its package and its file's name.
func (l *Locator) findClass(p Place, near string) (string, bool) {
	outer, _, _ := strings.Cut(p.Class, "$")
	folder, simple := path.Split(strings.ReplaceAll(outer, ".", "/"))
	names := []string{p.Path}
	if p.Path == "" {
		names = []string{simple + ".java", simple + ".kt", simple + ".groovy", simple + ".scala"}
	}
	for _, name := range names {
		if file, ok := l.EndingIn(folder+name, near); ok {
			return file, true
		}
	}
	declaration := "package " + strings.ReplaceAll(strings.TrimSuffix(folder, "/"), "/", ".")
	for _, name := range names { // Kotlin's folders need not follow its packages
		for _, file := range l.ByName()[name] {
			if strings.HasSuffix(name, ".java") && strings.Contains(file, "/java/") {
				continue
			}
			if _, rest, ok := strings.Cut(l.Source(file), declaration); ok && HasAnyPrefix(rest, ";", "\n", "\r") {
				return file, true
			}
		}
	}
	return p.Path, false
}

// ClassFile returns the source of a JVM class, or "".
func (l *Locator) ClassFile(class, near string) string {
	file, _ := l.findClass(Place{Class: class}, near)
	return file
}

// EndingIn finds the file whose path ends in tail. Among several it prefers one
// in the folder near, then one below the working folder, then the first.
func (l *Locator) EndingIn(tail, near string) (string, bool) {
	near = cmp.Or(near, l.Near)
	best, bestRank := "", -1
	for _, file := range l.ByName()[path.Base(tail)] {
		before, ok := strings.CutSuffix(file, tail)
		if !ok || before != "" && !strings.HasSuffix(before, "/") {
			continue
		}
		rank := 0
		if near != "" && strings.Contains("/"+before, "/"+near+"/") {
			rank += 4
		}
		if near != "" && strings.HasSuffix("/"+before, "/"+near+"/") {
			rank += 2
		}
		if strings.HasPrefix(file, l.Dir+"/") {
			rank++
		}
		if rank > bestRank {
			best, bestRank = file, rank
		}
	}
	return best, best != ""
}

// Source returns the text of a file of the project, or "" if it cannot be read.
func (l *Locator) Source(file string) string {
	f := l.open(file)
	if f == nil {
		return ""
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, maxSource))
	return string(text)
}

// Lines yields the lines of a log of any length that lies below the root.
func (l *Locator) Lines(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		f := l.open(file)
		if f == nil {
			return
		}
		defer f.Close()
		// Through a link, a command could have us quote a file that it cannot read.
		if info, err := fs.Lstat(l.fsys, file); err != nil || !info.Mode().IsRegular() {
			return
		}
		for lines := NewLines(f); ; {
			if text, ok := lines.Next(); !ok || !yield(text) {
				return
			}
		}
	}
}

// open returns nil for anything but a regular file.
func (l *Locator) open(file string) fs.File {
	if l.fsys == nil {
		return nil
	}
	if info, err := fs.Stat(l.fsys, file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := l.fsys.Open(file)
	if err != nil {
		return nil
	}
	return f
}

// Slashed turns a file URL or a Windows path into a path with forward slashes.
func Slashed(printed string) string {
	if rest, ok := strings.CutPrefix(printed, "file:"); ok {
		printed = strings.TrimPrefix(strings.TrimPrefix(rest, "//localhost"), "//")
		if unescaped, err := url.PathUnescape(printed); err == nil {
			printed = unescaped
		}
	}
	printed = strings.ReplaceAll(printed, `\`, "/")
	if strings.HasPrefix(printed, "/") && hasDrive(printed[1:]) {
		return printed[1:]
	}
	return printed
}

func hasDrive(file string) bool { return len(file) > 2 && file[1] == ':' && file[2] == '/' }

// IsAbsolute reports whether a path with forward slashes is absolute, on any system.
func IsAbsolute(file string) bool { return strings.HasPrefix(file, "/") || hasDrive(file) }

// IsDependency reports whether a file is other people's code: a library or a toolchain.
func IsDependency(file string) bool {
	if HasAnyPrefix(file, "/usr/lib/", "/usr/include/", "/usr/local/lib/", "/usr/local/include/", "/usr/local/go/",
		"/rustc/") {
		return true
	}
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		switch folder {
		case "node_modules", "site-packages", "dist-packages", "vendor", ".venv", ".cargo", ".rustup", ".m2", ".gradle",
			"_deps":
			return true
		}
	}
	return strings.Contains(file, "/pkg/mod/") || strings.Contains(file, "/lib/python3") ||
		strings.Contains(file, "/lib/ruby/")
}

// FromRoot returns a printed path as the project has it.
func FromRoot(project *Locator, printed string) string {
	file, _ := project.Find(Place{Location: result.Location{Path: printed}}, "")
	return file
}

// InProject reports whether any of the places is in the project's own code.
func InProject(project *Locator, places []Place) bool {
	return project.Locate(Finding{Places: places}).Path != ""
}
