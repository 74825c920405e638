package kit

import (
	"slices"
	"strings"

	"example.com/verify/result"
)

// KindAnnotation is the kind of a problem that was printed as a workflow command for GitHub Actions.
const KindAnnotation result.Kind = "GITHUB_ANNOTATION"

// maxPerLine bounds the problems of one line that an annotation is compared with.
const maxPerLine = 100

// dropAnnotatedTwice keeps one account of a fault that a tool printed both as an annotation and in its
// usual format. That is the usual one, which says more, unless it names no severity.
func (l *ProblemList) dropAnnotatedTwice() {
	if !slices.ContainsFunc(l.all, func(p result.Problem) bool { return p.Kind == KindAnnotation }) {
		return
	}
	lineOf := func(p result.Problem) result.Location { return result.Location{Path: p.Path, Line: p.Line} }
	byLine := map[result.Location][]int{}
	for i, p := range l.all {
		if at := lineOf(p); p.Kind != KindAnnotation && len(byLine[at]) < maxPerLine {
			byLine[at] = append(byLine[at], i)
		}
	}
	dropped := make([]bool, len(l.all))
	for i, annotation := range l.all {
		if annotation.Kind != KindAnnotation {
			continue
		}
		for _, j := range byLine[lineOf(annotation)] {
			switch usual := l.all[j]; {
			case !isSameFault(annotation, usual):
			case usual.Kind == result.KindLocatedMessage:
				dropped[j] = true
			case usual.Severity == result.SeverityError || annotation.Severity != result.SeverityError:
				dropped[i] = true
			}
		}
	}
	kept := l.all[:0]
	for i, p := range l.all {
		if !dropped[i] {
			kept = append(kept, p)
		}
	}
	l.all = kept
}

// isSameFault compares two problems of one line. Either format may add a rule or a hint to the message.
func isSameFault(annotation, usual result.Problem) bool {
	a, b := annotation.Message, Squeeze(usual.Message)
	return usual.Kind == result.KindTestFailure || strings.Contains(a, b) || strings.Contains(b, a)
}
