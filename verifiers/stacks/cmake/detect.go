package cmake

import (
	"slices"
	"strconv"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/native"
)

var (
	startsProject  = kit.LazyRegexp(`(?im)^\s*(project|cmake_minimum_required)\s*\(`)
	addsTests      = kit.LazyRegexp(`(?i)\b(enable_testing|add_test|\w+_discover_tests)\s*\(`)
	downloads      = kit.LazyRegexp(`(?i)\b(FetchContent_Declare|CPMAddPackage|file\s*\(\s*DOWNLOAD)\b`)
	addsExternal   = kit.LazyRegexp(`(?i)\bExternalProject_Add\s*\(`)
	namesRemote    = kit.LazyRegexp(`\b(URL|[A-Z]+_REPOSITORY|DOWNLOAD_COMMAND)\s`)
	testOption     = kit.LazyRegexp(`(?i)\boption\s*\(\s*((?:\w+_)?(?:tests?|testing))\s`)
	plainSwitch    = kit.LazyRegexp(`(?i)^((\w+_)?(build|enable|with)_(unit_)?|[a-z0-9]+_)?test`)
	negativeSwitch = kit.LazyRegexp(`(?i)(^|_)(no|skip|disable)_`)
	minimumVersion = kit.LazyRegexp(`(?i)cmake_minimum_required\s*\(\s*VERSION\s+(\d+)\.(\d+)`)
)

// facts are the variables of stack.hcl.
type facts struct {
	// Scripts are globs of its CMake files, if those may download anything.
	Scripts []string
	// ExternalProjects means that they call ExternalProject_Add, which downloads during the build.
	// ConfigureDownloads means that they download while CMake reads them.
	ExternalProjects, ConfigureDownloads bool
	// JUnit means that the project asks for a CMake whose CTest can write that report.
	JUnit bool

	Configurations, Builds, Tests []native.Configuration
}

// A project is the topmost CMakeLists.txt, with all below it.
type project struct {
	kit.Build
	facts
	folder         kit.Folder
	configurations native.Configurations
	// top is the text of its CMakeLists.txt, less comments.
	top string
	// scripts are its CMake files, and hasTests says that they add tests.
	scripts  []string
	hasTests bool
}

func detect(f kit.Folder) *kit.Build {
	p := &project{folder: f, top: uncommented(f.Read("CMakeLists.txt"))}
	if !startsProject().MatchString(p.top) {
		return nil // a part of some other build
	}
	p.scripts = slices.DeleteFunc(f.Matching("**/CMakeLists.txt", "**/*.cmake"), func(name string) bool {
		return kit.IsForeign(name[:strings.LastIndex(name, "/")+1]) || strings.HasPrefix(name, "cmake-build-")
	})
	all := uncommented(f.ReadAll(p.scripts...))
	p.hasTests = addsTests().MatchString(all)
	p.ExternalProjects, p.ConfigureDownloads = addsExternal().MatchString(all), downloads().MatchString(all)
	p.configurations = native.Configurations{
		Build: &p.Build, Project: f,
		Downloads: p.ConfigureDownloads || p.ExternalProjects && namesRemote().MatchString(all),
	}
	p.Build = kit.Build{
		Includes:  func(dir string) bool { return !isConfiguredAlone(f, dir) },
		Variables: p.variables,
		Rivals:    []string{"meson", "make"},
		Shared: kit.Shared{
			Tools: []string{"cmake", "ctest", "ninja", "clang-tidy", "valgrind"},
			Needs: []string{"build"},
		},
	}
	p.Claim = p.configurations.Claiming("cmake ctest", p.claim)
	return &p.Build
}

// isConfiguredAlone reports whether CI gives CMake a folder below the project's as a source tree of its own.
func isConfiguredAlone(f kit.Folder, dir string) bool {
	return slices.ContainsFunc(f.Declared("cmake"), func(c *declared.Check) bool {
		args := kit.ParseArgs(c.Tool[1:], cmakeValued)
		source, ok := f.Reach(c, sourceOf(args))
		return ok && source == dir && !args.Has("--build --install -E -P")
	})
}

func uncommented(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func (p *project) variables() any {
	f := p.facts
	f.JUnit, f.Configurations = p.requiresAtLeast(3, 21), p.configurations.List(p.testOptions(), p.hasTests)
	f.Builds, f.Tests = native.Builds(f.Configurations), native.Tests(f.Configurations)
	if p.ExternalProjects || p.ConfigureDownloads {
		for _, name := range p.scripts {
			f.Scripts = append(f.Scripts, glob.Escape(name))
		}
	}
	return f
}

// testOptions turn on the tests that the project leaves off.
func (p *project) testOptions() []string {
	var options []string
	for _, option := range testOption().FindAllStringSubmatch(p.top, -1) {
		// Another word than these makes it a switch for special tests, or against tests.
		if plainSwitch().MatchString(option[1]) && !negativeSwitch().MatchString(option[1]) {
			options = append(options, "-D"+option[1]+"=ON")
		}
	}
	return options
}

func (p *project) requiresAtLeast(major, minor int) bool {
	version := minimumVersion().FindStringSubmatch(p.top)
	if version == nil {
		return false
	}
	first, _ := strconv.Atoi(version[1])
	second, _ := strconv.Atoi(version[2])
	return first > major || first == major && second >= minor
}
