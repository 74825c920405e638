package python

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// chooseInterpreter returns the lines of install.sh that look for a Python of a version that the project uses:
// the one that it pins, then those that CI tests, then the nearest below those, and then any that it allows.
func (b *build) chooseInterpreter() []string {
	var lines []string
	all, allowed := b.versions(), b.allowedVersions()
	if tested := b.versionsOfCI(); tested != nil {
		at := len(all) - min(1, len(allowed))
		for _, minor := range []int{slices.Min(tested) - 2, slices.Min(tested) - 1} {
			if minor > oldestInUse && (allowed == nil || slices.Contains(allowed, minor)) {
				all = slices.Insert(all, at, []int{minor})
			}
		}
	}
	for _, minors := range all {
		lines = append(lines, "prefer "+strings.Join(spell(minors), " "))
	}
	return lines
}

// nameOtherVersion says so if this machine has none of the versions with which CI runs the tests.
func (b *build) nameOtherVersion() {
	versions := spell(b.versionsOfCI())
	isHere := func(version string) bool {
		return b.Installed("python"+version) || b.OnDisk(b.Environment+"/lib/python"+version) != nil
	}
	i := slices.IndexFunc(b.commands, func(c *declared.Check) bool { return c.Role == declared.RoleTest })
	if i >= 0 && versions != nil && !slices.ContainsFunc(versions, isHere) {
		b.result.Note(b.commands[i], "CI runs it with Python %s, which is not on PATH; another version may differ",
			strings.Join(versions, " or "))
	}
}

var (
	versionOfPipfile = kit.LazyRegexp(`(?m)^python_version *= *"(.*)"`)
	versionBound     = kit.LazyRegexp(`([<>=~^!]*) *3\.(\d+)(\.\d+)?`)
)

func (b *build) versions() [][]int {
	pin := b.Read(b.Nearest(".python-version")) + " " + strings.TrimPrefix(b.Read("runtime.txt"), "python-")
	if match := versionOfPipfile().FindStringSubmatch(b.Read("Pipfile")); match != nil {
		pin += " " + match[1]
	}
	all := [][]int{minorVersions(pin), b.versionsOfCI(), b.allowedVersions()}
	return slices.DeleteFunc(all, func(minors []int) bool { return len(minors) == 0 })
}

// versionsForTools returns the versions that can read all of the project's code, or nil if any in use can.
func (b *build) versionsForTools() []string {
	all := b.versions()
	if len(all) == 0 || slices.Min(slices.Concat(all...)) <= oldestInUse {
		return nil
	}
	return anyOf(versionsFrom(slices.Min(slices.Concat(all...))))
}

// versionsForTool returns the versions on which CI would run a tool that is installed apart, and then any that will do.
// A hook that no job runs gets the newest, as on pre-commit.ci, since some files may have syntax that only that reads.
func (b *build) versionsForTool(c *declared.Check) []string {
	if c.Job == declared.PreCommitFile {
		tested := slices.DeleteFunc(b.versionsOfCI(), func(minor int) bool { return minor <= oldestInUse })
		return append(spell(tested), b.versionsForTools()...)
	}
	return append(anyOf(b.versionsOfJob(c.Job)), b.versionsForTools()...)
}

// anyOf returns some versions as one choice of [kit.FetchTool]'s, or nil if there is none.
func anyOf(minors []int) []string {
	if len(minors) == 0 {
		return nil
	}
	return []string{strings.Join(spell(minors), ",")}
}

// oldestInUse is the minor version that every machine is taken to have at least.
const oldestInUse = 9

// versionsFrom returns a version and the next few.
func versionsFrom(lowest int) []int {
	return []int{lowest, lowest + 1, lowest + 2, lowest + 3, lowest + 4, lowest + 5, lowest + 6}
}

func spell(minors []int) []string {
	var versions []string
	for _, minor := range minors {
		versions = append(versions, fmt.Sprintf("3.%d", minor))
	}
	return versions
}

// minorVersions returns 12 for each "3.12" or "3.12.1" in a text. It leaves out PyPy's.
func minorVersions(text string) []int {
	var minors []int
	for word := range strings.FieldsSeq(text) {
		if rest, isPython3 := strings.CutPrefix(word, "3."); isPython3 {
			rest, _, _ = strings.Cut(rest, ".")
			if minor, err := strconv.Atoi(rest); err == nil {
				minors = append(minors, minor)
			}
		}
	}
	return minors
}

// versionsOfCI returns the versions that CI sets up for the tests, or else for other checks, the newest first.
func (b *build) versionsOfCI() []int {
	var forTests, forOthers []int
	for _, c := range b.commands {
		if c.Role == declared.RoleTest {
			forTests = append(forTests, b.versionsOfJob(c.Job)...)
		} else {
			forOthers = append(forOthers, b.versionsOfJob(c.Job)...)
		}
	}
	if forTests == nil {
		forTests = forOthers
	}
	return newestFirst(forTests)
}

// versionsOfJob returns the versions that a job sets up, the newest first.
func (b *build) versionsOfJob(job string) (minors []int) {
	for _, setup := range b.Setups("pyenv") {
		// A job of tox, nox or Hatch is named after the one that calls it.
		if setup.Is("pyenv", "install") && strings.HasPrefix(job+" ", setup.Job+" ") {
			minors = append(minors, minorVersions(strings.Join(setup.Tool, " "))...)
		}
	}
	return newestFirst(minors)
}

func newestFirst(minors []int) []int {
	slices.Sort(minors)
	slices.Reverse(minors)
	return slices.Compact(minors)
}

// allowedVersions returns a few versions that the project's manifest allows, or nil if that is any.
func (p project) allowedVersions() []int {
	ofPoetry, _ := p.Tool.Poetry.Dependencies["python"].(string)
	specifier := cmp.Or(p.Project.RequiresPython, ofPoetry)
	if specifier == "" {
		return nil
	}
	lowest, highest := 0, 0
	for _, bound := range versionBound().FindAllStringSubmatch(specifier, -1) {
		minor, _ := strconv.Atoi(bound[2])
		switch operator := bound[1]; {
		case operator == "!=":
		case operator == "<" && bound[3] == "":
			highest = minor - 1
		case operator == "<", operator == "<=":
			highest = minor
		case operator == ">", operator == ">=", operator == "^", operator == "~=" && bound[3] == "":
			lowest = minor
		default:
			lowest, highest = minor, minor
		}
	}
	switch {
	case highest > 0:
		minors := slices.DeleteFunc(versionsFrom(highest-6), func(minor int) bool { return minor < lowest })
		slices.Reverse(minors)
		return minors
	case lowest > oldestInUse:
		return versionsFrom(lowest)
	}
	return nil
}
