package sandbox

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/repo/stamp"
)

func (j *job) privateHome() string { return filepath.Join(realPath(j.Scratch), "home") }

// provideHome gives the command a home of its own. VERIFY_HOME tells a script that it is not the person's.
func (j *job) provideHome(home string) {
	j.provide("HOME", home)
	j.provide("VERIFY_HOME", home)
}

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

// linkEachInCache is linkInCache, but where the cache has a real folder of that name, it links each entry.
func (j *job) linkEachInCache(name, target string) {
	own := filepath.Join(j.HomeCache, name)
	if !stamp.OfLink(own).Mode.IsDir() {
		j.linkInCache(name, target)
		return
	}
	old, _ := os.ReadDir(own)
	wanted, _ := os.ReadDir(target)
	for _, entry := range slices.Concat(old, wanted) {
		source := filepath.Join(target, entry.Name())
		if target == "" || !exists(source) {
			source = ""
		}
		j.linkInCache(filepath.Join(name, entry.Name()), source)
	}
}

// putInCache writes a file of our own in the lasting ~/.cache, unless it is there.
func (j *job) putInCache(name, text string) {
	if makeFolders(j.HomeCache) != nil {
		return
	}
	cache, err := os.OpenRoot(j.HomeCache)
	if err != nil {
		return
	}
	defer cache.Close()
	if info, err := cache.Lstat(name); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(text)) {
		if old, _ := cache.ReadFile(name); string(old) == text {
			return
		}
	}
	j.linkInCache(filepath.Dir(name), "")
	// Another command may be about to read it, so it gets its name only when it is whole.
	partial := name + ".partial-" + rand.Text()[:10]
	if cache.MkdirAll(filepath.Dir(name), 0o700) == nil && cache.WriteFile(partial, []byte(text), 0o600) == nil {
		_ = cache.Rename(partial, name)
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
	j.provideHome(home)
	if cache != "" {
		own = append(own, grant{cache, write})
		_ = os.Symlink(cache, filepath.Join(home, ".cache")) // It fails if the view shows the real one.
		j.provide("XDG_CACHE_HOME", cache)
	}
	j.surroundings.Home, j.surroundings.Temp = j.env.get("HOME"), j.env.get("TMPDIR")
	v.provideFolders(j, cache, false)
	v.pinFolders(j)
	return own, nil
}
