package meson

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/native"
)

var (
	projectStart = kit.LazyRegexp(`(?m)^\s*project\s*\(`)
	addsTests    = kit.LazyRegexp(`(?m)^\s*test\s*\(`)
	testOption   = kit.LazyRegexp(
		`(?m)^option\s*\(\s*'((?:(?:build|enable|with)[-_])?(?:unit[-_]?)?test(?:s|ing)?)'` +
			`[^)]*?type\s*:\s*'(boolean|feature)'`)
)

// facts are the variables of stack.hcl.
type facts struct {
	// Wraps means that it may download subprojects.
	Wraps bool
	// Defaults is a digest of the text that gives its options their defaults.
	Defaults string
	// ReadsSizes means that it asks for a file's size, so that any edit may change its set-up.
	ReadsSizes bool

	Configurations, Builds, Tests []native.Configuration
}

// A project is the topmost meson.build, with all below it.
type project struct {
	kit.Build
	folder         kit.Folder
	configurations native.Configurations
	// call is the text of its call of project().
	call string
}

func detect(f kit.Folder) *kit.Build {
	p := &project{folder: f, call: projectCall(f.Read("meson.build"))}
	if p.call == "" {
		return nil // a part of some other build
	}
	p.configurations = native.Configurations{Build: &p.Build, Project: f}
	p.configurations.Downloads = len(f.Matching("subprojects/*.wrap")) > 0
	p.Build = kit.Build{
		Includes:  func(string) bool { return true },
		Variables: p.variables,
		Rivals:    []string{"cmake", "make", "cargo", "python"},
		Fallback:  true,
		Shared:    kit.Shared{Tools: []string{"meson", "ninja", "clang-tidy", "valgrind"}, Needs: []string{"build"}},
	}
	p.Claim = p.configurations.Claiming("meson", p.claim)
	return &p.Build
}

// projectCall returns the first statement of a meson.build, if that is a call of project.
func projectCall(text string) string {
	start := projectStart().FindStringIndex(text)
	if start == nil {
		return ""
	}
	for i, depth := start[1], 1; i < len(text); i++ {
		if depth += strings.Count(text[i:i+1], "(") - strings.Count(text[i:i+1], ")"); depth == 0 {
			return text[start[0]:i]
		}
	}
	return text[start[0]:]
}

func (p *project) variables() any {
	options := p.folder.ReadAll("meson.options", "meson_options.txt")
	scripts := slices.DeleteFunc(p.folder.Matching("**/meson.build"), func(name string) bool {
		return strings.HasPrefix(name, "subprojects/")
	})
	all := p.folder.ReadAll(scripts...)
	hasTests := addsTests().MatchString(all)
	f := facts{
		Wraps:          p.configurations.Downloads,
		Defaults:       fmt.Sprintf("%.8x", sha256.Sum256([]byte(p.call+options))),
		ReadsSizes:     strings.Contains(all, ".size("),
		Configurations: p.configurations.List(testOptions(options), hasTests),
	}
	f.Builds, f.Tests = native.Builds(f.Configurations), native.Tests(f.Configurations)
	return f
}

// testOptions turn on the tests that the project leaves off.
func testOptions(options string) []string {
	var on []string
	for _, match := range testOption().FindAllStringSubmatch(options, -1) {
		on = append(on, "-D"+match[1]+"="+map[string]string{"boolean": "true", "feature": "enabled"}[match[2]])
	}
	return on
}
