package buildtree

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"example.com/verify/internal/files"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/stamp"
)

// linkShared gives the tree what stays the person's own: the caches and sockets in the project, and
// what is read beside it. Where the tree is shown in place, the sandbox mounts those, and no link is needed.
func (t *Tree) linkShared() error {
	if err := t.clearAboveRoot(); err != nil {
		return err
	}
	for _, name := range t.contents.shared {
		if t.InPlace {
			break
		}
		target := filepath.Join(t.Project, name)
		if known, _ := t.disk.root.Readlink(name); known == target {
			continue
		}
		err := errors.Join(t.remove([]string{name}), t.disk.makeFolder(path.Dir(name), map[string]bool{}))
		if err = errors.Join(err, t.disk.root.Symlink(target, name)); err != nil {
			return err
		}
	}
	for _, name := range t.contents.readsAbove {
		if link := filepath.Join(t.Root, name); !t.InPlace && glob.Within(t.Dir, link) {
			linkBeside(link, filepath.Join(t.Project, name), t.Root)
		}
	}
	return t.copyGitRulesAbove()
}

// clearAboveRoot removes all that is in the tree's folders above its root, but its repository.
func (t *Tree) clearAboveRoot() error {
	for dir := t.Root; dir != t.Dir; dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(filepath.Dir(dir))
		for _, entry := range entries {
			name := filepath.Join(filepath.Dir(dir), entry.Name())
			if name == dir || name == filepath.Join(t.Top, ".git") {
				continue
			}
			if err := files.RemoveAll(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// linkBeside makes link lead to target. A folder on the way to root gets a link for each of its
// entries instead. A link that cannot be made shows as a missing file.
func linkBeside(link, target, root string) {
	switch {
	case link == root || filepath.Base(link) == ".git":
	case glob.Within(link, root):
		entries, _ := os.ReadDir(target)
		for _, entry := range entries {
			linkBeside(filepath.Join(link, entry.Name()), filepath.Join(target, entry.Name()), root)
		}
	case stamp.OfLink(link).Exists() || leadsThroughLink(filepath.Dir(link)):
	case os.MkdirAll(filepath.Dir(link), 0o755) == nil:
		_ = os.Symlink(target, link)
	}
}

func leadsThroughLink(dir string) bool {
	for !stamp.OfLink(dir).Exists() {
		dir = filepath.Dir(dir)
	}
	resolved, _ := filepath.EvalSymlinks(dir)
	return resolved != dir
}

// GitRulesAbove lists the files in the folders above a project that affect git inside it.
func GitRulesAbove(top, root string) []string {
	var rules []string
	for dir := root; dir != top && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		rules = append(rules, filepath.Join(dir, ".gitignore"), filepath.Join(dir, ".gitattributes"))
	}
	return slices.DeleteFunc(rules, func(name string) bool {
		st := stamp.OfLink(name)
		return !st.Exists() || !st.Mode.IsRegular()
	})
}

// copyGitRulesAbove makes copies, since git follows no link to such a file.
func (t *Tree) copyGitRulesAbove() error {
	for _, name := range GitRulesAbove(t.ProjectTop, t.Project) {
		text, _ := files.ReadRegular(name)
		below, _ := filepath.Rel(t.ProjectTop, name)
		if err := files.WritePrivate(filepath.Join(t.Top, below), text); err != nil {
			return err
		}
	}
	return nil
}
