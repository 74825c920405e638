package patch

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

func applyEdits(text string, edits []result.Edit) string {
	lines := slices.Collect(strings.Lines(text))
	for _, e := range slices.Backward(edits) {
		lines = slices.Replace(lines, e.Line-1, e.Line-1+e.Deleted, e.Text)
	}
	return strings.Join(lines, "")
}

func TestPatchAndEditsGiveTheNewText(t *testing.T) {
	testenv.NeedPrograms(t, "git")
	dir := t.TempDir()
	piece := rapid.SampledFrom([]string{"a\n", "b\n", "c\r\n", "\n", "d", "-- x\n", "\xff\n", "1\n2\n3\n4\n5\n6\n7\n"})
	testenv.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"plain", "a space", "é\t\"\\", "line\nbreak"}).Draw(t, "name")
		before := strings.Join(rapid.SliceOfN(piece, 0, 20).Draw(t, "before"), "")
		after := strings.Join(rapid.SliceOfN(piece, 0, 20).Draw(t, "after"), "")
		fix, changed := Between(name, append([]byte{}, before...), []byte(after))
		if got := applyEdits(before, fix.Edits); got != after || (changed == 0) != (before == after) {
			t.Fatalf("%d changed lines give %q", changed, got)
		}
		if before == after {
			return
		}
		path := filepath.Join(dir, name)
		apply := exec.Command("git", "apply")
		apply.Dir, apply.Stdin = dir, strings.NewReader(fix.Patch)
		if err := cmp.Or(os.WriteFile(path, []byte(before), 0o644), apply.Run()); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(path); string(got) != after {
			t.Fatalf("%s\ngives %q", fix.Patch, got)
		}
	})
}

func TestPatch(t *testing.T) {
	for name, c := range map[string]struct {
		before, after []byte
		patch         string
		changed       int
	}{
		"edit": {
			[]byte("a\nb\nc\n"), []byte("a\nB\nc\n"),
			"--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n", 2,
		},
		"new file": {
			nil, []byte("a"),
			"--- /dev/null\n+++ b/f\n@@ -0,0 +1,1 @@\n+a\n\\ No newline at end of file\n", 1,
		},
		"binary": {[]byte("a\n"), []byte("a\x00"), "", 0},
	} {
		fix, changed := Between("f", c.before, c.after)
		if fix.Patch != c.patch || changed != c.changed {
			t.Errorf("%s: %d changed lines, and the patch:\n%s", name, changed, fix.Patch)
		}
	}
}

func TestPatchOfManyLines(t *testing.T) {
	for _, lines := range []int{70_000, maxDiffLines} {
		var middle strings.Builder
		for i := range lines {
			fmt.Fprintln(&middle, i)
		}
		before, after := "a\n"+middle.String()+"b\n", "c\n"+middle.String()+"d\n"
		if fix, _ := Between("f", []byte(before), []byte(after)); applyEdits(before, fix.Edits) != after {
			t.Errorf("the edits for %d lines are wrong", lines)
		}
	}
}
