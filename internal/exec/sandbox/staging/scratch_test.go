package staging

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// tb is what testing and rapid have in common.
type tb interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

func must(t tb, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func scratchIn(t tb, parent string) string {
	t.Helper()
	dir, err := os.MkdirTemp(parent, "staging")
	must(t, err)
	t.Cleanup(func() { must(t, Remove(dir)) })
	return dir
}

func TestRemoveOpensLockedFoldersButFollowsNoLink(t *testing.T) {
	dir, outside := scratchIn(t, ""), scratchIn(t, "")
	must(t, os.MkdirAll(filepath.Join(dir, "none", "read-only", "deep"), 0o755))
	must(t, os.WriteFile(filepath.Join(outside, "theirs"), nil, 0o644))
	must(t, os.Symlink(outside, filepath.Join(dir, "none", "link")))
	must(t, os.Chmod(filepath.Join(dir, "none", "read-only"), 0o555))
	must(t, os.Chmod(filepath.Join(dir, "none"), 0))
	must(t, os.Chmod(dir, 0))
	must(t, os.Chmod(outside, 0o555))

	must(t, Remove(dir))
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder is still there: %v", err)
	}
	info, err := os.Stat(outside)
	must(t, err)
	if _, err := os.Stat(filepath.Join(outside, "theirs")); err != nil || info.Mode().Perm() != 0o555 {
		t.Errorf("beyond the link: mode %v, %v", info.Mode(), err)
	}
}

// Without an overlay, a formatter's scratch copy is its layer.
func TestAPlainFolderServesAsALayer(t *testing.T) {
	root, layerDir := scratchIn(t, ""), scratchIn(t, "")
	for _, name := range []string{"formatted", "untouched"} {
		must(t, os.WriteFile(filepath.Join(root, name), []byte("old"), 0o644))
	}
	since, err := Now(root)
	must(t, err)
	must(t, Copy(layerDir, root, nil))
	must(t, os.WriteFile(filepath.Join(layerDir, "formatted"), []byte("new"), 0o644))

	layer, err := Read(layerDir, root)
	must(t, err)
	if c := layer.Changes; len(c) != 2 || c[0].Same || !c[1].Same {
		t.Fatalf("changes: %+v", c)
	}
	conflicts, err := layer.Keep(layer.Changes[:1], since)
	must(t, err)
	if data, _ := os.ReadFile(filepath.Join(root, "formatted")); string(data) != "new" || len(conflicts) > 0 {
		t.Errorf("kept %q, with conflicts %v", data, conflicts)
	}
}
