package kit

import (
	"fmt"
	"maps"
	"path"

	"example.com/verify/internal/glob"
	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
)

// CheckOf returns the stage that covers a command of the project's. It runs
// command in dir, which is given from the build's folder.
func CheckOf(c *declared.Check, dir string, command []string) Check {
	return Check{Dir: dir, Command: command, Env: maps.Clone(c.Env), Source: c.Source, Advisory: c.Advisory}
}

// Reach returns the folder that a command means by a path, as one from f, if it is f or lies below it.
func (f Folder) Reach(c *declared.Check, name string) (string, bool) {
	dir := path.Join(c.Dir, name)
	if path.IsAbs(name) || glob.Within("..", dir) {
		return "", false
	}
	return f.Rel(dir)
}

// Skip notes that a command of the project's cannot run here. It returns true, for Claim to pass on.
func (b *Build) Skip(c *declared.Check, format string, args ...any) bool {
	b.NotChecked = append(b.NotChecked, result.NotChecked{
		Command: c.String(), Source: fmt.Sprintf("%s:%d", c.Source.Path, c.Source.Line), Reason: fmt.Sprintf(format, args...),
	})
	return true
}
