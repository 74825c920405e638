package runner

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/internal/environ"
	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/files"
	"example.com/verify/internal/glob"
	"example.com/verify/internal/repo/stamp"
	"example.com/verify/result"
)

// maxLeftOut bounds the files that a failure names as missing from the build tree.
const maxLeftOut = 3

// leftOutHint names the project's files that a failed command wanted, and that its build tree lacks on purpose.
func leftOutHint(tree *buildtree.Tree, usage *Usage, job *Job, printed string) string {
	contents := tree.Contents()
	isMissing := func(name string) bool {
		return contents.LeftOut(name) && !stamp.OfLink(filepath.Join(tree.Root, contents.TopIgnored(name))).Exists()
	}
	var named, sought []string
	// Some tools list a folder, and never ask for the file that is not in it.
	for _, name := range contents.Absent() {
		if mentionsFile(printed, name) && isMissing(name) {
			named = append(named, name)
		}
	}
	wanted := []string{path.Join(job.Dir, job.Argv[0]), job.Dir}
	if usage != nil {
		wanted = slices.Sorted(maps.Keys(usage.Project))
	}
	for _, name := range wanted {
		isFolder := stamp.Of(filepath.Join(tree.Project, name)).Mode.IsDir()
		switch {
		case !filepath.IsLocal(name) || !isMissing(name):
		case mentionsFile(printed, name):
			named = slices.DeleteFunc(named, func(folder string) bool { return glob.Within(folder, name) })
			named = slices.Insert(named, 0, name)
		case !isFolder || usage == nil || usage.Project[name].Reads():
			sought = append(sought, name)
		}
	}
	named = slices.Compact(named)
	if len(named) == 0 {
		named = sought
	}
	if len(named) == 0 {
		return ""
	}
	var quoted []string
	for _, name := range named[:min(len(named), maxLeftOut)] {
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	const format = "It looked for %[1]s. Ignored and secret files are left out of the build tree; " +
		"`reads = [%[1]s]` would bring that in."
	return fmt.Sprintf(format, strings.Join(quoted, ", "))
}

// mentionsFile reports whether a text has a file's name as a word, with or without its extension.
func mentionsFile(text, name string) bool {
	const shortest = 4
	base := path.Base(name)
	if base != name && strings.Contains(text, name) {
		return true
	}
	stem := strings.TrimSuffix(base, path.Ext(base))
	if len(stem) < shortest {
		stem = base
	}
	if !strings.Contains(text, stem) {
		return false
	}
	pattern := `(^|[^\w.-])` + regexp.QuoteMeta(strings.ToValidUTF8(base, "")) + `($|[^\w-])`
	if stem == base && !strings.Contains(name, ".") { // a plain word such as "build" must stand in a path
		pattern = `(^|[^\w-])` + regexp.QuoteMeta(strings.ToValidUTF8(base, "")) + `/`
	} else if stem != base {
		pattern += `|['"./]` + regexp.QuoteMeta(strings.ToValidUTF8(stem, "")) + `['"]`
	}
	return regexp.MustCompile(pattern).MatchString(text)
}

// checkProjectUnused returns a fault if the command took code from the person's own folder, or tried to.
// Its result would then be about that folder, and not about the tree.
func (c *command) checkProjectUnused() error {
	if !c.place.moved() || c.usage == nil {
		return nil
	}
	tree, how := c.job.Tree, ""
	// In a sandbox, it gets no further than the folder in which it would look.
	refused := c.process.exit.Code != 0 && c.process.exit.Sandbox.Level != result.LevelNone
	for _, name := range slices.Sorted(maps.Keys(c.usage.Original)) {
		_, isSource := tree.Contents().Sources.Lookup(name)
		isFolder := name == "." || len(tree.Contents().Sources.Below(name+"/")) > 0
		if c.usage.Original[name].Reads() && (isSource || isFolder && refused) {
			how = "it opened " + filepath.Join(tree.Project, name)
		}
	}
	if c.usage.Project == nil {
		how = findEditableInstall(c.process.spec.Env, c.process.spec.Program, tree)
	}
	if how == "" {
		return nil
	}
	return faultf(result.CodeSandboxUnavailable, "%s, which is the project's own folder and not the build tree; "+
		"if an environment outside the project has it installed in editable mode, "+
		"use one inside the project, such as .venv", how)
}

// findEditableInstall looks in the environments outside the tree for a file that leads to the project.
func findEditableInstall(env []string, program string, tree *buildtree.Tree) (how string) {
	prefixes := []string{
		environ.Get(env, "VIRTUAL_ENV"), environ.Get(env, "CONDA_PREFIX"), filepath.Dir(filepath.Dir(program)),
	}
	for _, prefix := range prefixes {
		if !filepath.IsAbs(prefix) || glob.Within(tree.Dir, prefix) {
			continue
		}
		glob.Set{"lib/*/site-packages/*", "Lib/site-packages/*"}.Walk(prefix, func(name string, _ fs.DirEntry) {
			if !buildtree.MayEmbedProjectPath(name) {
				return
			}
			if text, _ := files.ReadRegular(filepath.Join(prefix, name)); tree.ToTree(string(text)) != string(text) {
				how = filepath.Join(prefix, name) + " leads to " + tree.Project
			}
		})
	}
	return how
}
