package files

import (
	"os"
	"path/filepath"
	"strings"
)

const noteSuffix = ".litter"

// NoteTemporary records, beside a scratch folder, one path elsewhere that is about to be made
// and must not outlast a crash. Its name must hold "verify-". Call forget once it is gone.
func NoteTemporary(scratch, path string) (forget func()) {
	note := scratch + noteSuffix
	_ = os.Symlink(path, note) // Without links, a crash leaves the path.
	return func() { _ = os.Remove(note) }
}

// Sweep removes what a crash left: a scratch folder, or a note and the path that it names.
func Sweep(path string) {
	noted, _ := os.Readlink(path)
	if strings.HasSuffix(path, noteSuffix) && strings.Contains(filepath.Base(noted), "verify-") {
		_ = RemoveAll(noted)
	}
	_ = RemoveAll(path)
}
