package integrity_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/verify/internal/engine/integrity"
	"example.com/verify/internal/judges"
	"example.com/verify/result"
)

func TestAChangedExpectationShowsAllThatItsIDAccepts(t *testing.T) {
	numbered := func(format string, n int) (text string) {
		for i := range n {
			text += fmt.Sprintf(format, i+1)
		}
		return text
	}
	failsAt := func(line int) result.Problem {
		return result.Problem{Location: result.Location{Path: "a.txt", Line: line}, Message: "no"}
	}
	// files holds the old and the new text of each.
	type files map[string][2]string
	for name, c := range map[string]struct {
		files    files
		failures []result.Problem
		want     string
	}{
		"another hunk, and a failure that is reported twice": {
			files{"a.txt": {"check\nsame\n90\n", "pass\nsame\n100\n"}}, []result.Problem{failsAt(3), failsAt(3)},
			"was: 90\nnow: 100\nthe base's version fails: a.txt:3: no\n" +
				"also: a.txt:1 (change 2 of 2)\nwas: check\nnow: pass",
		},
		"the lines of a hunk before the failure": {
			files{"a.txt": {numbered("old %d\n", 4), numbered("new %d\n", 4)}}, []result.Problem{failsAt(4)},
			"(change 2 of 2)\nwas: old 1\nwas: old 2\nwas: old 3\nnow: new 1\n",
		},
		"a long hunk": {
			files{"a.txt": {numbered("old %d\n", 15), "new\n"}}, []result.Problem{failsAt(1)},
			"was: old 12\nwas: (and 3 more lines)\nnow: new\n",
		},
		"many hunks": {
			files{"a.txt": {numbered("old\nsame %d\n", 25), numbered("new\nsame %d\n", 25)}},
			[]result.Problem{failsAt(1)},
			"(change 21 of 25)\nwas: old\nnow: new\naccepting this also accepts 4 more changes",
		},
		"other files that may be the cause, but for the lines of a secret one": {
			files{"a.txt": {"1\n", "2\n"}, "secret": {"3\n", "4\n"}, "b.txt": {"5\n", "6\n"}},
			[]result.Problem{{Message: "no"}},
			"also: secret:1 (change 2 of 3)\nalso: b.txt:1 (change 3 of 3)\nwas: 5\nnow: 6",
		},
		"values that the message lacks": {
			files{"a.txt": {"1\n", "2\n"}}, []result.Problem{{Message: "no", Expected: "1", Actual: "2"}},
			"the base's version fails: no (it expects 1, and gets 2)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var changed []judges.Change
			for _, path := range []string{"a.txt", "secret", "b.txt"} {
				if _, ok := c.files[path]; ok {
					ch := judges.Change{IsTest: true}
					ch.Path = path
					changed = append(changed, ch)
				}
			}
			diff := integrity.Diff{
				Before: func(path string) []byte { return []byte(c.files[path][0]) },
				After:  func(path string) []byte { return []byte(c.files[path][1]) },
			}
			mayQuote := func(path string) bool { return path != "secret" }
			found := integrity.ChangedExpectations(c.failures, changed, diff, mayQuote)
			if len(found) != 1 || !strings.Contains(found[0].Detail, c.want) {
				t.Errorf("got %+v, want one finding with\n%s", found, c.want)
			}
		})
	}
}
