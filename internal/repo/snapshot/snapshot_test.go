package snapshot

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

func TestChangesAreSeen(t *testing.T) {
	const forge = "touch -r b.txt ../then; echo TWO >b.txt; touch -r ../then b.txt"
	for name, c := range map[string]struct{ setup, act, want string }{
		"nothing": {"", "git status", ""},
		"edit, add, delete": {
			"", "echo x >b.txt; echo x >src/new; rm src/a.txt", "modified b.txt, deleted src/a.txt, added src/new",
		},
		"second edit":    {"echo x >b.txt", "echo y >b.txt", "modified b.txt"},
		"same bytes":     {"", "echo two >b.txt", ""},
		"mode":           {"git config core.fileMode false", "chmod +x b.txt", "modified b.txt"},
		"link":           {"ln -s b.txt l", "rm l; ln -s src l", "modified l"},
		"folder to link": {"", "mv src ../moved; ln -s ../moved src", "added src, deleted src/a.txt"},
		"file to folder": {"", "rm b.txt; mkdir b.txt; touch b.txt/c", "deleted b.txt, added b.txt/c"},
		"ignored":        {"", "mkdir build; touch build/x src/x.log", ""},
		"forced add": {
			"mkdir build; touch build/x; git add -f build/x", "echo x >build/x; touch build/y", "modified build/x",
		},
		"in empty folder": {"mkdir -p e/f", "touch e/f/g", "added e/f/g"},
		"beside ignored":  {"mkdir logs; touch logs/a.log", "touch logs/b", "added logs/b"},
		"odd names": {
			"", `touch ./:x ./-f 'é *' "$(printf 'a\nb')"`, "added -f, added :x, added a\nb, added é *",
		},
		"forged mtime": {
			"git config core.trustctime false; git config core.checkStat minimal", forge, "modified b.txt",
		},
		"assume unchanged": {"git update-index --assume-unchanged b.txt", forge, "modified b.txt"},
		"skip worktree":    {"git update-index --skip-worktree b.txt", forge, "modified b.txt"},
		"ignoreStat":       {"git config core.ignoreStat true; git add b.txt", forge, "modified b.txt"},
		"untracked hidden": {
			"git config status.showUntrackedFiles no; git config core.untrackedCache true; git status",
			"touch n", "added n",
		},
		"line endings":      {"git config core.autocrlf true", `printf 'two\r\n' >b.txt`, "modified b.txt"},
		"fifo":              {"", "rm b.txt; mkfifo b.txt src/.gitignore; touch src/n", "deleted b.txt, added src/n"},
		"newly ignored":     {"touch n", "echo n >>.gitignore", "modified .gitignore"},
		"ignored, edited":   {"touch n", "echo n >>.git/info/exclude; echo x >n", "modified n"},
		"ignored, deleted":  {"mkdir d; touch d/n", "echo d >>.git/info/exclude; rm d/n", "deleted d/n"},
		"no longer ignored": {"touch x.log", ": >.gitignore; touch y.log", "modified .gitignore, added y.log"},
		"self-ignored rule": {
			"mkdir d; echo '*' >d/.gitignore; touch d/n", "echo .gitignore >d/.gitignore; echo x >d/n",
			"added d/n",
		},
		"global rule": {
			"mkdir -p ../.config/git; echo n >../.config/git/ignore; touch n", ": >../.config/git/ignore; echo x >n",
			"added n",
		},
		"stray .git": {"mkdir d; echo junk >d/.git", "touch d/n", "added d/n"},
		"planted clone": {
			"git init -q src; echo '*' >src/.git/info/exclude", "echo x >src/a.txt; touch src/n",
			"modified src/a.txt, added src/n",
		},
		"nested clone": {
			"git init -q d; echo o >d/.gitignore", "touch d/n d/o d/x.log", "added d/n, added d/x.log",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, committed+c.setup)
			r := f.open("")
			before := f.settled(r)
			f.sh(c.act)
			equal(t, "in a new process", changes(before, f.snapshot(f.open(""))), c.want)
			equal(t, "in the same process", changes(before, f.snapshot(r)), c.want)
		})
	}
}

func TestControl(t *testing.T) {
	f := newFixture(t, committed+submodule)
	r := f.open("")
	for _, step := range []struct {
		script  string
		changes bool
	}{
		{"touch b.txt; git status; echo x >b.txt; git gc -q", false},
		{"git add b.txt", true},
		{"git commit -qm second", true},
		{"git update-ref refs/heads/main HEAD~", true},
		{"git checkout -qb other", true},
		{"git config core.pager evil", true},
		{"echo : >.git/hooks/pre-push", true},
		{"echo exit >.git/hooks/pre-push", true},
		{"chmod +x .git/hooks/pre-push", true},
		{"echo x >>.git/info/exclude", true},
		{"git update-index --assume-unchanged b.txt", true},
		{"git -C lib commit -q --allow-empty -m more", true},
	} {
		before := f.settled(r)
		f.sh(step.script)
		equal(t, step.script, f.snapshot(r).Control() != before.Control(), step.changes)
	}
}

func TestSubmoduleHidesNothing(t *testing.T) {
	f := newFixture(t, committed+submodule)
	r := f.open("")
	before := f.settled(r)
	f.sh("cd lib; echo x >l.txt; git commit -qam edit; touch new.log new.tmp")
	const want = "modified lib/l.txt, added lib/new.log"
	equal(t, "since the snapshot", changes(before, f.snapshot(r)), want)
	equal(t, "since the commit", changes(f.at(r, before.Head), f.snapshot(r)), want)
}

func TestDigestIsOfContentAlone(t *testing.T) {
	f := newFixture(t, committed+"git clone -q . ../clone; echo x | tee new >../clone/new; "+
		"git add new; git commit -qm new; touch x.log")
	want := f.snapshot(f.open("")).Digest()
	equal(t, "digest of the clone", f.snapshot(f.open("../clone")).Digest(), want)
	for _, script := range []string{"chmod +x new", "chmod -x new; mv new old"} {
		if f.sh(script); f.snapshot(f.open("")).Digest() == want {
			t.Errorf("%s left the digest as it was", script)
		}
	}
}

// These edits fall within one tick of the file system's clock.
func TestRapidEdits(t *testing.T) {
	f := newFixture(t, committed)
	r := f.open("")
	before := f.settled(r)
	for i := range 200 {
		must(t, os.WriteFile(filepath.Join(f.dir, "b.txt"), []byte{byte(i)}, 0o644))
		after := f.snapshot(r)
		equal(t, "changes", changes(before, after), "modified b.txt")
		before = after
	}
}

func TestUnchangedProjectNeedsNoGit(t *testing.T) {
	f := newFixture(t, committed+"mkdir build; touch new")
	before := f.settled(f.open(""))
	f.sh("echo x >b.txt; touch build/x")
	f.settled(f.open("")) // the repository's location is remembered once its files have settled
	f.sh("echo y >b.txt")
	r := f.open("", "GIT_TRACE="+filepath.Join(f.state, "trace"))
	equal(t, "changes", changes(before, f.snapshot(r)), "modified b.txt")
	equal(t, "git commands", f.sh("cat ../state/trace || :"), "")
}

func TestDamagedMemoryIsPassedOver(t *testing.T) {
	f := newFixture(t, committed)
	before := f.settled(f.open(""))
	f.sh("for file in ../state/stamps-*; do printf junk | dd of=$file bs=1 seek=300 conv=notrunc; done")
	equal(t, "digest", f.snapshot(f.open("")).Digest(), before.Digest())
}

func TestUnreadable(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root reads everything")
	}
	f := newFixture(t, committed+"chmod 200 b.txt; chmod 100 src")
	defer f.sh("chmod 700 src")
	r := f.open("")
	before := f.settled(r)
	equal(t, "changes", changes(before, f.snapshot(r)), "")
	_, err := r.Frozen.Freeze(t.Context(), before)
	must(t, err)
	f.sh("echo TWO >b.txt; echo ONE >src/a.txt")
	equal(t, "changes", changes(before, f.snapshot(r)), "modified b.txt, modified src/a.txt")
	sinceCommit := changes(f.at(r, before.Head), f.snapshot(r))
	equal(t, "changes since the commit", sinceCommit, "modified b.txt, modified src/a.txt")
}

func TestSnapshotsWhileFilesComeAndGo(t *testing.T) {
	f := newFixture(t, committed)
	r := f.open("")
	before := f.snapshot(r)
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			for range 10 {
				if _, err := r.Snapshot(t.Context()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	f.sh("for i in $(seq 30); do mkdir -p d/e; echo $i | tee d/e/f d/.gitignore; rm -r d; echo >d; rm d; done")
	group.Wait()
	equal(t, "changes", changes(before, f.snapshot(r)), "")
}

func FuzzDecode(f *testing.F) {
	x := newFixture(f, committed)
	data := encode(x.snapshot(x.open("")), "label")
	f.Add(data[:len(data)-crc32.Size])
	f.Fuzz(func(t *testing.T, body []byte) {
		s, label, err := decode(binary.BigEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body)))
		if err != nil {
			return
		}
		again, _, err := decode(encode(s, label))
		must(t, err)
		equal(t, "digest", again.Digest(), s.Digest())
	})
}
