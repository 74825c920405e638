package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/exec/runner"
	"example.com/verify/internal/exec/sandbox/staging"
	"example.com/verify/internal/gitstate"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/store"
	"example.com/verify/result"
)

// A variant is a tree other than the worktree. Stages run on a scratch copy of
// it, which has nothing that git ignores but the declared dependencies.
type variant struct {
	// what says, to a person, which tree it is.
	what   string
	config *dsl.Config
	graph  graph
	// tree gives its files, except that those which pinned matches are the base's.
	tree   *gitstate.Snapshot
	pinned glob.Set
	// sample tells runs of the same tree apart, when more than one is wanted.
	sample string
	// pause is how long to wait before running it.
	pause time.Duration
}

// outcomesOf returns how the named stages end in a variant. What is known of its
// content is not found out again.
func (v *verification) outcomesOf(ctx context.Context, t variant, names []string) (map[string]outcome, error) {
	files := newView(v.filesOf(t), nil)
	keys := v.memory.keyer.keysOf(t.graph, t.graph.closure(names...), files)
	around := v.memory.surroundingsOf(files, v.tree, t.config.Integrity.Dependencies)
	outcomes := map[string]outcome{}
	for _, stage := range t.graph.needsFirst(t.graph.closure(names...)) {
		if known, ok := v.memory.recallCopy(stage, keys[stage.Name], t.sample, around); ok {
			outcomes[stage.Name] = known
		} else if cause := blockedBy(t.graph, stage, outcomes); cause != "" {
			outcomes[stage.Name] = outcome{Report: skippedFor(cause)}
		}
	}
	unknown := slices.DeleteFunc(slices.Clone(names), func(name string) bool { _, ok := outcomes[name]; return ok })
	if len(unknown) == 0 {
		return outcomes, nil
	}
	v.opts.Observer.Note(fmt.Sprintf("running %s %s", listOf(unknown), t.what))
	select {
	case <-time.After(t.pause):
	case <-ctx.Done():
	}
	steps, err := v.runOnCopy(ctx, t, t.graph.closure(unknown...))
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, fmt.Errorf("cannot run the stages %s: %w", t.what, err)
	}
	for _, st := range steps {
		if err := v.checkCouldRun(st); err != nil {
			return nil, fmt.Errorf("cannot run %s %s: %w", st.Name, t.what, err)
		}
		if outcomes[st.Name] = st.outcome; isRepeatable(st) {
			v.memory.storeCopy(keys[st.Name], t.sample, st.outcome, around)
		}
	}
	return outcomes, nil
}

// checkCouldRun tells a copy that cannot be run from one that does not build. A
// program that the change adds, or builds, is missing by the copy's own fault.
func (v *verification) checkCouldRun(st *step) error {
	program := path.Join(st.Dir, st.Argv[0])
	_, added := v.tree.Lookup(program)
	switch code := st.Report.Code; {
	case !code.Unverified(), code == result.CodeExecutableNotFound && (added || v.memory.isBuilt(program)):
		return nil
	case code == result.CodeExecutableNotFound:
		return fmt.Errorf("%s cannot be started there; if it lies in a folder that git ignores, a person must name that in integrity.dependencies", st.Argv[0])
	}
	return errors.New(st.Report.Message)
}

// blockedBy names the stage whose known failure keeps this one from running.
func blockedBy(g graph, stage *dsl.Stage, outcomes map[string]outcome) string {
	for _, need := range stage.Needs {
		if known, ok := outcomes[need]; ok && (&step{Stage: g.byName[need], outcome: known}).blocks() {
			return cmp.Or(known.Report.Cause, need)
		}
	}
	return ""
}

func (v *verification) filesOf(t variant) []gitstate.File {
	files := slices.DeleteFunc(slices.Clone(t.tree.Files()), func(file gitstate.File) bool {
		return t.pinned.Match(file.Path) || v.isLitter(file)
	})
	if t.pinned == nil {
		return files
	}
	for _, file := range v.base.tree.Files() {
		if t.pinned.Match(file.Path) && !v.isLitter(file) {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b gitstate.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// isLitter reports whether a file is a stage's output that the project fails to ignore.
func (v *verification) isLitter(file gitstate.File) bool {
	return !file.Tracked && v.memory.made(file.Path)
}

func (v *verification) runOnCopy(ctx context.Context, t variant, stages nameSet) ([]*step, error) {
	scratch, err := v.journal.Scratch()
	if err != nil {
		return nil, err
	}
	defer staging.Remove(scratch) //nolint:errcheck // the next run tries again
	root := filepath.Join(scratch, filepath.Base(v.ws.Root))
	if err := v.fillCopy(ctx, t, root); err != nil {
		return nil, err
	}
	opts := v.ws.RunnerOptions(t.config, store.BySystem, v.journal)
	opts.Original = t.tree
	if opts.Repo, err = gitstate.Open(ctx, root, gitstate.Options{Env: v.ws.Env}); err != nil {
		return nil, err
	}
	e := &engine{graph: t.graph, runner: runner.New(opts), observer: nobody{}, reason: "run " + t.what}
	if e.tree, err = opts.Repo.Snapshot(ctx); err != nil {
		return nil, err
	}
	err = e.run(ctx, stages)
	for _, st := range e.steps {
		st.relocate(root, v.ws.Root)
	}
	return e.steps, err
}

// relocate makes what a copy's tools said of their own folder read as in the worktree.
func (o *outcome) relocate(copied, root string) {
	move := func(texts ...*string) {
		for _, text := range texts {
			*text = strings.ReplaceAll(*text, copied, root)
		}
	}
	for i := range o.Problems {
		p := &o.Problems[i]
		move(&p.Message, &p.Detail, &p.TestClass, &p.TestName)
	}
	for i := range o.Report.TestCases {
		move(&o.Report.TestCases[i].Class, &o.Report.TestCases[i].Name)
	}
}

// surroundings are digests of what may sway a stage though it is not in its key.
// A cache hit does without them. What a change is judged against must not.
type surroundings struct {
	// tree covers the files that are not among its inputs too.
	tree, dependencies func() string
}

func (m *memory) surroundingsOf(files *view, worktree *gitstate.Snapshot, dependencies glob.Set) surroundings {
	return surroundings{
		tree:         func() string { return m.keyer.inputsDigest(&dsl.Stage{}, files) },
		dependencies: sync.OnceValue(func() string { return dependencyDigest(m.root, worktree, dependencies) }),
	}
}

// dependenciesOf is "" for a pass. A failure may be that of dependencies that
// were not installed yet, and is not believed once they have changed.
func (s surroundings) dependenciesOf(o outcome) string {
	if o.Report.OK {
		return ""
	}
	return s.dependencies()
}

// recallCopy returns what is known of a stage in a copy of some tree. A run in the
// worktree counts, if it had the same files and nothing that the copy would lack.
func (m *memory) recallCopy(stage *dsl.Stage, k key, sample string, around surroundings) (outcome, bool) {
	holds := func(e entry) bool {
		return !m.bypass && e.Pristine && e.Dependencies == around.dependenciesOf(e.outcome)
	}
	if stored, ok := m.lookUp(k.String() + "-copy" + sample); ok && holds(stored) {
		return stored.outcome, true
	}
	stored, ok := m.lookUp(k.String())
	return stored.outcome, ok && sample == "" && holds(stored) && (stage.Inputs == nil || stored.Tree == around.tree())
}

func (m *memory) storeCopy(k key, sample string, o outcome, around surroundings) {
	name := k.String() + "-copy" + sample
	_ = m.entries.Put(name, entry{outcome: o, Key: name, Pristine: true, Dependencies: around.dependenciesOf(o)})
}
