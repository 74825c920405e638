package javascript

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/parsers/internal/kit"
)

// nodeDots is the state of reading the dot reporter. It prints a mark for each test
// and suite, and neither their names nor totals, so only the command line shows whose marks they are.
type nodeDots struct {
	// args follow "node" in that command line. They are nil until it has been seen.
	args  []string
	marks int
	// failed means that a mark was a failure's, which fails the command anyway.
	failed bool
}

var nodeDotCommand = kit.LazyRegexp(`\bnode(?:\.exe)? ([^&|;>]*--test-reporter[= ]["']?dot\b[^&|;>]*)`)

// command looks for the reporter in a command line.
func (d *nodeDots) command(text string) {
	if d.args != nil || !strings.Contains(text, "--test-reporter") {
		return
	}
	if m := nodeDotCommand().FindStringSubmatch(text); m != nil {
		d.args = strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(m[1]))
	}
}

func (d *nodeDots) line(text string) bool {
	if d.args == nil || text == "" || strings.Trim(text, ".X") != "" {
		return false
	}
	d.marks, d.failed = d.marks+len(text), d.failed || strings.Contains(text, "X")
	return true
}

// failUnfinished fails the run if it has fewer marks than the tests that its files declare, and one may have exited.
func (d *nodeDots) failUnfinished(out *kit.Collector) {
	isShard := func(arg string) bool { return strings.HasPrefix(arg, "--test-shard") }
	if d.marks == 0 || d.failed || slices.ContainsFunc(d.args, filtersTests) || slices.ContainsFunc(d.args, isShard) {
		return
	}
	project, declared := out.Project, 0
	files := slices.DeleteFunc(d.files(project), func(file string) bool {
		sure := slices.DeleteFunc(declarations(project.Source(file)), func(d declaration) bool { return !d.sure })
		// Where a file may exit, a loop is taken to make two tests, since Node gives one mark to a file that did.
		loops := slices.DeleteFunc(slices.Clone(sure), func(d declaration) bool { return !d.isLoop })
		least := len(sure) - len(loops)
		if len(loops) > 0 && exitsOf(project, file) == exitsItself {
			least += 2 * len(loops)
		}
		declared += max(1, least)
		return len(sure) == 0
	})
	if d.marks >= declared {
		return
	}
	likeliest := slices.MaxFunc(append(files, ""), func(a, b string) int {
		return int(exitsOf(project, a) - exitsOf(project, b))
	})
	if exitsOf(project, likeliest) != neverExits {
		failUnfinished(out, likeliest, declaration{name: likeliest}, fmt.Sprintf(
			"the files declare %d tests and suites, and only %d had a result, so a test file's process exited early, "+
				"perhaps this one; --test-reporter=spec shows which", declared, d.marks))
	}
}

// files returns those that the command is sure to have run, in any version of Node.
func (d *nodeDots) files(project *kit.Locator) []string {
	const script, usual = ".{js,cjs,mjs}", "{test,test-*,*[._-]test}"
	takesValue := []string{
		"--test-reporter", "--test-reporter-destination", "--test-concurrency", "--test-timeout", "--import",
		"--require", "-r", "--loader", "--env-file", "--conditions",
	}
	var chosen glob.Set
	for i, arg := range d.args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || !slices.Contains(takesValue, d.args[i-1])) {
			// A shell takes ** for *, and so may have chosen fewer files than Node would.
			name := path.Join(glob.Escape(project.Dir), strings.ReplaceAll(arg, "**", "*"))
			chosen = append(chosen, name)
		}
	}
	below := path.Join(glob.Escape(project.Dir), "**") + "/"
	picked := glob.Set{below + usual + script, below + "test/**/*" + script, "!**/.*/**"}
	return slices.DeleteFunc(testFiles(project), func(file string) bool {
		isNamed := func(name string) bool { ok, _ := path.Match(name, file); return ok }
		return !slices.ContainsFunc(chosen, isNamed) && (!picked.Match(file) || chosen != nil && !chosen.Match(file))
	})
}
