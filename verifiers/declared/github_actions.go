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
	case "dtolnay/rust-toolchain", "actions-rs/toolchain":
		return j.setUpRust(s, name, ref, with)
	case "actions-rust-lang/setup-rust-toolchain":
		j.denyRustWarnings(s, step.get("with"))
		return j.setUpRust(s, name, ref, with)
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
	case "egor-tensin/setup-clang", "aminya/setup-cpp":
		if choosesClang(name, with) {
			j.export("CC", "clang")
			j.export("CXX", "clang++")
		}
	case "biomejs/setup-biome":
		return j.setUpBiome(s, with("version", ""))
	case "jdx/mise-action":
		return j.miseTools(j.inWorkspace(s, with("working_directory", ".")))
	case "goreleaser/goreleaser-action":
		if with("install-only", "") == "true" {
			return nil
		}
	case "docker/build-push-action", "docker/bake-action":
		push := with("push", "")
		if push == "false" || push == "" && !strings.Contains(with("outputs", ""), "push=true") {
			return []*Check{s.leftOut(name, NeedsDocker)}
		}
	case "actions/github-script":
		script := step.get("with", "script").text()
		if (strings.Contains(script, "setFailed") || hasAny(splitName(script), "throw exec")) && s.hint != RolePublish {
			return []*Check{s.leftOut(name, onlyOnGitHub)}
		}
	}
	if tools := toolsOfAction(name, ref, with); tools != nil {
		return j.installs(s, tools...)
	}
	if checks, isLinter := j.linterAction(s, step, name); isLinter {
		return checks
	}
	checks := j.publishedAction(s, uses, with)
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
func (j *githubJob) publishedAction(s scope, uses string, with func(input, fallback string) string) []*Check {
	name, _, _ := strings.Cut(strings.ToLower(uses), "@")
	line := actionCommand(name, with)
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
	return j.script(j.inWorkspace(s, with("working-directory", ".")), line)
}

// setUpBiome returns the install of the version that its action chooses, unless that is the project's own.
func (j *githubJob) setUpBiome(s scope, version string) []*Check {
	const name = "@biomejs/biome"
	if root := j.nodePackage("."); root != nil {
		if root.DependsOn(name) && version == "" {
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

func (j *githubJob) localAction(s scope, step node, dir string) []*Check {
	file := j.first(dir, "action.yml", "action.yaml")
	action := j.yaml(file)
	if action.get("runs", "using").text() != "composite" {
		return j.foreign(s, strings.TrimSuffix("./"+dir, "."), onlyOnGitHub)
	}
	inner := githubJob{Reader: j.Reader, scope: s, checkout: j.checkout, done: slices.Clip(j.done)}
	inner.values = j.inputs(action.get("inputs"), step.get("with"))
	inner.values["github.action_path"] = text(path.Join(rootMark, dir))
	if strings.Contains(j.text(file), "GITHUB_ACTION_PATH") { // Otherwise it would only tell equal commands apart.
		inner.scope = inner.withEnv("GITHUB_ACTION_PATH", path.Join(rootMark, dir))
	}
	inner.depth++
	checks := inner.runSteps(action.get("runs", "steps"))
	j.obstacle, j.setsAnyVariable = inner.obstacle, inner.setsAnyVariable
	for name, value := range inner.exported {
		j.export(name, value)
	}
	return checks
}
