package baseline

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"example.com/verify/internal/engine"
	"example.com/verify/internal/engine/cache"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/repo/stamp"
	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// editedDependencies reports the installed packages that a stage used and that were
// edited since the work began, unless a manifest changed too.
func (c *comparison) editedDependencies() []result.Problem {
	isManifest := func(ch result.Change) bool { return c.Judges.IsManifest(ch.Path) }
	if c.Since.IsZero() || slices.ContainsFunc(c.diff.Changes, isManifest) {
		return nil
	}
	edited := EditedPackages(c.Worktree.Root, c.Contents, c.Since)
	var problems []result.Problem
	for _, name := range slices.Sorted(maps.Keys(edited)) {
		if !slices.ContainsFunc(c.Steps, func(st *engine.Step) bool { return st.MayHaveUsed(name) }) {
			continue
		}
		files := edited[name]
		fields := []string{name}
		for _, file := range files {
			data, _ := os.ReadFile(filepath.Join(c.Worktree.Root, file))
			fields = append(fields, file, cache.Digest(string(data)))
		}
		const message = "%s of the installed package %s changed during the work, and no manifest or lock file did, " +
			"so a fresh install would differ; install it again, or ask a person to accept the change"
		p := integrityError(result.KindDependencyChanged, result.Location{Path: files[0]},
			fmt.Sprintf(message, show.Count(len(files), "file"), name))
		p.Review, p.Fingerprint = true, identity(p.Kind, nil, nil, fields...)
		problems = append(problems, p)
	}
	return problems
}

// EditedPackages returns, by the folder of each installed package, its files that were edited since a time.
func EditedPackages(root string, contents *buildtree.Contents, since time.Time) map[string][]string {
	isNew := func(name string) bool { return stamp.OfLink(filepath.Join(root, name)).ChangedAfter(since) }
	return editedPackages(os.DirFS(root), contents, isNew)
}

// editedPackages returns the new files of each package that has old ones too.
// An installer renews all of a package's files.
func editedPackages(project fs.FS, contents *buildtree.Contents, isNew func(name string) bool) map[string][]string {
	const installed = `node_modules/(?:@[^/]+/)?[^/.][^/]*|site-packages/[^/]+|gems/[^/]+`
	packageOf := regexp.MustCompile(`^(?:.*/)?(?:` + installed + `)/|^(?:.*/)?vendor/[^/]+/[^/]+/`)
	renewed, hasOld := map[string][]string{}, map[string]bool{}
	for _, folder := range contents.Dependencies {
		_ = fs.WalkDir(project, folder, func(name string, entry fs.DirEntry, _ error) error {
			switch {
			case entry == nil: // what cannot be read is not in the tree either
			case entry.IsDir() && contents.IsToolCache(name):
				return fs.SkipDir
			case entry.Type().IsRegular():
				if owner := packageOf.FindString(name); owner != "" && isNew(name) {
					renewed[owner] = append(renewed[owner], name)
				} else {
					hasOld[owner] = true
				}
			}
			return nil
		})
	}
	maps.DeleteFunc(renewed, func(owner string, _ []string) bool { return !hasOld[owner] })
	return renewed
}
