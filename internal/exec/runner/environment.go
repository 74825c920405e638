package runner

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/environ"
	"example.com/verify/internal/store"
	"example.com/verify/result"
)

// Environment returns a command's variables, sorted, without its secrets.
func (o Options) Environment(cmd dsl.Command) []string {
	vars := map[string]string{}
	for _, entry := range o.Sandbox.Environment(cmd.Network.Open || len(cmd.Network.Hosts) > 0) {
		name, value, _ := strings.Cut(entry, "=")
		vars[name] = value
	}
	for _, name := range cmd.PassEnv {
		if value, ok := environ.Lookup(o.Env, name); ok {
			vars[name] = value
		}
	}
	// A secret comes only by lease, though its name be one that is passed on.
	for _, secret := range o.Config.Secrets {
		delete(vars, secret.Env)
	}
	maps.Copy(vars, cmd.Env)
	env := make([]string, 0, len(vars))
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		env = append(env, name+"="+vars[name])
	}
	return env
}

// Program returns the absolute path of a command's program. For a model's
// command, folders of PATH inside the project are passed over, since the model
// may have put anything there.
func (o Options) Program(cmd dsl.Command, by store.Selector) (string, error) {
	name, dir := cmd.Argv[0], filepath.Join(o.Repo.Root, filepath.FromSlash(cmd.Dir))
	if filepath.Base(name) != name {
		path, err := exec.LookPath(from(dir, name))
		if errors.Is(err, fs.ErrPermission) {
			return "", faultf(result.CodeExecutableNotFound, "%s is not executable; give it the mode with chmod +x", name)
		}
		if err != nil {
			return "", faultf(result.CodeExecutableNotFound, "%s does not exist; report this, since editing the code will not help", name)
		}
		return path, nil
	}
	_, declared := cmd.Env["PATH"]
	for _, folder := range filepath.SplitList(environ.Get(o.Environment(cmd), "PATH")) {
		if !filepath.IsAbs(folder) && !declared {
			continue
		}
		path, err := exec.LookPath(filepath.Join(from(dir, folder), name))
		if err == nil && (by != store.ByModel || !o.inProject(path)) {
			return path, nil
		}
	}
	return "", faultf(result.CodeExecutableNotFound, "%s is not installed, or not on PATH; report this, since editing the code will not help", name)
}

func (o Options) inProject(path string) bool {
	folder, _ := filepath.EvalSymlinks(filepath.Dir(path))
	target, _ := filepath.EvalSymlinks(path)
	_, named := inside(o.Repo.Root, folder)
	_, linked := inside(o.Repo.Root, target)
	return named || linked
}

// Locate makes the paths of reads, caches or sockets absolute.
func (o Options) Locate(paths []string) []string {
	located := make([]string, len(paths))
	for i, path := range paths {
		switch {
		case path == "~" || strings.HasPrefix(path, "~/"):
			located[i] = filepath.Join(environ.Home(o.Env), path[1:])
		case filepath.IsLocal(path):
			located[i] = filepath.Join(o.Repo.Root, path)
		default:
			located[i] = from(o.Home, path)
		}
	}
	return located
}

func (c *command) workdir() (string, error) {
	dir, err := filepath.EvalSymlinks(filepath.Join(c.Repo.Root, filepath.FromSlash(c.job.Dir)))
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return "", faultf(result.CodeWorkdirRejected, "there is no folder %q to run in; restore it, or correct dir", c.job.Dir)
	}
	if _, ok := inside(c.Repo.Root, dir); !ok {
		return "", faultf(result.CodeWorkdirRejected, "%q leads outside the project; use a folder of the project", c.job.Dir)
	}
	return dir, nil
}

// from resolves a path against a folder.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// inside returns path relative to root, if it is root or lies below it.
func inside(root, path string) (string, bool) {
	rel, err := filepath.Rel(root, path)
	return rel, err == nil && filepath.IsLocal(rel)
}
