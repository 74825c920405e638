package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
)

func (j *job) privateHome() string { return filepath.Join(realPath(j.Scratch), "home") }

// linkHome makes a home for a command that cannot have one in its usual place:
// a folder of links to what the view shows of the real one. A tool then finds
// its other files missing, which it expects, rather than unreadable.
func (v *view) linkHome(j *job) error {
	if err := makeFolders(j.privateHome()); err != nil {
		return err
	}
	// A Root will not write through the links, which lead to the user's own files.
	home, err := os.OpenRoot(j.privateHome())
	if err != nil {
		return err
	}
	defer home.Close()
	for _, f := range v.files {
		if name, ok := v.inHome(f.name); ok && home.MkdirAll(filepath.Dir(name), 0o700) == nil {
			_ = home.WriteFile(name, f.data, 0o600)
		}
	}
	aliases := slices.SortedFunc(slices.Values(v.aliases), func(a, b link) int { return cmp.Compare(a.path, b.path) })
	for _, alias := range aliases {
		name, ok := v.inHome(alias.path)
		if cached, inCache := strings.CutPrefix(name, ".cache/"); ok && inCache {
			j.linkInCache(cached, alias.target)
		} else if ok && home.MkdirAll(filepath.Dir(name), 0o700) == nil {
			_ = home.Symlink(alias.target, name) // It fails beneath an earlier link, which leads there too.
		}
	}
	return nil
}

func (v *view) inHome(path string) (string, bool) {
	return strings.CutPrefix(path, v.home+"/")
}

// linkInCache puts a link in the lasting ~/.cache, or takes it out if target is empty.
func (j *job) linkInCache(name, target string) {
	cache, err := os.OpenRoot(j.HomeCache)
	if err != nil {
		return
	}
	defer cache.Close()
	if old, err := cache.Readlink(name); err == nil && old != target {
		_ = cache.Remove(name)
	}
	if target != "" && cache.MkdirAll(filepath.Dir(name), 0o700) == nil {
		_ = cache.Symlink(target, name)
	}
}

// provideGradleHome gives Gradle a lasting home in cache, which is ~/.cache as
// the command sees it. Sharing the user's would break the user's own daemon.
func (v *view) provideGradleHome(j *job, cache string, unreadableIsMissing bool) {
	usual := filepath.Join(v.home, ".gradle")
	if j.HomeCache == "" || slices.Contains(j.Caches, usual) {
		return
	}
	j.provide("GRADLE_USER_HOME", filepath.Join(cache, "gradle"))
	if !exists(usual) {
		return
	}
	for name := range strings.FieldsSeq(gradleSettings) {
		if target := realPath(filepath.Join(usual, name)); shows(v.grants, target) && exists(target) {
			j.linkInCache("gradle/"+name, target)
		} else if !unreadableIsMissing {
			j.linkInCache("gradle/"+name, "")
		}
	}
}

// moveHome sends a command that shares the host's file system to its private
// home, and returns the folders of its own that it is to be granted.
func (v *view) moveHome(j *job) ([]grant, error) {
	if err := v.linkHome(j); err != nil {
		return nil, err
	}
	home, cache := j.privateHome(), realPath(j.HomeCache)
	own := []grant{{home, write}, {j.temporary, write}}
	j.provide("HOME", home)
	// A JVM takes neither from the environment.
	j.provideJava(javaProperty("user.home", j.env.get("HOME")) + " " + javaProperty("java.io.tmpdir", j.env.get("TMPDIR")))
	if cache != "" {
		own = append(own, grant{cache, write})
		_ = os.Symlink(cache, filepath.Join(home, ".cache")) // It fails if the view shows the real one.
		j.provide("XDG_CACHE_HOME", cache)
	}
	v.provideGradleHome(j, cache, false)
	// Compilers key their caches by these paths, and the private home's changes every time.
	for _, pin := range []struct{ name, dir, shown string }{
		{"RUSTUP_HOME", ".rustup", ".rustup"}, {"CARGO_HOME", ".cargo", ".cargo/registry"}, {"GOMODCACHE", "go/pkg/mod", "go/pkg/mod"},
	} {
		dir := filepath.Join(v.home, pin.dir)
		replaced := slices.ContainsFunc(v.files, func(f standIn) bool { return glob.Within(dir, f.name) })
		moved := j.env.get(pin.name) != "" || pin.name == "GOMODCACHE" && j.env.get("GOPATH") != ""
		if !moved && !replaced && shows(v.grants, realPath(filepath.Join(v.home, pin.shown))) {
			j.provide(pin.name, dir)
		}
	}
	return own, nil
}

func javaProperty(name, value string) string {
	switch {
	case strings.Contains(value, `"`):
		value = "'" + value + "'"
	case strings.ContainsAny(value, " \t'"):
		value = `"` + value + `"`
	}
	return "-D" + name + "=" + value
}
