package declared

import "strings"

// foreign names an action or a workflow of another repository, unless its name shows that it is no check.
func (j *githubJob) foreign(s scope, uses, obstacle string) []*Check {
	name, _, _ := strings.Cut(uses, "@")
	// One that a repository keeps among others mostly sets up the projects of its owner, and may build them.
	j.mayInherit = j.mayInherit || strings.Count(name, "/") > 1 && !strings.HasPrefix(name, "actions/")
	if isChore(name) || s.hint == RolePublish {
		return nil
	}
	c := s.check(nil, name)
	c.Role, c.Obstacle = RoleOther, obstacle
	return []*Check{c}
}

// isChore reports whether the name of an action or a workflow shows that it is no check.
func isChore(name string) bool {
	const (
		noChecks = `setup install installer toolchain cache upload download artifact artifacts checkout codecov
			coveralls goveralls comment labeler stale assign login auth credentials token metadata filter notify slack
			report reporter results summary annotate annotations matcher matchers alls green harden cancel skip
			automerge approve drafter qemu buildx free init autobuild sccache ccache attest msvc msbuild dispatch shas
			existence result badge gcov2lcov cores binstall sbom description slug bindgen`
		// An action may also check one of these.
		subjects = "coverage label changed changes merge commit pages script"
	)
	owner, repository, _ := strings.Cut(name, "/")
	_, workflow, isWorkflow := strings.Cut(repository, "/workflows/")
	if isWorkflow { // Its repository may hold workflows of any sort.
		repository = workflow
	}
	words := splitName(repository)
	namesCheck := hasAny(words, "check checker checks lint linter test tests ci") ||
		hasAny(words, "build") && hasAny(words, "pages")
	switch {
	case isAmong("coverallsapp pre-commit-ci deadsnakes", owner):
		return true
	case namesCheck && (isWorkflow || hasAny(words, "and")),
		hasAny(words, "lint linter eslint") && !hasAny(words, "setup install matcher"):
		return false
	}
	return hasAny(words, noChecks) || hasAny(words, subjects) && !namesCheck || roleOfName(repository) == RolePublish
}
