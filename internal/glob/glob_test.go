package glob

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"target/", "target/a/b.class", true},
		{"./target", "target/a", true},
		{"target/**", "targets/a", false},
		{"*.go", "cmd/main.go", false},
		{"**/*.go", "main.go", true},
		{"**/*.go", ".hidden/é x.go", true},
		{"app/[id]/**", "app/[id]/page.tsx", true},
		{".", "anything/at/all", true},
		{"{a,b/c}/*", "b/c/d", true},
	} {
		if got := (Set{Clean(c.pattern)}).Match(c.name); got != c.want {
			t.Errorf("%q on %q = %v, want %v", c.pattern, c.name, got, c.want)
		}
	}
}

func TestOverlaps(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"target/**", "target/classes/**", true},
		{"**/*.class", "out/**", true},
		{"api/target/**", "web/target/**", false},
		{"a.txt", "b.txt", false},
	} {
		if got := (Set{c.a}).Overlaps(Set{c.b}); got != c.want {
			t.Errorf("%q and %q: got %v, want %v", c.a, c.b, got, c.want)
		}
	}
}

func TestWalkFindsWhatMatchAccepts(t *testing.T) {
	root := t.TempDir()
	files := []string{"a.xml", "m/target/r/x.xml", "m/target/y.txt", "target/r/deep/z.xml", "target/r/x.xml"}
	for _, name := range append([]string{".git/config.xml"}, files...) {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, set := range []Set{
		{"**/*.xml"}, {"*.xml"}, {"target"}, {"*/target/r/*.xml", "m/**"},
		{"{m/target,target}/r/*"}, {"target/r/x.xml"},
	} {
		var got []string
		set.Walk(root, func(name string, _ fs.DirEntry) { got = append(got, name) })
		want := slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !set.Match(name) })
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", set, got, want)
		}
	}
}

func TestTheLastGlobThatMatchesDecides(t *testing.T) {
	names := []string{"README.md", "docs/api.md", "docs/logo.png", "src/a.go", "!odd"}
	for want, set := range map[string]Set{
		"docs/logo.png src/a.go !odd":             {"!**/*.md"},
		"docs/api.md docs/logo.png src/a.go !odd": {"!**/*.md", "docs/api.md"},
		"docs/api.md":               {"docs", "!**/*.png"},
		"docs/api.md docs/logo.png": {"src", "!**/*.{png,go}", "docs/**"},
		"!odd":                      {Escape("!odd")},
	} {
		for _, match := range []func(string) bool{set.Match, set.Matcher()} {
			got := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !match(name) })
			if strings.Join(got, " ") != want {
				t.Errorf("%q matches %q, want %q", set, got, want)
			}
		}
	}
}
