package kit

import (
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
}

// releaseNumber finds the number that counts in a version such as 1.22.3, v18 or 17.0.2-tem.
var releaseNumber = LazyRegexp(`^v?(?:1\.)?(\d+)`)

// NameOtherRelease names the first job that checks with another release than this machine's. A call of a function
// that only the newer has would pass with that alone. A job with several releases has an entry for its matrix.
func (f Folder) NameOtherRelease(l Language) []result.NotChecked {
	setups := slices.DeleteFunc(slices.Clone(f.Setups(l.Setup[0])), func(c *declared.Check) bool {
		return !c.Is(l.Setup...) || len(c.Tool) == len(l.Setup)
	})
	if len(setups) == 0 || f.tree.ReadInstalled == nil {
		return nil
	}
	own := numberIn(regexp.MustCompile(l.Pattern), f.tree.ReadInstalled(l.Program, l.File))
	for _, setup := range setups {
		isOtherRow := func(c *declared.Check) bool { return c.Job == setup.Job && !slices.Equal(c.Tool, setup.Tool) }
		checks := func(c *declared.Check) bool {
			uses := func(tool string) bool { return c.Runs(tool) }
			return c.Job == setup.Job && c.Role.IsCheck() && c.Obstacle == "" &&
				slices.ContainsFunc(strings.Fields(l.Tools), uses)
		}
		theirs := numberIn(releaseNumber(), setup.Tool[len(setup.Tool)-1])
		isLatest := theirs <= 1 // as with stable, or 1.x
		if isLatest || own == 0 || theirs == own || slices.ContainsFunc(setups, isOtherRow) ||
			!slices.ContainsFunc(f.Outermost(), checks) {
			continue
		}
		return []result.NotChecked{{
			Command: declared.DescribeJob(setup.Job) + " with " + l.Name + strconv.Itoa(theirs),
			Source:  Place(setup.Source),
			Reason:  "it runs with this machine's " + l.Name + strconv.Itoa(own),
		}}
	}
	return nil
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
