package verifiers

import (
	"path"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

const submodulesFile = ".gitmodules"

var (
	submodulePath = kit.LazyRegexp(`(?mi)^\s*path *= *"?([^"\n]*[^"\s])`)
	// getsSubmodules matches how a workflow or a script asks for them.
	getsSubmodules = kit.LazyRegexp(
		`submodules["']?: *["']?(?:true|recursive)|git submodule|GIT_SUBMODULE_STRATEGY|--recurse-submodules`)
)

// nameAbsentSubmodules names the submodules that are not checked out, unless CI does without them too.
// A test may pass over what they hold, or fail for want of it.
func (s *Survey) nameAbsentSubmodules(config *dsl.Config) {
	var absent []string
	for _, match := range submodulePath().FindAllStringSubmatch(s.root.Read(submodulesFile), -1) {
		// Git leaves an empty folder for each one that the commit still has.
		if dir := path.Clean(match[1]); !s.root.Exists(dir) && s.root.OnDisk(dir) != nil {
			absent = append(absent, dir)
		}
	}
	if absent == nil || s.root.HasCI() && !s.ciGetsSubmodules() {
		return
	}
	for _, dir := range absent {
		config.NotChecked = append(config.NotChecked, result.NotChecked{
			Command: "the submodule " + dir, Source: submodulesFile,
			Reason: "it is not checked out; run `git submodule update --init --recursive`",
		})
	}
	for i := range config.Stages {
		if config.Stages[i].BuiltIn {
			config.Stages[i].MissingSubmodules = absent
		}
	}
}

func (s *Survey) ciGetsSubmodules() bool {
	var files []string
	for _, c := range slices.Concat(s.root.Outermost(), (&declared.Check{Calls: s.root.Outermost()}).Leaves()) {
		files = kit.Union(files, []string{c.Source.Path})
	}
	return slices.ContainsFunc(files, func(name string) bool { return getsSubmodules().MatchString(s.root.Read(name)) })
}
