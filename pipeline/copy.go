package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/verify/internal/exec/sandbox/staging"
	"example.com/verify/internal/gitstate"
	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

// fillCopy makes root a project that holds a variant's files, and of what git
// ignores only the declared dependencies.
func (v *verification) fillCopy(ctx context.Context, t variant, root string) error {
	if err := os.MkdirAll(root, 0o755); err != nil {
		return err
	}
	for _, folder := range dependencyFolders(v.tree, t.config.Integrity.Dependencies) {
		from, to := filepath.Join(v.ws.Root, folder), filepath.Join(root, folder)
		if err := staging.Copy(to, from, nil); err != nil {
			return err
		}
		// In namespaces the copy is shown at the project's own path.
		if v.memory.keyer.level != result.LevelNamespaces {
			if err := repointVirtualEnv(to, v.ws.Root, root); err != nil {
				return err
			}
		}
	}
	wanted := newView(v.filesOf(t), nil)
	from := func(tree *gitstate.Snapshot, pinned bool) error {
		return v.ws.Repo.Checkout(ctx, tree, root, func(name string) bool {
			_, ok := wanted.lookup(name)
			return ok && t.pinned.Match(name) == pinned
		})
	}
	if err := cmp.Or(from(t.tree, false), from(v.base.tree, true)); err != nil {
		return err
	}
	return v.ws.Repo.Lend(ctx, t.tree, root)
}

// dependencyFolders returns the ignored folders that the HCL declares.
func dependencyFolders(tree *gitstate.Snapshot, declared glob.Set) []string {
	var folders []string
	for _, ignored := range tree.IgnoredPaths() {
		if folder, isFolder := strings.CutSuffix(ignored, "/"); isFolder && (declared.Match(folder) || declared.Match(ignored+"*")) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// dependencyDigest tells one state of the declared dependencies from another, by
// the names and sizes of their files. Tools keep caches among them, which do not count.
func dependencyDigest(root string, tree *gitstate.Snapshot, declared glob.Set) string {
	return digest(func(w io.Writer) {
		for _, folder := range dependencyFolders(tree, declared) {
			_ = fs.WalkDir(os.DirFS(root), folder, func(name string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() && (entry.Name() == "__pycache__" || name != folder && entry.Name()[0] == '.' && entry.Name() != ".bin") {
					return fs.SkipDir
				}
				if info, err := entry.Info(); err == nil && !entry.IsDir() {
					fmt.Fprintln(w, name, info.Size())
				}
				return nil
			})
		}
	})
}

// repointVirtualEnv makes a copied Python environment lead to the copy. Its scripts
// and editable installs name the project's root, and would test the worktree's code.
func repointVirtualEnv(folder, root, copied string) (err error) {
	if isMissing(filepath.Join(folder, "pyvenv.cfg")) {
		return nil
	}
	pointers := glob.Set{"bin/*", "lib*/*/site-packages/{*.pth,*.egg-link,__editable__*.py,_*editable*.py}", "Lib/site-packages/*.pth"}
	pointers.Walk(folder, func(name string, entry fs.DirEntry) {
		if !entry.Type().IsRegular() {
			return
		}
		file := filepath.Join(folder, name)
		if text, _ := os.ReadFile(file); bytes.Contains(text, []byte(root)) && bytes.IndexByte(text, 0) < 0 {
			err = cmp.Or(err, os.WriteFile(file, bytes.ReplaceAll(text, []byte(root), []byte(copied)), 0))
		}
	})
	return err
}
