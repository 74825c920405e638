package baseline

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/verify/internal/exec/buildtree"
)

func TestAPackageIsEditedIfOnlySomeOfItsFilesAreNew(t *testing.T) {
	project := fstest.MapFS{}
	for name := range strings.FieldsSeq(`
		node_modules/.new-lock.json node_modules/patched/old.js node_modules/patched/lib/new.js
		node_modules/installed/new.js node_modules/installed/new.json node_modules/untouched/old.js
		node_modules/untouched/node_modules/installed/new.js node_modules/@scope/installed/new.js
		node_modules/@scope/other/old.js
		.venv/lib/python3/site-packages/patched/old.py .venv/lib/python3/site-packages/patched/new.py .venv/bin/new`) {
		project[name] = &fstest.MapFile{}
	}
	contents := &buildtree.Contents{Dependencies: []string{".venv", "node_modules"}}
	edited := editedPackages(project, contents, func(name string) bool { return strings.Contains(name, "new") })
	want := []string{".venv/lib/python3/site-packages/patched/", "node_modules/patched/"}
	if got := slices.Sorted(maps.Keys(edited)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
