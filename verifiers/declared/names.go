package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
)

// guessRole returns the role of a command whose program is not well known, and an obstacle if nothing shows one.
func guessRole(tool []string, hint Role) (role Role, obstacle string) {
	if role = cmp.Or(roleOfWords(tool, hint), hint); role != "" {
		return role, ""
	}
	if matchLength(otherCheckers, tool) > 0 || hasAny(tool, "--diff --exit-code --check-only") {
		return RoleOther, ""
	}
	return RoleOther, unknownPurpose
}

// roleOfWords guesses from a program's name and its first operands, as in "mix test" and "python ci/lint.py".
// A script among the tests is one of them, unless the hint of its step says that it sets them up.
func roleOfWords(tool []string, hint Role) Role {
	words := []string{tool[0]}
	if rest := operands(tool[1:], ""); len(rest) > 0 && !hasAny(tool[1:2], "-c -e") {
		words = append(words, rest[:min(2, len(rest))]...)
	}
	if len(words) > 1 && isAmong("build lint test", words[1]) && roleOfName(path.Base(tool[0])) == RolePrepare {
		return roleOfName(words[1]) // A subcommand says more than the name of a program such as clean-scripts.
	}
	if role := roleOfFirstWords(words, slices.Contains(tool, "--check"), hint); role != "" {
		return role
	}
	if isInterpreter(tool[0]) && len(words) > 1 && roleOfName(path.Dir(words[1])) == RoleTest && hint != RoleInstall {
		return RoleTest
	}
	startsScript := len(tool) == 3 && isInterpreter(tool[0]) && isAmong("--help --version", tool[2])
	rehearses := isInterpreter(tool[0]) && hasAny(tool, "--dry-run --dryrun") // It is run for its status alone.
	if slices.Contains(tool, "--check") || rehearses || len(tool) == 2 && isAmong("--help "+versionOptions, tool[1]) ||
		startsScript {
		return RoleOther
	}
	return ""
}

// roleOfFirstWords returns the first role that the name of a program or of one of its operands suggests, or "".
func roleOfFirstWords(words []string, isAskedToCheck bool, hint Role) Role {
	for i, word := range words {
		role := roleOfName(path.Base(word))
		if strings.Contains(word, ".test.") || strings.Contains(word, ".spec.") {
			role = RoleTest // The rest of its name says what it tests.
		}
		switch {
		case role == RolePrepare && isAskedToCheck:
			return RoleOther
		case hint == RolePrepare && i > 0 && path.Ext(word) != "" && !isInterpreter(words[0]): // a generator's file
		case role != "" && role != RolePublish && (i == 0 || role != RoleInstall || word == "install"):
			return role
		}
	}
	return ""
}

// roleOfName guesses what a step, task or script is for, or returns "".
func roleOfName(name string) Role {
	words := splitName(strings.ReplaceAll(name, "--format", "")) // That option chooses a form of output.
	has := func(known string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return isAmong(known, word) })
	}
	const (
		tests  = "test tests testing spec specs unittest unittests runtests distcheck e2e"
		checks = "check checks verify validate validation ensure"
		lints  = "lint lints linter linters linting vet analyse analyze"
	)
	sendsOut := has("deploy deployment publish upload push") || has("release") && !has("build")
	switch {
	case sendsOut && !has(tests+" "+checks+" "+lints):
		return RolePublish
	case sendsOut:
		return ""
	case len(words) > 0 && isAmong("install setup bootstrap download", words[0]) && !has("and py"):
		return RoleInstall
	case len(words) > 1 && isAmong("create start stop enable wait seed", words[0]) && !has("and"):
		return "" // as in "Create test user"
	case has("typecheck typechecks types typing"), has("type") && has(checks):
		return RoleTypes
	case has(lints):
		return RoleLint
	case has("format formatting fmt style"):
		return RoleFormat
	case has("build compile bundle") && !has("and"):
		return RoleBuild
	case has(tests):
		return RoleTest
	case has(checks):
		return RoleOther
	case has("generate codegen gen clean"):
		return RolePrepare
	}
	return ""
}

// onlyPublishes reports whether a job's name shows that it checks nothing. One such as build-and-deploy
// does not, and nor does linux-release, which names a way to compile. Their steps tell what they do.
func onlyPublishes(job string) bool {
	words := splitName(job)
	const ofBuild = "linux ubuntu macos windows gcc clang msvc cmake meson mode x64 static shared"
	namesMode := hasAny(words, "release") && hasAny(words, ofBuild) && !hasAny(words, "deploy publish upload push")
	return roleOfName(job) == RolePublish && !hasAny(words, "build") && !namesMode
}

// splitName returns the lower-case words of "test:unit", "Run tests" or "publishToCentral".
func splitName(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
