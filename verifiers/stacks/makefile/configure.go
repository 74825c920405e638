package makefile

import (
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// automakeTests matches what gives Automake's check target, which is always there, something to do.
var automakeTests = kit.LazyRegexp(`(?m)^(TESTS|check_\w+)\s*\+?=|^check(-local)?\s*:`)

// isConfiguredByCI reports whether CI builds the folder in a way that can run here.
func isConfiguredByCI(f kit.Folder) bool {
	return slices.ContainsFunc(f.Outermost(), func(c *declared.Check) bool {
		_, inside := f.Rel(c.Dir)
		makes := inside && c.Runs("make") && (c.Role == declared.RoleBuild || c.Role == declared.RoleTest)
		return c.Obstacle == "" && (makes || c.Runs("./configure") || c.Runs("../configure"))
	})
}

// readTemplates tells what the Makefile will do from the files that it may be made of.
func (p *project) readTemplates() {
	f := p.folder
	text := f.ReadAll(f.Matching("{GNUm,M,m}akefile*", "*.mk", "*.mk.in")...)
	if !f.Has("configure.ac") { // A script written by hand may hold the rules itself.
		script := f.Read("configure")
		if text == "" && !strings.Contains(script, "akefile") {
			return // It sets up something else, such as a package of R's.
		}
		text += "\n" + script
	}
	p.compiles, p.testTarget = text != "" && hasSources(f), testTarget(text)
	if f.Has("Makefile.am") {
		p.testTarget = testTarget(f.Read("Makefile.am"))
		if automakeTests().MatchString(f.ReadAll(f.Matching("**/*.am")...)) {
			p.testTarget = "check"
		}
	}
}

// configured returns the facts of a project with a configure script. One that git tracks often rewrites tracked
// files, and such an edit lasts for one stage, so a single stage then does everything.
func (p *project) configured() facts {
	build, test := []string{"make"}, []string{"make", p.testTarget}
	if !p.TracksScript || p.testTarget == "" {
		p.Builds = []kit.Check{{Command: build}}
	}
	if p.testTarget != "" {
		p.Tests = []kit.Check{{Command: test}}
		if p.folder.Has("Makefile.am") { // Otherwise what a failed test printed is only in a log.
			p.Tests[0].Env = map[string]string{"VERBOSE": "1"}
		}
	}
	return p.facts
}
