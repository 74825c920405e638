package cache

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache/remote"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/stamp"
	"example.com/verify/internal/show"
	"example.com/verify/internal/store"
)

// keptCopies is how many downloaded documents a worktree keeps.
const keptCopies = 512

// shared is the cache that machines share. Its entries never join the worktree's own,
// so each use checks their signatures against the keys that are trusted in that run.
//
// A document holds the entries for one definition and one set of inputs, whatever machine
// they are from. That is how a miss can say what differs here.
type shared struct {
	cache  *Cache
	client *remote.Client

	mu sync.Mutex
	// expected holds the queries that are likely to follow, less their needs.
	expected []Query
	// answered holds the query that each entry of this run answers, by the entry's key.
	answered map[string]Query
	// equivalent says, for a key from elsewhere and one of this run, whether the first holds where the second does.
	equivalent map[[2]string]bool
	// uploads holds what this machine has to say of each document, by name.
	uploads map[string][]upload
}

// A sharedEntry is an entry as machines exchange it.
type sharedEntry struct {
	Entry
	Sample      string      `json:"sample,omitempty"`
	Environment environment `json:"environment"`
	// NeedKeys are those of the entries on whose outputs it ran.
	NeedKeys []string `json:"needKeys"`
}

// newShared returns nil if the configuration names no server.
func newShared(c *Cache) *shared {
	opts := c.opts.Remote
	if opts.URL == "" {
		return nil
	}
	opts.Copies, opts.Patience = copies{c.opts.Store}, remote.DefaultPatience
	return &shared{
		cache: c, client: remote.New(opts),
		answered: map[string]Query{}, equivalent: map[[2]string]bool{}, uploads: map[string][]upload{},
	}
}

type copies struct{ store *store.Store }

func (c copies) Get(name string) []byte { return c.store.GetFile(copiesFolder, name) }

func (c copies) Put(name string, data []byte) {
	_ = c.store.PutFile(copiesFolder, name, data, keptCopies) // if it is lost, it is downloaded again
}

func documentName(d Declared) string { return Digest(d.Inputs, d.Definition) }

// BaseSample is the [Query.Sample] of the first run on a base's files.
const BaseSample = "-base"

// covers reports whether machines share the results of a query.
func (s *shared) covers(q Query) bool {
	return s != nil && q.Stage != nil && q.Stage.Cache && q.Stage.Staging && (q.Sample == "" || q.Sample == BaseSample)
}

// Expect says which stages are about to be looked up, so that one round trip to the shared cache serves them all.
func (c *Cache) Expect(stages []*dsl.Stage, state *State) {
	s := c.shared
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expected = nil
	for _, stage := range stages {
		if q := (Query{Stage: stage, State: state}); s.covers(q) {
			s.expected = append(s.expected, q)
		}
	}
}

// lookUp returns a trusted entry that holds. Otherwise it may say why the nearest one does not.
func (s *shared) lookUp(ctx context.Context, q Query) (_ *Entry, why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry, why := s.find(ctx, q, "")
	if entry != nil {
		s.answered[entry.Key] = q
	}
	return entry, why
}

// find takes only the entry of a key, if one is given. It asks the server unless an earlier download will do.
func (s *shared) find(ctx context.Context, q Query, key string) (_ *Entry, why string) {
	name := documentName(s.cache.declared(q))
	entry, why := s.choose(ctx, q, key, s.client.Documents(name))
	if entry != nil || s.client.HasRequested(name) {
		return entry, why
	}
	s.client.Download(ctx, append([]string{name}, s.likelyMisses()...))
	return s.choose(ctx, q, key, s.client.Documents(name))
}

// likelyMisses names the documents of the expected stages that this worktree did not last run on these inputs.
func (s *shared) likelyMisses() []string {
	last, _ := s.cache.history.shelf.Get("history")
	var names []string
	for _, q := range s.expected {
		if name := documentName(s.cache.declared(q)); name != documentName(last[q.Stage.Name].Declared) {
			names = append(names, name)
		}
	}
	s.expected = nil
	return names
}

func (s *shared) choose(ctx context.Context, q Query, key string, documents []remote.Document) (_ *Entry, why string) {
	for _, document := range documents {
		for _, candidate := range decodeDocument(document.Content) {
			if candidate.Sample != q.Sample || key != "" && candidate.Key != key {
				continue
			}
			entry, difference := s.match(ctx, candidate, q)
			if difference == "" {
				entry.Report.SignedBy = document.Signer
				return entry, ""
			}
			const text = "the shared cache has a result from %s, but this differs here: %s"
			why = cmp.Or(why, fmt.Sprintf(text, document.Signer, difference))
		}
	}
	return nil, why
}

func decodeDocument(content []byte) []sharedEntry {
	var entries []sharedEntry
	if json.Unmarshal(content, &entries) != nil {
		return nil
	}
	return entries
}

// match returns another machine's entry as if it had been made here, or else says what differs.
func (s *shared) match(ctx context.Context, foreign sharedEntry, q Query) (_ *Entry, difference string) {
	c := s.cache
	declared, here := c.declared(q), c.placesOf(q.Stage)
	// These two hold what is particular to a machine, and are compared piece by piece below.
	foreign.Declared.Environment, foreign.Declared.Needs = declared.Environment, declared.Needs
	if parts := declared.differences(foreign.Declared); len(parts) > 0 {
		return nil, strings.Join(parts, ", ")
	}
	moved, ok := newRelocation(foreign.Places, here)
	if !ok {
		return nil, "the home folder"
	}
	if !foreign.mayMoveTo(here) {
		return nil, "the project's path"
	}
	if c.hasExpired(&foreign.Entry) {
		return nil, "the date, by more than a day"
	}
	values, path := c.variablesOf(q.Stage)
	if names := foreign.Environment.differingVariables(values, foreign.Places, here, &moved); len(names) > 0 {
		return nil, "the value of " + show.List(names) + " in its environment"
	}
	if !s.needsMatch(ctx, foreign.NeedKeys, q.Needs) {
		return nil, "the results of the stages that it needs"
	}
	var theirPath []string
	for _, dir := range foreign.Environment.Path {
		if slices.Contains(path, dir) {
			moved.keep(dir)
		}
		theirPath = append(theirPath, moved.of(dir)...)
	}
	entry := moved.entry(foreign.Entry, here)
	entry.Observed = slices.DeleteFunc(entry.Observed, s.isStillToFetch(q))
	if difference := pathDifference(entry, theirPath, path); difference != "" {
		return nil, difference
	}
	if o, differs := c.firstChanged(ctx, entry, q.State); differs {
		return nil, o.subject()
	}
	return entry, ""
}

// needsMatch reports whether the results that an entry was built on hold here. This worktree may have
// results of its own for those stages, whose keys differ because a warm tool opens less than a cold one.
func (s *shared) needsMatch(ctx context.Context, theirs, ours []string) bool {
	return slices.EqualFunc(theirs, ours, func(their, our string) bool {
		pair := [2]string{their, our}
		if _, isKnown := s.equivalent[pair]; !isKnown {
			s.equivalent[pair] = their == our || their != "" && s.answers(ctx, their, s.answered[our])
		}
		return s.equivalent[pair]
	})
}

// answers reports whether the trusted entry of a key holds for a query. At the base, a worktree's entry counts too.
func (s *shared) answers(ctx context.Context, key string, q Query) bool {
	return s.covers(q) && slices.ContainsFunc([]string{q.Sample, ""}, func(sample string) bool {
		q.Sample = sample
		entry, _ := s.find(ctx, q, key)
		return entry != nil
	})
}

// isStillToFetch returns a test for the files that this machine lacks in the caches of a query's needs.
// Those stages would download them, and a result that holds spares them that.
func (s *shared) isStillToFetch(q Query) func(Observation) bool {
	var caches []string
	seen := map[string]bool{}
	for keys := slices.Clone(q.Needs); len(keys) > 0; keys = keys[1:] {
		need, known := s.answered[keys[0]]
		if !known || seen[keys[0]] {
			continue
		}
		seen[keys[0]], keys = true, append(keys, need.Needs...)
		if need.Stage.Network.IsUsed() {
			caches = append(caches, s.cache.opts.Locate(need.Stage.Caches)...)
		}
	}
	return func(o Observation) bool {
		inCache := slices.ContainsFunc(caches, func(dir string) bool { return glob.Within(dir, o.Path) })
		return inCache && !stamp.OfLink(o.Path).Exists()
	}
}
