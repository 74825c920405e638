package git

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"example.com/verify/internal/usage"
)

// MergeBase returns the commit at which HEAD parted from rev. A branch that
// exists only on origin, as in a CI checkout, is found there. If rev is HEAD
// and there is no commit yet, it returns "", the empty tree.
//
// The error wraps [project.ErrUsage] unless a fetch could mend it.
func (r Repository) MergeBase(ctx context.Context, rev string) (string, error) {
	if !r.Exists() {
		return "", usage.Errorf("base %q: the project is not in a git repository", rev)
	}
	if rev == "" || rev[0] == '-' || rev[0] == '^' || strings.ContainsAny(rev, "\x00\n") {
		return "", usage.Errorf("base %q is not the name of a commit", rev)
	}
	g := r.Client()
	head, err := r.Head(ctx)
	switch {
	case err != nil || rev == "HEAD":
		return head, err
	case head == "":
		return "", usage.Errorf("base %q: this branch has no commit yet", rev)
	}
	commit, err := r.FindCommit(ctx, rev)
	if err != nil {
		return "", fmt.Errorf("base %q: %w", rev, err)
	}
	cause := "no branch, tag or commit has that name" + r.suggestBranch(ctx, rev)
	if commit != "" {
		base, err := g.Run(ctx, "merge-base", commit, head)
		if !answeredNo(err) {
			return strings.TrimSpace(base), err
		}
		cause = "it shares no history with HEAD"
	}
	if shallow, _ := g.Run(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true\n" {
		fetch := fetchCommand(ctx, g, rev)
		return "", fmt.Errorf("base %q is not in the history of this shallow clone; run `%s`", rev, fetch)
	}
	return "", usage.Errorf("base %q: %s", rev, cause)
}

// suggestBranch returns the end of a message that offers master for main, or the reverse, if there is such a branch.
func (r Repository) suggestBranch(ctx context.Context, rev string) string {
	remote, branch := path.Split(rev)
	other, isUsual := map[string]string{"main": "master", "master": "main"}[branch]
	if !isUsual {
		return ""
	}
	if commit, _ := r.FindCommit(ctx, remote+other); commit == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", remote+other)
}

// Head returns the commit that is checked out, or "" before the first.
func (r Repository) Head(ctx context.Context) (string, error) {
	g := r.Client()
	out, err := g.Run(ctx, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")
	if !answeredNo(err) {
		return strings.TrimSpace(out), err
	}
	// A branch with no commit yet has a name, and no id.
	_, nameless := g.Run(ctx, "symbolic-ref", "--quiet", "HEAD")
	if _, err := g.Run(ctx, "rev-parse", "--quiet", "--verify", "HEAD"); nameless != nil || !answeredNo(err) {
		return "", errors.New("HEAD names no commit that git can read; run `git fsck`")
	}
	return "", nil
}

// FindCommit returns the commit that rev names, or "".
func (r Repository) FindCommit(ctx context.Context, rev string) (string, error) {
	g := r.Client()
	for _, name := range []string{rev, "refs/remotes/origin/" + rev} {
		// Unlike rev-parse, this tells a name that is unknown from a fault.
		out, err := g.RunWithInput(ctx, name+"^{commit}\n", "cat-file", "--batch-check=%(objectname)")
		if err != nil && strings.Contains(rev, "@{") && ctx.Err() == nil { // no such upstream or reflog entry
			return "", usage.Errorf("%w", err)
		} else if err != nil {
			return "", err
		}
		if id, err := ParseID(strings.TrimSuffix(out, "\n")); err == nil {
			return id.String(), nil
		}
	}
	return "", nil
}

// fetchCommand says how to bring rev and its history into a shallow clone. It
// asks for every branch and tag, since rev could be either, or lie behind one.
func fetchCommand(ctx context.Context, g Client, rev string) string {
	remote := "origin"
	plain := regexp.MustCompile(`^\w[\w.-]*$`) // safe to paste into a shell
	remotes, _ := g.Run(ctx, "remote")
	for name := range strings.FieldsSeq(remotes) {
		if plain.MatchString(name) && (strings.HasPrefix(rev, name+"/") || remotes == name+"\n") {
			remote = name
		}
	}
	return fmt.Sprintf(`git fetch --unshallow --tags %s "+refs/heads/*:refs/remotes/%[1]s/*"`, remote)
}
