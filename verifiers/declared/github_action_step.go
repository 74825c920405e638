package declared

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// An actionStep is one use of an action that runs a linter.
type actionStep struct {
	job   *githubJob
	scope scope
	// release is the action's tag less its v, or else its branch or commit.
	release string
	// inputs holds those that the step gives, by their names in lower case.
	inputs map[string]string
}

func (a actionStep) with(input, fallback string) string { return cmp.Or(a.inputs[input], fallback) }

// words returns an input as further text of a line for the shell.
func (a actionStep) words(input, fallback string) string {
	return " " + strings.Join(strings.Fields(a.with(input, fallback)), " ")
}

// options returns an option for each input that is given. The table has words like build-tags=-tags.
func (a actionStep) options(table string) string {
	var line strings.Builder
	for word := range strings.FieldsSeq(table) {
		input, name, _ := strings.Cut(word, "=")
		line.WriteString(option(name, a.with(input, "")))
	}
	return line.String()
}

// run returns the checks of a line for the shell, whose program comes from some packages.
func (a actionStep) run(line string, fetch Packages) []*Check {
	checks := a.job.script(a.scope, line)
	for _, c := range checks {
		if fetch.Manager != "" {
			c.Fetch = fetch
		}
	}
	return checks
}

// runOnFiles returns a check that is given some files of the repository, or nil if it takes none.
func (a actionStep) runOnFiles(argv []string, role Role, takes func(name string) bool) []*Check {
	c := a.scope.check(argv, "")
	c.Tool, c.Role = c.Argv, role
	c.Files, c.filter = a.job.globs(takes), fmt.Sprint(a.inputs)
	if c.Files == nil || a.job.checkout != "" || a.scope.dir != "." {
		return nil
	}
	return []*Check{c}
}

func (a actionStep) isTrue(input string) bool { return strings.EqualFold(a.with(input, ""), "true") }

// flag returns an option that has no value, if an input is true.
func (a actionStep) flag(name, input string) string {
	if !a.isTrue(input) {
		return ""
	}
	return " " + name
}

// followsBranch reports whether the step takes whatever release is the newest.
func (a actionStep) followsBranch() bool { return isAmong("main master latest", a.release) }

// bundled returns the version of the tool that comes with the action's release, or "". The table has words like
// 19=0.17.2. If it lacks a release such as 19.1.0, then 19.1 or else 19 stands for that.
func (a actionStep) bundled(table string) string {
	for release := a.release; ; {
		for word := range strings.FieldsSeq(table) {
			if version, found := strings.CutPrefix(word, release+"="); found {
				return version
			}
		}
		dot := strings.LastIndex(release, ".")
		if dot < 0 {
			return ""
		}
		release = release[:dot]
	}
}

func npmPackage(name, version string) Packages {
	return Packages{Manager: "npm", Names: []string{name + "@" + version}}
}

// quoted returns words as further arguments of a line for the shell.
func quoted(words []string) string {
	return strings.TrimPrefix(ShellLine(append([]string{"x"}, words...)), "x")
}

// splitTrimmed splits a list, and drops its empty items.
func splitTrimmed(list, separator string) []string {
	var items []string
	for item := range strings.SplitSeq(list, separator) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// expanded returns the arguments that a shell makes of a variable without quotes around it.
// It splits the text and expands globs, but takes braces and quotes as they are.
func expanded(text string) string {
	isSpecial := func(r rune) bool { return needsQuotes(r) && !strings.ContainsRune("*?[]", r) }
	var line strings.Builder
	for word := range strings.FieldsSeq(text) {
		if strings.ContainsFunc(word, isSpecial) {
			line.WriteString(quoted([]string{word}))
		} else {
			line.WriteString(" " + word)
		}
	}
	return line.String()
}

// withGlobstar has ** in a line match folders at any depth.
func withGlobstar(line string) string {
	if !strings.Contains(line, "**") {
		return line
	}
	return "shopt -s globstar; " + line
}

// runnerWords splits arguments as GitHub's runner and toolkit do, where double quotes group and nothing is expanded.
// It reports false for a text with another sort of quoting.
func runnerWords(text string) ([]string, bool) {
	words := regexp.MustCompile(`(?:"[^"]*"|[^\s"])+`).FindAllString(text, -1)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, `"`, "")
	}
	return words, !strings.ContainsAny(text, `'\`) && strings.Count(text, `"`)%2 == 0
}

func option(name, value string) string {
	if value == "" {
		return ""
	}
	return " " + ShellLine([]string{name, value})
}

// pinned returns a Python package, at a version or in a range if one is given.
func pinned(name, version string) Packages {
	if version = strings.TrimPrefix(version, "v"); version != "" && !strings.ContainsAny(version[:1], "=<>~") {
		version = "==" + version
	}
	return Packages{Manager: "pip", Names: []string{name + strings.ReplaceAll(version, " ", "")}}
}
