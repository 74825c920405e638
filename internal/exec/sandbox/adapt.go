package sandbox

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

// adaptTools tells every tool how the level has set the command up.
func (j *job) adaptTools(level result.Level) {
	s := &j.surroundings
	s.Level, s.Argv, s.Program, s.Dir = level, j.Argv, j.onHost(j.Program), j.onHost(j.Dir)
	s.IsConfigured, s.Cached, s.Probe, s.AsRoot = j.configured, j.cached, j.probe, os.Geteuid() == 0
	s.Install, s.HasNetwork = j.install, j.Network.IsUsed()
	s.Getenv = func(name string) string { return j.env.get(name) }
	s.MayWrite = func(path string) bool {
		within := func(cache string) bool { return glob.Within(cache, filepath.Join(j.home(), path)) }
		return level == result.LevelNone || slices.ContainsFunc(j.Caches, within)
	}
	for _, tool := range j.host.Tools {
		if tool.Adapt == nil {
			continue
		}
		for _, v := range tool.Adapt(*s) {
			if owner, ok := optionsOwner(j.host.Tools, v.Name); ok {
				j.provideOptions(v.Name, v.Value, owner)
			} else {
				j.provide(v.Name, v.Value)
			}
		}
	}
}

// A draft is a file in the lasting ~/.cache that gets its name if the command ends by itself.
type draft struct{ written, name string }

// cached is [toolneeds.Sandbox.Cached].
func (j *job) cached(name string) (string, bool) {
	seen := j.HomeCache
	if j.cache != nil {
		seen = j.cache.seenAt[0]
	}
	if j.HomeCache == "" || makeFolders(j.HomeCache) != nil {
		return "", false
	}
	cache, err := os.OpenRoot(j.HomeCache)
	if err != nil {
		return "", false
	}
	defer cache.Close()
	if _, err := cache.Stat(name); err == nil {
		return filepath.Join(seen, name), true
	}
	if cache.MkdirAll(path.Dir(name), 0o700) != nil {
		return "", false
	}
	d := draft{written: name + "." + rand.Text()[:10], name: name}
	j.drafts = append(j.drafts, d)
	return filepath.Join(seen, d.written), false
}

// install is [toolneeds.Sandbox.Install].
func (j *job) install(name, text string) string {
	if j.HomeCache == "" {
		return ""
	}
	seen := j.HomeCache
	if j.cache != nil {
		seen = filepath.Clean(j.cache.seenAt[0])
	}
	// The user's own ~/.cache may be shown in the place of ours.
	if g, _ := innermost(j.shown, seen); j.inPlace && g != (grant{seen, private}) {
		return ""
	}
	if j.putInCache(name, text); !exists(filepath.Join(j.HomeCache, name)) {
		return ""
	}
	return filepath.Join(seen, name)
}

// settleDrafts drops what a command that was killed may have cut short.
func (j *job) settleDrafts(exit Exit) {
	if len(j.drafts) == 0 {
		return
	}
	cache, err := os.OpenRoot(j.HomeCache)
	if err != nil {
		return
	}
	defer cache.Close()
	const firstSignalStatus = 128
	isWhole := exit.Code < firstSignalStatus && !exit.Stopped && exit.Breach == ""
	for _, d := range j.drafts {
		if !isWhole || cache.Rename(d.written, d.name) != nil {
			_ = cache.Remove(d.written)
		}
	}
}

// probe is [toolneeds.Sandbox.Probe].
func (j *job) probe(program string, args ...string) bool {
	program = realPath(program)
	if !filepath.IsAbs(program) || glob.Within(j.project(), program) || glob.Within(j.Root, program) {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), askPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = "/", []string{}
	return cmd.Run() == nil
}
