package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"testing"
	"time"
)

func (f *fixture) freeze(r *Worktree) string {
	f.Helper()
	id, err := r.Frozen.Freeze(f.Context(), f.snapshot(r))
	must(f, err)
	return id
}

func TestFrozenWorkSurvives(t *testing.T) {
	const work = "echo dirty >b.txt; echo new >new; chmod +x new; ln -s new link"
	for name, c := range map[string]struct{ setup, then string }{
		"reset": {
			committed + work + "; git add b.txt",
			"git reset -q --hard; git clean -qf; git rm -q src/a.txt; git commit -qm rm; git gc -q --prune=now",
		},
		"no repository": {work, "rm b.txt new link"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.setup)
			r := f.open("")
			then, id := f.snapshot(r), f.freeze(r)
			f.sh(c.then)

			r = f.open("")
			frozen, err := r.Frozen.Thaw(t.Context(), id)
			must(t, err)
			equal(t, "head", frozen.Head, then.Head)
			equal(t, "content", f.read(frozen, "b.txt"), "dirty\n")
			equal(t, "a copy", f.copyOf(frozen), then.contents())
			equal(t, "files that others can read", f.sh("find ../state -type f ! -perm 600 -o -type d ! -perm 700"), "")
		})
	}
}

func TestThawRefusesWhatItDidNotStore(t *testing.T) {
	f := newFixture(t, committed)
	r := f.open("")
	id := f.freeze(r)
	f.sh("echo >>../state/frozen/snapshots/" + id)
	for id, want := range map[string]error{id: errUnusable, "abc": fs.ErrNotExist, "../content": fs.ErrNotExist} {
		if _, err := r.Frozen.Thaw(t.Context(), id); !errors.Is(err, want) {
			t.Errorf("%s gives %v, want %v", id, err, want)
		}
	}
}

func TestOldSnapshotsArePruned(t *testing.T) {
	f := newFixture(t, "echo shared >shared")
	r := f.open("")
	var ids []string
	for i := range keepFrozen + 2 {
		must(t, os.WriteFile(r.content.abs("n"), []byte(strconv.Itoa(i)), 0o644))
		ids = append(ids, f.freeze(r))
	}
	equal(t, "recent snapshots", len(entriesOf(r.content.frozen("snapshots"))), len(ids))

	f.sh("touch -t 200001010000 ../state/frozen/*/*; rm shared")
	inUse, err := r.Frozen.Thaw(t.Context(), ids[0])
	must(t, err)
	r.Frozen.prune(time.Now())
	equal(t, "snapshots", len(entriesOf(r.content.frozen("snapshots"))), keepFrozen)
	equal(t, "contents", len(entriesOf(r.content.frozen("content"))), keepFrozen+1)
	equal(t, "content in use", f.read(inUse, "n")+f.read(inUse, "shared"), "0shared\n")
}
