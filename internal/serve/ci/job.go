// Package ci holds the jobs that verify init writes for CI systems. Start at [NewJob].
package ci

import (
	"cmp"
	"embed"
	"regexp"
	"strconv"
	"strings"

	"example.com/verify/internal/usage"
)

//go:embed jobs
var jobs embed.FS

// A Job is a file that makes a CI system verify a project.
type Job struct {
	// Path starts at the top of the repository.
	Path string
	Text string
}

// JobOptions say what differs from one repository's job to another's.
type JobOptions struct {
	// Project is the project root's path below the top of the repository.
	Project string
	// Source is the address of a clone of verify. If empty, the job takes it from
	// the CI system's variable VERIFY_SOURCE.
	Source string
	// SharesCache means that the project has a cache block.
	SharesCache bool
}

// onDefaultBranch is an expression of GitHub's. A tag or a pull request may have the branch's name, but not its ref.
const onDefaultBranch = "github.event_name == 'push' && " +
	"github.ref == format('refs/heads/{0}', github.event.repository.default_branch)"

// cacheEnvironment is left out where it is not needed, since GitHub lists each use of one as a deployment.
const cacheEnvironment = `    # Keep VERIFY_CACHE_KEY in this environment, and limit that to the default branch.
    # Any branch could read a secret of the repository, by editing this file.
    environment: ${{ ` + onDefaultBranch + ` && 'verify-cache' || '' }}
`

// Systems names the CI systems that have a job.
func Systems() []string { return []string{"github", "gitlab"} }

// NewJob returns the job for one of the [Systems].
func NewJob(system string, opts JobOptions) (Job, error) {
	// Both systems expand a $, even inside quotes.
	if strings.Contains(opts.Project, "$") {
		return Job{}, usage.Errorf("a CI system would expand the $ in the folder %q; rename it", opts.Project)
	}
	gitAddress := regexp.MustCompile(`^(\w+://(git@)?[\w.:-]*|git@[\w.-]+:)[\w./~%+-]+$`)
	if opts.Source != "" && !gitAddress.MatchString(opts.Source) {
		return Job{}, usage.Errorf("the source must be a git address with no credentials, " +
			"such as https://git.example.com/tools/verify.git")
	}
	var path, variable string
	switch system = strings.ToLower(system); system {
	case "github":
		path, variable = ".github/workflows/verify.yml", "${{ vars.VERIFY_SOURCE }}"
	case "gitlab":
		path = ".gitlab-ci.yml" // the project's variable overrides the file's
	default:
		return Job{}, usage.Errorf("there is no job for %q; use one of %s", system, strings.Join(Systems(), ", "))
	}
	text, err := jobs.ReadFile("jobs/" + system + ".yml")
	environment := ""
	if opts.SharesCache {
		environment = cacheEnvironment
	}
	fill := strings.NewReplacer(
		"# CACHE_ENVIRONMENT\n", environment, "ON_DEFAULT_BRANCH", onDefaultBranch,
		"PROJECT_FOLDER", strconv.Quote(cmp.Or(strings.TrimSuffix(opts.Project, "/"), ".")),
		"SOURCE_ADDRESS", strconv.Quote(cmp.Or(opts.Source, variable)),
	)
	return Job{Path: path, Text: fill.Replace(string(text))}, err
}
