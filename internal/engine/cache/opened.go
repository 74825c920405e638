package cache

import (
	"crypto/rand"
	"encoding/binary"
	"hash/fnv"
	"sync"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/store"
)

// openedFiles holds every project path that any stage has ever opened.
//
// A tool that keeps state need not open a file again: make asks only for its time. So
// to look at such a file counts as reading it. The set must last as long as that state
// does, and so the outputs in a build tree are discarded if it is lost.
type openedFiles struct {
	shelf store.Shelf[openedDocument]

	mu     sync.Mutex
	doc    openedDocument
	hashes map[uint64]bool
	dirty  bool
}

type openedDocument struct {
	ID string `json:"id"`
	// All means that some stage was not traced, and may have opened anything.
	All bool `json:"all,omitempty"`
	// Hashes has eight bytes for each path.
	Hashes []byte `json:"hashes"`
}

func newOpenedFiles(s *store.Store) *openedFiles {
	return &openedFiles{shelf: store.ShelfOf[openedDocument](s, stateFolder)}
}

// lock loads the set on first use.
func (o *openedFiles) lock() (unlock func()) {
	o.mu.Lock()
	if o.hashes == nil {
		if o.doc, _ = o.shelf.Get("opened"); o.doc.ID == "" {
			o.doc, o.dirty = openedDocument{ID: rand.Text()}, true
		}
		o.hashes = make(map[uint64]bool, len(o.doc.Hashes)/8)
		for rest := o.doc.Hashes; len(rest) >= 8; rest = rest[8:] {
			o.hashes[binary.LittleEndian.Uint64(rest)] = true
		}
	}
	return o.mu.Unlock
}

func hashPath(name string) uint64 {
	sum := fnv.New64a()
	sum.Write([]byte(name))
	return sum.Sum64()
}

func (o *openedFiles) id() string {
	defer o.lock()()
	return o.doc.ID
}

func (o *openedFiles) has(name string) bool {
	defer o.lock()()
	return o.doc.All || o.hashes[hashPath(name)]
}

// hasBy is has for the runs of one stage.
func (o *openedFiles) hasBy(stage, name string) bool { return o.has(stage + "\x00" + name) }

func (o *openedFiles) add(stage *dsl.Stage, uses trace.Uses) {
	defer o.lock()()
	note := func(name string) {
		if hash := hashPath(name); !o.hashes[hash] {
			o.hashes[hash], o.doc.Hashes, o.dirty = true, binary.LittleEndian.AppendUint64(o.doc.Hashes, hash), true
		}
	}
	for name, use := range uses {
		// Passing over what was also written keeps temporary files out.
		if use.Reads() && !use.Writes() {
			note(name)
			note(stage.Name + "\x00" + name)
		}
	}
}

func (o *openedFiles) addAll() {
	defer o.lock()()
	o.doc.All, o.dirty = true, o.dirty || !o.doc.All
}

// save removes the set if it cannot be written, since an old one would be taken for whole.
func (o *openedFiles) save() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.dirty && o.shelf.Put("opened", o.doc) != nil {
		_ = o.shelf.Delete("opened")
	}
	o.dirty = false
}

// Flush stores which files have been opened. Call it before a build tree's index is stored.
func (c *Cache) Flush() { c.opened.save() }

// SawUntraced reports whether some stage of the project has run without a trace.
func (c *Cache) SawUntraced() bool {
	defer c.opened.lock()()
	return c.opened.doc.All
}

// MayUseGit reports whether a stage has been seen to open the repository, or could do so unseen.
func (c *Cache) MayUseGit(stage string) bool { return c.opened.hasBy(stage, ".git/HEAD") }
