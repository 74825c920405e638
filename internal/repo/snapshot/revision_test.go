package snapshot

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"example.com/verify/project"
)

const branched = committed + `git tag fork; git checkout -qb topic; git commit -q --allow-empty -m topic
git checkout -q main; git commit -q --allow-empty -m main; git checkout -q topic
`

func TestMergeBase(t *testing.T) {
	f := newFixture(t, branched+`git clone -q . ../ci; git -C ../ci checkout -q --detach
git branch unrelated "$(git commit-tree -m root HEAD^{tree})"
git replace --graft main topic; echo "$(git rev-parse main topic | xargs)" >.git/info/grafts`)
	for _, root := range []string{"", "src", "../ci"} {
		base, err := f.open(root).Git.MergeBase(t.Context(), "main")
		must(t, err)
		equal(t, "base", base, f.sh("git rev-parse fork"))
	}
	for _, rev := range []string{
		"mian", "", "--all", "^main", "main..topic", "main\ntopic", "HEAD:b.txt", "HEAD~9", "unrelated", "@{upstream}",
	} {
		if base, err := f.open("").Git.MergeBase(t.Context(), rev); !errors.Is(err, project.ErrUsage) {
			t.Errorf("%q gives %q, %v; want a usage error", rev, base, err)
		}
	}
}

func TestShallowCloneIsToldWhatToFetch(t *testing.T) {
	for _, c := range []struct{ flags, rev string }{
		{"", "main"}, {"", "origin/main"}, {"", "fork"}, {"", "HEAD~"}, {"--no-single-branch", "main"},
	} {
		f := newFixture(t, branched+`git clone -q --depth 1 `+c.flags+` "file://$PWD" ../ci`)
		_, err := f.open("../ci").Git.MergeBase(t.Context(), c.rev)
		if err == nil || errors.Is(err, project.ErrUsage) {
			t.Fatalf("%v: got %v", c, err)
		}
		f.sh("cd ../ci; " + strings.Split(err.Error(), "`")[1])
		base, err := f.open("../ci").Git.MergeBase(t.Context(), c.rev)
		must(t, err)
		equal(t, "base", base, f.sh("git rev-parse fork"))
	}
}

func TestCommitShowsWhatTheIndexHides(t *testing.T) {
	f := newFixture(t, committed+`git update-index --skip-worktree b.txt; rm b.txt
git rm -q --cached src/a.txt; echo src >>.git/info/exclude
git replace "$(git rev-parse :.gitignore)" "$(git rev-parse :b.txt)"; echo x >.gitignore`)
	r := f.open("")
	now := f.snapshot(r)
	commit := f.at(r, now.Head)
	equal(t, "changes", changes(commit, now), "modified .gitignore, deleted b.txt, deleted src/a.txt")
	equal(t, "content", f.read(commit, ".gitignore"), "build/\n*.log\n")
	if _, err := commit.ReadFile(t.Context(), "none"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v for a file that the commit lacks", err)
	}
}

func TestOnlyCommittedAttributesRecodeAFile(t *testing.T) {
	const recode = "echo 'a.txt working-tree-encoding=UTF-16LE' >.gitattributes; printf 'o\\0n\\0e\\0\\n\\0' >src/a.txt"
	f := newFixture(t, committed+recode)
	r := f.open("src")
	commit := f.at(r, "HEAD")
	equal(t, "changes", changes(commit, f.snapshot(r)), "modified a.txt")
	equal(t, "content", f.read(commit, "a.txt"), "one\n")

	f.sh("git add .; git commit -qm recode")
	equal(t, "changes", changes(f.at(r, "HEAD"), f.snapshot(r)), "")
	f.sh("rm src/a.txt")
	equal(t, "content", f.read(f.at(r, "HEAD"), "a.txt"), "o\x00n\x00e\x00\n\x00")
}

func TestPartialCloneFetchesWhatItLacks(t *testing.T) {
	f := newFixture(t, committed+`echo x >b.txt; git commit -qam second
git config uploadpack.allowFilter true; git clone -q --filter=blob:none "file://$PWD" ../clone`)
	r := f.open("../clone")
	equal(t, "content", f.read(f.at(r, "HEAD~"), "b.txt"), "two\n")
}

func (f *fixture) read(s *Snapshot, path string) string {
	f.Helper()
	data, err := s.ReadFile(f.Context(), path)
	must(f, err)
	return string(data)
}

func TestLiveContentThatIsGoneIsAnError(t *testing.T) {
	f := newFixture(t, committed+"echo x >b.txt")
	r := f.open("")
	s := f.snapshot(r)
	f.sh("echo y >b.txt")
	if data, err := s.ReadFile(t.Context(), "b.txt"); !errors.Is(err, ErrChanged) {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestRenames(t *testing.T) {
	f := newFixture(t, committed+`seq 100 >edited; seq 200 300 >rewritten; touch empty
mkdir p q; echo same | tee p/x q/y; git add .; git commit -qm more
mv b.txt moved; rm edited rewritten empty; seq 90 >similar; seq 270 400 >unlike; touch void; mv p z; mv q r`)
	r := f.open("")
	got, err := Renames(t.Context(), f.at(r, "HEAD"), f.snapshot(r))
	must(t, err)
	equal(t, "renames", got, map[string]string{"b.txt": "moved", "edited": "similar", "p/x": "z/x", "q/y": "r/y"})
}
