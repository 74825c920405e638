package declared

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"example.com/verify/internal/show"
)

// maxRows is GitHub's own limit on a matrix.
const maxRows = 256

// A jobRun is one row of a job's matrix, or one environment of tox.
type jobRun struct {
	// values are those of the row, each as "os=windows-latest".
	values []string
	checks []*Check
}

// oneRow keeps the commands of the first row, and those of later rows that run other programs, run elsewhere or
// take another share of the work. Any other command that differs only in its arguments is named as left out, and
// so are the rows that repeat commands.
func oneRow(s scope, owner string, rows []jobRun) []*Check {
	if len(rows) == 1 {
		return rows[0].checks
	}
	m := rowMerger{first: rows[0], commands: map[string]*Check{}, firstRows: map[string]int{}}
	var repeats []jobRun
	var shared []string // the values of the later rows that run
	for i, row := range rows {
		isRepeat := func(c *Check) bool { return c.Role.IsCheck() && m.commands[c.signature()] != nil }
		hasNew := func(c *Check) bool { return c.Role.IsCheck() && !isRepeat(c) }
		isShare := i > 0 && row.sharesWorkWith(m.first) && slices.ContainsFunc(row.checks, hasNew)
		if isShare {
			shared = append(shared, row.values...)
		} else if slices.ContainsFunc(row.checks, isRepeat) {
			repeats = append(repeats, row)
		}
		m.add(i, row, isShare)
	}
	if repeats != nil && slices.ContainsFunc(m.kept, isRunnableCheck) {
		return append(m.kept, nameRows(s, owner, jobRun{values: slices.Concat(m.first.values, shared)}, repeats))
	}
	return m.kept
}

// A rowMerger gathers the commands of a matrix, row by row.
type rowMerger struct {
	first jobRun
	kept  []*Check
	// commands holds those that are kept by their signatures, and firstRows the row that first ran each kind.
	commands  map[string]*Check
	firstRows map[string]int
}

func (m *rowMerger) add(i int, row jobRun, isShare bool) {
	addsChecks := isShare || slices.ContainsFunc(row.checks, func(c *Check) bool {
		_, isKnown := m.firstRows[c.kind()]
		return isRunnableCheck(c) && !isKnown
	})
	// Its version of the language is a choice for the first row's commands only if it installs the same.
	addsVersion := addsChecks || row.installs() == m.first.installs()
	buildsOtherwise := false // What follows would then meet the first row's build in place of its own.
	for _, c := range row.checks {
		same := m.commands[c.signature()]
		switch first, isKnown := m.firstRows[c.kind()]; {
		case i > 0 && same != nil:
			buildsOtherwise = buildsOtherwise || c.Role == RoleBuild && !maps.Equal(c.Env, same.Env)
			continue
		case i > 0 && !c.Role.IsCheck() && !addsChecks && (!addsVersion || !c.choosesVersion()):
			continue
		case isKnown && first != i && c.Role.IsCheck() && !isShare, buildsOtherwise && c.Role == RoleTest:
			c.block("it belongs to another row of the matrix")
		case c.Obstacle == "":
			m.firstRows[c.kind()] = i
		}
		m.commands[c.signature()], m.kept = c, append(m.kept, c)
	}
}

// sharesWorkWith reports whether two rows differ only in which part of the project, or of its checks, they take.
func (row jobRun) sharesWorkWith(other jobRun) bool {
	const parts = `shard shards split part chunk group suite package pkg crate module project workspace app service
		dir directory folder path task cmd command check script action goal recipe`
	takesOtherPart := false
	for _, value := range row.values {
		axis, _, isAxis := strings.Cut(value, "=")
		switch words := splitName(axis); {
		case slices.Contains(other.values, value), axis == "name":
		case isAxis && hasAny(words, parts) && !hasAny(words, "manager version os"):
			takesOtherPart = true
		default:
			return false
		}
	}
	return takesOtherPart && row.installs() == other.installs()
}

// choosesVersion reports whether a command stands for an action that sets up a language.
func (c *Check) choosesVersion() bool {
	return c.Tool != nil && isAmong("pyenv sdk goenv nvm", c.Tool[0])
}

// installs returns the row's commands that install some version of a library, less its version of the language.
func (row jobRun) installs() string {
	var text, version string
	for _, c := range (&Check{Calls: row.checks}).Leaves() {
		if c.choosesVersion() {
			version = c.Tool[len(c.Tool)-1]
		} else if c.Role == RoleInstall && strings.ContainsAny(c.String(), "=<") {
			text += c.String() + "\n"
		}
	}
	return strings.ReplaceAll(text, version, "")
}

func isRunnableCheck(c *Check) bool { return c.Role.IsCheck() && c.Obstacle == "" }

// nameRows returns one entry for the rows that run the same commands as another, with other values.
func nameRows(s scope, owner string, first jobRun, repeats []jobRun) *Check {
	const languages = "python py node go java jdk ruby php rust toolchain version"
	var values []string
	for _, row := range repeats {
		for _, value := range row.values {
			if !slices.Contains(first.values, value) {
				values = append(values, s.relative(value))
			}
		}
	}
	how := "and not with "
	for _, value := range first.values { // No stage picks a version by the first row.
		name, version, _ := strings.Cut(value, "=")
		isOther := func(other string) bool { return strings.HasPrefix(other, name+"=") }
		isVersion := version != "" && unicode.IsDigit(rune(version[0]))
		if isVersion && hasAny(splitName(name), languages) && slices.ContainsFunc(values, isOther) {
			values, how = append(values, value), "with this machine's tools; CI runs them with each of "
		}
	}
	slices.Sort(values)
	const maxValuesBytes = 200
	differences := show.Clip(joinByAxis(slices.Compact(values)), maxValuesBytes)
	what := show.Count(len(repeats), "more run") + " of " + owner
	return s.jobNote(what, "its commands run once here, "+how+cmp.Or(differences, "each row's values"))
}

// joinByAxis lists some sorted values of a matrix, and names each axis once, as in "node=18|22, os=macos".
func joinByAxis(values []string) string {
	var parts []string
	last := ""
	for _, value := range values {
		if axis, rest, isAxis := strings.Cut(value, "="); isAxis && axis == last {
			parts[len(parts)-1] += "|" + rest
		} else {
			parts, last = append(parts, value), axis
		}
	}
	return strings.Join(parts, ", ")
}

// block gives a command an obstacle, and forgets what it calls.
func (c *Check) block(obstacle string) {
	c.Obstacle, c.Calls, c.unread = cmp.Or(c.Obstacle, obstacle), nil, false
}

// kind is the same for commands that run the same programs in the same place.
func (c *Check) kind() string {
	return c.describe(func(leaf *Check) string {
		if leaf.Tool == nil { // Each row may spell one script in its own way.
			return fmt.Sprint(leaf.Source)
		}
		return string(leaf.Role) + " " + path.Base(leaf.Tool[0])
	})
}

// signature is the same for commands that check the same.
func (c *Check) signature() string {
	return c.Script + c.describe(func(leaf *Check) string {
		isTarget := func(arg string) bool {
			return leaf.Role == RoleTypes && hasAny([]string{arg}, "--python-version --pythonversion") &&
				strings.Contains(arg, "=")
		}
		return leaf.Script + ShellLine(slices.DeleteFunc(slices.Clone(leaf.Tool), isTarget))
	})
}

func (c *Check) describe(describe func(leaf *Check) string) string {
	var lines []string
	for _, leaf := range c.Leaves() {
		if leaf.Role.IsCheck() || !c.Role.IsCheck() {
			lines = append(lines, leaf.Dir+" "+describe(leaf))
		}
	}
	return strings.Join(lines, "\n")
}
