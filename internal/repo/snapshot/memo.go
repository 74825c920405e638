package snapshot

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"example.com/verify/internal/files"
	"example.com/verify/internal/repo/git"
	"example.com/verify/internal/repo/stamp"
)

const locationHeader = "verify location 1\n"

// A memo keeps the repository's location and the last snapshot on disk, so that the next
// process starts as well informed as this one. That only saves time: losing them is no error.
type memo struct {
	dir    string // empty to keep nothing
	client git.Client
}

func (m memo) path(kind, root string) string {
	return filepath.Join(m.dir, fmt.Sprintf("%s-%.8x", kind, sha256.Sum256([]byte(root))))
}

// describe is [git.Client.Describe], which it spares while all is as it was when git accepted the repository.
func (m memo) describe(ctx context.Context, top, root string) (git.Location, error) {
	if m.dir == "" {
		return m.client.Describe(ctx, top, root)
	}
	dotGit := filepath.Join(top, ".git")
	file, label := m.path("location", root), fmt.Sprint(top, os.Geteuid(), stamp.Of(dotGit).Inode, m.client.Settings())
	data, _ := os.ReadFile(file)
	d := newDecoder(data, locationHeader)
	l := git.Location{Top: d.text(), Prefix: d.text(), GitDir: d.text(), CommonDir: d.text(), Format: git.Format(d.number())}
	if then, stamps := d.text(), d.stamps(); d.done() && then == label && stamps.Unchanged() {
		return l, nil
	}

	stamps := stamp.Set{Since: time.Now()}
	l, err := m.client.Describe(ctx, top, root)
	if err != nil {
		return l, err
	}
	stamps.Add(append(m.client.ConfigFiles(), m.client.Program())...)
	if !stamp.Of(dotGit).Mode.IsDir() { // as a folder, it changes with every lock that git takes
		stamps.Add(dotGit)
	}
	for _, name := range []string{"HEAD", "commondir", "config.worktree"} {
		stamps.Add(filepath.Join(l.GitDir, name))
	}
	for _, name := range []string{"config", "objects", "refs"} {
		stamps.Add(filepath.Join(l.CommonDir, name))
	}
	e := encoder{[]byte(locationHeader)}
	for _, text := range []string{l.Top, l.Prefix, l.GitDir, l.CommonDir} {
		e.text(text)
	}
	e.number(int64(l.Format))
	e.text(label)
	e.stamps(stamps)
	_ = files.WritePrivate(file, e.sealed())
	return l, nil
}

// label identifies what a listing depends on, beyond the files that it stamped.
func (m memo) label(l git.Location) string { return fmt.Sprintf("%#v %s", l, m.client.Settings()) }

// load returns the last snapshot, or an empty one with no listing.
func (m memo) load(l git.Location) *Snapshot {
	if m.dir == "" {
		return &Snapshot{}
	}
	data, _ := os.ReadFile(m.path("stamps", l.Root()))
	s, label, err := decode(data)
	if err != nil || len(s.files) > 0 && s.files[0].ID.Format() != l.Format {
		return &Snapshot{}
	}
	if label != m.label(l) {
		s.listing = nil
	}
	return s
}

func (m memo) save(l git.Location, s *Snapshot) {
	if m.dir != "" {
		_ = files.WritePrivate(m.path("stamps", l.Root()), encode(s, m.label(l)))
	}
}

// tempDir makes a temporary folder, which the caller removes.
func (m memo) tempDir() (string, error) {
	if m.dir != "" && os.MkdirAll(m.dir, 0o700) == nil {
		if dir, err := os.MkdirTemp(m.dir, "*.tmp"); err == nil {
			return filepath.Abs(dir)
		}
	}
	return os.MkdirTemp("", "verify-git-")
}
