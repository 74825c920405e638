package workspace

import (
	"context"
	"os"
	"sync"

	"example.com/verify/verifiers"
	"example.com/verify/verifiers/kit"
)

// An origin is the tree that some HCL was read from.
type origin struct {
	tree Tree
	// survey detects the stacks in the tree, the first time that it is called.
	survey func() (*verifiers.Survey, error)
	// forTree returns the origin for another tree of the same project.
	forTree func(Tree) *origin
}

// newOrigin returns the origin for a tree. If it has a base, its survey covers the checks that either declares.
func (w *Workspace) newOrigin(ctx context.Context, tree Tree, base *origin) *origin {
	o := &origin{tree: tree}
	o.survey = sync.OnceValues(func() (*verifiers.Survey, error) { return w.survey(ctx, tree, base) })
	o.forTree = func(other Tree) *origin { return w.newOrigin(ctx, other, o) }
	return o
}

// movedTo returns the origin for a tree, which is o itself if the two have the same content.
func (o *origin) movedTo(tree Tree) (*origin, error) {
	from, err := o.tree()
	if err != nil {
		return nil, err
	}
	to, err := tree()
	switch {
	case err != nil:
		return nil, err
	case from == to || from.Digest() == to.Digest():
		return o, nil
	}
	return o.forTree(tree), nil
}

func (w *Workspace) survey(ctx context.Context, tree Tree, base *origin) (*verifiers.Survey, error) {
	snap, err := tree()
	if err != nil {
		return nil, err
	}
	project := kit.Project{
		Files: snap.Paths(), Disk: os.DirFS(w.Root),
		Read:      func(name string) ([]byte, error) { return snap.ReadFile(ctx, name) },
		Installed: programsOn(w.Env), HasPackage: hasDebianPackage,
		ReadInstalled: func(program, name string) string { return readInstalled(w.Env, program, name) },
		Glob:          func(pattern string) []string { return globOn(w.Env, pattern) },
	}
	start, err := startOfChange(tree, base)
	if err != nil {
		return nil, err
	}
	if project.Declared, err = w.readChecks(ctx, snap, project, start); err != nil {
		return nil, err
	}
	if base != nil {
		before, err := base.survey()
		if err != nil {
			return nil, err
		}
		project.Declared = project.Declared.WithBase(before.Declared())
	}
	return verifiers.Detect(project)
}

// startOfChange returns the commit of a tree's base, or its own if it is a base. The worktree alone has none.
func startOfChange(tree Tree, base *origin) (string, error) {
	if base != nil {
		tree = base.tree
	}
	snap, err := tree()
	if err != nil || snap.IsLive() {
		return "", err
	}
	return snap.Head, nil
}
