package snapshot

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestIgnored(t *testing.T) {
	f := newFixture(t, committed+submodule+`touch src/kept.log; git add -f src/kept.log
echo '*.excluded' >>.git/info/exclude; echo '*.global' >../ignore; git config core.excludesFile ../ignore
printf '\357\273\277bom\r\n!wanted.log\r\nout/*\r\n!out/keep\r\n' >src/.gitignore
ln -s .. src/link; git init -q build/clone`)
	overlay := fstest.MapFS{".gitignore": {Data: []byte("!*.log\n")}, "venv/.gitignore": {Data: []byte("*\n")}}
	for name, c := range map[string]struct {
		root          string
		overlay       fstest.MapFS
		ignored, kept string
	}{
		"top": {
			ignored: "a.log :a.log build/ build/x/y build/clone/x a.excluded a.global " +
				"src/bom src/out/x src/link/a.log lib/a.tmp",
			kept: "new build src/kept.log src/wanted.log src/out/ src/out/keep lib/a.log a.tmp",
		},
		"below the top": {root: "src", ignored: "a.log build/x bom a.global", kept: "kept.log wanted.log"},
		"overlay": {
			root: "src", overlay: overlay, ignored: "venv/.gitignore venv/bin/x build/x", kept: "bom a.log",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := f.open(c.root).Ignored(t.Context(), strings.Fields(c.ignored+" "+c.kept), c.overlay)
			must(t, err)
			equal(t, "ignored", slices.Sorted(maps.Keys(got)), slices.Sorted(strings.FieldsSeq(c.ignored)))
		})
	}
	if _, err := f.open("").Ignored(t.Context(), []string{"../x/"}, nil); err == nil {
		t.Error("a path outside the project was taken")
	}
}

func TestListingAgreesWithGit(t *testing.T) {
	f := newFixture(t, committed+`mkdir -p a/b/c a/out build/deep doc/x/y
touch a/b/c/d a/b/e.log a/out/keep a/out/drop build/deep/in build/out doc/x/y/z.pdf '#x' 'sp '
printf 'out/*\n!out/keep\n!*.log\n/b/c/\n' >a/.gitignore
printf 'doc/**/*.pdf\n\\#x\nsp\\ \n!build/out\n' >>.gitignore; git add -f build/deep/in`)
	s := f.snapshot(f.open(""))
	equal(t, "files", paths(s)+" ", f.sh("git ls-files -co --exclude-standard | LC_ALL=C sort | tr '\n' ' '"))
	equal(t, "ignored", s.IgnoredPaths(), []string{"#x", "a/b/c/", "a/out/drop", "build/out", "doc/x/y/z.pdf", "sp "})
}
