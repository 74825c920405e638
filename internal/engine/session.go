package engine

import (
	"context"
	"errors"
	"sync"

	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/engine/cache/remote"
	"example.com/verify/internal/engine/failfirst"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/files"
	"example.com/verify/internal/store"
	"example.com/verify/internal/testtool"
	"example.com/verify/result"
)

// A Session is what the jobs of one run share: a runner, the cache, and the build trees that have been opened.
type Session struct {
	runner    *runner.Runner
	cache     *cache.Cache
	trees     *trees
	store     *store.Store
	history   *failfirst.History
	testTools []testtool.Tool
	// controlLock lets one stage at a time use the base's tree, while a round runs in that of the stages.
	controlLock sync.Mutex
}

// SessionOptions say where a session keeps things.
type SessionOptions struct {
	Store *store.Store
	Pool  buildtree.Pool
	// Remote is the shared cache, if it has a URL.
	Remote remote.Options
	// TestTools say how to run only some of a stage's tests. Without them, each stage runs whole.
	TestTools []testtool.Tool
	// Progress is told of long waits, and may be nil.
	Progress func(string)
}

// NewSession returns a session. Call [Session.Close] afterwards.
func NewSession(ctx context.Context, r *runner.Runner, opts SessionOptions) *Session {
	repository := ""
	if location := r.Worktree.Git.Location; location.Exists() {
		repository = files.RealPath(location.CommonDir) + "\x00" + location.Prefix
	}
	progress := opts.Progress
	level, _ := r.Sandbox.Level(ctx) // with no sandbox, each stage misses and then reports that
	return &Session{
		runner: r, store: opts.Store, testTools: opts.TestTools, history: failfirst.Open(opts.Store, cache.Folder),
		cache: cache.Open(cache.Options{
			Store: opts.Store, Level: level, Now: r.Now(),
			Parsers: r.Config.Parsers, Environment: r.Environment, Locate: r.Locate,
			Repository: repository, Remote: opts.Remote, Secrets: r.Secrets(), ReadOnly: r.Journal == nil,
		}),
		trees: &trees{
			pool: opts.Pool, opened: map[buildtree.Purpose]*buildtree.Tree{},
			opts: buildtree.Options{Worktree: r.Worktree, InPlace: level == result.LevelNamespaces, Progress: progress},
		},
	}
}

// Publish is [cache.Cache.Publish].
func (s *Session) Publish(ctx context.Context) (notes []string) { return s.cache.Publish(ctx) }

// Close stores what the session has learnt. Whatever it fails to store costs only time.
func (s *Session) Close() error {
	s.cache.Close()
	s.history.Close()
	var failures []error
	for _, tree := range s.trees.opened {
		failures = append(failures, tree.Close())
	}
	return errors.Join(failures...)
}

// trees opens a worktree's build trees when they are first needed.
type trees struct {
	pool   buildtree.Pool
	opts   buildtree.Options
	opened map[buildtree.Purpose]*buildtree.Tree
	peeked *buildtree.Peek
}

func (t *trees) open(ctx context.Context, purpose buildtree.Purpose) (_ *buildtree.Tree, err error) {
	if t.opened[purpose] == nil {
		opts := t.opts
		opts.Purpose = purpose
		tree, err := t.pool.Open(ctx, opts)
		if err != nil {
			return nil, err
		}
		t.opened[purpose] = tree
	}
	return t.opened[purpose], nil
}

// peek returns the index of the stages' tree as the run found it, without opening the tree.
func (t *trees) peek() *buildtree.Peek {
	if t.peeked == nil {
		opts := t.opts
		opts.Purpose = buildtree.ForStages
		t.peeked = t.pool.Peek(opts)
	}
	return t.peeked
}

func (t *trees) exportsAreIntact(stage, key string) bool {
	if tree := t.opened[buildtree.ForStages]; tree != nil {
		return tree.ExportsAreIntact(stage, key)
	}
	return t.peek().ExportsAreIntact(stage, key)
}

// seed gives a tree a stage's files from the stages' tree, if that has those of this key.
func (t *trees) seed(
	ctx context.Context, to *buildtree.Tree, stage buildtree.Stage, key string, all []buildtree.Stage,
) error {
	if to.Key(stage.Name) == key {
		return nil
	}
	from, err := t.open(ctx, buildtree.ForStages)
	if err != nil {
		return err
	}
	return to.Seed(ctx, from, stage, key, all)
}
