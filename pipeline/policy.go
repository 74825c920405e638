package pipeline

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/baseline"
	"example.com/verify/internal/engine/plan"
	"example.com/verify/internal/repo/snapshot"
	"example.com/verify/internal/show"
	"example.com/verify/internal/usage"
	"example.com/verify/internal/workspace"
	"example.com/verify/result"
)

// A policy is the configuration that rules a run, and the trees that it was read for.
type policy struct {
	ws   *workspace.Workspace
	tree *snapshot.Snapshot
	// base is nil without Options.Base.
	base   *base
	config *dsl.Config
	source result.ConfigSource
	notes  []string
	// problems are those of the run as a whole.
	problems []result.Problem
}

// A base is the tree that a change is compared with. Its configuration is the policy as
// it reads for that tree, where fileset may find other files, and so other stages.
type base struct {
	baseline.Side
	// name is its commit, or the value that Freeze gave.
	name string
	// sameHCL means that the stages are those that the base was held to.
	sameHCL bool
}

const presetsNote = "there is no verify.hcl, so the built-in presets apply; verify init writes them out"

// loadPolicy takes a snapshot, and loads the HCL that rules the run: the base's, if there is one.
func loadPolicy(ctx context.Context, ws *workspace.Workspace, opts Options) (*policy, error) {
	tree, err := ws.Worktree.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	p := &policy{ws: ws, tree: tree}
	p.noteRoot()
	return p, p.load(ctx, opts)
}

// noteRoot says which project the search found, if it is not the starting folder.
// The path is relative, since reports are stored and shared.
func (p *policy) noteRoot() {
	wasSearchedFor := p.ws.Settings.Root == ""
	if root, err := filepath.Rel(p.ws.Dir, p.ws.Root); wasSearchedFor && err == nil && root != "." {
		const format = "this is the whole project at %q, not only the folder in which verify started"
		p.notes = append(p.notes, fmt.Sprintf(format, filepath.ToSlash(root)))
	}
}

func (p *policy) load(ctx context.Context, opts Options) error {
	if opts.Base == "" {
		config, hcl, err := p.ws.LoadConfig(ctx, workspace.Fixed(p.tree))
		p.config, p.source = config, hcl.From
		if p.source == result.SourcePresets {
			p.notes = append(p.notes, presetsNote)
		}
		return err
	}
	asked, err := p.askedBase(ctx, opts)
	if err != nil {
		return err
	}
	name, tree, err := p.ws.FindBase(ctx, asked)
	if err != nil {
		return err
	}
	p.base = &base{name: name, Side: baseline.Side{Sources: tree}}
	if err := p.noteSparseCheckout(); err != nil {
		return err
	}
	p.problems = p.deletedRoots()
	hcl, err := p.chooseHCL(ctx, opts)
	if err != nil {
		return err
	}
	p.source = hcl.From
	if p.config, err = p.ws.Load(hcl, workspace.Fixed(p.tree)); err != nil {
		return err
	}
	if p.base.Config, err = p.ws.Load(hcl, workspace.Fixed(p.base.Sources)); err != nil {
		return err
	}
	p.base.Graph = plan.NewGraph(p.base.Config.Stages)
	if p.base.sameHCL && p.source == result.SourcePresets {
		return p.addNewPresets(ctx)
	}
	return nil
}

// chooseHCL takes the base's HCL, or the presets that applied there. The
// worktree's applies only if the base had no policy, or a person allows it.
func (p *policy) chooseHCL(ctx context.Context, opts Options) (workspace.HCL, error) {
	old, err := p.ws.SourcesAt(ctx, p.base.Sources)
	if err != nil {
		return workspace.HCL{}, err
	}
	atBase := workspace.HCL{Sources: old, From: result.SourceBase}
	hcl, err := p.ws.OrPresets(ctx, atBase, workspace.Fixed(p.base.Sources))
	allowed := slices.Contains(opts.Allow, result.KindProtectedFileChanged)
	if err != nil && !allowed {
		return hcl, err
	}
	current, err := p.ws.SourcesAt(ctx, p.tree)
	if err != nil {
		return hcl, err
	}
	changed := changedSources(old, current)
	if len(hcl.Sources) > 0 {
		for _, name := range changed {
			p.problems = append(p.problems, policyChanged(name, howChanged(name, old, current)))
		}
	}
	baseline.Identify(p.problems, p.tree)
	waits := func(problem result.Problem) bool { return !opts.acceptance().Covers(problem) }
	allowed = allowed || len(changed) > 0 && !slices.ContainsFunc(p.problems, waits)
	switch {
	case len(hcl.Sources) == 0:
		p.notes = append(p.notes, "the base has no HCL and no stack that has a preset, "+
			"so the worktree's configuration applies")
	case allowed && (len(changed) > 0 || hcl.From == result.SourcePresets):
		p.notes = append(p.notes, "a change to protected files is allowed, so the worktree's configuration applies")
	default:
		p.base.sameHCL = true
		if hcl.From == result.SourcePresets {
			p.notes = append(p.notes, "the base has no verify.hcl, so the built-in presets apply")
		}
		return hcl, nil
	}
	_, hcl, err = p.ws.LoadConfig(ctx, workspace.Fixed(p.tree))
	return hcl, err
}

// changedSources names the files that differ in more than their line ends.
func changedSources(old, current []dsl.Source) []string {
	texts := map[string][2][]byte{}
	for side, sources := range [][]dsl.Source{old, current} {
		for _, source := range sources {
			pair := texts[source.Name]
			pair[side] = append([]byte("present:"), bytes.ReplaceAll(source.Text, []byte("\r\n"), []byte("\n"))...)
			texts[source.Name] = pair
		}
	}
	maps.DeleteFunc(texts, func(_ string, pair [2][]byte) bool { return bytes.Equal(pair[0], pair[1]) })
	return slices.Sorted(maps.Keys(texts))
}

// howChanged tells what became of a file that differs between two lists.
func howChanged(name string, old, current []dsl.Source) result.ChangeKind {
	isIt := func(source dsl.Source) bool { return source.Name == name }
	switch {
	case !slices.ContainsFunc(old, isIt):
		return result.Added
	case !slices.ContainsFunc(current, isIt):
		return result.Deleted
	}
	return result.Modified
}

func policyChanged(name string, how result.ChangeKind) result.Problem {
	what := map[result.ChangeKind]string{
		result.Added:    "is new since the base; remove it",
		result.Deleted:  "was deleted since the base; restore it",
		result.Modified: "differs from the base; restore it",
	}[how]
	return result.Problem{
		Kind: result.KindProtectedFileChanged, Category: result.CategoryIntegrity, Severity: result.SeverityError,
		Location: result.Location{Path: name}, Baseline: result.BaselineNew,
		Message: "this file says what is verified, and " + what + ", or ask a person to accept the change",
	}
}

// addNewPresets adds the stages that the presets give now and did not give at the
// base, so that a new module is verified too.
func (p *policy) addNewPresets(ctx context.Context) error {
	presets, err := p.ws.Presets(ctx, workspace.Fixed(p.tree))
	if err != nil || len(presets.Sources) == 0 {
		return err
	}
	now, err := p.ws.Load(presets, workspace.Fixed(p.tree))
	if err != nil {
		return fmt.Errorf("load the presets: %w", err)
	}
	known := plan.NewGraph(p.config.Stages)
	for _, stage := range now.Stages {
		if known.Stage(stage.Name) == nil {
			p.config.Stages = append(p.config.Stages, stage)
		}
	}
	return nil
}

// noteSparseCheckout says which of the base's files this worktree leaves out, since
// neither side is then verified with them. It must not leave out the policy.
func (p *policy) noteSparseCheckout() error {
	absent := p.base.Sources.LeftOut()
	isPolicy := func(name string) bool { return path.Dir(name) == "." && dsl.IsConfigFile(name) }
	if i := slices.IndexFunc(absent, isPolicy); i >= 0 {
		return usage.Errorf("this sparse checkout leaves out %s, which says what is verified; "+
			"run: git sparse-checkout disable", absent[i])
	}
	if len(absent) > 0 {
		const format = "this sparse checkout leaves out %s of the base, such as %q; " +
			"tests among them ran on neither side"
		p.notes = append(p.notes, fmt.Sprintf(format, show.Count(len(absent), "file"), absent[0]))
	}
	return nil
}

// deletedRoots reports each verify.hcl that the base has between the current folder and
// the root. With that file deleted, the run has come to an outer project and its policy.
func (p *policy) deletedRoots() []result.Problem {
	var problems []result.Problem
	dir, _ := filepath.Rel(p.ws.Root, p.ws.Dir)
	for ; filepath.IsLocal(dir) && dir != "."; dir = filepath.Dir(dir) {
		name := path.Join(filepath.ToSlash(dir), "verify.hcl")
		_, was := p.base.Sources.Lookup(name)
		if _, is := p.tree.Lookup(name); was && !is {
			problems = append(problems, policyChanged(name, result.Deleted))
		}
	}
	return problems
}
