package kit

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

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
	dir := c.Resolve(name)
	if path.IsAbs(dir) || strings.HasPrefix(dir, "<") || glob.Within("..", dir) {
		return "", false
	}
	return f.Rel(dir)
}

// Skip notes that a command of the project's cannot run here. It returns true, for Claim to pass on.
func (b *Build) Skip(c *declared.Check, format string, args ...any) bool {
	b.skipped = append(b.skipped, c)
	b.Note(c, format, args...)
	return true
}

// Skipped reports whether a command was given to Skip.
func (b *Build) Skipped(c *declared.Check) bool { return slices.Contains(b.skipped, c) }

// Defer notes that a command needs files where its job would have them, and no stage of the build does.
// Its job then runs as written, in a checkout of its own. Defer returns true, for Claim to pass on.
func (b *Build) Defer(c *declared.Check) bool {
	b.deferred = append(b.deferred, c)
	return true
}

// Deferred reports whether a command, or the one call that a script counts as, was given to Defer.
func (b *Build) Deferred(c *declared.Check) bool {
	return slices.Contains(b.deferred, c) || b.deferred != nil && slices.Contains(b.deferred, c.Leaves()[0])
}

// Note names a command that runs here, but not wholly as it does in CI.
func (b *Build) Note(c *declared.Check, format string, args ...any) {
	b.NotChecked = append(b.NotChecked, result.NotChecked{
		Command: c.String(), Source: Place(c.Source), Reason: fmt.Sprintf(format, args...),
	})
}

// Place returns a file, and its line if that is known, as in "Makefile:12".
func Place(at result.Location) string {
	if at.Line == 0 {
		return at.Path
	}
	return fmt.Sprintf("%s:%d", at.Path, at.Line)
}

// ClaimingScripts extends claim to the shell scripts that run one of some tools, for a
// tool that cannot run as written, since the stack must fetch for it or choose its folders.
// A script that only passes on the output of one call, or tries it again, counts as that call.
// Any other is deferred, or named as not checked.
func (b *Build) ClaimingScripts(f Folder, tools string, claim func(*declared.Check) bool) func(*declared.Check) bool {
	return func(c *declared.Check) bool {
		if c.Argv != nil {
			return claim(c)
		}
		leaves := c.Leaves()
		i := slices.IndexFunc(leaves, func(leaf *declared.Check) bool {
			return len(leaf.Tool) > 0 && IsAmong(tools, leaf.Tool[0])
		})
		if _, inside := f.Rel(c.Dir); i < 0 || !inside {
			return false
		}
		return i == 0 && isOneCall(c, leaves) && claim(leaves[0]) || b.DefersScripts && b.Defer(c) ||
			b.Skip(c, "it runs %s in a way that only a shell can follow", leaves[i].Tool[0])
	}
}

func isOneCall(script *declared.Check, leaves []*declared.Check) bool {
	call := leaves[0]
	lastLine := script.Script[strings.LastIndex(script.Script, "\n")+1:] // Those before it set variables.
	return call.Obstacle == "" && strings.HasPrefix(lastLine, call.Argv[0]+" ") &&
		!strings.ContainsAny(strings.Join(call.Argv, ""), "$`") &&
		!slices.ContainsFunc(leaves, func(leaf *declared.Check) bool {
			return leaf.Role.IsCheck() && !slices.Equal(leaf.Argv, call.Argv)
		})
}
