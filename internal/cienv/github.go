package cienv

import (
	"encoding/json"
	"fmt"
	"os"

	"example.com/verify/internal/environ"
	"example.com/verify/internal/usage"
)

// OnGitHub reports whether env is that of a step in GitHub Actions. Its runner
// obeys the workflow commands that it finds on stdout and on stderr alike.
func OnGitHub(env []string) bool {
	return environ.Get(env, "GITHUB_ACTIONS") == "true"
}

// SummaryFile returns the file that a step's Markdown summary is appended to, or "".
func SummaryFile(env []string) string {
	return environ.Get(env, "GITHUB_STEP_SUMMARY")
}

// A githubEvent is the part of a webhook's payload that says what changed.
type githubEvent struct {
	Ref         string `json:"ref"`
	Before      string `json:"before"`
	PullRequest struct {
		Base struct {
			Ref string `json:"ref"`
			SHA string `json:"sha"`
		} `json:"base"`
	} `json:"pull_request"`
	MergeGroup struct {
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	} `json:"repository"`
}

func githubBase(env []string) (Base, error) {
	event, err := readEvent(environ.Get(env, "GITHUB_EVENT_PATH"))
	if err != nil {
		return Base{}, usage.Errorf("read GitHub's event: %w", err)
	}
	// The branch comes first: the event's id can be older than the commit that GitHub merged with.
	target := event.PullRequest.Base
	request := nonEmpty(onOrigin(environ.Get(env, "GITHUB_BASE_REF")), onOrigin(target.Ref), target.SHA)
	switch name := environ.Get(env, "GITHUB_EVENT_NAME"); {
	case name == "pull_request_target":
		return Base{}, usage.Errorf("a pull_request_target job checks out the base and not the change; " +
			"run on pull_request")
	case len(request) > 0 || name == "pull_request":
		return Base{What: "the base of the pull request", Revisions: request}, nil
	case name == "merge_group":
		return Base{What: "the base of the merge queue's entry", Revisions: nonEmpty(event.MergeGroup.BaseSHA)}, nil
	}
	main := event.Repository.DefaultBranch
	return pushBase(event.Ref == "refs/heads/"+main, event.Before, main), nil
}

func readEvent(path string) (event githubEvent, err error) {
	if path == "" {
		return event, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return event, err
	}
	if err := json.Unmarshal(text, &event); err != nil {
		return event, fmt.Errorf("%s: %w", path, err)
	}
	return event, nil
}

// A Matrix gives a GitHub job one instance for each group of stages. It has no
// version, since GitHub would take that for one more dimension.
type Matrix struct {
	Include []matrixEntry `json:"include"`
}

type matrixEntry struct {
	Shard  string   `json:"shard"`
	Index  int      `json:"index"`
	Stages []string `json:"stages"`
}

// NewMatrix numbers the groups from 1. shardOf returns the value of --shard that selects one.
func NewMatrix(groups [][]string, shardOf func(index int) string) Matrix {
	var m Matrix
	for i, stages := range groups {
		m.Include = append(m.Include, matrixEntry{Shard: shardOf(i + 1), Index: i + 1, Stages: stages})
	}
	return m
}
