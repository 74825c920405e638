package declared

import (
	"fmt"
	"strings"
	"sync"
)

// A linterAction is an action whose verdict verify can reproduce.
type linterAction struct {
	// inputs are those that checks honours. One that ends in ? may have a value that only CI knows.
	inputs string
	// checks returns nil for a release, or a value of an input, that it cannot reproduce.
	checks func(actionStep) []*Check
}

var linterActions = sync.OnceValue(func() map[string]linterAction {
	cargo := func(command string) func(actionStep) []*Check {
		return func(a actionStep) []*Check { return cargoAction(a, command) }
	}
	anyCargo := linterAction{"command args toolchain use-cross cross-version?", cargo("")}
	clippy := linterAction{"args toolchain use-cross name?", cargo("clippy")}
	ruff := linterAction{"args src version? version-file checksum", ruffAction}
	return map[string]linterAction{
		"actions-rs/cargo":                    anyCargo,
		"actions-rs/clippy-check":             clippy,
		"actions-rust-lang/rustfmt":           {"manifest-path", rustfmtAction},
		"actionsx/prettier":                   {"args", actionsxPrettier},
		"articulate/actions-markdownlint":     {"version config files ignore", articulateMarkdownlint},
		"astral-sh/ruff-action":               ruff,
		"bnjbvr/cargo-machete":                {"args", cargo("machete")},
		"chartboost/ruff-action":              ruff,
		"clechasseur/rs-cargo":                anyCargo,
		"clechasseur/rs-clippy-check":         clippy,
		"clementtsang/cargo-action":           anyCargo,
		"crate-ci/typos":                      {"files config isolated", typosAction},
		"davidanson/markdownlint-cli2-action": {"config configpointer fix globs separator", markdownlintCLI2},
		"docker://rhysd/actionlint":           {"args", actionlintImage},
		"fsfe/reuse-action":                   {"args", reuseLint},
		"katexochen/go-tidy-check":            {"modules submodules", goTidyCheck},
		"morphy2k/revive-action":              {"config exclude path fail-on-any", reviveAction},
		"nosborn/github-action-markdown-cli":  {"files config_file dot ignore_files ignore_path", nosbornMarkdownlint},
		"psf/black":                           {"options src jupyter version use_pyproject", blackAction},
		"raven-actions/actionlint":            {"version flags shellcheck pyflakes? group-result", ravenActionlint},
		"rhysd/actionlint":                    {"args", actionlintImage},
		"securego/gosec":                      {"args", gosecAction},
		"andresz1/size-limit-action": {
			"skip_step build_script clean_script? directory package_manager script windows_verbatim_arguments?",
			sizeLimitAction,
		},
		"codespell-project/actions-codespell": {
			`builtin check_filenames check_hidden config exclude_file ignore_words_file ignore_words_list
			uri_ignore_words_list path skip`, codespellAction,
		},
		"creyd/prettier_action": {
			"dry prettier_options prettier_version clean_node_folder commit_message?", creydPrettier,
		},
		"dominikh/staticcheck-action": {"version min-go-version build-tags checks install-go?", staticcheckAction},
		"doozyx/clang-format-lint-action": {
			"source exclude extensions clangformatversion style inplace", doozyxClangFormat,
		},
		"golangci/golangci-lint-action": {
			`version? version-file args? install-only only-new-issues? install-mode? verify? debug?
			skip-go-installation?`, golangciAction,
		},
		"hadolint/hadolint-action": {"dockerfile config failure-threshold ignore recursive", hadolintAction},
		"houseabsolute/actions-rust-cross": {
			"command target args toolchain strip? cross-version? force-use-cross?", rustCrossAction,
		},
		"ibiqlik/action-yamllint": {"file_or_dir config_file config_data strict no_warnings", ibiqlikYamllint},
		"isort/isort-action": {
			"configuration sort-paths sortpaths isort-version isortversion requirements-files requirementsfiles",
			isortAction,
		},
		"jakebailey/pyright-action": {
			`version? pylance-version? ignore-external level project python-platform python-version skip-unannotated
			verify-types warnings extra-args stats`, pyrightAction,
		},
		"jidicula/clang-format-action": {
			"clang-format-version check-path exclude-regex include-regex fallback-style", jidiculaClangFormat,
		},
		"karancode/yamllint-github-action": {
			"yamllint_file_or_dir yamllint_strict yamllint_config_filepath", karancodeYamllint,
		},
		"ludeeus/action-shellcheck": {
			"additional_files ignore ignore_paths ignore_names severity check_together scandir version",
			shellcheckAction,
		},
		"py-actions/flake8": {
			"path ignore exclude max-line-length args flake8-version plugins update-pip", flake8Action,
		},
		"streetsidesoftware/cspell-action": {
			"files incremental_files_only config root strict check_dot_files use_cspell_files inline suggestions",
			cspellAction,
		},
		"zizmorcore/zizmor-action": {
			"inputs online-audits persona min-severity min-confidence config version advanced-security", zizmorAction,
		},
	}
})

// linterAction returns the commands of a step that uses one of linterActions, and whether it does. A step with an
// input that verify does not follow is named and not run, since that input may make it stricter or more lenient.
func (j *githubJob) linterAction(s scope, step node, name string) ([]*Check, bool) {
	release := releaseOf(step.get("uses"))
	if image, isImage := strings.CutPrefix(name, "docker://"); isImage {
		image, tag, hasTag := strings.Cut(image, ":")
		name = "docker://" + image
		if hasTag {
			release = tag
		} else if !strings.Contains(step.get("uses").text(), "@") {
			release = "latest"
		}
	}
	action, isKnown := linterActions()[name]
	if !isKnown {
		return nil, false
	}
	a, obstacle := actionStep{job: j, release: release, inputs: map[string]string{}}, onlyOnGitHub
	isFollowed := true
	for _, input := range step.get("with").entries() {
		// GitHub ignores the case of an input's name.
		key, value := strings.ToLower(input.key), strings.TrimSpace(j.values.fill(input.text(), s))
		if a.inputs[key] = value; !action.follows(key, value) {
			isFollowed, obstacle = false, fmt.Sprintf("verify cannot follow its input %q", input.key)
		}
	}
	if a.scope = j.inWorkspace(s, a.with("working-directory", ".")); isFollowed {
		if checks := action.checks(a); checks != nil {
			return checks, true
		}
	}
	if s.hint == RolePublish {
		return nil, true
	}
	return []*Check{s.leftOut(name, obstacle)}, true
}

func (l linterAction) follows(input, value string) bool {
	// These name how an action reports, signs in or saves time.
	const noVerdict = `token cache annotate annotations summary verbose matcher matchers comment comments color format
		output mirror`
	if value == "" || isAmong(l.inputs, input+"?") {
		return true
	}
	if isAmong(l.inputs+" working-directory", input) {
		return unknownIn(value) == "" && !strings.Contains(value, unreadMark)
	}
	return hasAny(splitName(input), noVerdict)
}

// cargoAction handles an action that runs one command of Cargo's, or else the one that it is given.
func cargoAction(a actionStep, command string) []*Check {
	line := "cargo"
	if a.with("use-cross", "false") != "false" {
		line = "cross"
	}
	if toolchain := strings.TrimPrefix(a.with("toolchain", "stable"), "+"); toolchain != "stable" {
		line += quoted([]string{"+" + toolchain})
	}
	return a.run(line+a.words("command", command)+a.words("args", ""), Packages{})
}

// rustCrossAction handles an action that builds or tests for a target, with Cargo or with cross.
func rustCrossAction(a actionStep) (checks []*Check) {
	for command := range strings.FieldsSeq(strings.Replace(a.with("command", "build"), "both", "test build", 1)) {
		line := "cross" + quoted([]string{"+" + a.with("toolchain", "stable"), command})
		checks = append(checks, a.run(line+a.options("target=--target")+a.words("args", ""), Packages{})...)
	}
	return checks
}

func rustfmtAction(a actionStep) []*Check {
	return a.run("cargo fmt --all"+a.options("manifest-path=--manifest-path")+" -- --check", Packages{})
}
