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

// A diskCache keeps the repository's location and the last snapshot on disk, for the next
// process. That only saves time: losing them is no error.
type diskCache struct {
	dir    string // empty to keep nothing
	client git.Client
}

func (c diskCache) path(kind, root string) string {
	return filepath.Join(c.dir, fmt.Sprintf("%s-%.8x", kind, sha256.Sum256([]byte(root))))
}

// describe is [git.Client.Describe], but reuses the last answer while the files behind it are unchanged.
func (c diskCache) describe(ctx context.Context, top, root string) (git.Location, error) {
	if c.dir == "" {
		return c.client.Describe(ctx, top, root)
	}
	dotGit := filepath.Join(top, ".git")
	file, label := c.path("location", root), fmt.Sprint(top, os.Geteuid(), stamp.Of(dotGit).Inode, c.client.Settings())
	data, _ := os.ReadFile(file)
	d := newDecoder(data, locationHeader)
	l := git.Location{
		Top: d.text(), Prefix: d.text(), GitDir: d.text(), CommonDir: d.text(), Format: git.Format(d.number()),
	}
	if then, stamps := d.text(), d.stamps(); d.done() && then == label && stamps.Unchanged() {
		return l, nil
	}

	stamps := stamp.Set{Since: time.Now()}
	l, err := c.client.Describe(ctx, top, root)
	if err != nil {
		return l, err
	}
	stamps.Add(append(c.client.ConfigFiles(), c.client.Program())...)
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
	_ = files.WritePrivate(file, e.withChecksum())
	return l, nil
}

// label identifies what a listing depends on, beyond the files that it stamped.
func (c diskCache) label(l git.Location) string { return fmt.Sprintf("%#v %s", l, c.client.Settings()) }

// load returns the last snapshot, or an empty one with no listing.
func (c diskCache) load(l git.Location) *Snapshot {
	if c.dir == "" {
		return &Snapshot{}
	}
	data, _ := os.ReadFile(c.path("stamps", l.Root()))
	s, label, err := decode(data)
	if err != nil || len(s.files) > 0 && s.files[0].ID.Format() != l.Format {
		return &Snapshot{}
	}
	if label != c.label(l) {
		s.listing = nil
	}
	return s
}

func (c diskCache) save(l git.Location, s *Snapshot) {
	if c.dir != "" {
		_ = files.WritePrivate(c.path("stamps", l.Root()), encode(s, c.label(l)))
	}
}

// tempDir makes a temporary folder, which the caller removes.
func (c diskCache) tempDir() (string, error) {
	if c.dir != "" && os.MkdirAll(c.dir, 0o700) == nil {
		if dir, err := os.MkdirTemp(c.dir, "*.tmp"); err == nil {
			return filepath.Abs(dir)
		}
	}
	return os.MkdirTemp("", "verify-git-")
}
