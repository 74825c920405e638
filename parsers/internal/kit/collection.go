package kit

import (
	"hash/maphash"
	"slices"

	"example.com/verify/result"
)

// A Collection holds all that the tools of one input have found.
type Collection struct {
	Project  *Locator
	problems ProblemList
	Tests    []result.TestCase
	Tallies  map[string]*Tally
	// Documented means that a document was read.
	Documented bool
	// Claimed means that a parser knew a line of the log.
	Claimed bool
	seed    maphash.Seed
	seen    map[uint64]struct{}
}

// NewCollection returns an empty collection for one input.
func NewCollection(project *Locator) *Collection {
	return &Collection{
		Project: project, Tallies: map[string]*Tally{}, seed: maphash.MakeSeed(), seen: map[uint64]struct{}{},
	}
}

// Collector returns the collector for the named tool's parser.
func (l *Collection) Collector(tool string) *Collector {
	l.Tallies[tool] = &Tally{}
	return &Collector{Collection: l, tally: l.Tallies[tool]}
}

// repeats reports whether p was seen before, and remembers it while there is room.
func (l *Collection) repeats(p result.Problem) bool {
	key := maphash.Comparable(l.seed, Essence(p))
	_, seen := l.seen[key]
	if len(l.seen) < 10*MaxProblems {
		l.seen[key] = struct{}{}
	}
	return seen
}

// Essence is what two printings of one problem share.
func Essence(p result.Problem) result.Problem {
	p.Detail, p.Fix = "", nil
	return p
}

// Problems returns the problems in the order in which they were read, and the number of those past the limit.
func (l *Collection) Problems() (problems []result.Problem, omitted int) { return l.problems.Bounded() }

// A ProblemList keeps maxProblems problems in order, errors before any other.
type ProblemList struct {
	all                     []result.Problem
	errors, others, omitted int
}

// Add keeps p if there is room, and otherwise counts it.
func (l *ProblemList) Add(p result.Problem) {
	switch {
	case p.Severity == result.SeverityError && l.errors < MaxProblems:
		l.errors++
	case l.errors+l.others < MaxProblems:
		l.others++
	default:
		l.omitted++
		return
	}
	l.all = append(l.all, p)
}

// Bounded returns the problems that fit, less those that another explains, and counts the rest.
func (l *ProblemList) Bounded() (problems []result.Problem, omitted int) {
	l.dropAnnotatedTwice()
	l.dropExplained()
	room, before := MaxProblems-l.errors, len(l.all)
	problems = slices.DeleteFunc(l.all, func(p result.Problem) bool {
		if p.Severity == result.SeverityError {
			return false
		}
		room--
		return room < 0
	})
	return problems, l.omitted + before - len(problems)
}

// dropExplained drops the problems that count only for lack of better ones.
func (l *ProblemList) dropExplained() {
	explained, anyError := map[result.Category]bool{}, false
	for _, p := range l.all {
		if p.Kind == KindStepFailed || isVague(p) {
			continue
		}
		anyError = anyError || p.Severity == result.SeverityError
		if p.Severity == result.SeverityError || p.Category == result.CategoryLint {
			explained[p.Category] = true
		}
	}
	l.all = slices.DeleteFunc(l.all, func(p result.Problem) bool {
		return p.Kind == KindStepFailed && explained[p.Category] || isVague(p) && anyError
	})
}

// isVague reports whether p has no more than a log statement has: a file, a line and some words.
func isVague(p result.Problem) bool {
	return p.Kind == result.KindLocatedMessage && p.Line > 0 && p.Column == 0
}
