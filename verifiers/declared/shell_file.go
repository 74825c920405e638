package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// shellScript reads "sh -c TEXT", and a script of the project's.
func (r *Reader) shellScript(s scope, c *Check, tool []string) bool {
	isShell := isAmong("sh bash dash", tool[0])
	if isShell && len(tool) > 1 {
		count, hasCommand := countShellOptions(tool[1:])
		if count > 0 {
			s.options = shellOptions{}.with(tool[1 : 1+count]...)
		}
		if tool = tool[min(1+count, len(tool)-1):]; hasCommand {
			s.depth++
			c.Calls, c.Partial = r.script(s, tool[0], tool[1:]...), len(tool) > 1
			return true
		}
	}
	name := s.resolve(tool[0])
	if !isShell && !strings.Contains(tool[0], "/") || !r.has(name) ||
		!isAmong(". .sh .bash", cmp.Or(path.Ext(name), ".")) {
		return false
	}
	text := r.text(name)
	first, _, _ := strings.Cut(text, "\n")
	namesShell := strings.HasPrefix(first, "#!") && strings.Contains(first, "sh")
	if !isShell && !strings.HasSuffix(name, "sh") && !namesShell {
		return false
	}
	if !isShell && !strings.HasPrefix(first, "#!") && len(c.Argv) == len(tool) {
		c.Argv = append([]string{"bash"}, c.Argv...) // CI's bash reads such a file itself.
	}
	if slices.Contains(s.openScripts, name) { // It is another of that name, in a folder that only a shell knows.
		return false
	}
	inner := s.inScript(name)
	if !isShell {
		inner.options = inner.options.with(strings.Fields(first)...)
	}
	calls := r.script(inner, text, append([]string{path.Join(rootMark, name)}, tool[1:]...)...)
	stopsAtError := all(calls, func(call *Check) bool { return call.options.errexit })
	if (stopsAtError || len(calls) == 1) && (runsOnlyApart(calls) || !slices.ContainsFunc(calls, needsItsScript)) {
		c.Calls = calls
	} else {
		c.parts = calls
	}
	if calls == nil && inner.hint.IsCheck() {
		c.Role = inner.hint
	}
	return true
}

// inScript returns the scope of a script file that a command of this scope runs.
func (s scope) inScript(name string) scope {
	s.openScripts = append(slices.Clip(s.openScripts), name)
	return s.task(path.Base(name), name, 1)
}

// runsOnlyApart reports whether the statements of a script can each run, though the whole cannot, as when it installs.
func runsOnlyApart(calls []*Check) bool {
	cannotRun := func(c *Check) bool {
		return slices.ContainsFunc(c.Leaves(), (*Check).IsUnknown) || c.Argv == nil && c.Partial
	}
	return !(&Check{Calls: calls}).RunsAsWritten() && !slices.ContainsFunc(calls, cannotRun)
}

// needsItsScript reports whether a statement may not work apart from the script that holds it.
// One command with a glob does.
func needsItsScript(c *Check) bool {
	return c.Argv == nil && (len(c.parts) != 1 || c.Partial || strings.ContainsAny(c.Script, "|;&(>"))
}
