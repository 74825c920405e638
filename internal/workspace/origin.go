package workspace

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/environ"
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
	}
	if project.Declared, err = w.readChecks(ctx, snap, project); err != nil {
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

// hasDebianPackage looks for the list of files that dpkg keeps of each package, whose name may end in an architecture.
func hasDebianPackage(name string) bool {
	lists, _ := fs.Glob(os.DirFS("/var/lib/dpkg/info"), name+"[.:]*list")
	return lists != nil
}

// programsOn returns a function that reports whether an environment has a program, and asks the disk once for each.
func programsOn(env []string) func(program string) bool {
	known := map[string]bool{}
	return func(program string) bool {
		if strings.HasPrefix(program, "$") {
			program = os.Expand(program, func(name string) string { return environ.Get(env, name) })
		}
		if _, asked := known[program]; !asked {
			known[program] = slices.ContainsFunc(filepath.SplitList(environ.Get(env, "PATH")), func(dir string) bool {
				if filepath.IsAbs(program) {
					dir = ""
				}
				name := filepath.Join(dir, program)
				_, err := exec.LookPath(name)
				return filepath.IsAbs(name) && err == nil
			})
		}
		return known[program]
	}
}
