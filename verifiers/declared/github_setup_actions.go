package declared

import (
	"slices"
	"strings"
)

// latestPython is the release that a job gets if it asks for any Python 3.
const latestPython = "3.15"

// actionCommand returns the command of a well-known action that installs, builds or starts what it is given, or "".
func actionCommand(name string, with func(input, fallback string) string) string {
	args := func(input, fallback string) string {
		return " " + strings.Join(strings.Fields(with(input, fallback)), " ")
	}
	version := strings.TrimPrefix(with("version", ""), "latest")
	switch name {
	case "pre-commit/action", "j178/prek-action", "tox-dev/action-pre-commit-uv":
		return "pre-commit run" + args("extra_args", "--all-files")
	case "gradle/gradle-build-action", "burrunan/gradle-cache-action":
		if with("arguments", "") != "" {
			return "./gradlew" + args("arguments", "")
		}
	case "tj-actions/verify-changed-files":
		return "git diff --exit-code"
	case "bsfishy/meson-build":
		folder := args("directory", "build")
		line := "meson setup" + folder + args("setup-options", "") + "; meson compile -C" + folder
		if with("action", "build") == "test" {
			line += "; meson test -C" + folder + args("options", "")
		}
		return line
	case "ramsey/composer-install", "php-actions/composer":
		return "composer install"
	case "actions/setup-python", "astral-sh/setup-uv", "pdm-project/setup-pdm":
		if python := with("python-version", ""); python != "" {
			if isAmong("3 3.x 3.*", python) {
				python = latestPython
			}
			return "pyenv install " + ShellLine(strings.Fields(python))
		}
	case "awalsh128/cache-apt-pkgs-action":
		return "apt-get install" + args("packages", "")
	case "actions/setup-java":
		return "sdk install java " + ShellLine(strings.Fields(with("java-version", "latest")))
	case "snok/install-poetry", "abatilo/actions-poetry":
		return "pipx install " + ShellLine(pinned("poetry", with("poetry-version", version)).Names)
	case "pnpm/action-setup", "pnpm/setup":
		if version != "" {
			return "npm install --global " + ShellLine([]string{"pnpm@" + version})
		}
	case "oven-sh/setup-bun":
		if bun := with("bun-version", "latest"); bun != "canary" {
			return "npm install --global " + ShellLine([]string{"bun@" + bun})
		}
	case "hynek/build-and-inspect-python-package":
		line := "cd " + ShellLine([]string{with("path", ".")}) + "; python -m build; twine check --strict dist"
		if with("skip-wheel", "false") == "false" {
			line += "; check-wheel-contents dist"
		}
		return line
	case "casperdcl/deploy-pypi":
		if with("build", with("pip", with("setup", "false"))) != "false" {
			return "python -m build; twine check dist"
		}
	case "borales/actions-yarn":
		return "yarn" + args("cmd", "")
	case "nick-fields/retry", "nick-invision/retry", "wandalen/wretry.action":
		return with("command", "")
	case "coactions/setup-xvfb", "gabrielbb/xvfb-action", "liskin/gh-problem-matcher-wrap", "geomys/sandboxed-step":
		return with("run", "")
	}
	return systemInstall(name)
}

// choosesClang reports whether an action that sets up a compiler makes Clang the one that builds find.
func choosesClang(action string, with func(input, fallback string) string) bool {
	if action == "egor-tensin/setup-clang" {
		return !isAmong("0 false", with("cc", "true"))
	}
	return hasAny(splitName(with("compiler", "")), "llvm clang")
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
