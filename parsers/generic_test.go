package parsers

import (
	"strings"
	"testing"
	"testing/fstest"

	"example.com/verify/result"
)

// project returns the options for a project of empty files, whose names must be sorted.
func project(files ...string) Options {
	return Options{Root: "/shop", Files: func() []string { return files }}
}

func TestAPlaceInAnyFileOfTheProjectIsRead(t *testing.T) {
	opts := project("Makefile", "a.txt", "configure.ac", "docs/my guide.md", "src/v1.f90")
	for log, want := range map[string]string{
		"a.txt:1:1: error: a tab":                   "error a.txt:1 a tab",
		"./a.txt:2: warning: long":                  "warning a.txt:2 long",
		"/shop/a.txt:3:1: [warning] long (width)":   "warning a.txt:3 long (width)",
		"a.txt(4,2): error CS1002: ; expected":      "error a.txt:4 ; expected",
		"docs/my guide.md:5:9 MD001 skips a level":  "error docs/my guide.md:5 MD001 skips a level",
		`docs\my guide.md:6: kart => cart`:          "error docs/my guide.md:6 kart => cart",
		"Makefile:7:# TODO":                         "error Makefile:7 # TODO",
		"src/v1.f90:8:3: Error: no such name":       "error src/v1.f90:8 no such name",
		"a.txt:1: starting\na.txt:9:1: error: boom": "error a.txt:9 boom",
		"a.txt:2:3-8: error: a range":               "error a.txt:2 a range",
		"a.txt:3: 42":                               "error a.txt:3 42",
		"configure.ac:3: error: possibly undefined": "error configure.ac:3 possibly undefined",
		"configure.ac:17: installing './compile'":   "",
		"a.txt:14:9":                             "",
		"/shop/a.txt:14:9:\na.txt:14:9-12":       "",
		"a.txt:14:9:15:2":                        "",
		"gone.txt:1:1: error: not the project's": "",
		"    a.txt:1: a test's log":              "",
		"localhost:8080: connection refused":     "",
	} {
		for _, parser := range []string{auto, "gcc", "generic"} {
			t.Run(parser+"/"+log, func(t *testing.T) {
				if found := mustParse(t, parser, log, opts); want == "" {
					wantProblems(t, found)
				} else {
					wantProblems(t, found, want)
				}
			})
		}
	}
}

func TestAnnotations(t *testing.T) {
	const boom = "::error file=a.c,line=3,col=5::boom\n"
	for name, test := range map[string]struct {
		stdout, stderr string
		want           []string
	}{
		"alone":                 {boom, "", []string{"error a.c:3 boom"}},
		"loosely written":       {"  ::Error File=a.c, LINE=3::boom", "", []string{"error a.c:3 boom"}},
		"other escapes":         {"::error file=a.c,line=3::a%2Cb%20c", "", []string{"error a.c:3 a%2Cb%20c"}},
		"on the other stream":   {boom, "a.c:3:5: error: boom now", []string{"error a.c:3 boom now"}},
		"and with no severity":  {boom + "a.c:3: boom now", "", []string{"error a.c:3 boom"}},
		"another on its line":   {boom, "a.c:3:5: error: bang", []string{"error a.c:3 boom", "error a.c:3 bang"}},
		"graver than the usual": {boom, "a.c:3:5: warning: boom", []string{"error a.c:3 boom", "warning a.c:3 boom"}},
		"with no file":          {"::error::it failed", "", nil},
		"of another project":    {"::error file=b.c,line=3::boom", "", nil},
		"another command":       {"::debug file=a.c,line=3::boom\n::errors file=a.c::boom", "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			parse := func(log string) Findings { return mustParse(t, auto, log, project("a.c")) }
			wantProblems(t, Merge([]Findings{parse(test.stdout), parse(test.stderr)}, nil), test.want...)
		})
	}
}

func TestADiagnosticSurvivesWhatIsAroundIt(t *testing.T) {
	const diagnostic = "a.c:3:5: error: boom"
	wide := strings.Join(strings.Split(diagnostic+"\r\n", ""), "\x00") + "\x00"
	for name, log := range map[string]string{
		"progress":                "10%\r" + diagnostic + "\r90%\r100%\n",
		"UTF-16 with no mark":     wide,
		"UTF-16 after a banner":   "building\n\xff\xfe" + wide + "done\n",
		"a byte order mark later": "building\n\uFEFF" + diagnostic,
		"short lines":             strings.Repeat("x\n7\n.\n", 500) + diagnostic + "\n" + strings.Repeat("x\n", 500),
		"lines that open JSON":    strings.Repeat("{\n[\n", 500) + "{\n  \"a\": 1\n" + diagnostic,
	} {
		t.Run(name, func(t *testing.T) { wantProblems(t, mustParse(t, auto, log, project("a.c")), "error a.c:3 boom") })
	}
}

func TestADiagnosticSplitOverTwoStreams(t *testing.T) {
	const head, arrow = "error[E0425]: cannot find value `n`\n", " --> lib.rs:3:5\n  |\n"
	parse := func(log string) Findings { return mustParse(t, auto, log, project("lib.rs")) }
	apart := Merge([]Findings{parse(arrow), parse(head)}, nil)
	wantProblems(t, apart.WithSplit(parse(head+arrow)), "error lib.rs:3 cannot find value `n`")

	whole := Merge([]Findings{parse(" --> lib.rs:9:1\n"), parse(head + arrow)}, nil)
	wantProblems(t, whole.WithSplit(parse(head+" --> lib.rs:9:1\n"+arrow)), "error lib.rs:3 cannot find value `n`")

	tests := Findings{Counts: &result.TestCounts{Passed: 1}}
	wantProblems(t, tests.WithSplit(parse(head+arrow)))
}

func TestALongMessageIsCutBetweenWords(t *testing.T) {
	padding := strings.Repeat("pad ", 245)
	found := mustParse(t, "gcc", "a.c:1:1: error: "+padding+strings.Repeat("k", 40), Options{})
	wantProblems(t, found, "error a.c:1 "+strings.TrimSpace(padding)+"…")
}

func BenchmarkLengthOfLines(b *testing.B) {
	for name, line := range map[string]string{
		"long": strings.Repeat("x", 199) + "\n", "short": "x\n", "counter": "row 1234\n", "JSON": "{\n  \"a\": 1\n}\n",
	} {
		log := strings.Repeat(line, 4<<20/len(line))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				if _, err := Parse(auto, strings.NewReader(log), Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestAWarningOfMakeIsNoError(t *testing.T) {
	opts := project("Makefile")
	opts.FS = fstest.MapFS{"Makefile": {Data: []byte("$(warning use Meson)\nkart: end\n")}}
	found := mustParse(t, "generic", "Makefile:1: use Meson\nMakefile:2: kart ==> cart\n", opts)
	if len(found.Problems) != 1 || found.Problems[0].Line != 2 {
		t.Errorf("the problems are %+v", found.Problems)
	}
}
