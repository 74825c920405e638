package declared

import (
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

// IsCIFile reports whether a path from the top of a repository is where CI starts.
func IsCIFile(name string) bool {
	return name == gitlabFile || isAmong(workflowFolders, path.Dir(name))
}

// WithRepository adds the checks of the repository in which the project is a folder. Those that run
// in the folder are made the project's own, those that run above it are named, and the rest are left alone.
func (c Checks) WithRepository(repository Checks, folder string) Checks {
	m := mover{folder}
	list := m.moveAll(repository.List)
	problems := slices.Clone(repository.Problems)
	for i := range problems {
		problems[i].Location = m.place(problems[i].Location)
	}
	return Checks{
		List:     append(list, c.List...),
		HasCI:    c.HasCI || repository.HasCI && slices.ContainsFunc(list, isRunnableCheck),
		Problems: append(problems, c.Problems...),
	}
}

// A mover rewrites the checks of a repository as they are seen from one of its folders.
type mover struct{ folder string }

func (m mover) moveAll(checks []*Check) []*Check {
	var moved []*Check
	for _, c := range checks {
		switch {
		case m.holds(c):
			m.move(c)
			moved = append(moved, c)
		case c.Calls != nil && slices.ContainsFunc(c.Leaves(), m.holds):
			moved = append(moved, m.moveAll(c.Calls)...)
		case glob.Within(c.Dir, m.folder) && c.Role.IsCheck():
			c.block("it runs above the project's folder")
			c.Dir, c.Source, c.parts = ".", m.place(c.Source), nil
			moved = append(moved, c)
		}
	}
	return moved
}

func (m mover) holds(c *Check) bool { return glob.Within(m.folder, c.Dir) }

func (m mover) move(c *Check) {
	leavesFolder := func(word string) bool {
		word = word[strings.LastIndex(word, "=")+1:]
		return !glob.Within(m.folder, path.Join(c.Dir, word))
	}
	if !m.holds(c) || slices.ContainsFunc(strings.Fields(c.String()), leavesFolder) {
		c.block("it needs files from above the project's folder")
	}
	c.Dir, c.Source = m.relative(c.Dir), m.place(c.Source)
	for _, inner := range c.Inner() {
		m.move(inner)
	}
}

func (m mover) place(at result.Location) result.Location {
	at.Path = m.relative(at.Path)
	return at
}

func (m mover) relative(name string) string { return Relative(m.folder, name) }

// Relative returns the way from a folder to a name. Both are clean, and given from the same folder.
func Relative(dir, name string) string {
	up := "."
	for ; dir != "." && name != dir && !strings.HasPrefix(name, dir+"/"); dir = path.Dir(dir) {
		up = path.Join(up, "..")
	}
	if dir != "." {
		name = strings.TrimPrefix(name, dir)
	}
	return path.Join(up, name)
}
