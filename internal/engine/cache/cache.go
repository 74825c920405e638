// Package cache stores the results of stages, and says whether one still holds. Start at
// [Cache.Check]: lookups, --affected, reruns within a run and the base all go through it.
//
// A key has two parts. What a stage declares leads to a few entries, and each entry lists what
// the stage was seen to use, with the value that each thing had. Whatever the cache cannot read
// is a miss, and whatever it cannot write will be one. Outputs are not stored: they lie in a build tree.
//
// A lookup tries the worktree's own entries, then those of the repository's other worktrees, and then the
// signed ones of a shared cache. An entry from elsewhere has its paths relocated, and gets the same check.
package cache

import (
	"context"
	"slices"
	"sync"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache/remote"
	"example.com/verify/internal/store"
	"example.com/verify/result"
)

const (
	keptDocuments = 10_000
	keptBytes     = 512 << 20
	// keptEntries is how many entries one declared key leads to.
	keptEntries = 4
	// maxAge is how long a result holds. It may depend on the date, and no trace shows that.
	maxAge = 24 * time.Hour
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
	// Places says what its absolute paths stand for in another worktree.
	Places Places `json:"places"`
	// NamesProject means that the stage's command, or a source that it read, spells out the project's path.
	NamesProject bool `json:"namesProject,omitempty"`
	// Expires is zero for a download.
	Expires time.Time `json:"expires,omitzero"`

	// query is what it answers, if it was made in this run.
	query Query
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
	// Now is when the run began.
	Now time.Time
	// Parsers are the configuration's own.
	Parsers []dsl.Parser
	// Environment returns a command's variables, less its secrets.
	Environment func(dsl.Command) []string
	// Locate makes the paths of reads and caches absolute.
	Locate func([]string) []string
	// Repository is the same for all worktrees of one project. It is empty outside a repository.
	Repository string
	// Remote has no URL unless machines share their results.
	Remote remote.Options
	// Secrets are the values that must not leave this machine, even within a digest.
	Secrets []string
	// ReadOnly means that no stage will run. Nothing is then uploaded, or copied from another worktree.
	ReadOnly bool
}

// A Cache is the stored results of one project. It is safe for concurrent use.
type Cache struct {
	opts    Options
	entries store.Shelf[[]Entry]
	digests *digests
	opened  *openedFiles
	history *history
	// shared is nil without a shared cache.
	shared         *shared
	otherWorktrees func() []*store.Store

	mu sync.Mutex
	// inputs remembers the digest of each list of globs in each set of sources.
	inputs map[string]string
	// naming remembers whether each source spells out the project's path.
	naming map[string]bool
	stored bool
}

// Open returns the cache. Call [Cache.Close] to keep what it has learnt.
func Open(opts Options) *Cache {
	others := sync.OnceValue(func() []*store.Store {
		if opts.Repository == "" {
			return nil
		}
		return opts.Store.Group(opts.Repository).Others()
	})
	c := &Cache{
		opts: opts, entries: store.ShelfOf[[]Entry](opts.Store, resultsFolder), inputs: map[string]string{},
		digests: newDigests(opts.Store, others), opened: newOpenedFiles(opts.Store), history: newHistory(opts.Store),
		otherWorktrees: others, naming: map[string]bool{},
	}
	c.shared = newShared(c)
	return c
}

// A Miss says why a result does not hold.
type Miss struct {
	// Reason is in words, for a person.
	Reason string
	// Path is the project file that changed, if that is known.
	Path string
	// shared says why a result in the shared cache does not hold here, if there is one for these inputs.
	shared string
}

// Check returns nil if an entry holds for a query.
func (c *Cache) Check(ctx context.Context, entry *Entry, q Query) *Miss {
	if changed := c.declared(q).differences(entry.Declared); len(changed) > 0 {
		return &Miss{Reason: changedSince(changed)}
	}
	if o, changed := c.firstChanged(ctx, entry, q.State); changed {
		return o.miss()
	}
	if c.hasExpired(entry) {
		return &Miss{Reason: "its result is more than a day old"}
	}
	return nil
}

func (c *Cache) hasExpired(entry *Entry) bool {
	return !entry.Expires.IsZero() && c.opts.Now.After(entry.Expires)
}

func (c *Cache) firstChanged(ctx context.Context, entry *Entry, state *State) (Observation, bool) {
	for _, o := range entry.Observed {
		if c.valueOf(ctx, o, state) != o.Value {
			return o, true
		}
	}
	return Observation{}, false
}

// Lookup returns the latest stored entry that holds for a query, whether it passed or failed.
func (c *Cache) Lookup(ctx context.Context, q Query) (*Entry, *Miss) {
	miss := &Miss{Reason: noResult}
	name := c.declared(q).digest() + q.Sample
	own, err := c.entries.Get(name)
	for i, entry := range own {
		why := c.Check(ctx, &entry, q)
		if why == nil {
			c.shared.queueUpload(q, &entry)
			return &entry, nil
		}
		if i == 0 {
			miss = why
		}
	}
	if isForgotten(own, err) {
		return nil, miss
	}
	if entry := c.lookUpInWorktrees(ctx, q, name); entry != nil {
		if !c.opts.ReadOnly {
			c.put(entry, q.Sample) // it must outlast that worktree, and keep its key while a build tree has its files
		}
		c.shared.queueUpload(q, entry)
		return entry, nil
	}
	if !c.shared.covers(q) {
		return nil, miss
	}
	entry, why := c.shared.lookUp(ctx, q)
	if entry != nil {
		return entry, nil
	}
	miss.shared = why
	return nil, miss
}

const noResult = "no result is stored"

// Store keeps an entry, in the place of any that has its key.
func (c *Cache) Store(entry *Entry, sample string) {
	c.put(entry, sample)
	c.shared.queueUpload(entry.queryFor(sample), entry)
}

func (e *Entry) queryFor(sample string) Query {
	q := e.query
	q.Sample = sample
	return q
}

func (c *Cache) put(entry *Entry, sample string) {
	name := entry.Declared.digest() + sample
	entries, _ := c.entries.Get(name)
	entries = slices.DeleteFunc(entries, func(old Entry) bool { return old.Key == entry.Key })
	entries = slices.Insert(entries[:min(len(entries), keptEntries-1)], 0, *entry)
	_ = c.entries.Delete(name) // some file systems flush a file that replaces another
	_ = c.entries.Put(name, entries)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stored = true
}

// Forget removes the stored entries that a run which cannot be stored has cast doubt on. It leaves
// an empty list in their place, so that the same result is not then taken from elsewhere.
func (c *Cache) Forget(entry *Entry, sample string) {
	name := entry.Declared.digest() + sample
	_ = c.entries.Delete(name)
	_ = c.entries.Put(name, nil)
	c.shared.withdraw(entry.queryFor(sample), entry)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stored = true
}

func isForgotten(entries []Entry, err error) bool { return err == nil && len(entries) == 0 }

// Close stores what the run has learnt besides results, and keeps the cache within its bounds.
func (c *Cache) Close() {
	c.digests.save()
	c.opened.save()
	c.history.save()
	if !c.stored {
		return
	}
	if c.opts.Repository != "" {
		_ = c.opts.Store.Group(c.opts.Repository).Join() // if it fails, other worktrees run for themselves
	}
	if names, _ := c.entries.Names(); len(names) > keptDocuments || len(names)%16 == 0 {
		c.entries.Trim(keptDocuments*9/10, keptBytes)
	}
}

// Folder is where others may keep, beside the cache, what costs only time if it is lost.
const Folder = stateFolder

// Folders names what the cache keeps in a project's store.
func Folders() []string { return []string{resultsFolder, stateFolder, listingsFolder, copiesFolder} }

const (
	resultsFolder  = "results"
	stateFolder    = "cache"
	copiesFolder   = "downloads"
	listingsFolder = "listings"
)
