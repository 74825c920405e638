package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/verify/internal/repo/stamp"
)

// A shape is a kind of repository with nothing uncommitted.
type shape struct{ script, root, files string }

const (
	usualFiles = ".gitignore b.txt src/a.txt"
	submodule  = `git init -q ../lib
(cd ../lib; echo lib >l.txt; echo '*.tmp' >.gitignore; git add .; git commit -qm lib)
git submodule -q add ../lib lib; git config submodule.lib.ignore all; git commit -qm lib
`
)

func shapes() map[string]shape {
	sha256 := strings.Replace(committed, "git init", "git init --object-format=sha256", 1)
	const recheckout = "; git add .; git commit -q --allow-empty -m more; rm b.txt src/a.txt; git checkout -q ."
	return map[string]shape{
		"plain":    {committed, "", usualFiles},
		"packed":   {committed + "git gc -q", "", usualFiles},
		"detached": {committed + "git checkout -q --detach", "", usualFiles},
		"linked worktree": {
			committed + "git config extensions.worktreeConfig true; git worktree add -q ../linked",
			"../linked", usualFiles,
		},
		"split index":     {committed + "git update-index --split-index", "", usualFiles},
		"index version 4": {committed + "git update-index --index-version 4", "", usualFiles},
		"sha256":          {sha256, "", usualFiles},
		"sparse":          {committed + "git sparse-checkout set other", "", ".gitignore b.txt"},
		"sparse index":    {committed + "git sparse-checkout set --sparse-index other", "", ".gitignore b.txt"},
		"borrowed":        {committed + "git clone -q --shared . ../clone", "../clone", usualFiles},
		"partial clone": {
			committed + `git config uploadpack.allowFilter true
git clone -q --filter=blob:none "file://$PWD" ../clone`,
			"../clone", usualFiles,
		},
		"below the top":   {committed + "echo two >src/b.txt" + recheckout, "src", "a.txt b.txt"},
		"below, crlf":     {committed + "git config core.autocrlf true" + recheckout, "src", "a.txt"},
		"through a link":  {committed + "ln -s project ../link", "../link", usualFiles},
		"autocrlf":        {committed + "git config core.autocrlf true" + recheckout, "", usualFiles},
		"autocrlf, as LF": {committed + "git config core.autocrlf true", "", usualFiles},
		"eol attribute": {
			committed + "echo '*.txt eol=crlf export-ignore' >.gitattributes" + recheckout,
			"", ".gitattributes " + usualFiles,
		},
		"no file modes": {committed + "git config core.fileMode false; chmod +x b.txt", "", usualFiles},
		"links and modes": {
			committed + "ln -s src/a.txt link; chmod +x b.txt" + recheckout, "", ".gitignore b.txt link src/a.txt",
		},
		"submodule": {
			committed + submodule + "touch lib/x.tmp",
			"", ".gitignore .gitmodules b.txt lib/.gitignore lib/l.txt src/a.txt",
		},
		"no submodule": {
			committed + submodule + "git submodule -q deinit lib", "", ".gitignore .gitmodules b.txt src/a.txt",
		},
	}
}

// Whatever its shape, a clean checkout equals its commit, and both the commit
// and a frozen snapshot give the same tree back after every file is edited.
func TestShapes(t *testing.T) {
	for name, shape := range shapes() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, shape.script)
			r := f.open(shape.root)
			inRoot := "cd ./" + shape.root + "; "
			dotGit := stampsBelow(t, r.Git.Dirs())

			clean := f.settled(r)
			equal(t, "files", paths(clean), shape.files)
			equal(t, "head", clean.Head, f.sh(inRoot+"git rev-parse HEAD"))
			commit := f.at(r, clean.Head)
			equal(t, "changes since the commit", changes(commit, clean), "")
			equal(t, "digest", commit.Digest(), clean.Digest())
			id, err := r.Frozen.Freeze(t.Context(), clean)
			must(t, err)
			equal(t, "files in .git", stampsBelow(t, r.Git.Dirs()), dotGit)

			f.sh(inRoot + `find . -name '*.txt' -type f -exec sh -c 'echo edit >>"$1"' - {} \;`)
			r = f.open(shape.root)
			edited := f.snapshot(r)
			equal(t, "edits", len(Diff(clean, edited)), strings.Count(shape.files, ".txt"))
			commit = f.at(r, clean.Head)
			equal(t, "changes since the commit", changes(commit, edited), changes(clean, edited))

			frozen, err := r.Frozen.Thaw(t.Context(), id)
			must(t, err)
			equal(t, "live copy", f.copyOf(edited), edited.contents())
			equal(t, "content when frozen", f.copyOf(frozen), clean.contents())
			if name != "autocrlf, as LF" { // a checkout would not give what was there
				equal(t, "content of the commit", f.copyOf(commit), f.copyOf(frozen))
			}
		})
	}
}

func (f *fixture) at(r *Worktree, commit string) *Snapshot {
	f.Helper()
	s, err := r.At(f.Context(), commit)
	must(f, err)
	return s
}

// copyOf copies each file of a snapshot, and returns the ids of the copies.
func (f *fixture) copyOf(s *Snapshot) map[string]string {
	f.Helper()
	ids := map[string]string{}
	for _, file := range s.files {
		data, err := s.ReadFile(f.Context(), file.Path)
		must(f, err)
		if file.Mode.IsRegular() {
			copied, err := os.CreateTemp(f.state, "copy")
			must(f, err)
			must(f, errors.Join(s.CopyFile(f.Context(), copied, file.Path), copied.Close()))
			data, err = os.ReadFile(copied.Name())
			must(f, err)
		}
		ids[file.Path] = file.ID.Format().Sum(data).String()
	}
	return ids
}

func (s *Snapshot) contents() map[string]string {
	contents := map[string]string{}
	for _, f := range s.files {
		contents[f.Path] = f.ID.String()
	}
	return contents
}

func stampsBelow(t *testing.T, dirs []string) map[string]int64 {
	stamps := map[string]int64{}
	for _, dir := range dirs {
		must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			// Git touches a shared index whenever it reads one.
			if !strings.Contains(path, "sharedindex") {
				stamps[path] = stamp.Of(path).Ctime
			}
			return err
		}))
	}
	return stamps
}
