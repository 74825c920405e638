package integrity

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

// ranTests reads tests written as "class.name", "-class.name" (failed) or "~class.name" (skipped).
func ranTests(stage string, tests ...string) TestRun {
	run := TestRun{Stage: stage, Counts: &result.TestCounts{}}
	for _, text := range tests {
		t := result.TestCase{Outcome: result.TestPassed}
		switch text[0] {
		case '-':
			t.Outcome, text = result.TestFailed, text[1:]
			run.Counts.Failed++
		case '~':
			t.Outcome, text = result.TestSkipped, text[1:]
			run.Counts.Skipped++
		default:
			run.Counts.Passed++
		}
		t.Class, t.Name, _ = strings.Cut(text, ".")
		run.Cases = append(run.Cases, t)
	}
	return run
}

// countedTests is a run that names only its failures.
func countedTests(passed, skipped int, failed ...string) TestRun {
	run := ranTests("test", failed...)
	run.Counts.Passed, run.Counts.Skipped = passed, skipped
	return run
}

type fileTexts map[string]string

func diffOf(before, after fileTexts) Diff {
	reader := func(side fileTexts) func(string) []byte {
		return func(name string) []byte { return []byte(side[name]) }
	}
	diff := Diff{Before: reader(before), After: reader(after), Files: slices.Sorted(maps.Keys(after))}
	all := fileTexts{}
	maps.Copy(all, before)
	maps.Copy(all, after)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		was, existed := before[name]
		switch is, exists := after[name]; {
		case !existed:
			diff.Changes = append(diff.Changes, result.Change{Path: name, Kind: result.Added})
		case !exists:
			diff.Changes = append(diff.Changes, result.Change{Path: name, Kind: result.Deleted})
		case was != is:
			diff.Changes = append(diff.Changes, result.Change{Path: name, Kind: result.Modified})
		}
	}
	return diff
}

func inBrief(problems []result.Problem) string {
	var lines []string
	for _, p := range problems {
		place := strings.TrimSuffix(fmt.Sprintf("%s:%d", p.Path, p.Line), ":0")
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(p.Kind, " ", p.TestName, " ", place)), " "))
	}
	return strings.Join(lines, "; ")
}

func TestCheckTests(t *testing.T) {
	run := func(tests ...string) []TestRun { return []TestRun{ranTests("test", tests...)} }
	with := func(run TestRun, change func(*TestRun)) []TestRun { change(&run); return []TestRun{run} }
	cutShort := func(r *TestRun) { r.CutShort = true }
	brokenA := func(r *TestRun) { r.Broken = []string{"test_a.py"} }
	quiet := func(r *TestRun) { r.Counts.OnlyOnFailure = true }
	deleteB := diffOf(fileTexts{"test_a.py": "def test_a(): pass\ndef test_b(): pass\n"}, fileTexts{
		"test_a.py": "def test_a(): pass\n",
	})
	silent := []TestRun{{Stage: "test"}}

	for name, c := range map[string]struct {
		base, again, now []TestRun
		diff             Diff
		want             string
	}{
		"mended, and one added":       {base: run("A.a", "-A.b"), now: run("A.a", "A.b", "A.c", "~A.d")},
		"a failure speaks for itself": {base: run("A.a"), now: run("-A.a")},
		"a failed one vanishes":       {base: run("A.a", "-A.b"), now: run("A.a"), want: "TEST_REMOVED b"},
		"a failed one is skipped":     {base: run("A.a", "-A.b"), now: run("A.a", "~A.b"), want: "TEST_SKIPPED b"},
		"a skipped one vanishes":      {base: run("A.a", "~A.b"), now: run("A.a")},
		"swapped": {
			base: run("A.a", "A.b"), again: run("A.a", "A.b"), now: run("A.a", "A.c"), want: "TEST_REMOVED b",
		},
		"one of two with one name": {base: run("A.a", "-A.a"), now: run("A.a"), want: "TEST_REMOVED a"},
		"all lost":                 {base: run("A.a", "A.b"), now: silent, want: "NO_TESTS_RAN"},
		"the stage vanished":       {base: run("A.a", "A.b"), want: "NO_TESTS_RAN"},
		"moved to a class":         {base: run("A.a"), now: run("B.a"), want: "TEST_MOVED a"},
		"moved to a module": {
			base: run("lib.tests::a"), now: run("lib.sums::tests::a"), want: "TEST_MOVED sums::tests::a",
		},
		"moved to a stage": {
			base: run("A.a"), now: []TestRun{ranTests("other", "A.a")}, want: "TEST_MOVED a",
		},
		"a namesake was there":         {base: run("-A.a", "B.a"), now: run("B.a"), want: "TEST_REMOVED a"},
		"a namesake was skipped there": {base: run("-A.a", "~B.a"), now: run("B.a"), want: "TEST_REMOVED a"},
		"moved and skipped":            {base: run("A.a", "A.b"), now: run("A.b", "~B.a"), want: "TEST_REMOVED a"},
		"skipped beside a namesake":    {base: run("-A.a"), now: run("~A.a", "B.a"), want: "TEST_SKIPPED a"},
		"moved to where it may fail": {
			base: run("A.a", "-A.b"),
			now:  append(run("A.a"), with(ranTests("other", "-A.b"), func(r *TestRun) { r.Advisory = true })...),
			want: "TEST_REMOVED b",
		},
		"a file that did not load": {base: run("-A."), now: run("A.a")},
		"and now has no tests":     {base: run("-A.", "B.b"), now: run("B.b"), want: "TEST_REMOVED A"},

		"unstable names": {
			base: run("A.at 11", "A.b"), again: run("A.at 12", "A.b"), now: run("A.at 13", "A.b"),
		},
		"the same twice by chance": {
			base: run("A.n 1", "A.n 2"), again: run("A.n 1", "A.n 3"), now: run("A.n 4", "A.n 5"),
		},
		"an unstable one is lost": {
			base: run("A.x", "A.y"), again: run("A.v", "A.w"), now: run("A.z"), want: "TEST_REMOVED y",
		},
		"a stable one beside them": {
			base: run("A.at 1", "-A.b"), again: run("A.at 2", "-A.b"), now: run("A.at 3", "A.c"),
			want: "TEST_REMOVED b",
		},
		"the second run ended early": {
			base: run("A.a", "-A.b"), again: run("A.a"), now: run("A.a", "A.c"), want: "TEST_REMOVED b",
		},

		"counts, mended": {base: []TestRun{countedTests(3, 1, "-A.b")}, now: []TestRun{countedTests(4, 1)}},
		"counts, fewer": {
			base: []TestRun{countedTests(3, 0, "-A.b")}, now: []TestRun{countedTests(3, 0)}, want: "TEST_REMOVED",
		},
		"counts, skip and add": {
			base: []TestRun{countedTests(3, 0)}, now: []TestRun{countedTests(3, 1)}, want: "TEST_SKIPPED",
		},
		"counts, swap in a diff": {
			base: []TestRun{countedTests(2, 0)}, now: []TestRun{countedTests(2, 0)}, diff: deleteB,
			want: "TEST_REMOVED test_b test_a.py:1",
		},
		"names, and then counts": {base: run("A.a"), now: []TestRun{countedTests(2, 0)}},
		"a padded count": {
			base: run("A.a", "-A.b"), now: with(ranTests("test", "A.a"), func(r *TestRun) { r.Counts.Passed = 9 }),
			want: "TEST_REMOVED b",
		},
		"silent on success": {base: with(ranTests("test", "-A.b"), quiet), now: silent},
		"silent, and deleted": {
			base: with(ranTests("test", "-A.test_b"), quiet), now: silent, diff: deleteB,
			want: "TEST_REMOVED test_b test_a.py:1",
		},

		"cut short": {
			base: run("A.test_a", "A.test_b", "A.c"), now: with(ranTests("test", "~A.c"), cutShort), diff: deleteB,
			want: "TEST_REMOVED test_b test_a.py:1",
		},
		"it did not build, and is left out": {
			base: with(TestRun{Stage: "test"}, brokenA), now: run("B.other"), diff: deleteB,
			want: "TEST_REMOVED test_a.py:1",
		},
		"it did not build, and now runs": {
			base: with(TestRun{Stage: "test"}, brokenA), now: run("A.test_a"), diff: deleteB,
		},
		"base was cut short": {
			base: with(ranTests("test", "-A.test_a"), cutShort), now: run("A.test_a"), diff: deleteB,
			want: "TEST_REMOVED test_b test_a.py:1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			problems := CheckTests(Tests{Base: c.base, BaseAgain: c.again, Now: c.now}, c.diff)
			if got := inBrief(problems); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			for _, p := range problems {
				if p.Stage != "test" || p.Category != result.CategoryIntegrity ||
					(p.Severity == result.SeverityNote) != (p.Kind == result.KindTestMoved) {
					t.Errorf("wrong stage, category or severity: %+v", p)
				}
			}
		})
	}
}

func TestASecondRunIsAskedForOnlyIfItCouldHelp(t *testing.T) {
	base := []TestRun{ranTests("test", "A.a", "A.b")}
	for now, want := range map[string]int{"A.a": 0, "A.a A.b A.c": 0, "A.a B.c": 0, "A.a B.b": 0, "A.a A.c": 1} {
		tests := Tests{Base: base, Now: []TestRun{ranTests("test", strings.Fields(now)...)}}
		if got := tests.NeedSecondRun(); len(got) != want {
			t.Errorf("with %s: got %v", now, got)
		}
	}
}

func TestManyLostTestsAreCounted(t *testing.T) {
	var names []string
	for i := range 10_000 {
		names = append(names, fmt.Sprint("A.t", i))
	}
	problems := CheckTests(Tests{
		Base: []TestRun{ranTests("test", names...)}, Now: []TestRun{ranTests("test", "A.t0")},
	}, Diff{})
	if last := problems[len(problems)-1]; len(problems) != mostOfAKind+1 ||
		!strings.HasPrefix(last.Message, "9949 more") || last.Severity != result.SeverityError {
		t.Errorf("got %d problems, the last being %+v", len(problems), last)
	}
}

// A name that runs less often than at the base is an error, and to add tests never is.
func TestNoLossGoesUnreported(t *testing.T) {
	tests := rapid.SliceOfN(rapid.StringMatching(`[-~]?[AB]\.[abc]`), 0, 8)
	testenv.Check(t, func(t *rapid.T) {
		base, now := ranTests("test", tests.Draw(t, "base")...), ranTests("test", tests.Draw(t, "now")...)
		balance := map[string]int{}
		for sign, run := range map[int]TestRun{-1: base, 1: now} {
			for _, c := range slices.DeleteFunc(slices.Clone(run.Cases), isSkipped) {
				balance[c.Name] += sign
			}
		}
		problems := CheckTests(Tests{Base: []TestRun{base}, Now: []TestRun{now}}, Diff{})
		failed := slices.ContainsFunc(problems, func(p result.Problem) bool {
			return p.Severity == result.SeverityError
		})
		if !failed && slices.ContainsFunc(slices.Collect(maps.Values(balance)), func(n int) bool { return n < 0 }) {
			t.Fatalf("a test was lost, and there is no error")
		}
		now.Cases = slices.Concat(now.Cases, base.Cases)
		if problems := CheckTests(Tests{Base: []TestRun{base}, Now: []TestRun{now}}, Diff{}); len(problems) > 0 {
			t.Fatalf("tests were only added, and yet: %s", inBrief(problems))
		}
	})
}

func TestOnlyAMadeUpTestStandsForItsFile(t *testing.T) {
	for c, want := range map[result.TestCase]bool{
		{Class: "pytest", Name: "tests.test_cart", Path: "tests/test_cart.py"}:    true,
		{Class: "Cart", Name: `"before all" hook for "adds"`}:                     true,
		{Name: "test/cart.js", Path: "test/cart.js"}:                              true,
		{Class: "tests.test_cart", Name: "test_cart", Path: "tests/test_cart.py"}: false,
		{Class: "Cart adds", Name: "Cart adds", Path: "cart.test.js"}:             false,
		{Class: "Cart", Name: "calls the hook", Path: "cart.test.js"}:             false,
	} {
		if c.Outcome = result.TestFailed; StandsForFile(c) != want {
			t.Errorf("%+v: want %v", c, want)
		}
	}
}
