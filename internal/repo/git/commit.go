package git

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// ProjectHead is the name, in a clone, of the commit that it was made at.
const ProjectHead = "VERIFY_HEAD"

// A Clone is a repository that [Repository.WriteClone] made. Git obeys its settings, so nothing
// else may have changed it since.
type Clone struct{ Repository }

// OpenClone returns the clone at gitDir, whose files are below top. It ignores the user's settings,
// whose filters might run those files.
func (r Repository) OpenClone(gitDir, top string) Clone {
	var borrowed []string
	for _, dir := range r.ObjectDirs() {
		borrowed = append(borrowed, Quote(dir))
	}
	client := r.git.With("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=0",
		"GIT_CONFIG_PARAMETERS=", "GIT_ALTERNATE_OBJECT_DIRECTORIES="+strings.Join(borrowed, ":"))
	return Clone{client.Open(Location{Top: top, GitDir: gitDir, CommonDir: gitDir, Format: r.Format})}
}

// Add puts a file into the index, whatever the worktree has at its path.
func (c Clone) Add(ctx context.Context, path string, mode fs.FileMode, data []byte) error {
	g := c.Client()
	id, err := g.RunWithInput(ctx, string(data), "hash-object", "-w", "--stdin", "--path="+path)
	if err == nil {
		entry := fmt.Sprintf("%o,%s,%s", ModeOf(mode), strings.TrimSpace(id), path)
		_, err = g.Run(ctx, "update-index", "--add", "--replace", "--cacheinfo", entry)
	}
	return err
}

// Commit updates some paths in the index and removes others. It then moves HEAD to a child of [ProjectHead] that
// holds the index, or to that commit itself if they do not differ. The child has its parent's author, date and
// message, so that a linter of messages accepts it, and the same files give the same id.
func (c Clone) Commit(ctx context.Context, updated, removed []string) error {
	g := c.Client()
	if len(removed) > 0 {
		_, err := g.RunWithInput(ctx, nulEnded(removed), "update-index", "--force-remove", "-z", "--stdin")
		if err != nil {
			return err
		}
	}
	if _, err := g.RunWithInput(ctx, nulEnded(updated), "update-index", "-q",
		"--ignore-submodules", "--refresh", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return err
	}
	tree, err := g.Run(ctx, "write-tree", "--missing-ok") // A partial clone lacks some blobs.
	if err != nil {
		return err
	}
	commit, err := c.commitOf(ctx, strings.TrimSpace(tree))
	if err == nil {
		_, err = g.Run(ctx, "-c", "core.logAllRefUpdates=false", "update-ref", "HEAD", commit)
	}
	return err
}

func (c Clone) commitOf(ctx context.Context, tree string) (string, error) {
	g := c.Client()
	parent, err := c.FindCommit(ctx, ProjectHead)
	if err != nil {
		return "", err
	}
	const nobody = "verify <verify@localhost> 1000000000 +0000\n"
	header, people, message := "tree "+tree+"\n", "author "+nobody+"committer "+nobody, "Uncommitted work\n"
	if parent != "" {
		text, err := g.Run(ctx, "cat-file", "commit", parent)
		if err != nil || strings.HasPrefix(text, header) {
			return parent, err
		}
		text, message, _ = strings.Cut(text, "\n\n")
		header, people = header+"parent "+parent+"\n", ""
		for line := range strings.Lines(text + "\n") {
			if key, _, _ := strings.Cut(line, " "); key == "author" || key == "committer" || key == "encoding" {
				people += line
			}
		}
	}
	id, err := g.RunWithInput(ctx, header+people+"\n"+message,
		"hash-object", "-w", "-t", "commit", "--literally", "--stdin")
	return strings.TrimSpace(id), err
}

func nulEnded(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return strings.Join(paths, "\x00") + "\x00"
}
