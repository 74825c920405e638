package parsers

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"example.com/verify/dsl"
	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

func mustParse(t *testing.T, parser, input string, opts Options) Findings {
	t.Helper()
	found, err := Parse(parser, strings.NewReader(input), opts)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// wantProblems compares problems written as "severity path:line message".
func wantProblems(t *testing.T, found Findings, want ...string) {
	t.Helper()
	var got []string
	for _, p := range found.Problems {
		got = append(got, fmt.Sprintf("%s %s:%d %s", p.Severity, p.Path, p.Line, p.Message))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("problems (-want +got):\n%s", diff)
	}
}

func wantCounts(t *testing.T, found Findings, want result.TestCounts) {
	t.Helper()
	if found.Counts == nil || *found.Counts != want {
		t.Errorf("counts are %+v, want %+v", found.Counts, want)
	}
}

func TestUnknownParserListsTheKnownOnes(t *testing.T) {
	_, err := Parse("mavne", strings.NewReader(""), Options{Custom: []dsl.Parser{{Name: "mine"}}})
	if err == nil || !strings.Contains(err.Error(), "maven, mine") {
		t.Errorf("got %v", err)
	}
}

func TestCIPrefixesAreDropped(t *testing.T) {
	for _, prefix := range []string{
		"2026-01-02T03:04:05.6789012Z ", "2026-01-02T03:04:05.6789012Z ##[error]", "[2026-01-02T03:04:05.678Z] ",
		"2026-01-02T03:04:05.678901Z 01O ", "03:04:05 ", "[03:04:05] ", "10%\r50%\r", "\x1b_bk;t=1700000000\x07",
	} {
		wantProblems(t, mustParse(t, "javac", prefix+"A.java:3: error: boom\n", Options{}), "error A.java:3 boom")
	}
}

func TestLinesSurviveAnyReadSizeAndLength(t *testing.T) {
	log := "A.java:1: error: first\n" + strings.Repeat("x", 2*kit.MaxLine) + "\nA.java:2: error: " +
		strings.Repeat("é", kit.MaxMessage)
	found, err := Parse("javac", iotest.HalfReader(strings.NewReader(log)), Options{})
	if err != nil {
		t.Fatal(err)
	}
	wantProblems(t, found, "error A.java:1 first", "error A.java:2 "+strings.Repeat("é", kit.MaxMessage/2)+"…")
}

func TestAFailedReadIsAnError(t *testing.T) {
	broken := errors.New("disk failed")
	for _, parser := range Names() {
		if _, err := Parse(parser, iotest.ErrReader(broken), Options{}); !errors.Is(err, broken) {
			t.Errorf("%s: got %v", parser, err)
		}
	}
}

func TestWarningsNeverCrowdOutErrors(t *testing.T) {
	found := kit.NewCollection(Options{}.locator())
	out := found.Collector("test")
	for i := range kit.MaxProblems + 5 {
		out.Add(kit.Finding{Problem: result.Problem{Severity: result.SeverityWarning, Message: fmt.Sprint(i)}})
	}
	out.Add(kit.Finding{Problem: result.Problem{Message: "last"}})
	got := findingsOf(found)
	if len(got.Problems) != kit.MaxProblems || got.Omitted != 6 || got.Problems[kit.MaxProblems-1].Message != "last" {
		t.Errorf("kept %d and omitted %d, ending with %+v", len(got.Problems), got.Omitted,
			got.Problems[len(got.Problems)-1])
	}
}

func TestAutoReadsSeveralToolsInOneLog(t *testing.T) {
	var log []byte
	var want []result.Problem
	for _, name := range []string{"maven/compile-errors", "gradle/test-short", "checkstyle/violations",
		"maven/junit4-quiet", "javac/errors"} {
		part, err := os.ReadFile("testdata/" + name + "/output.log")
		if err != nil {
			t.Fatal(err)
		}
		log = append(append(log, part...), '\n')
		want = append(want, mustParse(t, auto, string(part), Options{}).Problems...)
	}
	if diff := cmp.Diff(want, mustParse(t, auto, string(log), Options{}).Problems); diff != "" {
		t.Errorf("(-apart +together):\n%s", diff)
	}
}

func TestPatternParser(t *testing.T) {
	block := dsl.Parser{Name: "spell", Category: result.CategoryLint, Severity: result.SeverityWarning,
		Patterns: []*regexp.Regexp{
			regexp.MustCompile(`^(?P<path>\S+):(?P<line>\d+):(?P<column>\d+) (?:(?P<severity>\w+) ` +
				`)?\[(?P<rule>\w+)\] (?P<message>.*)`),
			regexp.MustCompile(`^cannot open`),
		}}
	found := mustParse(t, "spell", "a.md:3:7 [typo] kart\nchecking\nb.md:1:1 ERROR [dup] the the\ncannot open words\n",
		Options{Dir: "docs", Custom: []dsl.Parser{block}})
	wantProblems(t, found, "warning docs/a.md:3 kart", "error docs/b.md:1 the the", "warning :0 cannot open words")
	if p := found.Problems[0]; p.Column != 7 || p.Rule != "typo" || p.Kind != kit.KindLint {
		t.Errorf("got %+v", p)
	}
}

func FuzzParse(f *testing.F) {
	for _, r := range recordings(f) {
		f.Add(r.parser, r.output)
		f.Add(auto, r.output[len(r.output)/3:len(r.output)*2/3])
	}
	f.Fuzz(func(t *testing.T, parser string, input []byte) {
		found, err := Parse(parser, bytes.NewReader(input),
			Options{Files: func() []string { return []string{"src/main/java/shop/Cart.java"} }})
		if err != nil {
			return
		}
		for _, p := range Merge([]Findings{found}, []Findings{found}).Problems {
			if p.Kind == "" || p.Category == "" || p.Severity == "" || p.Message == "" || p.Line < 0 || p.Column < 0 ||
				len(p.Message) > 3*kit.MaxMessage || !utf8.ValidString(p.Message+p.Detail+p.Path+p.TestName) {
				t.Errorf("malformed problem %+v", p)
			}
		}
	})
}

func BenchmarkMavenLog(b *testing.B) {
	failing, err := os.ReadFile("testdata/maven/junit5-fail-error/output.log")
	if err != nil {
		b.Fatal(err)
	}
	chatter := strings.Repeat(
		"[INFO] Downloaded from central: https://registry.example/org/acme/money/4.2/money-4.2.jar (31 kB at 1.2 "+
			"MB/s)\n"+
			"12:00:01.123 [main] DEBUG shop.Cart -- added an item to the cart of customer 42\n", 50_000)
	for _, parser := range []string{"maven", auto} {
		b.Run(parser, func(b *testing.B) {
			b.SetBytes(int64(len(chatter) + len(failing)))
			b.ReportAllocs()
			for b.Loop() {
				found, err := Parse(parser, io.MultiReader(strings.NewReader(chatter), bytes.NewReader(failing)),
					Options{})
				if err != nil || len(found.Problems) != 2 {
					b.Fatal(found.Problems, err)
				}
			}
		})
	}
}

func BenchmarkManyFindings(b *testing.B) {
	for _, c := range []struct{ parser, before, each, after string }{
		{
			"maven", "",
			"[ERROR] /shop/src/main/java/shop/Cart.java:[%d,9] incompatible types: java.lang.String cannot be " +
				"converted to int\n", "",
		},
		{"junit", "<testsuite>", `<testcase classname="shop.CartTest" name="adds%d" time="0.1"/>`, "</testsuite>"},
	} {
		input := []byte(c.before)
		for i := range 2 * kit.MaxProblems {
			input = fmt.Appendf(input, c.each, i+1)
		}
		input = append(input, c.after...)
		b.Run(c.parser, func(b *testing.B) {
			b.SetBytes(int64(len(input)))
			for b.Loop() {
				if _, err := Parse(c.parser, bytes.NewReader(input), Options{Root: "/shop"}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestFilesAreListedOnlyWhenNeeded(t *testing.T) {
	mustParse(t, auto, "all is well\n", Options{Files: func() []string { t.Error("listed the files"); return nil }})
}

func TestAWarningOfPythonsIsNoError(t *testing.T) {
	found := mustParse(t, auto, "a.py:1: DeprecationWarning: use b\n", project("a.py"))
	wantProblems(t, found, "warning a.py:1 use b")
}
