package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

const onlyOnGitHub = "it is an action that only GitHub can run"

// action returns the commands of a step that uses an action.
func (j *githubJob) action(s scope, step node, uses string) []*Check {
	if strings.HasPrefix(uses, "./") {
		return j.localAction(s, step, j.inWorkspace(s, uses).dir)
	}
	if dir, isOwn := strings.CutPrefix(uses, "$/"); isOwn {
		return j.localAction(s, step, path.Clean(dir))
	}
	if address, isURL := strings.CutPrefix(uses, "https://"); isURL { // as Forgejo allows
		_, uses, _ = strings.Cut(address, "/")
	}
	name, ref, _ := strings.Cut(strings.ToLower(uses), "@")
	with := func(input, fallback string) string {
		return cmp.Or(strings.TrimSpace(j.values.fill(step.get("with", input).text(), s)), fallback)
	}
	switch name {
	case "actions/checkout":
		j.checkOut(with("repository", ""), with("ref", ""), with("path", "."))
		return nil
	case "dtolnay/rust-toolchain", "actions-rs/toolchain", "actions-rust-lang/setup-rust-toolchain":
		if name != "dtolnay/rust-toolchain" || ref == "master" || ref == "v1" || len(ref) >= 40 {
			ref = "stable"
		}
		if toolchain := with("toolchain", ref); toolchain != "stable" {
			j.export("RUSTUP_TOOLCHAIN", toolchain)
			return nameUnknownRelease(s, toolchain)
		}
		return nil
	case "actions/upload-artifact":
		j.upload(s, with("name", "artifact"), with("path", "."))
		return nil
	case "actions/download-artifact":
		if j.fill(step.get("continue-on-error")) == "true" { // The job can do without it.
			return nil
		}
		return j.download(s, with("name", with("pattern", "*")), with("path", "."))
	case "hynek/build-and-inspect-python-package":
		name := "Packages" + with("upload-name-suffix", "")
		j.artifacts = append(j.artifacts, artifact{name: name, isDistribution: true})
	case "actions/setup-python":
		file := j.first(j.inWorkspace(s, ".").dir, with("python-version-file", ""))
		if version, _, _ := strings.Cut(j.text(file), "\n"); strings.HasPrefix(version, "3.") {
			return j.script(s, ShellLine([]string{"pyenv", "install", version}))
		}
	case "actions/setup-go":
		return j.setUpRelease(s, "goenv", "go-version", with)
	case "actions/setup-node":
		return j.setUpRelease(s, "nvm", "node-version", with)
	case "biomejs/setup-biome":
		return j.setUpBiome(s, with("version", ""))
	case "jdx/mise-action":
		return j.miseTools(j.inWorkspace(s, with("working_directory", ".")))
	case "goreleaser/goreleaser-action":
		if with("install-only", "") == "true" {
			return nil
		}
	case "docker/build-push-action":
		push := with("push", "")
		if push == "false" || push == "" && !strings.Contains(with("outputs", ""), "push=true") {
			return []*Check{s.leftOut(name, NeedsDocker)}
		}
	case "actions/github-script":
		if strings.Contains(step.get("with", "script").text(), "setFailed") && s.hint != RolePublish {
			return []*Check{s.leftOut(name, onlyOnGitHub)}
		}
	}
	checks := j.publishedAction(s, uses, releaseOf(step.get("uses")), with)
	if checks == nil && hasThreshold(step) {
		return []*Check{s.leftOut(name, onlyOnGitHub)}
	}
	return checks
}

// hasThreshold reports whether a step sets the least coverage, which makes a check of an action that reports on it.
func hasThreshold(step node) bool {
	isThreshold := func(input entry) bool {
		return hasAny(splitName(input.key), "threshold below minimum") && !isAmong("false 0", input.text())
	}
	return slices.ContainsFunc(step.get("with").entries(), isThreshold)
}

// publishedAction returns the commands that a well-known action runs, or names any other.
func (j *githubJob) publishedAction(s scope, uses, release string, with func(input, fallback string) string) []*Check {
	name, _, _ := strings.Cut(strings.ToLower(uses), "@")
	line, fetch := actionCommand(name, release, with)
	if name == "golangci/golangci-lint-action" {
		line, fetch = j.golangciAction(s, with)
	}
	if line == "" {
		// Whatever an action is called, a check that it is given to run is one.
		given := j.script(s, with("run", with("command", with("cmd", ""))))
		var named []*Check
		for _, c := range given {
			if c.Role.IsCheck() && !c.IsUnknown() {
				named = append(named, s.leftOut(name+": "+c.String(), onlyOnGitHub))
			}
		}
		if named != nil {
			return named
		}
		return j.foreign(s, uses, onlyOnGitHub)
	}
	checks := j.script(j.inWorkspace(s, with("working-directory", ".")), line)
	for _, c := range checks {
		if fetch.Manager != "" {
			c.Fetch = fetch
		}
	}
	return checks
}

// setUpBiome returns the install of the version that its action chooses, unless the project's own install has Biome.
func (j *githubJob) setUpBiome(s scope, version string) []*Check {
	const name = "@biomejs/biome"
	if root := j.nodePackage("."); root != nil {
		if root.DependsOn(name) {
			return nil
		}
		for _, member := range j.members(root, nil) {
			version = cmp.Or(version, member.DevDependencies[name])
		}
	}
	return j.script(s, ShellLine([]string{"npm", "install", "--global", name + "@" + cmp.Or(version, "latest")}))
}

func (j *githubJob) checkOut(repository, ref, folder string) {
	if folder = (scope{dir: "."}).resolve(folder); folder == "." {
		folder = ""
	}
	isPullRequest := j.values["github.event_name"].text != "push"
	switch {
	case repository != "" && unknownIn(repository) == "":
		j.obstacle = cmp.Or(j.obstacle, "it needs a checkout of "+repository)
	case ref != "" && unknownIn(ref) == "" && path.Base(ref) != branchOfChange && ref != refOfPullRequest &&
		isPullRequest:
		j.obstacle = cmp.Or(j.obstacle, "it needs a checkout of "+ref)
	case j.isCheckedOut && folder != j.checkout:
		j.obstacle = cmp.Or(j.obstacle, "it needs a second checkout of the project")
	default:
		j.checkout, j.isCheckedOut = folder, true
	}
}

// actionCommand returns the command that a well-known action runs, and where its program comes from.
func actionCommand(name, ref string, with func(input, fallback string) string) (line string, fetch Packages) {
	args := func(input, fallback string) string {
		return " " + strings.Join(strings.Fields(with(input, fallback)), " ")
	}
	version := strings.TrimPrefix(with("version", ""), "latest")
	switch name {
	case "dominikh/staticcheck-action":
		return "staticcheck ./...", Packages{
			"go",
			[]string{"honnef.co/go/tools/cmd/staticcheck@" + cmp.Or(version, "latest")},
		}
	case "astral-sh/ruff-action", "chartboost/ruff-action":
		if version != "" {
			fetch = pinned("ruff", version)
		}
		return "ruff" + args("args", "check") + args("src", ""), fetch
	case "psf/black":
		return "black" + args("options", "--check --diff") + args("src", "."), pinned("black", version)
	case "isort/isort-action":
		return "isort" + args("configuration", "--check-only --diff") + args("sort-paths", "."), pinned("isort", "")
	case "jakebailey/pyright-action":
		return "pyright" + args("extra-args", ""), fetch
	case "crate-ci/typos":
		if strings.Count(ref, ".") == 2 {
			version = ref
		}
		return "typos" + option("--config", with("config", "")) + args("files", ""), pinned("typos", version)
	case "codespell-project/actions-codespell":
		return "codespell" + option("--skip", with("skip", "")) + option("-L", with("ignore_words_list", "")) +
			option("-I", with("ignore_words_file", "")) + option("-x", with("exclude_file", "")) +
			args("path", ""), pinned("codespell", "")
	case "pre-commit/action", "j178/prek-action", "tox-dev/action-pre-commit-uv":
		return "pre-commit run" + args("extra_args", "--all-files"), fetch
	case "hadolint/hadolint-action":
		return "hadolint" + args("dockerfile", "Dockerfile"), fetch
	case "raven-actions/actionlint", "docker://rhysd/actionlint:latest":
		return "actionlint", fetch
	case "actions-rs/cargo":
		return "cargo" + args("command", "") + args("args", ""), fetch
	case "actions-rs/clippy-check", "clechasseur/rs-clippy-check":
		return "cargo clippy" + args("args", ""), fetch
	case "bnjbvr/cargo-machete":
		return "cargo machete" + args("args", ""), fetch
	case "actions-rust-lang/rustfmt":
		return "cargo fmt --all -- --check", fetch
	case "gradle/gradle-build-action", "burrunan/gradle-cache-action":
		if with("arguments", "") != "" {
			return "./gradlew" + args("arguments", ""), fetch
		}
	case "tj-actions/verify-changed-files":
		return "git diff --exit-code", fetch
	case "ludeeus/action-shellcheck":
		if with("ignore_paths", "")+with("ignore_names", "")+with("ignore", "") == "" {
			return "find" + args("scandir", ".") + " -name '*.sh' -exec shellcheck" +
				option("--severity", with("severity", "")) + " {} +", fetch
		}
	case "zizmorcore/zizmor-action":
		// With advanced security, GitHub judges what it finds. With no version, each release of the action has its own.
		if version != "" && with("advanced-security", "true") != "true" {
			return "zizmor --offline" + option("--persona", with("persona", "")) +
				option("--min-severity", with("min-severity", "")) + args("inputs", "."), pinned("zizmor", version)
		}
	case "bsfishy/meson-build":
		folder := args("directory", "build")
		line = "meson setup" + folder + args("setup-options", "") + "; meson compile -C" + folder
		if with("action", "build") == "test" {
			line += "; meson test -C" + folder + args("options", "")
		}
		return line, fetch
	case "ramsey/composer-install", "php-actions/composer":
		return "composer install", fetch
	case "actions/setup-python", "astral-sh/setup-uv", "pdm-project/setup-pdm":
		if python := with("python-version", ""); python != "" {
			return "pyenv install " + ShellLine(strings.Fields(python)), fetch
		}
	case "awalsh128/cache-apt-pkgs-action":
		return "apt-get install" + args("packages", ""), fetch
	case "actions/setup-java":
		return "sdk install java " + ShellLine(strings.Fields(with("java-version", "latest"))), fetch
	case "snok/install-poetry", "abatilo/actions-poetry":
		return "pipx install " + ShellLine(pinned("poetry", with("poetry-version", version)).Names), fetch
	case "pnpm/action-setup", "pnpm/setup":
		if version != "" {
			return "npm install --global " + ShellLine([]string{"pnpm@" + version}), fetch
		}
	case "oven-sh/setup-bun":
		if bun := with("bun-version", "latest"); bun != "canary" {
			return "npm install --global " + ShellLine([]string{"bun@" + bun}), fetch
		}
	case "hynek/build-and-inspect-python-package":
		line = "cd " + ShellLine([]string{with("path", ".")}) + "; python -m build; twine check --strict dist"
		if with("skip-wheel", "false") == "false" {
			line += "; check-wheel-contents dist"
		}
		return line, fetch
	case "borales/actions-yarn":
		return "yarn" + args("cmd", ""), fetch
	case "nick-fields/retry", "nick-invision/retry", "wandalen/wretry.action":
		return with("command", ""), fetch
	case "coactions/setup-xvfb", "gabrielbb/xvfb-action", "liskin/gh-problem-matcher-wrap", "geomys/sandboxed-step":
		return with("run", ""), fetch
	}
	return systemInstall(name), fetch
}

// systemInstall returns the command that stands for an action which installs a program that tests often start, or "".
func systemInstall(action string) string {
	const programs = `chrome doxygen ffmpeg firefox graphviz helm hugo imagemagick kubectl kustomize lua nasm neovim
		pandoc protoc sops terraform tesseract typst vim zig`
	words := splitName(action)
	i := slices.IndexFunc(words, func(word string) bool { return isAmong(programs, word) })
	if i < 0 || !hasAny(words, "setup install") {
		return ""
	}
	return "apt-get install " + words[i]
}

func option(name, value string) string {
	if value == "" {
		return ""
	}
	return " " + ShellLine([]string{name, value})
}

// pinned returns a Python package, at a version or in a range if one is given.
func pinned(name, version string) Packages {
	if version = strings.TrimPrefix(version, "v"); version != "" && !strings.ContainsAny(version[:1], "=<>~") {
		version = "==" + version
	}
	return Packages{"pip", []string{name + strings.ReplaceAll(version, " ", "")}}
}

func (j *githubJob) localAction(s scope, step node, dir string) []*Check {
	action := j.yaml(j.first(dir, "action.yml", "action.yaml"))
	if action.get("runs", "using").text() != "composite" {
		return j.foreign(s, strings.TrimSuffix("./"+dir, "."), onlyOnGitHub)
	}
	inner := githubJob{Reader: j.Reader, scope: s, checkout: j.checkout, done: slices.Clip(j.done)}
	inner.values = j.inputs(action.get("inputs"), step.get("with"))
	inner.values["github.action_path"] = text(path.Join(rootMark, dir))
	inner.depth++
	checks := inner.runSteps(action.get("runs", "steps"))
	j.obstacle, j.setsAnyVariable = inner.obstacle, inner.setsAnyVariable
	for name, value := range inner.exported {
		j.export(name, value)
	}
	return checks
}
