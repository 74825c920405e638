package runner

import (
	"context"
	"path/filepath"
	"slices"

	"example.com/verify/internal/exec/buildtree"
	"example.com/verify/internal/exec/trace"
	"example.com/verify/internal/wordlist"
	"example.com/verify/result"
)

// findRestored returns the sources whose uncommitted edits the command has had git undo, as a script does between
// two builds. What it did afterwards says nothing of those edits.
func (s *changeHandler) findRestored(ctx context.Context, changes []buildtree.Change) ([]string, error) {
	repo := s.Worktree.Git
	isEdit := func(ch buildtree.Change) bool {
		return ch.Source && ch.Kind == result.Modified && !ch.Same && !ch.ModeOnly && !s.writes.mayExport(ch.Path)
	}
	edits := slices.DeleteFunc(slices.Clone(changes), func(ch buildtree.Change) bool { return !isEdit(ch) })
	if len(edits) == 0 || s.job.Detached || !repo.Exists() ||
		!slices.ContainsFunc(s.process.exit.Trace.Started, restoresFiles) {
		return nil, nil
	}
	staged, err := repo.Index(ctx, "")
	if err != nil {
		return nil, err
	}
	committed, _ := repo.Index(ctx, "HEAD") // There may be no commit yet.
	inGit := map[string]bool{}
	for _, e := range slices.Concat(staged, committed) {
		inGit[e.Path+e.ID.String()] = true
	}
	var restored []string
	read := treeContent(s.job.Tree.FS())
	for _, ch := range edits {
		if inGit[repo.Prefix+ch.Path+repo.Format.Sum(read(ch.Path).data).String()] {
			restored = append(restored, ch.Path)
		}
	}
	return restored, nil
}

func restoresFiles(start trace.Start) bool {
	isVerb := func(arg string) bool { return wordlist.Has("restore checkout reset stash", arg) }
	return filepath.Base(start.Argv[0]) == "git" && slices.ContainsFunc(start.Argv[1:], isVerb)
}
