package git

import (
	"context"
	"fmt"
	"hash/fnv"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/verify/internal/files"
	"example.com/verify/internal/repo/stamp"
)

// Refs holds a repository's HEAD, branches and tags.
type Refs struct {
	// Head is a commit, or "" before the first. Branch is "" if HEAD is detached.
	Head, Branch string
	// Packed lists every ref but the stash, as the file packed-refs does.
	Packed string
}

// Refs reads the repository's refs. If commit is not empty, HEAD is detached there.
func (r Repository) Refs(ctx context.Context, commit string) (Refs, error) {
	out, err := r.Client().Run(ctx, "for-each-ref", "--format=%(HEAD)%(objectname) %(refname)")
	if err != nil {
		return Refs{}, err
	}
	var refs Refs
	var packed strings.Builder
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line[1:], "\n"), " ")
		if line[0] == '*' {
			refs.Head, refs.Branch = id, name
		}
		if name != "refs/stash" {
			packed.WriteString(line[1:])
		}
	}
	refs.Packed = packed.String()
	switch {
	case commit != "":
		refs.Head, refs.Branch = commit, ""
	case refs.Head == "":
		if refs.Head, err = r.Head(ctx); refs.Head == "" && err == nil {
			out, err = r.Client().Run(ctx, "symbolic-ref", "HEAD")
			refs.Branch = strings.TrimSpace(out)
		}
	}
	return refs, err
}

// Stamp changes whenever the repository's refs, index or settings do. It starts no process.
func (l Location) Stamp() stamp.Hash {
	sum := fnv.New64a()
	add := func(path string) { fmt.Fprintln(sum, path, stamp.Of(path).Hash()) }
	names := []string{"HEAD", "index", "packed-refs", "reftable/tables.list", "config", "shallow", "info/exclude"}
	for _, dir := range slices.Compact([]string{l.GitDir, l.CommonDir}) {
		for _, name := range names {
			add(filepath.Join(dir, name))
		}
		// Git writes a ref by renaming a file, which changes its folder.
		_ = filepath.WalkDir(filepath.Join(dir, "refs"), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				add(path)
			}
			return nil
		})
	}
	return stamp.Hash(sum.Sum64())
}

// ObjectDirs lists the repository's folder of objects, and those that it borrows from.
func (l Location) ObjectDirs() []string {
	own := filepath.Join(l.CommonDir, "objects")
	return append([]string{own}, alternates(own)...)
}

// WriteClone makes gitDir a repository that has those refs and borrows its objects from the given
// folders. It has no index, hooks or credentials. `git clone` would take a hundred times as long.
func (r Repository) WriteClone(ctx context.Context, gitDir string, refs Refs, objectDirs []string) error {
	config, err := r.Config(ctx)
	if err != nil {
		return err
	}
	read := func(path string) string {
		text, _ := files.ReadRegular(path)
		return string(text)
	}
	excludes := outside(r.Prefix) + read(config.ExcludesFile) + "\n" +
		read(filepath.Join(r.CommonDir, "info", "exclude"))
	contents := map[string]string{
		"HEAD":                    refs.Head + "\n",
		ProjectHead:               refs.Head,
		"packed-refs":             refs.Packed,
		"config":                  config.forClone(r.Format),
		"objects/info/alternates": strings.Join(objectDirs, "\n") + "\n",
		"info/exclude":            excludes,
		"info/attributes":         read(filepath.Join(r.CommonDir, "info", "attributes")),
		"shallow":                 read(filepath.Join(r.CommonDir, "shallow")),
	}
	if refs.Branch != "" {
		contents["HEAD"] = "ref: " + refs.Branch + "\n"
		if refs.Head != "" {
			contents[refs.Branch] = refs.Head + "\n" // some builds read this file themselves
		}
	}
	for _, folder := range []string{"refs", "hooks"} {
		if err := os.MkdirAll(filepath.Join(gitDir, folder), 0o755); err != nil {
			return err
		}
	}
	for name, text := range contents {
		if text == "" {
			continue
		}
		path := filepath.Join(gitDir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// outside returns the patterns that exclude all that lies beside a folder. A clone may have links there.
func outside(prefix string) (patterns string) {
	above := "/"
	for name := range strings.FieldsFuncSeq(prefix, func(r rune) bool { return r == '/' }) {
		name = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
		patterns, above = patterns+above+"*\n!"+above+name+"/\n", above+name+"/"
	}
	return patterns
}

// forClone returns the settings that say what the files and the remotes are.
func (c Config) forClone(format Format) string {
	var text strings.Builder
	text.WriteString("[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n")
	if format == SHA256 {
		text.WriteString("[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n")
	}
	kept := strings.Fields(`core.autocrlf core.eol core.filemode core.symlinks core.ignorecase core.precomposeunicode
		user.name user.email remote.url remote.fetch branch.remote branch.merge submodule.url submodule.active
		filter.clean filter.smudge filter.process filter.required`)
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	for _, key := range slices.Sorted(maps.Keys(c.values)) {
		first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
		// The program of any other filter may need keys that the clone lacks.
		if first < 0 || !slices.Contains(kept, key[:first]+key[last:]) ||
			key[:first] == "filter" && key[:last] != "filter.lfs" {
			continue
		}
		value := c.values[key]
		if address, err := url.Parse(value); key[last:] == ".url" && strings.HasPrefix(value, "http") {
			if err != nil {
				continue
			}
			address.User, address.RawQuery = nil, ""
			value = address.String()
		}
		section := key[:first]
		if first < last {
			section += ` "` + quote(key[first+1:last]) + `"`
		}
		fmt.Fprintf(&text, "[%s]\n\t%s = \"%s\"\n", section, key[last+1:], quote(value))
	}
	return text.String()
}
