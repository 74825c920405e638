package runner

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/environ"
)

// Environment returns a command's variables, sorted, without its secrets.
func (o *Options) Environment(cmd dsl.Command) []string {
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

// Locate makes the paths of reads, caches or sockets absolute.
func (o *Options) Locate(paths []string) []string {
	located := make([]string, len(paths))
	for i, path := range paths {
		switch {
		case path == "~" || strings.HasPrefix(path, "~/"):
			located[i] = filepath.Join(environ.Home(o.Env), path[1:])
		default:
			located[i] = resolvePath(o.Worktree.Root, path)
		}
	}
	return located
}

// resolvePath resolves a path against a folder.
func resolvePath(dir, path string) string {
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
