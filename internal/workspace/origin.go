package workspace

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"example.com/verify/internal/environ"
	"example.com/verify/verifiers"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// An origin is the tree that some HCL was read from.
type origin struct {
	tree Tree
	// survey detects the stacks in the tree, the first time that it is called.
	survey func() (*verifiers.Survey, error)
	// another returns the origin for another tree of the same project.
	another func(Tree) *origin
}

func (w *Workspace) newOrigin(ctx context.Context, tree Tree) *origin {
	return &origin{
		tree:    tree,
		survey:  sync.OnceValues(func() (*verifiers.Survey, error) { return w.survey(ctx, tree) }),
		another: func(other Tree) *origin { return w.newOrigin(ctx, other) },
	}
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
	return o.another(tree), nil
}

func (w *Workspace) isInstalled(program string) bool {
	if filepath.IsAbs(program) {
		_, err := exec.LookPath(program)
		return err == nil
	}
	return slices.ContainsFunc(filepath.SplitList(environ.Get(w.Env, "PATH")), func(dir string) bool {
		return filepath.IsAbs(dir) && w.isInstalled(filepath.Join(dir, program))
	})
}

func (w *Workspace) survey(ctx context.Context, tree Tree) (*verifiers.Survey, error) {
	snapshot, err := tree()
	if err != nil {
		return nil, err
	}
	project := kit.Project{
		Files: snapshot.Paths(), Disk: os.DirFS(w.Root), Installed: w.isInstalled,
		Read: func(name string) ([]byte, error) { return w.Repo.ReadFile(ctx, snapshot, name) },
	}
	project.Declared = declared.Read(declared.Tree{Files: project.Files, Read: project.Read, OS: runtime.GOOS})
	return verifiers.Detect(project)
}
