package declared

import (
	"regexp"
	"slices"
	"strings"
)

// otherFlake8Plugins are the packages that change what Flake8 finds, and do not have its name in theirs.
const otherFlake8Plugins = `pep8-naming darglint darglint2 pydoclint wemake-python-styleguide dlint hacking pandas-vet
	tryceratops cohesion radon nitpick torchfix mccabe pycodestyle pyflakes pydocstyle`

func isPartOfFlake8(requirement string) bool {
	name := RequirementName(requirement)
	return strings.Contains(name, "flake8") || isAmong(otherFlake8Plugins, name)
}

// addFlake8Plugins gives a Flake8 that is fetched by itself the plugins from every install of its job.
// If some may come with the project's own packages, it runs among those.
func (r *Reader) addFlake8Plugins(c *Check, earlier []*Check) {
	if c.Fetch.Manager != "pip" || !c.Fetch.Provide("flake8") {
		return
	}
	installsProject := func(before *Check) bool {
		return slices.ContainsFunc(before.Leaves(), func(leaf *Check) bool {
			return leaf.Job == c.Job && leaf.Role == RoleInstall &&
				(leaf.installsFolder() || hasAny(leaf.Tool, "--group"))
		})
	}
	if slices.ContainsFunc(earlier, installsProject) && r.requiresFlake8Plugin(c.Dir) {
		c.Fetch = Packages{}
		return
	}
	var names []string
	for _, requirement := range slices.Concat(c.Fetch.Names, c.PipPackages) {
		isSame := func(old string) bool { return RequirementName(old) == RequirementName(requirement) }
		switch i := slices.IndexFunc(names, isSame); {
		case !isPartOfFlake8(requirement):
		case i < 0:
			names = append(names, requirement)
		case strings.ContainsAny(requirement, "=<>"): // A later install may choose another version.
			names[i] = requirement
		}
	}
	c.Fetch.Names = names
}

// requiresFlake8Plugin reports whether the manifest of a Python project names one.
func (r *Reader) requiresFlake8Plugin(dir string) bool {
	names := regexp.MustCompile(`[\w-]+`)
	return slices.ContainsFunc([]string{"pyproject.toml", "setup.cfg", "setup.py"}, func(file string) bool {
		return slices.ContainsFunc(names.FindAllString(r.text(r.nearest(dir, file)), -1), func(name string) bool {
			return isPartOfFlake8(name) && name != "flake8"
		})
	})
}
