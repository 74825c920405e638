package agentcmds

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

func TestWorkingDirectory(t *testing.T) {
	root := trappedProject(t)
	for dir, want := range map[string]string{".": ".", "src/": "src", "deep": "src/deep", "src/../conf": "conf"} {
		if got, err := trappedGuard(root).setWorkingDir(dir); got != want {
			t.Errorf("%s gives %q, %v; want %q", dir, got, err, want)
		}
	}
	for _, dir := range []string{
		"..", root, "out", "git", ".git", "sub/.GIT", "README.md", "missing", "missing/..", "gone", "src\x00",
	} {
		if got, err := trappedGuard(root).setWorkingDir(dir); codeOf(err) != result.CodeWorkdirRejected {
			t.Errorf("%q gives %q, %v", dir, got, err)
		}
	}
}

// checkPathIsHarmless asks the system what an accepted path opens.
func checkPathIsHarmless(t interface{ Fatalf(string, ...any) }, root, arg string) {
	given, err := trappedGuard(root).checkPath(arg, false)
	if err != nil {
		return
	}
	opened, err := os.Stat(root + "/" + given)
	const names = ". README.md src src/main.py src/deep src/deep/util.py src/-rf src/.dot.py conf conf/notes.txt sub"
	for name := range strings.FieldsSeq(names) {
		if harmless, _ := os.Stat(filepath.Join(root, name)); err == nil && os.SameFile(opened, harmless) {
			return
		}
	}
	t.Fatalf("%q is accepted as %q (%v)", arg, given, err)
}

func TestAcceptedPathsAreHarmless(t *testing.T) {
	root := trappedProject(t)
	const names = ". .. .. project outside file src deep conf private.txt .env env out git .git config main.py"
	step := rapid.SampledFrom(strings.Fields(names))
	testenv.Check(t, func(t *rapid.T) {
		checkPathIsHarmless(t, root, strings.Join(rapid.SliceOfN(step, 1, 5).Draw(t, "steps"), "/"))
	})
}

func FuzzPath(f *testing.F) {
	root := trappedProject(f)
	for _, seed := range []string{
		"src", "", "/", "deep/../../.env", "../project/env", "out/../project/.git", "missing/../.env", ".env/",
		"deep/util.py",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, arg string) { checkPathIsHarmless(t, root, arg) })
}
