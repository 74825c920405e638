package native

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// BuildTargets notes a command that builds these targets, or the default one.
func (config *Configuration) BuildTargets(c *declared.Check, targets []string) {
	if !slices.Equal(targets, []string{"test"}) {
		config.builtAt = cmp.Or(config.builtAt, c.Source)
	}
	for _, target := range targets {
		_, err := strconv.Atoi(target) // the value of -j
		switch reason := config.whyNotBuilt(c, target); {
		case target == "test":
			config.Test(c, nil)
		case reason != "":
			if config.obstacle == "" {
				config.all.Build.Note(c, "%s", reason)
			}
		case err != nil && !strings.Contains(target, "=") && !kit.IsAmong("all clean", target):
			config.Targets = kit.Union(config.Targets, []string{target})
		}
	}
}

// whyNotBuilt says why a target is left out, or returns "". One for a tool mostly exists only where that tool does.
func (config *Configuration) whyNotBuilt(c *declared.Check, target string) string {
	project := config.all.Project
	isOfDoxygen := func(name string) bool { return strings.Contains(strings.ToLower(name), "doxy") }
	words := strings.FieldsFunc(strings.ToLower(target), func(r rune) bool { return r == '-' || r == '_' })
	isManual := slices.ContainsFunc(words, func(word string) bool {
		return kit.IsAmong("doc docs documentation doxygen apidoc apidocs", word)
	})
	switch {
	case target == "install": // It would write outside the project.
		return declared.InstallsBuild
	case target == "package", target == "dist":
		return "it packs what was built"
	case config.Tested && strings.Contains(target, "coverage"): // Built before the tests, it would have no data.
		return "it reports on the coverage of the tests before it"
	case slices.Contains(project.MissingPackages(c), target):
		return Missing(target)
	case isManual && !project.Installed("doxygen") &&
		(slices.Contains(c.System, "doxygen") || project.Holds(isOfDoxygen)):
		return Missing("doxygen")
	}
	return ""
}

// Test notes a command that runs the tests. If two choose differently among them, all of them run.
func (config *Configuration) Test(c *declared.Check, options []string) {
	if config.Tested && !slices.Equal(config.TestOptions, options) {
		options = nil
	}
	switch {
	case config.testedAt == result.Location{}:
		config.TestEnv, config.testedAt = c.Env, c.Source
	case !maps.Equal(config.TestEnv, c.Env) && config.obstacle == "":
		config.all.Build.Note(c, "the tests run once, with the variables of %s", kit.Place(config.testedAt))
	}
	config.Tested, config.TestOptions = true, options
}

// Builds returns the configurations, each with the place of the command that builds it.
func Builds(list []Configuration) []Configuration {
	builds := slices.Clone(list)
	for i, config := range builds {
		builds[i].Source = cmp.Or(config.builtAt, config.Source)
	}
	return builds
}

// Tests returns the configurations that run tests, each with the variables and the place of the command that does.
func Tests(list []Configuration) []Configuration {
	var tests []Configuration
	for _, config := range list {
		if config.Tested {
			if config.TestEnv != nil {
				config.Env = config.TestEnv
			}
			config.Source = cmp.Or(config.testedAt, config.Source)
			tests = append(tests, config)
		}
	}
	return tests
}
