package cache

import (
	"fmt"
	"slices"
	"sync"

	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/store"
	"example.com/verify/result"
)

// keptListings is how many lists of files are kept to explain misses.
const keptListings = 8

// history remembers what each stage last ran on. It serves only to explain a miss.
type history struct {
	shelf store.Shelf[map[string]lastRun]
	store *store.Store

	mu       sync.Mutex
	runs     map[string]lastRun
	listings map[string]*snapshot.Snapshot
}

type lastRun struct {
	Declared Declared `json:"declared"`
	// Sources names the listing of its files.
	Sources string `json:"sources"`
}

func newHistory(s *store.Store) *history {
	return &history{
		shelf: store.ShelfOf[map[string]lastRun](s, stateFolder), store: s,
		runs: map[string]lastRun{}, listings: map[string]*snapshot.Snapshot{},
	}
}

// Remember notes a stage's latest run, for [Cache.Explain].
func (c *Cache) Remember(q Query, entry *Entry) {
	h := c.history
	h.mu.Lock()
	defer h.mu.Unlock()
	sources := q.State.Sources
	h.runs[q.Stage.Name], h.listings[sources.Digest()] = lastRun{entry.Declared, sources.Digest()}, sources
}

func (h *history) save() {
	if len(h.runs) == 0 {
		return
	}
	old, _ := h.shelf.Get("history")
	changed := false
	for name, run := range h.runs {
		changed = changed || old[name] != run
	}
	if !changed {
		return
	}
	for name, run := range old {
		if _, newer := h.runs[name]; !newer && len(h.runs) < keptDocuments {
			h.runs[name] = run
		}
	}
	_ = h.shelf.Put("history", h.runs)
	for digest, sources := range h.listings {
		_ = h.store.PutFile(listingsFolder, digest, sources.Marshal(), keptListings)
	}
}

// Edits returns how the sources differ from those of a stage's last run. It is empty if that is not known.
func (c *Cache) Edits(q Query) []result.Change {
	runs, _ := c.history.shelf.Get("history")
	before, err := snapshot.Unmarshal(c.history.store.GetFile(listingsFolder, runs[q.Stage.Name].Sources))
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(snapshot.Diff(before, q.State.Sources), func(ch result.Change) bool {
		return q.Stage.Inputs != nil && !glob.Set(q.Stage.Inputs).Match(ch.Path)
	})
}

// Explain returns the reason of a miss that Lookup gave, with the file that made the stage stale where that is known.
func (c *Cache) Explain(q Query, miss *Miss) string {
	if miss.shared != "" {
		return c.explainOwn(q, miss) + "; " + miss.shared
	}
	return c.explainOwn(q, miss)
}

func (c *Cache) explainOwn(q Query, miss *Miss) string {
	runs, _ := c.history.shelf.Get("history")
	last, known := runs[q.Stage.Name]
	changed := c.declared(q).differences(last.Declared)
	if miss.Reason != noResult || !known || len(changed) == 0 {
		return miss.Reason
	}
	if changed[0] != itsInputs {
		return changedSince(changed)
	}
	edits := c.Edits(q)
	if len(edits) > 0 {
		changed[0] = fmt.Sprintf("its input %s (%s)", edits[0].Path, edits[0].Kind)
	}
	if len(edits) > 1 {
		changed[0] += fmt.Sprintf(" and %d more", len(edits)-1)
	}
	return changedSince(changed)
}
