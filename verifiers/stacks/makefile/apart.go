package makefile

import (
	"maps"
	"slices"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// rivalJobs returns the jobs that can build a folder here with CMake or Meson.
func rivalJobs(f kit.Folder) []string {
	var jobs []string
	for c := range (declared.Checks{List: f.Outermost()}).All() {
		isRival := c.Is("cmake") && f.Has("CMakeLists.txt") || c.Is("meson") && f.Has("meson.build")
		if isRival && (c.CanRun() || c.UsesScratch) && c.Role == declared.RoleBuild {
			jobs = kit.Union(jobs, []string{c.Job})
		}
	}
	return jobs
}

// buildsApart reports whether a job needs a checkout of its own, because others build with CMake or Meson.
// Make builds among the sources, where those would find its headers before their own.
func (p *project) buildsApart(job string) bool {
	return len(p.rivalJobs) > 0 && !slices.Contains(p.rivalJobs, job)
}

// onlyMakes reports whether no other command of a job makes files for make, or may use those that it makes.
func (p *project) onlyMakes(job string) bool {
	return !slices.ContainsFunc(p.folder.Outermost(), func(c *declared.Check) bool {
		sharesFiles := kit.IsAmong("prepare build test check", string(c.Role))
		return c.Job == job && c.CanRun() && sharesFiles && !c.Is("make")
	})
}

// apart returns the facts for a checkout that keeps no files. Each test then makes the builds itself.
func (f facts) apart() facts {
	f.OwnCheckout = true
	if len(f.Tests) == 0 {
		return f
	}
	var builds string
	for _, build := range f.Builds {
		builds += shellLine(build) + "\n"
	}
	f.Builds, f.Tests = nil, slices.Clone(f.Tests)
	for i, test := range f.Tests {
		f.Tests[i].Command, f.Tests[i].Env = []string{"bash", "-ec", builds + shellLine(test)}, nil
	}
	return f
}

func shellLine(c kit.Check) string {
	if len(c.Env) == 0 {
		return declared.ShellLine(c.Command)
	}
	words := []string{"env"}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		words = append(words, name+"="+c.Env[name])
	}
	return declared.ShellLine(append(words, c.Command...))
}
