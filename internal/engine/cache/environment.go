package cache

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/environ"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/files"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/stamp"
)

// An environment is a stage's variables, in a form that another machine can compare with its own.
type environment struct {
	// Variables holds a digest of each value.
	Variables map[string]string `json:"variables"`
	// Path holds the folders of PATH, with their links resolved.
	Path []string `json:"path"`
}

func (c *Cache) environmentOf(stage *dsl.Stage) environment {
	values, path := c.variablesOf(stage)
	for name, value := range values {
		values[name] = Digest(name, value)
	}
	return environment{Variables: values, Path: path}
}

// variablesOf returns the variables that must be the same on another machine, and the folders of PATH.
// Unless the stage names them, it leaves out who the user is and by which proxy or mirror they download.
func (c *Cache) variablesOf(stage *dsl.Stage) (values map[string]string, path []string) {
	env := c.offlineEnvironment(stage)
	values = map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		_, isSet := stage.Env[name]
		isPersonal := name == "HOME" || name == "USER" || name == "LOGNAME" || name == "PATH"
		if !isPersonal || isSet || slices.Contains(stage.PassEnv, name) {
			values[name] = value
		}
	}
	for _, dir := range filepath.SplitList(environ.Get(env, "PATH")) {
		if dir = files.RealPath(dir); !slices.Contains(path, dir) {
			path = append(path, dir)
		}
	}
	return values, path
}

func (c *Cache) offlineEnvironment(stage *dsl.Stage) []string {
	offline := stage.Command
	offline.Network = dsl.Network{}
	return c.opts.Environment(offline)
}

// dropMirrorPasswords takes the secrets out of the variables that a stage is given only because
// it has network. They change no result, and a key that covered them could not be published.
func (c *Cache) dropMirrorPasswords(stage *dsl.Stage, env []string) {
	offline := c.offlineEnvironment(stage)
	for i, entry := range env {
		if slices.Contains(offline, entry) {
			continue
		}
		for _, secret := range c.opts.Secrets {
			env[i] = strings.ReplaceAll(env[i], secret, "")
		}
	}
}

// differingVariables names the variables that are not as they were there, even with its home and
// project in the place of ours. It tells the relocation of folders that both machines name alike.
func (e environment) differingVariables(values map[string]string, there, here Places, r *relocation) []string {
	names := slices.Concat(slices.Collect(maps.Keys(values)), slices.Collect(maps.Keys(e.Variables)))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		value, isSet := values[name]
		if isSet && Digest(name, value) == e.Variables[name] {
			for _, dir := range filepath.SplitList(value) {
				r.keep(dir)
			}
			return true
		}
		return isSet && Digest(name, asThere(value, there, here)) == e.Variables[name]
	})
}

func asThere(value string, there, here Places) string {
	const project = "\x00" // no variable holds one, so the home folder is not replaced within the project's path
	value = buildtree.Layout{Project: here.project(), Root: project}.ToTree(value)
	if here.home() != "" {
		value = buildtree.Layout{Project: here.home(), Root: there.home()}.ToTree(value)
	}
	return strings.ReplaceAll(value, project, there.project())
}

// pathDifference says how our PATH would have led a run to other programs than its own did, or returns "".
// Two machines seldom have the same PATH, but the trace shows each name that was sought on it.
// The entry and theirs hold this machine's paths.
func pathDifference(entry *Entry, theirs, ours []string) string {
	if slices.Equal(theirs, ours) {
		return ""
	}
	// What a command looks for in the project is not among the machine's observations.
	inProject := func(dir string) bool { return glob.Within(entry.Places.project(), dir) }
	if slices.ContainsFunc(slices.Concat(theirs, ours), inProject) {
		return "PATH"
	}
	sought, found := map[string]bool{}, map[string]bool{}
	for _, o := range entry.Observed {
		isListed := o.Kind == DiskContent && slices.Contains(theirs, o.Path)
		if o.Kind == Tools || isListed {
			return "PATH"
		}
		if slices.Contains(theirs, filepath.Dir(o.Path)) {
			sought[filepath.Base(o.Path)] = true
			found[o.Path] = o.Value != absent
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sought)) {
		used := search(theirs, name, func(path string) bool { return found[path] })
		offered := search(ours, name, func(path string) bool { return stamp.OfLink(path).Exists() })
		// A wrapper may go on to the next program of its name. Those after the last that was used do not count.
		if !slices.Equal(used, offered[:min(len(offered), max(len(used), 1))]) {
			return "where PATH leads for " + name
		}
	}
	return ""
}

func search(dirs []string, name string, exists func(path string) bool) (paths []string) {
	for _, dir := range dirs {
		if path := filepath.Join(dir, name); exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
