package baseline

import (
	"fmt"
	"slices"

	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/exec/annotate"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/result"
)

// An Acceptance is what a person has accepted: whole kinds of problem, and single ones by their fingerprints.
type Acceptance struct {
	Kinds        []result.Kind
	Fingerprints []string
}

// Identify gives problems of integrity their fingerprints. That of a changed file covers
// its content, so that to accept one change is not to accept the next.
func Identify(problems []result.Problem, now *snapshot.Snapshot) {
	for i, p := range problems {
		if p.Fingerprint == "" && (p.Kind == result.KindProtectedFileChanged || p.Kind == result.KindAssertionRemoved) {
			problems[i].Fingerprint = identity(p.Kind, now, []string{p.Path})
		} else if p.Fingerprint == "" && p.IsAcceptable() {
			// A count that grows, or the same line in another file, is another finding.
			problems[i].Fingerprint = identity(p.Kind, now, nil, annotate.Identity(p), p.Path, p.Message)
		}
	}
	annotate.Fingerprint(problems)
}

// Covers reports whether an identified problem has been accepted.
func (a Acceptance) Covers(p result.Problem) bool {
	return slices.Contains(a.Kinds, p.Kind) || p.IsAcceptable() && slices.Contains(a.Fingerprints, p.Fingerprint)
}

func identity(kind result.Kind, now *snapshot.Snapshot, files []string, more ...string) string {
	fields := []string{string(kind)}
	for _, name := range files {
		file, _ := now.Lookup(name)
		fields = append(fields, name, fmt.Sprint(file.Mode, file.ID))
	}
	return cache.Digest(append(fields, more...)...)[:16]
}
