package declared

import (
	"slices"
	"strings"
)

// The versions of the tools that releases of their actions come with, as tables for actionStep.bundled.
const (
	markdownlintCLI2Versions = `11=0.8.1 12=0.9.2 13=0.10.0 14=0.11.0 15=0.12.1 16=0.13.0 17=0.14.0 18=0.15.0
		19=0.17.2 19.0=0.17.0 20=0.18.1 21=0.19.0 22=0.20.0 23=0.22.1 23.0=0.22.0
		24=0.23.2 24.0=0.23.0 24.1=0.23.1 main=latest`
	markdownlintVersions = `3=0.43.0 3.0=0.30.0 3.1=0.31.1 3.2=0.32.2 3.3=0.33.0`
	cspellVersions       = `6=8.19.4 6.0=8.5.0 6.1=8.6.1 6.2=8.7.0 6.3=8.8.1 6.4=8.9.0 6.5=8.9.1 6.6=8.10.4 6.7=8.12.1
		6.8=8.13.3 6.9=8.15.7 6.10=8.17.5 7=9.2.2 7.0=9.0.2 7.1=9.1.5 7.2.0=9.2.0
		8=9.8.0 8.0=9.3.0 8.1=9.4.0 8.2=9.6.2 8.3=9.7.0 9=10.0.1 main=latest`
)

// anyNodeModules matches what verify installs for other stages. A job that only lints Markdown has none of it.
const anyNodeModules = "**/node_modules/**"

func markdownlintCLI2(a actionStep) []*Check {
	version := a.bundled(markdownlintCLI2Versions)
	if version == "" || a.with("fix", "false") != "false" {
		return nil
	}
	globs := splitTrimmed(a.with("globs", "*.{md,markdown}"), a.with("separator", "\n"))
	line := "markdownlint-cli2" + quoted(append(globs, "!"+anyNodeModules)) +
		option("--config", a.with("config", "")) + option("--configPointer", a.with("configpointer", ""))
	return a.run(line, npmPackage("markdownlint-cli2", version))
}

func nosbornMarkdownlint(a actionStep) []*Check {
	version, files := a.bundled(markdownlintVersions), a.with("files", "")
	if version == "" || files == "" {
		return nil
	}
	line := "markdownlint" + option("--config", a.with("config_file", "")) +
		option("--ignore-path", a.with("ignore_path", ""))
	if a.with("dot", "") != "" { // even if it is "false"
		line += " --dot"
	}
	return a.markdownlint(line, a.with("ignore_files", ""), files, version)
}

func articulateMarkdownlint(a actionStep) []*Check {
	config := a.with("config", a.job.first(a.scope.dir, ".markdown-lint.json", ".markdown-lint.yml",
		".markdownlint.json", ".markdownlint.yml", ".markdownlint.yaml"))
	if config == "" { // The action would use rules of its own.
		return nil
	}
	return a.markdownlint("markdownlint"+option("--config", config),
		a.with("ignore", ""), a.with("files", "**/*.{md,markdown}"), a.with("version", "latest"))
}

// markdownlint ends a line as both of that tool's actions do. Only the first ignored word is a value of --ignore.
func (a actionStep) markdownlint(line, ignored, files, version string) []*Check {
	line += option("--ignore", anyNodeModules)
	if ignored != "" {
		line += " --ignore" + expanded(ignored)
	}
	return a.run(line+expanded(files), npmPackage("markdownlint-cli", version))
}

// cspellAction handles a step that checks every file. By default the action checks only those of the pull request.
func cspellAction(a actionStep) []*Check {
	version := a.bundled(cspellVersions)
	if version == "" || a.with("incremental_files_only", "true") != "false" || a.with("strict", "true") != "true" {
		return nil
	}
	line := "cspell lint --no-progress --no-must-find-files" +
		option("--config", a.with("config", "")) + option("--root", a.with("root", ""))
	switch a.with("check_dot_files", "explicit") {
	case "true":
		line += " --dot --exclude .git --exclude node_modules"
	case "false": // The command has no option for that.
		return nil
	}
	if a.with("use_cspell_files", "") != "true" {
		line += quoted(splitTrimmed(a.with("files", "**"), "\n"))
	}
	return a.run(line, npmPackage("cspell", version))
}

const prettierChecks = "--check -c --list-different -l"

func actionsxPrettier(a actionStep) []*Check {
	version := a.bundled("2=2.7.1 3=3.0.0")
	args, areRead := runnerWords(a.with("args", ""))
	if version == "" || !areRead || !hasAny(args, prettierChecks) || hasAny(args, "--write -w --plugin") {
		return nil
	}
	return a.run("prettier"+quoted(args), npmPackage("prettier", version))
}

// creydPrettier handles a step that checks. A dry run fails if a file is rewritten, as --check does.
func creydPrettier(a actionStep) []*Check {
	args := strings.Fields(a.with("prettier_options", "--write **/*.js"))
	if hasAny(args, "--write -w") {
		if !a.isTrue("dry") {
			return nil
		}
		args = slices.DeleteFunc(args, func(arg string) bool { return isAmong("--write -w "+prettierChecks, arg) })
		args = slices.Insert(args, 0, "--check")
	}
	version := a.with("prettier_version", "latest")
	// Later releases start Prettier with npx, which may not choose the version that the action has installed.
	choosesVersion := a.bundled("4.0=yes 4.1=yes 4.2=yes 4.3=yes 4.4=yes 4.5=yes") != ""
	root := a.job.nodePackage(".")
	isLatest := (a.followsBranch() || a.release == "4.6") && version == "latest" &&
		(root == nil || !root.DependsOn("prettier"))
	if !choosesVersion && !isLatest || !hasAny(args, prettierChecks) || hasAny(args, "--plugin") {
		return nil
	}
	line := withGlobstar("prettier" + expanded(strings.Join(args, " ")))
	return a.run(line, npmPackage("prettier", version))
}

func sizeLimitAction(a actionStep) []*Check {
	a.scope = a.scope.in(a.with("directory", "."))
	manifest := a.job.text(a.job.first(a.scope.dir, "package.json"))
	timesInBrowser := func(name string) bool { return strings.Contains(manifest, `"@size-limit/`+name+`"`) }
	if !strings.Contains(manifest, `"size-limit"`) ||
		slices.ContainsFunc([]string{"time", "preset-app", "preset-big-lib"}, timesInBrowser) {
		return nil
	}
	usual := "npm"
	switch {
	case a.job.first(a.scope.dir, "yarn.lock") != "":
		usual = "yarn"
	case a.job.first(a.scope.dir, "pnpm-lock.yaml") != "":
		usual = "pnpm"
	}
	manager := a.with("package_manager", usual)
	steps := []string{
		manager + " install", manager + " run " + a.with("build_script", "build"), a.with("script", "npx size-limit"),
	}
	skipped := map[string]int{"install": 1, "build": 2}[a.with("skip_step", "")]
	return a.run(strings.Join(steps[skipped:], " && "), Packages{})
}
