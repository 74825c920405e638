package pipeline

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/integrity"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/secretfile"
	"example.com/verify/internal/show"
	"example.com/verify/internal/textfile"
	"example.com/verify/internal/usage"
	"example.com/verify/result"
)

// concealedFiles returns the protected files that git ignores by a rule that the base
// does not have. No diff shows them, yet a tool reads them like any other.
func (v *verification) concealedFiles(policy dsl.Integrity, diff integrity.Diff) []result.Change {
	if len(policy.Protect) == 0 {
		return nil
	}
	ignoredAtBase := v.ignoreRules(diff.Before)
	harmless := slices.Concat(glob.Set{"**/.DS_Store"}, policy.Dependencies)
	var found []result.Change
	add := func(name string, _ fs.DirEntry) {
		_, atBase := v.base.tree.Lookup(name)
		if !atBase && !harmless.Match(name) && !v.memory.made(name) && !slices.ContainsFunc(strings.Split(name, "/"), secretfile.IsDependencyFolder) {
			found = append(found, result.Change{Path: name, Kind: result.Added})
		}
	}
	frozen := v.base.tree.IgnoredPaths()
	for _, ignored := range v.tree.IgnoredPaths() {
		name, isFolder := strings.CutSuffix(ignored, "/")
		_, old := slices.BinarySearch(frozen, ignored)
		switch {
		case old || harmless.Match(name) || secretfile.IsDependencyFolder(name) || ignoredAtBase(name, isFolder):
		case isFolder:
			glob.Set{"**"}.Walk(filepath.Join(v.ws.Root, name), func(below string, entry fs.DirEntry) { add(name+"/"+below, entry) })
		default:
			add(name, nil)
		}
	}
	return found
}

// ignoreRules returns a test of the .gitignore files that read gives, and of those
// above the project. It leaves out the excludes that are in no commit.
func (v *verification) ignoreRules(read func(name string) []byte) func(name string, isFolder bool) bool {
	prefix := strings.Count(v.ws.Repo.Prefix, "/")
	top := filepath.Join(v.ws.Root, strings.Repeat("../", prefix))
	known := map[string][]gitignore.Pattern{}
	rulesIn := func(folder []string) []gitignore.Pattern {
		key := path.Join(folder...)
		if _, ok := known[key]; !ok {
			var text []byte
			if len(folder) < prefix {
				text, _ = os.ReadFile(filepath.Join(top, key, ".gitignore"))
			} else {
				text = read(path.Join(path.Join(folder[prefix:]...), ".gitignore"))
			}
			known[key] = nil
			for line := range strings.Lines(string(textfile.TrimBOM(text))) {
				if line = strings.TrimRight(line, "\r\n"); line != "" && line[0] != '#' {
					known[key] = append(known[key], gitignore.ParsePattern(line, folder))
				}
			}
		}
		return known[key]
	}
	return func(name string, isFolder bool) bool {
		parts := strings.Split(v.ws.Repo.Prefix+name, "/")
		var rules []gitignore.Pattern
		for depth := range parts {
			rules = append(rules, rulesIn(parts[:depth])...)
		}
		return gitignore.NewMatcher(rules).Match(parts, isFolder)
	}
}

// noteSparseCheckout says which of the base's files this worktree leaves out, since
// neither side is then verified with them. It must not leave out the policy.
func (v *verification) noteSparseCheckout() error {
	absent := v.base.tree.LeftOut()
	if i := slices.IndexFunc(absent, func(name string) bool { return path.Dir(name) == "." && dsl.IsConfigFile(name) }); i >= 0 {
		return usage.Errorf("this sparse checkout leaves out %s, which says what is verified; run: git sparse-checkout disable", absent[i])
	}
	if len(absent) > 0 {
		v.notes = append(v.notes, fmt.Sprintf("this sparse checkout leaves out %s of the base, such as %q; tests among them ran on neither side",
			show.Count(len(absent), "file"), absent[0]))
	}
	return nil
}

// deletedRoots reports each verify.hcl that the base has between the current folder and
// the root. With that file deleted, the run has come to an outer project and its policy.
func (v *verification) deletedRoots() []result.Problem {
	var problems []result.Problem
	dir, _ := filepath.Rel(v.ws.Root, v.ws.Dir)
	for ; filepath.IsLocal(dir) && dir != "."; dir = filepath.Dir(dir) {
		name := path.Join(filepath.ToSlash(dir), "verify.hcl")
		_, was := v.base.tree.Lookup(name)
		if _, is := v.tree.Lookup(name); was && !is {
			problems = append(problems, policyChanged(name))
		}
	}
	return problems
}
