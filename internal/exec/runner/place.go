package runner

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/environ"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/exec/sandbox"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/store"
	"example.com/verify/result"
)

// A place is where a command runs: in a build tree, or in the project itself if that is nil.
type place struct {
	opts *Options
	tree *buildtree.Tree
}

func (p place) root() string {
	if p.tree != nil {
		return p.tree.Root
	}
	return p.opts.Worktree.Root
}

// logRoot is the root as a command's output names it, if that is not where its files are.
func (p place) logRoot() string {
	if p.tree != nil {
		return p.tree.Project
	}
	return ""
}

// moved reports whether the command finds the project at another path than its own.
func (p place) moved() bool { return p.tree != nil && !p.tree.InPlace }

// environment is [Options.Environment], with the paths that lead into the project leading here.
func (p place) environment(cmd dsl.Command) []string {
	env := p.opts.Environment(cmd)
	for i, entry := range env {
		if p.tree != nil && !strings.HasPrefix(entry, "HOME=") {
			env[i] = p.tree.ToTree(entry)
		}
	}
	return env
}

// spec describes a command to the sandbox.
func (p place) spec(job Job, leases, hidden []string) (sandbox.Spec, error) {
	dir, err := p.workdir(job.Dir)
	if err != nil {
		return sandbox.Spec{}, err
	}
	program, err := p.program(job.Command, job.Record.SelectedBy)
	if err != nil {
		return sandbox.Spec{}, err
	}
	o, git := p.opts, p.opts.Worktree.Git
	spec := sandbox.Spec{
		Program: program, Argv: slices.Clone(job.Argv), Env: append(p.environment(job.Command), leases...),
		PassEnv: job.PassEnv, Root: p.root(), Dir: dir, ReadOnly: job.Mode == Read,
		HomeCache: o.HomeCache, Spares: o.Spares, GitDirs: git.Dirs(),
		Reads:  append(o.Locate(job.Reads), buildtree.GitRulesAbove(git.Top, git.Root())...),
		Caches: o.Locate(job.Caches), Sockets: o.Locate(job.Sockets),
		Network: job.Network, Loopback: job.Loopback, Limits: job.Limits,
	}
	t := p.tree
	if t == nil {
		for _, name := range hidden {
			spec.Hidden = append(spec.Hidden, filepath.Join(spec.Root, filepath.FromSlash(name)))
		}
		return spec, nil
	}
	spec.Trace, spec.Tree = true, &sandbox.Tree{Dir: t.Dir, Top: t.Top, Project: t.Project, ProjectTop: t.ProjectTop}
	spec.Parts = job.Parts
	// A worker could carry a secret into a stage that is not given it.
	if len(job.Workers) > 0 && len(leases)+len(job.Stage.Secrets) == 0 {
		spec.Worker = &sandbox.Worker{
			Processes: job.Workers, Name: job.Stage.Name, Definition: job.Stage.Definition,
			Rereads: func(string) bool { return false }, IsOutput: WriteGlobs(job.Command).Matcher(),
		}
		if len(job.WorkersReread) > 0 {
			spec.Worker.Rereads = glob.Set(job.WorkersReread).Matcher()
		}
	}
	for _, b := range t.Borrowed {
		spec.Tree.Borrowed = append(spec.Tree.Borrowed, sandbox.Borrowed(b))
	}
	// What it reads of the project has been copied.
	spec.Reads = slices.DeleteFunc(spec.Reads, func(path string) bool {
		name, ok := inside(t.Project, path)
		return ok && !t.Contents().IsShared(filepath.ToSlash(name))
	})
	for i, arg := range spec.Argv {
		if p.moved() {
			spec.Argv[i] = t.ToTree(arg)
		}
	}
	return spec, nil
}

func (p place) workdir(name string) (string, error) {
	dir, err := filepath.EvalSymlinks(p.toRoot(filepath.Join(p.root(), filepath.FromSlash(name))))
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return "", faultf(result.CodeWorkdirRejected,
			"there is no folder %q to run in; restore it, or correct dir", name)
	}
	if _, ok := inside(p.root(), dir); !ok {
		return "", faultf(result.CodeWorkdirRejected, "%q leads outside the project; use a folder of the project", name)
	}
	return dir, nil
}

// toRoot makes a path that leads into the project, as an absolute link may, lead here.
func (p place) toRoot(path string) string {
	if p.tree == nil {
		return path
	}
	resolved, _ := filepath.EvalSymlinks(path)
	for _, candidate := range []string{path, resolved} {
		_, isOurs := inside(p.tree.Root, candidate)
		if name, ok := inside(p.tree.Project, candidate); ok && !isOurs {
			return filepath.Join(p.tree.Root, name)
		}
	}
	return path
}

// Program returns the absolute path that a command's program has in the project itself.
func (o *Options) Program(cmd dsl.Command, by store.Selector) (string, error) {
	return place{opts: o}.program(cmd, by)
}

// program looks a command's program up. For a model's command, folders of PATH inside
// the project are passed over, since the model may have put anything there.
func (p place) program(cmd dsl.Command, by store.Selector) (string, error) {
	name := cmd.Argv[0]
	for _, candidate := range p.candidates(cmd) {
		path, err := exec.LookPath(candidate)
		switch isPath := filepath.Base(name) != name; {
		case err == nil && (isPath || by != store.ByModel || !p.inProject(path)):
			return path, nil
		case isPath && errors.Is(err, fs.ErrPermission):
			return "", faultf(result.CodeExecutableNotFound,
				"%s is not executable; give it the mode with chmod +x", name)
		case isPath:
			return "", faultf(result.CodeExecutableNotFound,
				"%s does not exist; report this, since editing the code will not help", name)
		}
	}
	return "", faultf(result.CodeExecutableNotFound,
		"%s is not installed, or not on PATH; report this, since editing the code will not help", name)
}

// candidates lists the paths at which a command's program is sought, in order.
func (p place) candidates(cmd dsl.Command) []string {
	name, dir := cmd.Argv[0], filepath.Join(p.root(), filepath.FromSlash(cmd.Dir))
	if filepath.Base(name) != name {
		path := resolvePath(dir, name)
		if _, inTree := inside(p.root(), path); !inTree && !filepath.IsAbs(name) {
			path = filepath.Join(p.opts.Worktree.Root, filepath.FromSlash(cmd.Dir), name) // it lies beside the project
		}
		return []string{p.toRoot(path)}
	}
	_, declared := cmd.Env["PATH"]
	var paths []string
	for _, folder := range filepath.SplitList(environ.Get(p.environment(cmd), "PATH")) {
		if filepath.IsAbs(folder) || declared {
			paths = append(paths, filepath.Join(resolvePath(dir, folder), name))
		}
	}
	return paths
}

func (p place) inProject(path string) bool {
	folder, _ := filepath.EvalSymlinks(filepath.Dir(path))
	target, _ := filepath.EvalSymlinks(path)
	return slices.ContainsFunc([]string{p.root(), p.opts.Worktree.Root}, func(root string) bool {
		_, named := inside(root, folder)
		_, linked := inside(root, target)
		return named || linked
	})
}
