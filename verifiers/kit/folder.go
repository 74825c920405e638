package kit

import (
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/glob"
	"example.com/verify/internal/textfile"
	"example.com/verify/verifiers/declared"
)

// A Project is what detection looks at.
type Project struct {
	// Files are the sorted paths of the tree being verified, less what git ignores.
	Files []string
	// Read returns one of Files, as it is in that tree.
	Read func(path string) ([]byte, error)
	// Disk is the project's folder, for what git ignores, such as a virtual environment. It may be nil.
	Disk fs.FS
	// Installed reports whether a program is on PATH, or at a path that may start with a variable
	// such as $HOME. If it is nil, every program is.
	Installed func(program string) bool
	// HasPackage reports whether the system's package manager has installed a package. If it is nil, none is known.
	HasPackage func(name string) bool
	// ReadInstalled returns a file that is given from the real folder of a program, or "". It may be nil.
	ReadInstalled func(program, name string) string
	// Glob returns the machine's paths that match a pattern, which may start with a variable. It may be nil.
	Glob func(pattern string) []string
	// Declared are the checks that the project's own files name.
	Declared declared.Checks
}

// Root returns the top folder of the project.
func (p Project) Root() Folder {
	t := &tree{
		Project: p, asksWhatChanged: sync.OnceValue(p.Declared.AskWhatChanged),
		byFolder: map[string][]*declared.Check{}, setups: map[string][]*declared.Check{},
		installations: map[string]string{},
	}
	for _, c := range p.Declared.List {
		t.byFolder[c.Dir] = append(t.byFolder[c.Dir], c)
		if c.Role == declared.RoleInstall && c.Tool != nil && c.CanRun() {
			t.setups[c.Tool[0]] = append(t.setups[c.Tool[0]], c)
		}
	}
	return Folder{tree: t, Dir: "."}
}

// A tree is a project under detection. It keeps the first failure to read a
// file, so that detectors need not pass errors along.
type tree struct {
	Project
	err             error
	asksWhatChanged func() bool
	// byFolder holds the outermost commands, and setups those of them that install, by program.
	byFolder, setups map[string][]*declared.Check
	// commands holds the innermost commands that can run, by folder, once it has been asked for.
	commands map[string][]*declared.Check
	// installations holds what [Folder.Installation] has found, by language and job.
	installations map[string]string
}

// A Folder is what a detector examines. Its methods take and give paths
// relative to it, which may start with "../".
type Folder struct {
	tree *tree
	// Dir is relative to the root, and "." for the root itself.
	Dir string
	// Marker is the first of the stack's markers that it has.
	Marker string
}

// Err returns the first failure to read a file, in any folder of the project.
func (f Folder) Err() error { return f.tree.err }

// HasCI reports whether CI checks each change. A linter or formatter that it does not run is then no gate.
func (f Folder) HasCI() bool { return f.tree.Declared.HasCI }

// Installed reports whether this machine has a program.
func (f Folder) Installed(program string) bool {
	return f.tree.Installed == nil || f.tree.Installed(program)
}

// IsRunByCI reports whether the project's own files run a command that starts with
// these words, in the folder or above it. They may do so in a way that no stack can claim.
func (f Folder) IsRunByCI(tool ...string) bool {
	runs := func(c *declared.Check) bool { return c.Runs(tool...) }
	for dir, last := f.Dir, ""; dir != last; dir, last = path.Dir(dir), dir {
		if slices.ContainsFunc(f.tree.byFolder[dir], runs) {
			return true
		}
	}
	return false
}

// Setups returns the outermost commands of the whole project that install with a program such as pyenv.
func (f Folder) Setups(program string) []*declared.Check { return f.tree.setups[program] }

// AllowsEdits reports whether the project's own files let a build rewrite a tracked file.
func (f Folder) AllowsEdits() bool { return !f.tree.asksWhatChanged() }

// RunsWithoutPackages reports whether a command is a hook with a package of its own from npm, which CI runs
// without installing the project's.
func (f Folder) RunsWithoutPackages(c *declared.Check) bool {
	if !c.InHook || c.Fetch.Manager != "npm" || c.Advisory || c.MayInherit || !f.HasCI() {
		return false
	}
	return !slices.ContainsFunc(f.Outermost(), func(step *declared.Check) bool {
		return step.Job == c.Job && (step.Runs("npm") || step.Runs("yarn") || step.Runs("pnpm") || step.Runs("bun"))
	})
}

// Outermost returns the outermost commands of the whole project, also those that cannot run here.
func (f Folder) Outermost() []*declared.Check { return f.tree.Declared.List }

// Declared returns the commands of the project's own files that start with
// these words, and run in the folder or below it.
func (f Folder) Declared(tool ...string) []*declared.Check {
	var checks []*declared.Check
	for c := range f.tree.Declared.All() {
		if c.Is(tool...) && glob.Within(f.Dir, c.Dir) {
			checks = append(checks, c)
		}
	}
	return checks
}

// Commands returns the innermost commands of the project's own files that can run, those
// within scripts too, if they run in the folder or below it.
func (f Folder) Commands() []*declared.Check {
	if f.tree.commands == nil {
		f.tree.commands = map[string][]*declared.Check{}
		for c := range f.tree.Declared.All() {
			if c.Calls != nil {
				continue
			}
			for _, leaf := range c.Leaves() {
				for dir, last := leaf.Dir, ""; dir != last; dir, last = path.Dir(dir), dir {
					f.tree.commands[dir] = append(f.tree.commands[dir], leaf)
				}
			}
		}
	}
	return f.tree.commands[f.Dir]
}

// Reader returns a reader of the project's task files, which says what any command would run.
func (f Folder) Reader() *declared.Reader {
	return declared.NewReader(declared.Tree{Files: f.tree.Files, Read: f.tree.Read})
}

// AllFiles returns the sorted paths of the whole project.
func (f Folder) AllFiles() []string { return f.tree.Files }

// Rel returns a clean path from the root as one from the folder, if it is the folder or lies below it.
func (f Folder) Rel(name string) (string, bool) {
	if name == f.Dir {
		return ".", true
	}
	return strings.CutPrefix(name, f.Prefix())
}

// Prefix is what the paths of the folder's files start with.
func (f Folder) Prefix() string {
	if f.Dir == "." {
		return ""
	}
	return f.Dir + "/"
}

// Path returns a name relative to the root.
func (f Folder) Path(name string) string {
	if f.Dir != "." && name != "" && name[len(name)-1] != '.' && !strings.Contains(name, "/") { // already clean
		return f.Dir + "/" + name
	}
	return path.Join(f.Dir, name)
}

// Sub returns another folder.
func (f Folder) Sub(dir string) Folder {
	return Folder{tree: f.tree, Dir: f.Path(dir)}
}

// Has reports whether the tree has any of these files.
func (f Folder) Has(names ...string) bool {
	return f.First(names...) != ""
}

// Exists reports whether the tree has a file, or a folder with some file, of this name.
func (f Folder) Exists(name string) bool {
	return f.Has(name) || f.Sub(name).Holds(func(string) bool { return true })
}

// First returns the first of these files that the tree has, or "".
func (f Folder) First(names ...string) string {
	for _, name := range names {
		if _, found := slices.BinarySearch(f.tree.Files, f.Path(name)); found {
			return name
		}
	}
	return ""
}

// Nearest is like First, and goes on to the folders above, as a tool does that seeks its settings.
func (f Folder) Nearest(names ...string) string {
	for up := "."; ; up = path.Join(up, "..") {
		if name := f.Sub(up).First(names...); name != "" {
			return path.Join(up, name)
		}
		if f.Path(up) == "." {
			return ""
		}
	}
}

// Read returns a file's text with no byte order mark and no CR, or "" if there is no such file.
func (f Folder) Read(name string) string {
	if !f.Has(name) {
		return ""
	}
	text, err := f.tree.Read(f.Path(name))
	if err != nil && f.tree.err == nil {
		f.tree.err = fmt.Errorf("read %s to choose a preset: %w", f.Path(name), err)
	}
	return string(textfile.Plain(text))
}

// Files yields every file below the folder, in order.
func (f Folder) Files() iter.Seq[string] {
	return func(yield func(string) bool) {
		prefix := f.Prefix()
		start, _ := slices.BinarySearch(f.tree.Files, prefix)
		for _, file := range f.tree.Files[start:] {
			if name, below := strings.CutPrefix(file, prefix); !below || !yield(name) {
				return
			}
		}
	}
}

// Holds reports whether some file below the folder is one that is wanted.
func (f Folder) Holds(wanted func(name string) bool) bool {
	for name := range f.Files() {
		if wanted(name) {
			return true
		}
	}
	return false
}

// OnDisk describes a file or folder that git may ignore, or returns nil.
func (f Folder) OnDisk(name string) fs.FileInfo {
	if f.tree.Disk == nil {
		return nil
	}
	info, _ := fs.Stat(f.tree.Disk, f.Path(name))
	return info
}
