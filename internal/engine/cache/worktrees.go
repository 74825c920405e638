package cache

import (
	"context"
	"slices"
	"time"

	"example.com/verify/internal/store"
)

// maxWorktreesRead is how many other worktrees' documents one lookup reads.
const maxWorktreesRead = 8

// lookUpInWorktrees returns an entry that holds from among those of the repository's other worktrees, or nil.
// The latest counts, so that a failure in one worktree is not hidden by an earlier pass in another.
func (c *Cache) lookUpInWorktrees(ctx context.Context, q Query, name string) *Entry {
	for _, shelf := range c.shelvesWith(name) {
		entries, err := shelf.Get(name)
		if isForgotten(entries, err) {
			return nil
		}
		here := c.placesOf(q.Stage)
		for _, foreign := range entries {
			moved, ok := newRelocation(foreign.Places, here)
			if !ok || !foreign.mayMoveTo(here) {
				continue
			}
			if entry := moved.entry(foreign, here); c.Check(ctx, entry, q) == nil {
				return entry
			}
		}
	}
	return nil
}

// shelvesWith returns the other worktrees' shelves that have a document, the latest written first.
func (c *Cache) shelvesWith(name string) []store.Shelf[[]Entry] {
	var shelves []store.Shelf[[]Entry]
	written := map[store.Shelf[[]Entry]]time.Time{}
	for _, other := range c.otherWorktrees() {
		shelf := store.ShelfOf[[]Entry](other, resultsFolder)
		if at, ok := shelf.Written(name); ok {
			shelves, written[shelf] = append(shelves, shelf), at
		}
	}
	slices.SortFunc(shelves, func(a, b store.Shelf[[]Entry]) int { return written[b].Compare(written[a]) })
	return shelves[:min(len(shelves), maxWorktreesRead)]
}
