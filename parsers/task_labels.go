package parsers

import (
	"slices"
	"strings"

	"example.com/verify/parsers/internal/kit"
)

// maxLabel is the length of the longest prefix that may name a task.
const maxLabel = 200

var (
	// turboStart matches what Turborepo says before a task's output.
	turboStart = kit.LazyRegexp(`^cache (?:miss|hit|bypass)\b.* [0-9a-f]{16}$`)
	// nxHeading matches the line before a task's output in Nx, and in Lerna, which leaves out "nx run".
	nxHeading = kit.LazyRegexp(`^(?:::group::\S+ +)?> (nx run )?([^\s:]+):\S`)
	// concurrentlyCommand matches a script that runs concurrently, as a package manager echoes it.
	concurrentlyCommand = kit.LazyRegexp(`^[>$] (?:.*[ /])?conc(?:urrently)? `)
)

// cutLabel splits a line after what may be a task's prefix. The label is "" if there is none.
//
//	@shop/till:test:      Turborepo
//	packages/till test:   pnpm, which puts a $ for the colon on a task's first line
//	@shop/till test:      Bun
//	@shop/till:           Lerna, and Nx's stream style
//	[@shop/till]:         Yarn
//	[0]                   concurrently
func cutLabel(text string) (label, rest string) {
	if text == "" || text[0] == ' ' {
		return "", ""
	}
	head := text[:min(len(text), maxLabel)]
	if text[0] == '[' {
		end := strings.IndexByte(head, ']') + 1
		if end > 0 && strings.HasPrefix(text[end:], ":") {
			end++
		}
		if end == 0 || end < len(text) && text[end] != ' ' {
			return "", ""
		}
		return text[:end], strings.TrimPrefix(text[end:], " ")
	}
	end := -1
	for range 2 {
		space := strings.IndexByte(head[end+1:], ' ')
		if end += 1 + space; space < 0 {
			end = len(head)
		}
		if last := text[end-1]; last == ':' || last == '$' {
			return text[:end], strings.TrimPrefix(text[end:], " ")
		} else if space < 0 {
			break
		}
	}
	return "", ""
}

// A labelReader tells the labels of tasks from the words that start other lines.
type labelReader struct {
	project *kit.Locator
	members workspace
	// nested means that the log is itself the output of a task.
	nested bool
	// concurrently holds the words of the last command that ran that tool.
	concurrently []string
	// previous is the last line that had no label.
	previous string
}

// noteCommand looks for concurrently, which prints nothing of its own when a task starts.
func (r *labelReader) noteCommand(text string) {
	if kit.HasAnyPrefix(text, "> ", "$ ") && strings.Contains(text, "conc") && concurrentlyCommand().MatchString(text) {
		r.concurrently = strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(` ,="'`, c) })
	}
}

// opens reports whether a line proves its label to be a task's, and gives the member if it names one.
// A runner may print no line to open a task, and none does on stderr: there the proof is a member's name.
func (r *labelReader) opens(label, rest string) (called string, ok bool) {
	name := label[:len(label)-1]
	if inner, bracketed := strings.CutPrefix(name, "["); bracketed {
		if called, isYarn := strings.CutSuffix(inner, "]"); isYarn {
			return called, rest == "Process started" || r.members.hasMembers() && r.members.has(called)
		}
		inner = strings.TrimSpace(inner)
		isIndex := inner != "" && strings.Trim(inner, "0123456789") == ""
		isListed := slices.Contains(r.concurrently, inner) || r.concurrently != nil && isIndex
		return "", isListed || matchBanner(rest) != nil
	}
	if called, script, twoWords := strings.Cut(name, " "); twoWords {
		if strings.HasSuffix(label, "$") {
			_, ok = packageFolder(r.project, called) // not a shell's prompt, nor the script of a dependency
			return called, ok
		}
		return called, r.members.runs(called, script) ||
			r.members.hasMembers() && folderRuns(r.project, called, script)
	}
	called, script, hasScript := strings.Cut(name, ":")
	if isTurboStart(rest) && !hasScript {
		return "", true // a project of one package
	}
	return called, isTurboStart(rest) || matchBanner(rest) != nil || r.isStreamed(label) ||
		hasScript && r.members.runs(called, script)
}

// isStreamed reports whether a label is the bare name of a member, as Nx and Lerna put it.
func (r *labelReader) isStreamed(label string) bool {
	name, ok := strings.CutSuffix(label, ":")
	return ok && !r.nested && r.members.usesNx() && r.members.has(name)
}

// heading reports whether a line ends a block of one task's output, and gives the member whose block it starts.
func (r *labelReader) heading(text string) (called string, ok bool) {
	previous := r.previous
	r.previous = text
	switch {
	case kit.HasAnyPrefix(text, "> ", "::group::") && !r.nested:
		m := nxHeading().FindStringSubmatch(text)
		if m != nil && (m[1] != "" || r.isStreamed(m[2]+":")) {
			return m[2], true
		}
	case isTurboStart(text) && !r.nested: // on GitHub, Turborepo names the task on the line before
		called, _, _ = strings.Cut(strings.TrimPrefix(previous, "::group::"), ":")
		return called, true
	case kit.HasAnyPrefix(text, " NX   ", " Lerna (powered by Nx)   "):
		return "", kit.HasAnyPrefix(kit.LastPart(text, "   "), "Successfully ran ", "Running target", "Ran target")
	}
	return "", strings.HasPrefix(text, " Tasks:    ")
}

func isTurboStart(text string) bool {
	return strings.HasPrefix(text, "cache ") && turboStart().MatchString(text)
}
