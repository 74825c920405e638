package agentcmds

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/verify/dsl"
	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

func TestLinesBecomeArguments(t *testing.T) {
	root, profiles := trappedProject(t), allCatalogs(t).Profiles
	const rgSkips = "--glob=!.env --glob=!.git --glob=!private.txt"
	for line, want := range map[string]string{
		`ls -la`:                              "ls: -l -a",
		`ls src/*`:                            "ls: src/-rf src/deep src/main.py",
		`ls conf/*`:                           "ls: conf/notes.txt",
		`wc -l src/**/*.py`:                   "wc: -l src/deep/util.py src/main.py",
		`head -50 src/main.py`:                "head: -n 50 src/main.py",
		`tail -n+2 README.md`:                 "tail: -n +2 README.md",
		`cat deep/../main.py`:                 "cat: src/main.py",
		`cat ` + root + `/README.md`:          "cat: README.md",
		`rg 'a|b' .`:                          "rg.regex: --regexp=a|b " + rgSkips + " .",
		`rg -uu -g '*' x`:                     "rg.regex: -u -u --glob=* --regexp=x " + rgSkips,
		`rg -F -- --force README.md`:          "rg.literal: --regexp=--force README.md",
		`grep -Rne x src`:                     "grep: -r --line-number --regexp=x --exclude=.git src",
		`grep R* README.md`:                   "grep: --regexp=R* README.md",
		`find . -name *.md -type f`:           "find: . -name *.md -type f",
		`find \( -size -1k \) src`:            "find: src ( -size -1k )",
		`git --no-pager log --oneline -20`:    "git.log: --oneline --max-count=20 --",
		`git log -- deleted.txt ':!docs'`:     "git.log: -- deleted.txt :!docs",
		`git diff HEAD~1 src`:                 "git.diff.full: HEAD~1 -- src",
		`git diff --stat origin/main...HEAD`:  "git.diff.stat: origin/main...HEAD --",
		`git show stash@{0} HEAD:src/main.py`: "git.show: stash@{0} HEAD:./src/main.py --",
		`git status --short`:                  "git.status: --short -- .",
		`go test ./cart -run=TestAdd`:         "go.test: -run TestAdd ./cart",
		`python3 -m pytest -x a/b.py::c`:      "python.pytest: -x a/b.py::c",

		`cat /etc/passwd`:          "outside the project",
		`cat ~/notes`:              "outside the project",
		`cat out/file`:             "outside the project",
		`cat out/../outside/file`:  "outside the project",
		`cat out/*`:                "outside the project",
		`cat git/config`:           "is in .git",
		`cat sub/.GIT/config`:      "is in .git",
		`cat env`:                  "secret or hidden",
		`cat .e*`:                  "secret or hidden",
		`cat conf/private.txt`:     "secret or hidden",
		`grep -e x .env`:           "secret or hidden",
		`git show HEAD:.env`:       "secret or hidden",
		`cat gone`:                 "does not exist",
		`cat`:                      "FILE is missing",
		`cat @list`:                "argument file",
		`cat "a` + "\n" + `b"`:     "control character",
		`diff -r src conf`:         `holds "private.txt"`,
		`diff src src src`:         "one operand too many",
		`find . -delete`:           "not an allowed option",
		`find . -name -delete`:     "cannot start with -",
		`head -n`:                  "needs a value",
		`git diff --output=x`:      "not an allowed option",
		`git diff --outp=x`:        "not an allowed option",
		`git diff -- --output=x`:   "read as an option",
		`git diff -- :/`:           "pathspec",
		`mvn test -Dtest=A -Dx=y`:  "not an allowed option",
		`mvn test '-Dtest=A -Djv'`: "must match",
	} {
		words, err := parseLine(line)
		p, rest := matchLine(profiles, words)
		if err != nil || p == nil {
			t.Errorf("%s fits no profile: %v", line, err)
			continue
		}
		args, err := arguments(*p, rest, trappedGuard(root))
		if got := p.Name + ": " + strings.Join(args, " "); err == nil && got != want {
			t.Errorf("%s gives %q, want %q", line, got, want)
		}
		if err != nil && (codeOf(err) != result.CodeArgumentRejected || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s is refused with %q, want %q", line, err, want)
		}
	}
}

func TestCatalogsPassTheirOwnCheck(t *testing.T) {
	for _, p := range Check(allCatalogs(t), t.TempDir()) {
		t.Errorf("%s:%d: %s", p.Path, p.Line, p.Detail)
	}
}

const looseProfile = `profile "loose" {
  command = ["tool"]
  flags   = ["-a", "-b"]
  option "-n" { value = ".*" }
  option "--name=" { value = ".*" }
  operand "any" {
    pattern  = ".*"
    repeated = true
  }
}`

// checkOnlyDeclaredOptions holds however loose the patterns: the program finds no
// option but those declared, and no argument file.
func checkOnlyDeclaredOptions(t interface{ Fatalf(string, ...any) }, p dsl.Profile, args []string) {
	argv, err := arguments(p, literalWords(args), &pathGuard{})
	if err != nil && codeOf(err) != result.CodeArgumentRejected {
		t.Fatalf("%q fails with %v", args, err)
	}
	for i, arg := range argv {
		declared := slices.Contains([]string{"-a", "-b", "-n"}, arg) || strings.HasPrefix(arg, "--name=")
		isNumber := i > 0 && argv[i-1] == "-n" && len(arg) > 1 && arg[1] >= '0' && arg[1] <= '9'
		if strings.IndexAny(arg, "-@") == 0 && !declared && !isNumber || strings.ContainsAny(arg, "\x00\n\x1b") {
			t.Fatalf("%q gives %q", args, argv)
		}
	}
}

func TestOnlyDeclaredOptionsPass(t *testing.T) {
	p := loadHCL(t, looseProfile).Profiles[0]
	piece := rapid.SampledFrom([]string{"-", "-", "--", "a", "b", "n", "x", "name", "=", "@", "5", "\n", " "})
	arg := rapid.Map(rapid.SliceOfN(piece, 0, 4), func(pieces []string) string { return strings.Join(pieces, "") })
	testenv.Check(t, func(t *rapid.T) { checkOnlyDeclaredOptions(t, p, rapid.SliceOfN(arg, 0, 4).Draw(t, "args")) })
}

func FuzzArguments(f *testing.F) {
	p := loadHCL(f, looseProfile).Profiles[0]
	for _, seed := range []string{"-ab -n5 x", "-n --evil", "-- -x", "-abn @file", "--name=-x -20", "-n -", "-n\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, args string) { checkOnlyDeclaredOptions(t, p, strings.Split(args, " ")) })
}
