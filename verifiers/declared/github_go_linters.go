package declared

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"example.com/verify/internal/repo/git"
)

// gosecVersions has the image that each release of the action runs, which is that of an earlier release.
const gosecVersions = `master=latest 2.24.0=v2.23.0 2.24=v2.24.0 2.24.7=v2.24.6 2.25=v2.24.7 2.26=v2.25.0
	2.27=v2.26.1 2.28.0=v2.27.1`

func goPackage(name, version string) Packages {
	return Packages{Manager: "go", Names: []string{name + "@" + version}}
}

func goLinterAt(program, version string) Packages {
	return goPackage(goLinter(program, version), version)
}

func golangciAction(a actionStep) []*Check {
	j, version := a.job, a.with("version", "")
	if file := a.with("version-file", ""); file != "" && version == "" {
		pattern := regexp.MustCompile(`(?m)^(?:golangci-lint +)?v?(\d\S*)`) // alone, or in .tool-versions
		if match := pattern.FindStringSubmatch(j.text(j.first(a.scope.dir, file))); match != nil {
			version = "v" + match[1]
		}
	}
	if unknownIn(version) != "" { // A step mostly reads it from there.
		version = j.requiredVersion("github.com/golangci/golangci-lint", "go.mod", "tools/go.mod")
	}
	if !semver.IsValid(version) {
		version = "latest"
		names := []string{".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"}
		config := cmp.Or(j.first(a.scope.dir, names...), j.first(".", names...))
		if config != "" && IsForOldGolangci(j.text(config)) {
			version = lastOldLinter
		}
	}
	fetch, line := releasedGolangci(version), "golangci-lint run"+a.words("args", "")
	switch {
	case a.isTrue("install-only") || hasAny(strings.Fields(line), "--help -h --version"):
		return a.run("go install -trimpath "+fetch.Names[0], Packages{})
	case a.isTrue("only-new-issues"): // A pull request may have earlier commits, which are named.
		line += " --new-from-rev="
		line = line + cmp.Or(j.tree.Base, git.ProjectHead) + "; " + line + unknown("github.base_ref")
	}
	return a.run(line, fetch)
}

func staticcheckAction(a actionStep) []*Check {
	line := "staticcheck" + a.options("build-tags=-tags checks=-checks min-go-version=-go") + " ./..."
	return a.run(line, goLinterAt("staticcheck", a.with("version", "latest")))
}

func gosecAction(a actionStep) []*Check {
	version, words := a.bundled(gosecVersions), strings.Fields(a.with("args", ""))
	if version == "" || len(words) == 0 || hasAny(words, "-no-fail --no-fail -h -ai-api-provider") {
		return nil
	}
	var args []string
	for i := 0; i < len(words); i++ { // Findings go to the output, and not to a report.
		name, _, hasValue := strings.Cut(words[i], "=")
		if !isAmong("-fmt --fmt -out --out", name) {
			args = append(args, words[i])
		} else if !hasValue {
			i++
		}
	}
	line := "gosec" + expanded(strings.Join(args, " "))
	return a.run(line, goPackage("github.com/securego/gosec/v2/cmd/gosec", version))
}

func reviveAction(a actionStep) []*Check {
	if !isAmong("2 2.7.8", a.release) {
		return nil
	}
	line := "revive" + option("-config", a.with("config", "")) + a.flag("-set_exit_status", "fail-on-any")
	for _, excluded := range splitTrimmed(strings.ReplaceAll(a.with("exclude", ""), ";", "\n"), "\n") {
		line += option("-exclude", excluded)
	}
	return a.run(line+quoted([]string{a.with("path", "./...")}), goLinterAt("revive", "v1.11.0"))
}

func goTidyCheck(a actionStep) []*Check {
	modules := a.with("modules", ".")
	if a.bundled("2=yes") == "" || a.with("submodules", "false") != "false" || strings.ContainsAny(modules, "*?[") {
		return nil
	}
	var checks []*Check
	for module := range strings.FieldsSeq(modules) {
		checks = append(checks, a.job.script(a.job.inWorkspace(a.scope, module), "go mod tidy -diff")...)
	}
	return checks
}

// actionlintImage handles the image, and the repository whose Dockerfile builds it.
func actionlintImage(a actionStep) []*Check {
	if a.followsBranch() {
		return a.actionlint("latest", a.with("args", ""))
	}
	return a.actionlint(a.release, a.with("args", ""))
}

func ravenActionlint(a actionStep) []*Check {
	flags := a.with("flags", "")
	if a.with("shellcheck", "true") == "false" {
		flags = "-shellcheck= " + flags
	}
	return a.actionlint(a.with("version", "latest"), flags)
}

func (a actionStep) actionlint(version, arguments string) []*Check {
	if version != "latest" {
		version = "v" + strings.TrimPrefix(version, "v")
	}
	args, areRead := runnerWords(arguments)
	if !areRead || version != "latest" && semver.Canonical(version) != version {
		return nil
	}
	checks := a.run("actionlint"+quoted(args), Packages{})
	for _, c := range checks {
		// CI has ShellCheck. Where that is missing, actionlint passes over scripts without a word.
		if !slices.Contains(args, "-shellcheck=") {
			linter, helper := *c, a.scope.check([]string{"shellcheck"}, "")
			helper.Tool, helper.Role, helper.MayBeAbsent = helper.Argv, RoleLint, true
			c.parts = []*Check{&linter, helper}
		}
		c.Fetch = goLinterAt("actionlint", version)
	}
	return checks
}
