package declared

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func jidiculaClangFormat(a actionStep) []*Check {
	const sources = `.*\.([cC](c|pp|xx|\+\+)?|[hH]h?(pp|xx|\+\+)?|ino|pde|proto|cu)`
	included, includeErr := regexp.Compile("^(?:" + a.with("include-regex", sources) + ")$")
	excluded, excludeErr := regexp.Compile(a.with("exclude-regex", "^$"))
	if includeErr != nil || excludeErr != nil {
		return nil
	}
	folder := a.with("check-path", ".")
	if a.job.has(path.Clean(folder)) || !a.job.exists(path.Clean(folder)) {
		folder = "."
	}
	takes := func(name string) bool {
		found, isBelow := spellBelow(folder, name)
		return isBelow && included.MatchString(found) && !excluded.MatchString(found)
	}
	version := a.with("clang-format-version",
		a.bundled("4.9=13 4.10=13 4.11=13 4.12=13 4.13=13 4.14=13 4.15=13 4.16=21 4.17=22 4.18=22"))
	return a.clangFormat(version, takes, "--style=file", "--fallback-style="+a.with("fallback-style", "llvm"))
}

func doozyxClangFormat(a actionStep) []*Check {
	sources, patterns := strings.Fields(a.with("source", ".")), strings.Fields(a.with("exclude", "none"))
	isMissing := func(source string) bool { return !a.job.exists(path.Clean(source)) }
	for _, line := range splitTrimmed(a.job.text(a.job.first(".", ".clang-format-ignore")), "\n") {
		if !strings.HasPrefix(line, "#") {
			patterns = append(patterns, line)
		}
	}
	excluded := anyWildcard(patterns)
	if a.isTrue("inplace") || slices.ContainsFunc(sources, isMissing) || excluded == nil {
		return nil
	}
	extensions := strings.Split(a.with("extensions", "c,h,C,H,cpp,hpp,cc,hh,c++,h++,cxx,hxx"), ",")
	takes := func(name string) bool {
		return slices.ContainsFunc(sources, func(source string) bool {
			found, isBelow := spellBelow(source, name)
			return path.Clean(source) == name || isBelow && !isPruned(excluded, source, found) &&
				slices.Contains(extensions, strings.TrimPrefix(path.Ext(name), "."))
		})
	}
	version := a.with("clangformatversion", a.bundled("0.18=18 0.20=18"))
	return a.clangFormat(version, takes, "--style="+a.with("style", "file"))
}

// isPruned reports whether a walk from a folder meets an excluded path on its way to a file.
func isPruned(excluded *regexp.Regexp, folder, found string) bool {
	for len(found) > len(folder) {
		if excluded.MatchString(found) {
			return true
		}
		found = found[:max(0, strings.LastIndex(found, "/"))]
	}
	return false
}

// spellBelow returns a file's path as a walk from a folder spells it, such as ./src/a.c, and whether it is in there.
func spellBelow(folder, name string) (string, bool) {
	rest, isBelow := strings.CutPrefix(name, path.Clean(folder)+"/")
	return strings.TrimSuffix(folder, "/") + "/" + rest, isBelow || path.Clean(folder) == "."
}

// clangFormat returns a check of some files with this machine's clang-format of a major version.
// Each version formats differently, and LLVM publishes none to a registry that verify fetches from.
func (a actionStep) clangFormat(version string, takes func(name string) bool, options ...string) []*Check {
	const firstWithDryRun = 10
	major, _, _ := strings.Cut(version, ".")
	if number, _ := strconv.Atoi(major); number < firstWithDryRun {
		return nil
	}
	argv := append([]string{"clang-format-" + major, "--dry-run", "--Werror"}, options...)
	return a.runOnFiles(argv, RoleFormat, takes)
}

// anyWildcard returns a pattern for a whole text that one of some wildcards matches, or nil if one has brackets or
// an escape. As with find and Python's fnmatch, a wildcard also matches a slash.
func anyWildcard(wildcards []string) *regexp.Regexp {
	list := strings.Join(wildcards, "\n")
	if strings.ContainsAny(list, `[\`) {
		return nil
	}
	alternatives := strings.NewReplacer(`\*`, ".*", `\?`, ".", "\n", "|").Replace(regexp.QuoteMeta(list))
	pattern, _ := regexp.Compile("^(?:" + alternatives + ")$")
	return pattern
}

func shellcheckAction(a actionStep) []*Check {
	names := strings.Fields(`*.sh *.bash *.ksh *.zsh *.shlib .bashrc bashrc .bash_aliases .bash_completion .bash_login
		.bash_logout .bash_profile bash_profile .profile profile .zshrc zshrc .zprofile zprofile .zlogin zlogin`)
	for name := range strings.FieldsSeq(a.with("additional_files", "")) {
		names = append(names, "*"+name)
	}
	paths := []string{"*/mvnw"}
	for ignored := range strings.FieldsSeq(a.with("ignore", a.with("ignore_paths", ""))) {
		paths = append(paths, "*./"+ignored+"/*", "*/"+ignored+"/*", ignored)
	}
	taken, leftPaths, leftNames := anyWildcard(names), anyWildcard(paths),
		anyWildcard(strings.Fields(a.with("ignore_names", "")))
	if taken == nil || leftPaths == nil || leftNames == nil {
		return nil
	}
	takes := func(name string) bool {
		found, isBelow := spellBelow(a.with("scandir", "."), name)
		base := path.Base(name)
		return isBelow && !leftPaths.MatchString(found) && !leftNames.MatchString(base) &&
			(taken.MatchString(base) || !strings.Contains(base, ".") && isAmong(a.job.typesOf(name), "shell"))
	}
	return a.runOnFiles([]string{"shellcheck", "--severity=" + a.with("severity", "style")}, RoleLint, takes)
}

func hadolintAction(a actionStep) []*Check {
	line := "hadolint" + a.options("config=--config failure-threshold=--failure-threshold")
	file := a.with("dockerfile", "Dockerfile")
	for _, rule := range splitTrimmed(a.with("ignore", ""), ",") {
		line += option("--ignore", rule)
	}
	if a.isTrue("recursive") {
		file = "**/" + file
	}
	return a.run(withGlobstar(line+expanded(file)), Packages{})
}
