package sandbox

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"example.com/verify/internal/exec/sandbox/helper"
	"example.com/verify/internal/files"
)

// A command's home and /tmp hold a folder for each mount point in them. On some disks,
// making and removing those takes longer than all the rest of a quick command. So an
// emptied scratch folder is kept as a spare, for the next command with the same view.

const maxSpares = 16

// takeSpare makes a spare the job's scratch folder, if one fits, and returns the
// name under which to leave that folder afterwards.
func (j *job) takeSpare(v *view) string {
	sum := sha256.New()
	add := func(path string) { _, _ = io.WriteString(sum, path+"\x00") }
	add(v.home)
	add(j.project())
	for _, g := range v.grants {
		add(g.path)
	}
	for _, l := range v.links {
		add(l.path)
	}
	for _, f := range v.files {
		add(f.path)
	}
	kind := fmt.Sprintf("%.12x-", sum.Sum(nil))
	spares, _ := os.ReadDir(j.Spares)
	for _, spare := range spares {
		// Of two commands that want one spare, one fails to move it.
		if strings.HasPrefix(spare.Name(), kind) && os.Rename(filepath.Join(j.Spares, spare.Name()), j.Scratch) == nil {
			return spare.Name()
		}
	}
	if len(spares) >= maxSpares {
		// It is moved first, so that nobody takes what is half removed.
		if old := spares[rand.N(len(spares))]; os.Rename(filepath.Join(j.Spares, old.Name()), j.Scratch) == nil {
			_ = files.RemoveAll(j.Scratch)
		}
	}
	return kind + filepath.Base(j.Scratch)
}

// leaveSpare removes all from the scratch folder but the ways to its mount points, and keeps the rest.
func (j *job) leaveSpare(name string, mounts []helper.Mount) {
	kept, _ := j.mountPoints(mounts)
	if emptyBut(j.Scratch, kept) == nil && makeFolders(j.Spares) == nil {
		_ = os.Rename(j.Scratch, filepath.Join(j.Spares, name))
	}
}

// mountPoints returns those in the scratch folder, with the ways to them, and the links that the helper makes there.
func (j *job) mountPoints(mounts []helper.Mount) (kept map[string]keeping, links []link) {
	kept = map[string]keeping{}
	for _, own := range mounts {
		if own.Kind != helper.Writable || filepath.Dir(own.Source) != j.Scratch {
			continue
		}
		for _, m := range mounts {
			below, ok := strings.CutPrefix(m.Path+"/", own.Path+"/")
			if !ok {
				continue
			}
			path := filepath.Join(own.Source, below)
			switch {
			case m.Kind == helper.Symlink:
				links = append(links, link{path, m.Source})
			case below != "":
				kept[path], path = covered, filepath.Dir(path)
			}
			for ; path != j.Scratch; path = filepath.Dir(path) {
				kept[path] = max(kept[path], emptied)
			}
		}
	}
	return kept, links
}

type keeping int

const (
	// emptied is a folder on the way to a mount point, if it is still as we made it.
	emptied keeping = iota + 1
	// covered is a mount point, which no command sees.
	covered
)

func emptyBut(dir string, kept map[string]keeping) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case err != nil || kept[path] == covered && entry.Type()&fs.ModeSymlink == 0:
		case kept[path] == emptied && isPlainFolder(entry):
			err = emptyBut(path, kept)
		default:
			err = files.RemoveAll(path)
		}
	}
	return err
}

func isPlainFolder(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && (info.Mode() == fs.ModeDir|0o700 || info.Mode() == fs.ModeDir|0o755)
}
