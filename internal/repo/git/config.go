package git

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"example.com/verify/internal/environ"
)

// Config is what we need of git's configuration.
type Config struct {
	ExcludesFile        string
	Sparse, SparseIndex bool
	// CRLF means that a checkout may give text files CRLF line endings.
	CRLF bool
	// These say that the worktree cannot show an executable bit, or a link.
	noFileMode, noSymlinks bool
	// Files are those that it came from, or could have.
	Files []string
	// values holds the last value of each key.
	values map[string]string
}

// Config reads the configuration.
func (r Repository) Config(ctx context.Context) (Config, error) {
	g := r.Client()
	out, err := g.Run(ctx, "config", "-z", "--list", "--show-origin")
	if err != nil {
		return Config{}, err
	}
	files := g.ConfigFiles()
	values := map[string]string{}
	for pair := range slices.Chunk(slices.Collect(Records(out)), 2) {
		if file, ok := strings.CutPrefix(pair[0], "file:"); ok && !slices.Contains(files, file) {
			files = append(files, resolve(g.dir, file))
		}
		key, value, ok := strings.Cut(pair[len(pair)-1], "\n")
		if !ok {
			value = "true"
		}
		values[key] = value
	}
	is := func(key string, words ...string) bool { return slices.Contains(words, strings.ToLower(values[key])) }
	on := func(key string) bool { return is(key, "true", "yes", "on", "1") }
	off := func(key string) bool { return is(key, "false", "no", "off", "0") }

	excludes, set := values["core.excludesfile"]
	switch {
	case !set:
		excludes = filepath.Join(g.configFolder(), "ignore")
	case strings.HasPrefix(excludes, "~/"):
		excludes = filepath.Join(environ.Home(g.env), excludes[2:])
	case excludes != "" && excludes[0] != '~':
		excludes = resolve(r.Top, excludes)
	}
	return Config{
		ExcludesFile: excludes,
		Sparse:       on("core.sparsecheckout"),
		SparseIndex:  on("index.sparse"),
		CRLF:         on("core.autocrlf") || is("core.eol", "crlf") || runtime.GOOS == "windows",
		noFileMode:   off("core.filemode"),
		noSymlinks:   off("core.symlinks"),
		Files:        files,
		values:       values,
	}, nil
}

// ConfigFiles returns the files outside any repository that git takes its configuration from.
func (g Client) ConfigFiles() []string {
	return []string{
		cmp.Or(environ.Get(g.env, "GIT_CONFIG_GLOBAL"), filepath.Join(environ.Home(g.env), ".gitconfig")),
		cmp.Or(environ.Get(g.env, "GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
		filepath.Join(g.configFolder(), "config"),
	}
}

func (g Client) configFolder() string {
	usual := filepath.Join(environ.Home(g.env), ".config")
	return filepath.Join(cmp.Or(environ.Get(g.env, "XDG_CONFIG_HOME"), usual), "git")
}

// ModeInWorktree returns the mode that a committed file counts as having,
// given that of the file on disk.
func (c Config) ModeInWorktree(committed, onDisk fs.FileMode) fs.FileMode {
	if onDisk.IsRegular() && (committed.IsRegular() && c.noFileMode || !committed.IsRegular() && c.noSymlinks) {
		return onDisk
	}
	return committed
}
