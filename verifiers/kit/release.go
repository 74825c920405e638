package kit

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
)

// A Language says how to tell which of its releases CI uses, and which this machine has.
type Language struct {
	// Name is followed by the number of a release, as in "Go 1." or "Java ".
	Name string
	// Setup is the start of a command that installs a release. CI's actions are read as such commands.
	Setup []string
	// Tools are the programs that run on it, with spaces between them.
	Tools string
	// Program is on PATH, and File is given from its real folder. Pattern finds the release there.
	Program, File, Pattern string
	// Others are globs for the programs of further installations, the best first, if the stages can be given one.
	Others []string
}

// releaseNumber finds the number that counts in a version such as 1.22.3, v18 or 17.0.2-tem.
var releaseNumber = LazyRegexp(`^v?(?:1\.)?(\d+)`)

// Installation returns the program of an installation that has a release of CI's, if the one on PATH has none.
// Otherwise it returns "".
func (f Folder) Installation(l Language) string {
	program, isKnown := f.tree.installations[l.Name]
	if !isKnown {
		program = f.findInstallation(l, l.Program, f.setupsOfChecks(l))
		f.tree.installations[l.Name] = program
	}
	return program
}

// InstallationOfJob is like Installation for the releases of one job, if what that has chosen has none of them.
func (f Folder) InstallationOfJob(l Language, job string) string {
	if l.Others == nil {
		return ""
	}
	key := l.Name + "\x00" + job
	program, isKnown := f.tree.installations[key]
	if !isKnown {
		setups := slices.DeleteFunc(f.setupsOfChecks(l), func(setup *declared.Check) bool { return setup.Job != job })
		program = f.findInstallation(l, cmp.Or(f.Installation(l), l.Program), setups)
		f.tree.installations[key] = program
	}
	return program
}

// findInstallation returns the program of the first release of some setups that is installed, unless usual has one.
func (f Folder) findInstallation(l Language, usual string, setups []*declared.Check) string {
	if l.Others == nil || f.tree.Glob == nil {
		return ""
	}
	var wanted []int
	for _, setup := range setups {
		wanted = append(wanted, releaseOfSetup(setup))
	}
	if wanted == nil || slices.Contains(wanted, f.releaseOf(l, usual)) {
		return ""
	}
	byRelease := map[int]string{}
	for _, pattern := range slices.Backward(l.Others) {
		for _, program := range f.tree.Glob(pattern) {
			byRelease[f.releaseOf(l, program)] = program
		}
	}
	for _, release := range wanted {
		if program := byRelease[release]; program != "" {
			return program
		}
	}
	return ""
}

// NameOtherRelease names a job for each release that CI checks with and the stages do not. A call of a function
// that only the newer has would pass with that alone. A job with several releases has an entry for its matrix.
func (f Folder) NameOtherRelease(l Language) (entries []result.NotChecked) {
	named := map[int]bool{}
	for _, setup := range f.setupsOfChecks(l) {
		own := f.releaseOf(l, cmp.Or(f.InstallationOfJob(l, setup.Job), f.Installation(l), l.Program))
		isOtherRow := func(c *declared.Check) bool {
			return c.Job == setup.Job && c.Is(l.Setup...) && !slices.Equal(c.Tool, setup.Tool)
		}
		theirs := releaseOfSetup(setup)
		if own == 0 || theirs == own || named[theirs] || slices.ContainsFunc(f.Setups(l.Setup[0]), isOtherRow) {
			continue
		}
		named[theirs] = true
		entries = append(entries, result.NotChecked{
			Command: declared.DescribeJob(setup.Job) + " with " + l.Name + strconv.Itoa(theirs),
			Source:  Place(setup.Source),
			Reason:  "it runs with this machine's " + l.Name + strconv.Itoa(own),
		})
	}
	return entries
}

// setupsOfChecks returns the commands that install a certain release, in the jobs that check with the language.
func (f Folder) setupsOfChecks(l Language) []*declared.Check {
	return slices.DeleteFunc(slices.Clone(f.Setups(l.Setup[0])), func(setup *declared.Check) bool {
		checks := func(c *declared.Check) bool {
			uses := func(tool string) bool { return c.Runs(tool) }
			return c.Job == setup.Job && c.Role.IsCheck() && c.Obstacle == "" &&
				slices.ContainsFunc(strings.Fields(l.Tools), uses)
		}
		isLatest := releaseOfSetup(setup) <= 1 // as with stable, or 1.x
		return !setup.Is(l.Setup...) || isLatest || !slices.ContainsFunc(f.Outermost(), checks)
	})
}

func releaseOfSetup(c *declared.Check) int { return numberIn(releaseNumber(), c.Tool[len(c.Tool)-1]) }

// releaseOf returns the release of the installation that a program is part of, or 0.
func (f Folder) releaseOf(l Language, program string) int {
	return numberIn(regexp.MustCompile(l.Pattern), f.ReadInstalled(program, l.File))
}

// ReadInstalled returns a file that is given from the real folder of a program, or "".
func (f Folder) ReadInstalled(program, name string) string {
	if f.tree.ReadInstalled == nil {
		return ""
	}
	return f.tree.ReadInstalled(program, name)
}

// numberIn returns the number that a pattern's group finds in a text, or 0.
func numberIn(pattern *regexp.Regexp, text string) int {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}
