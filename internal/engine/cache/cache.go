// Package cache stores the results of stages, and says whether one still holds. Start at
// [Cache.Check]: lookups, --affected, reruns within a run and the base all go through it.
//
// A key has two parts. What a stage declares leads to a few entries, and each entry lists what
// the stage was seen to use, with the value that each thing had. Whatever the cache cannot read
// is a miss, and whatever it cannot write will be one. Outputs are not stored: they lie in a build tree.
package cache

import (
	"context"
	"slices"
	"sync"

	"example.com/verify/dsl"
	"example.com/verify/internal/store"
	"example.com/verify/result"
)

const (
	keptDocuments = 10_000
	keptBytes     = 512 << 20
	// keptEntries is how many entries one declared key leads to.
	keptEntries = 4
)

// An Outcome is all that a report says of one stage.
type Outcome struct {
	Report   result.Stage     `json:"stage"`
	Problems []result.Problem `json:"problems"`
}

// An Entry is a stage's outcome, with all that it depends on.
type Entry struct {
	Outcome
	// Key identifies the declared and the observed together. The stages that need this one have it in theirs.
	Key      string        `json:"key"`
	Declared Declared      `json:"declared"`
	Observed []Observation `json:"observed"`
	// Cached lists files that its run left in its caches, which the stages that need it expect there.
	Cached []string `json:"cached,omitempty"`
	// HasFiles means that it left files in the build tree, and HasExports that ignored ones went to the project.
	HasFiles   bool `json:"hasFiles,omitempty"`
	HasExports bool `json:"hasExports,omitempty"`
}

// A Query asks about one stage in one state of the project.
type Query struct {
	Stage *dsl.Stage
	State *State
	// Needs holds the keys of the stages that it needs.
	Needs []string
	// Sample tells runs of the same thing apart, where more than one is wanted.
	Sample string
}

// Options are what a cache needs to know of the run.
type Options struct {
	Store *store.Store
	Level result.Level
	// Parsers are the configuration's own.
	Parsers []dsl.Parser
	// Environment returns a command's variables, less its secrets.
	Environment func(dsl.Command) []string
	// Locate makes the paths of reads and caches absolute.
	Locate func([]string) []string
}

// A Cache is the stored results of one project. It is safe for concurrent use.
type Cache struct {
	opts    Options
	entries store.Shelf[[]Entry]
	digests *digests
	opened  *openedFiles
	history *history

	mu sync.Mutex
	// inputs remembers the digest of each list of globs in each set of sources.
	inputs map[string]string
	stored bool
}

// Open returns the cache. Call [Cache.Close] to keep what it has learnt.
func Open(opts Options) *Cache {
	return &Cache{
		opts: opts, entries: store.ShelfOf[[]Entry](opts.Store, "results"), inputs: map[string]string{},
		digests: newDigests(opts.Store), opened: newOpenedFiles(opts.Store), history: newHistory(opts.Store),
	}
}

// A Miss says why a result does not hold.
type Miss struct {
	// Reason is in words, for a person.
	Reason string
	// Path is the project file that changed, if that is known.
	Path string
}

// Check returns nil if an entry holds for a query.
func (c *Cache) Check(ctx context.Context, entry *Entry, q Query) *Miss {
	if changed := c.declared(q).differences(entry.Declared); len(changed) > 0 {
		return &Miss{Reason: changedSince(changed)}
	}
	for _, o := range entry.Observed {
		if c.valueOf(ctx, o, q.State) != o.Value {
			return o.miss()
		}
	}
	return nil
}

// Lookup returns the latest stored entry that holds for a query, whether it passed or failed.
func (c *Cache) Lookup(ctx context.Context, q Query) (*Entry, *Miss) {
	miss := &Miss{Reason: noResult}
	for i, entry := range c.load(c.declared(q), q.Sample) {
		why := c.Check(ctx, &entry, q)
		if why == nil {
			return &entry, nil
		}
		if i == 0 {
			miss = why
		}
	}
	return nil, miss
}

const noResult = "no result is stored"

func (c *Cache) load(declared Declared, sample string) []Entry {
	entries, _ := c.entries.Get(declared.digest() + sample)
	return entries
}

// Store keeps an entry, in the place of any that has its key.
func (c *Cache) Store(entry *Entry, sample string) {
	name := entry.Declared.digest() + sample
	entries := slices.DeleteFunc(c.load(entry.Declared, sample), func(old Entry) bool { return old.Key == entry.Key })
	entries = slices.Insert(entries[:min(len(entries), keptEntries-1)], 0, *entry)
	_ = c.entries.Delete(name) // some file systems flush a file that replaces another
	_ = c.entries.Put(name, entries)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stored = true
}

// Forget removes the stored entries that a run which cannot be stored has cast doubt on.
func (c *Cache) Forget(entry *Entry, sample string) {
	_ = c.entries.Delete(entry.Declared.digest() + sample)
}

// Close stores what the run has learnt besides results, and keeps the cache within its bounds.
func (c *Cache) Close() {
	c.digests.save()
	c.opened.save()
	c.history.save()
	if names, _ := c.entries.Names(); c.stored && (len(names) > keptDocuments || len(names)%16 == 0) {
		c.entries.Trim(keptDocuments*9/10, keptBytes)
	}
}

// Folders names what the cache keeps in a project's store.
func Folders() []string { return []string{"results", stateFolder, listingsFolder} }

const (
	stateFolder    = "cache"
	listingsFolder = "listings"
)
