// Package integrity judges whether a change weakened the checks. [CheckDiff] reads the
// diff, and [CheckTests] compares the tests that ran at the base with those that ran now.
//
// [ChangedExpectations] explains a failure with the base's judges. All are pure functions:
// package baseline makes the runs.
//
// Tests are compared by name where possible. Names that differ between two runs of the base are compared
// by number within their class. With only totals, we compare those and the declarations that the diff
// removed. With no list of tests, or a base that does not build, the diff alone decides.
package integrity

import (
	"fmt"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

// mostOfAKind bounds the problems of one kind, in one stage, that are listed one by one.
const mostOfAKind = 50

// A Diff is what differs between the base and the tree being verified.
type Diff struct {
	// Changes are sorted by path. A renamed file is deleted and added.
	Changes []result.Change
	// Renames maps an old path to the new one.
	Renames map[string]string
	// Before and After return any file's content on that side, or nil if it has none.
	Before, After func(path string) []byte
	// Files are the paths of the tree being verified. They serve only to find a
	// test whose file has not changed, and may be left out.
	Files []string
}

// CheckDiff reports protected files that changed, suppressions added and assertions
// removed. If the base could not list its tests, unlisted makes errors of deleted
// test files and added skips.
func CheckDiff(policy dsl.Integrity, diff Diff, unlisted bool) []result.Problem {
	problems := append(protectedChanges(policy.Protect, diff.Changes), changedHooks(diff)...)
	edits := readEdits(diff)
	if policy.SuppressionAdded != "" {
		problems = append(problems, edits.addedSuppressions(policy.SuppressionAdded)...)
	}
	if policy.AssertionRemoved != "" {
		problems = append(problems, edits.removedAssertions(policy.AssertionRemoved)...)
	}
	if unlisted {
		problems = slices.Concat(problems, edits.deletedTestFiles(), edits.addedSkips())
	}
	return bounded(problems)
}

// protectedChanges ignores letter case, as the file systems of macOS and Windows
// do when a tool looks for its configuration.
func protectedChanges(protect []string, changes []result.Change) []result.Problem {
	var protected glob.Set
	for _, pattern := range protect {
		protected = append(protected, strings.ToLower(pattern))
	}
	remedies := map[result.ChangeKind]string{
		result.Added: "remove it", result.Modified: "restore it", result.Deleted: "restore it",
	}
	var problems []result.Problem
	for _, ch := range changes {
		if protected.Match(strings.ToLower(ch.Path)) {
			at := result.Location{Path: ch.Path}
			problems = append(problems, problem(result.KindProtectedFileChanged, result.SeverityError, at,
				fmt.Sprintf("this file is protected, and was %s; %s, %s", ch.Kind, remedies[ch.Kind], orAsk)))
		}
	}
	return problems
}

// orAsk ends the message of an error. It leaves an honest way out, and does not name --allow.
const orAsk = "or ask a person to accept the change"

func problem(kind result.Kind, severity result.Severity, at result.Location, message string) result.Problem {
	return result.Problem{
		Kind: kind, Category: result.CategoryIntegrity, Severity: severity, Location: at, Message: message,
	}
}

// bounded puts one problem that counts them in place of those past [mostOfAKind].
func bounded(problems []result.Problem) []result.Problem {
	type group struct {
		stage    string
		kind     result.Kind
		severity result.Severity
		review   bool
	}
	left, listed := map[group]int{}, map[group]int{}
	for _, p := range problems {
		left[group{p.Stage, p.Kind, p.Severity, p.Review}]++
	}
	var kept []result.Problem
	for _, p := range problems {
		g := group{p.Stage, p.Kind, p.Severity, p.Review}
		if listed[g] == mostOfAKind && left[g] > 1 {
			rest := fmt.Sprintf("%d more problems of this kind are not listed", left[g])
			p = problem(g.kind, g.severity, result.Location{}, rest)
			p.Stage, p.Review = g.stage, g.review
		}
		if listed[g] <= mostOfAKind {
			kept = append(kept, p)
		}
		listed[g], left[g] = listed[g]+1, left[g]-1
	}
	return kept
}
