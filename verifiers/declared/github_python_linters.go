package declared

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

func ruffAction(a actionStep) []*Check {
	version := strings.TrimPrefix(a.with("version", ""), "latest")
	if file := a.with("version-file", ""); file != "" {
		version = a.requirementIn(file, "ruff")
	}
	var fetch Packages // With no version, the project's own is used.
	if version != "" && unknownIn(version) == "" {
		fetch = pinned("ruff", version)
	}
	return a.run("ruff"+a.words("args", "check")+a.words("src", ""), fetch)
}

// requirementIn returns the versions of a package that a lock file, pyproject.toml or requirements file asks for.
func (a actionStep) requirementIn(file, name string) string {
	pattern := regexp.MustCompile(`(?m)^name = "` + name + `"\s+version = "(\S+)"|` +
		`(?:^|["'])` + name + `(?:\[.*?\])? *([=<>~!][=<>~!\w.*, ]+)`)
	if match := pattern.FindStringSubmatch(a.job.text(a.job.first(a.scope.dir, file))); match != nil {
		return cmp.Or(match[1], match[2])
	}
	return ""
}

func blackAction(a actionStep) []*Check {
	name, version := "black", a.with("version", "")
	switch {
	case a.isTrue("use_pyproject"):
		required := regexp.MustCompile(`(?m)^\[tool\.black\](?:\n[^\[].*|\n)*?\nrequired-version *= *"(.+)"`).
			FindStringSubmatch(a.job.text(a.job.first(a.scope.dir, "pyproject.toml")))
		if version = a.requirementIn("pyproject.toml", name); required != nil {
			if version = required[1]; !strings.Contains(version, ".") {
				version += ".*"
			}
		}
	case version == "" && strings.Count(a.release, ".") == 2:
		version = a.release
	}
	if a.isTrue("jupyter") {
		name += "[jupyter]"
	}
	return a.run("black"+a.words("options", "--check --diff")+a.words("src", "."), pinned(name, version))
}

func isortAction(a actionStep) []*Check {
	version := strings.TrimPrefix(a.with("isort-version", a.with("isortversion", "")), "latest")
	line := "isort" + a.words("configuration", "--check-only --diff") + a.words("sort-paths", a.with("sortpaths", "."))
	return a.run(line, pinned("isort", version))
}

func pyrightAction(a actionStep) []*Check {
	line := "pyright" + a.options(`level=--level project=--project python-platform=--pythonplatform
		python-version=--pythonversion verify-types=--verifytypes`) + a.flag("--ignoreexternal", "ignore-external") +
		a.flag("--skipunannotated", "skip-unannotated") + a.flag("--warnings", "warnings")
	return a.run(line+a.words("extra-args", ""), Packages{})
}

func typosAction(a actionStep) []*Check {
	version := ""
	if strings.Count(a.release, ".") == 2 {
		version = a.release
	}
	line := "typos" + a.options("config=--config") + a.flag("--isolated", "isolated") + a.words("files", "")
	return a.run(line, pinned("typos", version))
}

func codespellAction(a actionStep) []*Check {
	line := "codespell" + a.options(`skip=--skip ignore_words_list=-L ignore_words_file=-I exclude_file=-x
		builtin=--builtin config=--config uri_ignore_words_list=--uri-ignore-words-list`)
	for _, input := range []string{"filenames", "hidden"} {
		if a.with("check_"+input, "") != "" { // even if it is "false"
			line += " --check-" + input
		}
	}
	return a.run(line+a.words("path", ""), pinned("codespell", ""))
}

// zizmorAction handles a step that fails by itself. With advanced security, GitHub judges what it finds.
func zizmorAction(a actionStep) []*Check {
	version := strings.TrimPrefix(a.with("version", ""), "latest") // With none, each release of the action has its own.
	if version == "" || a.with("advanced-security", "true") == "true" {
		return nil
	}
	line := "zizmor --offline" +
		a.options("persona=--persona min-severity=--min-severity min-confidence=--min-confidence config=--config")
	return a.run(line+a.words("inputs", "."), pinned("zizmor", version))
}

func ibiqlikYamllint(a actionStep) []*Check {
	line := "yamllint" + option("-c", a.with("config_file", "")) + option("-d", a.with("config_data", "")) +
		a.flag("--strict", "strict") + a.flag("--no-warnings", "no_warnings") + expanded(a.with("file_or_dir", "."))
	return a.run(withGlobstar(line), pinned("yamllint", ""))
}

func karancodeYamllint(a actionStep) []*Check {
	line := "yamllint" + option("-c", a.with("yamllint_config_filepath", ""))
	if isAmong("1 true", a.with("yamllint_strict", "0")) {
		line += " --strict"
	}
	return a.run(line+expanded(a.with("yamllint_file_or_dir", ".")), pinned("yamllint", ""))
}

func flake8Action(a actionStep) []*Check {
	given := func(input string) string {
		if value := a.with(input, ""); value != "none" {
			return value
		}
		return ""
	}
	text := ""
	for _, input := range []string{"ignore", "exclude", "max-line-length"} {
		if given(input) != "" {
			text += " --" + input + " " + given(input)
		}
	}
	args, areRead := runnerWords(text + " " + given("args") + " " + a.with("path", "."))
	plugins, arePluginsRead := runnerWords(given("plugins"))
	isNoPackage := func(word string) bool {
		return strings.ContainsAny(word, "/:") || strings.IndexAny(word, "-.") == 0
	}
	version := a.with("flake8-version", "latest")
	if !areRead || !arePluginsRead || slices.ContainsFunc(plugins, isNoPackage) || isAmong("main master", version) {
		return nil
	}
	fetch := pinned("flake8", strings.TrimPrefix(version, "latest"))
	fetch.Names = append(fetch.Names, plugins...)
	return a.run("flake8"+quoted(args), fetch)
}

func reuseLint(a actionStep) []*Check {
	// From 6 on it needs a library that detects encodings, and the default one needs libmagic.
	requirement := a.bundled("3=reuse==3.* 4=reuse==4.* 5=reuse==5.* 6=reuse[charset-normalizer]==6.*")
	args, areRead := runnerWords(a.with("args", "lint"))
	if requirement == "" || !areRead || !slices.Contains(args, "lint") {
		return nil
	}
	checks := a.run("reuse"+quoted(args), Packages{Manager: "pip", Names: []string{requirement}})
	for _, c := range checks {
		c.Role = RoleLint
	}
	return checks
}
