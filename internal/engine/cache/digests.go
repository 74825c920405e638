package cache

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"path/filepath"
	"sync"
	"time"

	"example.com/verify/internal/files"
	"example.com/verify/internal/repo/stamp"
	"example.com/verify/internal/store"
)

const (
	// maxHashed is the size past which a file is known by its size and time.
	maxHashed = 512 << 20
	// maxDigests is how many are kept from earlier runs.
	maxDigests = 50_000
)

// digests tells files on disk by their content, which unlike their times is the same
// on another machine. It reads each only when it has changed.
type digests struct {
	shelf store.Shelf[map[string]digest]
	// others are the stores of the repository's other worktrees.
	others func() []*store.Store

	mu     sync.Mutex
	stored map[string]digest
	used   map[string]bool
	dirty  bool
	self   string
}

type digest struct {
	Stamp stamp.Hash `json:"s"`
	Sum   string     `json:"d"`
}

func newDigests(s *store.Store, others func() []*store.Store) *digests {
	return &digests{shelf: store.ShelfOf[map[string]digest](s, stateFolder), others: others, used: map[string]bool{}}
}

// ofProgram identifies the running program, which stays as it was whatever becomes of its file.
func (d *digests) ofProgram(path string) string {
	d.mu.Lock()
	self := d.self
	d.mu.Unlock()
	if self == "" {
		resolved, _ := filepath.EvalSymlinks(path)
		self = d.content(resolved)
		d.mu.Lock()
		d.self = self
		d.mu.Unlock()
	}
	return self
}

// content is [metadata], but for a regular file goes by its bytes and its executable bit.
func (d *digests) content(path string) string {
	now, s := time.Now(), stamp.OfLink(path)
	if !s.Exists() || !s.Mode.IsRegular() || s.Size > maxHashed {
		return metadata(path)
	}
	if known, ok := d.get(path); ok && known.Stamp == s.Hash() {
		return known.Sum
	}
	file, _, err := files.OpenRegular(path)
	if err != nil {
		return metadata(path)
	}
	defer file.Close()
	hash := sha256.New()
	hash.Write([]byte{byte(s.Mode & 0o100)})
	if _, err := io.Copy(hash, file); err != nil {
		return unknown()
	}
	sum := hex.EncodeToString(hash.Sum(nil)[:12])
	if s.Ctime == 0 || s.SettledBy(now) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.stored[path], d.dirty = digest{s.Hash(), sum}, true
	}
	return sum
}

func (d *digests) get(path string) (digest, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stored == nil {
		d.stored = d.load()
	}
	d.used[path] = true
	known, ok := d.stored[path]
	return known, ok
}

// load starts a new worktree with another's digests, which spares it reading whole toolchains.
func (d *digests) load() map[string]digest {
	if stored, _ := d.shelf.Get("digests"); stored != nil {
		return stored
	}
	for _, other := range d.others() {
		if stored, _ := store.ShelfOf[map[string]digest](other, stateFolder).Get("digests"); stored != nil {
			d.dirty = true
			return stored
		}
	}
	return map[string]digest{}
}

func (d *digests) save() {
	if !d.dirty {
		return
	}
	if len(d.stored) > maxDigests {
		maps.DeleteFunc(d.stored, func(path string, _ digest) bool { return !d.used[path] })
	}
	_ = d.shelf.Put("digests", d.stored) // if it is lost, the files are read again
}
