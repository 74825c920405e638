// Package cienv reads the environment of a CI job, one file a system: what the job should be
// compared with, and where it takes a summary. Start at [FindBase]. It leaves git to its caller.
package cienv

import (
	"strings"

	"example.com/verify/internal/environ"
)

// A Base is what a change should be compared with.
type Base struct {
	// What says which commit is meant, in words.
	What string
	// Revisions are its names, the best first. A clone may lack some, or all.
	Revisions []string
}

// FindBase returns the base of the job that env describes. Outside the systems
// that it knows, that is the default branch of origin.
func FindBase(env []string) (Base, error) {
	switch {
	case OnGitHub(env):
		return githubBase(env)
	case environ.Get(env, "GITLAB_CI") == "true":
		return gitlabBase(env), nil
	}
	return defaultBranch(""), nil
}

// pushBase is the base of a job with no pull or merge request. Only the default branch is
// compared with its own past: on any other, a second push would hide the first.
func pushBase(onDefault bool, before, defaultName string) Base {
	// An id of zeros stands for no commit.
	if (onDefault || defaultName == "") && strings.Trim(before, "0") != "" {
		return Base{What: "the commit before the push", Revisions: []string{before}}
	}
	return defaultBranch(defaultName)
}

func defaultBranch(name string) Base {
	if name == "" {
		name = "HEAD"
	}
	return Base{What: "the default branch of origin", Revisions: []string{onOrigin(name)}}
}

// onOrigin gives a branch's full name, which no tag or local branch can shadow.
func onOrigin(branch string) string {
	if branch == "" {
		return ""
	}
	return "refs/remotes/origin/" + branch
}

func nonEmpty(names ...string) []string {
	return strings.Fields(strings.Join(names, " "))
}
