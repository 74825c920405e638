package snapshot

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOpenRefuses(t *testing.T) {
	for name, c := range map[string]struct{ script, root, env, want string }{
		"no git":          {"", "", "PATH=/nowhere", "install it"},
		"dubious owner":   {committed, "", "GIT_TEST_ASSUME_DIFFERENT_OWNER=1", "dubious ownership"},
		"no HEAD":         {committed + "rm .git/HEAD", "", "", "not a git repository"},
		"damaged, nested": {committed + "git init -q src; rm src/.git/HEAD", "src", "", "not a git repository"},
		"lost worktree":   {"echo 'gitdir: ../gone' >.git", "", "", "open the repository"},
		"bad config":      {committed + "echo '[' >>.git/config", "", "", "bad config"},
		"bad index":       {committed + "echo junk >.git/index", "", "", "index file"},
		"bad branch":      {committed + "echo junk >.git/refs/heads/main", "", "", "git fsck"},
		"lost commit":     {committed + "rm -rf .git/objects/??", "", "", "git fsck"},
		"bad submodule":   {committed + submodule + "rm -rf .git/modules", "", "", "submodule lib/"},
		"worktree is away": {
			committed + `mkdir ../away; git config core.worktree "$PWD/../away"`, "", "", "core.worktree",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, c.script)
			r, err := Open(t.Context(), filepath.Join(f.dir, c.root), Options{Env: append(f.env, c.env)})
			if err == nil {
				_, err = r.Snapshot(t.Context())
			}
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error about %q", err, c.want)
			}
		})
	}
}

func TestProjectsWithoutACommit(t *testing.T) {
	const files = "\nmkdir -p app/build; cd app; echo build/ >.gitignore; touch a build/b"
	for name, script := range map[string]string{
		"no repository":     ":",
		"empty .git":        "mkdir .git",
		"no commit":         "git init -q .",
		"ignored by folder": "git init -q .; echo /app/ >.gitignore",
		"ignored by star":   "git init -q .; echo '*' >.git/info/exclude",
		"ignored by files":  `git init -q .; printf '*\n!*/\n' >.gitignore`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, script+files)
			r := f.open("app")
			s := f.snapshot(r)
			equal(t, "head", s.Head, "")
			equal(t, "changes", changes(f.at(r, ""), s), "added .gitignore, added a")
			equal(t, "ignored", s.IgnoredPaths(), []string{"build/"})
			ignored, err := r.Ignored(t.Context(), []string{"new", "build/new"}, nil)
			must(t, err)
			equal(t, "would be ignored", ignored, map[string]bool{"build/new": true})
		})
	}
}

func TestLocation(t *testing.T) {
	const setup = "git clone -q --shared . ../clone; git -C ../clone worktree add -q ../linked; mkdir ../bare"
	f := newFixture(t, committed+setup)
	base := filepath.Dir(f.dir)
	r := f.open("../linked/src")
	equal(t, "prefix", r.Git.Prefix, "src/")
	equal(t, "git folders", r.Git.Dirs(), []string{
		base + "/clone/.git", base + "/clone/.git/worktrees/linked",
		base + "/linked/.git", base + "/project/.git/objects",
	})
	for dir, want := range map[string]string{"/linked/src": base + "/linked", "/bare": ""} {
		top, err := Top(t.Context(), base+dir, f.env)
		must(t, err)
		equal(t, "top", top, want)
	}
}

func TestInsideAHook(t *testing.T) {
	f := newFixture(t, committed+`git init -q ../other; (cd ../other; touch o; git add o; git commit -qm other)
mkdir ../plain
git worktree add -q ../linked
printf '#!/bin/sh\nenv | grep ^GIT_ >../hook.env\n' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
cd ../linked; echo x >b.txt; git commit -qam second`)
	env := append(strings.Split(f.sh("cat ../hook.env"), "\n"), "GIT_WORK_TREE="+filepath.Join(f.dir, "../linked"))
	for root, want := range map[string]string{"../linked": usualFiles, "../linked/src": "a.txt", "../other": "o"} {
		s := f.snapshot(f.open(root, env...))
		equal(t, "files", paths(s), want)
		equal(t, "tracked", s.Files()[0].Tracked, true)
		equal(t, "head", s.Head, f.sh("git -C "+root+" rev-parse HEAD"))
	}
	equal(t, "git folders", f.open("../plain", env...).Git.Dirs(), nil)
}

func TestRepositoryNamedByTheEnvironment(t *testing.T) {
	f := newFixture(t, committed+"mv .git ../kept.git")
	s := f.snapshot(f.open("", "GIT_DIR="+filepath.Join(f.dir, "../kept.git"), "GIT_WORK_TREE="+f.dir))
	equal(t, "head", s.Head, f.sh("git --git-dir ../kept.git rev-parse HEAD"))
}

func TestNoHookOrMonitorRuns(t *testing.T) {
	f := newFixture(t, committed+`echo x >b.txt
for hook in monitor post-index-change reference-transaction; do
	printf '#!/bin/sh\ntouch "$HOME/ran"\n' >.git/hooks/$hook; chmod +x .git/hooks/$hook
done
git config core.fsmonitor .git/hooks/monitor`)
	r := f.open("")
	f.copyOf(f.at(r, f.snapshot(r).Head))
	if _, err := os.Stat(filepath.Join(f.dir, "../ran")); err == nil {
		t.Error("git ran a hook")
	}
}
