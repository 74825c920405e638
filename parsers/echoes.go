package parsers

import (
	"cmp"
	"slices"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/parsers/internal/python"
	"example.com/verify/result"
)

// withoutEchoes takes from a command's second stream what its first has said.
// Vitest names a failed test on both, and "jest --json" tells the whole run twice.
func withoutEchoes(logs []Findings) []Findings {
	if len(logs) != 2 || logs[0].Counts == nil || logs[1].Counts == nil {
		return logs
	}
	first, second := logs[0], logs[1]
	tests, failures := map[result.TestCase]bool{}, map[result.Problem]bool{}
	for _, t := range first.Tests {
		tests[untimed(t)] = true
	}
	account := func(p result.Problem) result.Problem {
		return result.Problem{TestClass: p.TestClass, TestName: p.TestName, Location: p.Location}
	}
	for _, p := range first.Problems {
		failures[account(p)] = p.TestClass != ""
	}
	isEcho := func(t result.TestCase) bool { return tests[untimed(t)] }
	second.Tests = slices.DeleteFunc(slices.Clone(second.Tests), isEcho)
	second.Problems = slices.DeleteFunc(slices.Clone(second.Problems),
		func(p result.Problem) bool { return failures[account(p)] })
	if second.tallies != nil {
		second.tallies = map[string]*kit.Tally{}
	}
	for tool, t := range logs[1].tallies {
		if said := first.tallies[tool]; said != nil {
			t = &kit.Tally{Listed: beyond(t.Listed, said.Listed), Summed: beyond(t.Summed, said.Summed), Spoke: t.Spoke}
		}
		second.tallies[tool] = t
	}
	return []Findings{first, second}
}

func untimed(t result.TestCase) result.TestCase {
	t.Took = 0
	return t
}

// beyond returns by how much each count of a exceeds that of b.
func beyond(a, b result.TestCounts) result.TestCounts {
	return result.TestCounts{Passed: max(0, a.Passed-b.Passed), Failed: max(0, a.Failed-b.Failed),
		Skipped: max(0, a.Skipped-b.Skipped)}
}

// joinPytestDeath makes one problem of a crash that is told on two streams. The
// first names the test or file that never ended, and the second has its stack. If
// the first has pytest's totals instead, it was a forked child that died.
func joinPytestDeath(logs []Findings) []Findings {
	if len(logs) != 2 {
		return logs
	}
	first, second := logs[0], logs[1]
	begun := slices.IndexFunc(first.Problems, func(p result.Problem) bool { return p.Message == python.NeverEnded })
	died := slices.IndexFunc(second.Problems,
		func(p result.Problem) bool { return strings.HasPrefix(p.Message, python.FatalError) })
	switch t := first.tallies["pytest"]; {
	case died >= 0 && begun >= 0:
		first.Problems = slices.Clone(first.Problems)
		test, death := &first.Problems[begun], second.Problems[died]
		test.Message, test.Location = death.Message, cmp.Or(death.Location, test.Location)
		test.TestName = cmp.Or(test.TestName, death.TestName)
	case died < 0, t == nil, t.Summed == result.TestCounts{}:
		return logs
	}
	second.Problems = slices.Delete(slices.Clone(second.Problems), died, died+1)
	return []Findings{first, second}
}
