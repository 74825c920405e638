package cienv

import "example.com/verify/internal/environ"

func gitlabBase(env []string) Base {
	get := func(name string) string { return environ.Get(env, name) }
	// The first is set only where HEAD is a merged result, as in a merge train.
	request := nonEmpty(
		get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"),
		get("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
		onOrigin(get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")),
	)
	if len(request) > 0 || get("CI_PIPELINE_SOURCE") == "merge_request_event" {
		return Base{What: "the base of the merge request", Revisions: request}
	}
	main := get("CI_DEFAULT_BRANCH")
	return pushBase(get("CI_COMMIT_BRANCH") == main, get("CI_COMMIT_BEFORE_SHA"), main)
}
