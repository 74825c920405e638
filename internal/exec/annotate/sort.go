package annotate

import (
	"cmp"
	"slices"

	"example.com/verify/result"
)

// Sort orders problems by place, errors first, so that order never depends on timing.
func Sort(problems []result.Problem) {
	rank := []result.Severity{result.SeverityError, result.SeverityWarning, result.SeverityNote}
	slices.SortStableFunc(problems, func(a, b result.Problem) int {
		if order := cmp.Or(
			slices.Index(rank, a.Severity)-slices.Index(rank, b.Severity),
			unplaced(a)-unplaced(b),
			cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column,
		); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.TestClass, b.TestClass), cmp.Compare(a.TestName, b.TestName),
			cmp.Compare(a.Message, b.Message))
	})
}

func unplaced(p result.Problem) int {
	if p.Path == "" {
		return 1
	}
	return 0
}
