package staging

import (
	"os"
	"path/filepath"
	"strings"
)

const noteSuffix = ".litter"

// NoteLitter records, beside a scratch folder, one path elsewhere that is about to be made
// and must not outlast a crash. Its name must hold "verify-". Call forget once it is gone.
func NoteLitter(scratch, path string) (forget func()) {
	note := scratch + noteSuffix
	_ = os.Symlink(path, note) // Without links, a crash leaves the litter.
	return func() { _ = os.Remove(note) }
}

// Sweep removes what a crash left: a scratch folder, or a note and its litter.
func Sweep(path string) {
	if litter, _ := os.Readlink(path); strings.HasSuffix(path, noteSuffix) && strings.Contains(filepath.Base(litter), "verify-") {
		_ = Remove(litter)
	}
	_ = Remove(path)
}
