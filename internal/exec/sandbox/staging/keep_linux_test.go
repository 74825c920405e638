package staging

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"example.com/verify/internal/testenv"
)

// keepsAsIfDirect checks that staging a script and keeping all of it equals running it.
func keepsAsIfDirect(t tb, layers, setup, script string) {
	t.Helper()
	direct := scratchIn(t, "")
	shell(t, direct, setup+"\n"+script)
	x := stage(t, layers, setup, script)
	layer := x.read(t)
	conflicts, err := layer.Keep(layer.Changes, x.since)
	if diff := cmp.Diff(describe(t, direct), describe(t, x.root)); diff != "" || err != nil || len(conflicts) > 0 {
		t.Fatalf("%s\n--\n%s\n--\nchanges %s\nconflicts %v, error %v\n%s", setup, script, list(layer.Changes), conflicts, err, diff)
	}
}

func TestKeepingEverythingEqualsRunningDirectly(t *testing.T) {
	const checks = "rapid.checks"
	if f := flag.Lookup(checks); f.Value.String() == f.DefValue {
		must(t, flag.Set(checks, "25")) // Each starts some fifty processes.
	}
	name := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "a.b", "é"}), 1, 3).Draw(t, "path"), "/")
	})
	step := rapid.Custom(func(t *rapid.T) string {
		form := rapid.SampledFrom([]string{
			"mkdir -p $a && echo $n > $a/a", "mkdir -p $a", "echo $n > $a", "echo $n >> $a", "rm -rf $a", "rm -rf $a; mkdir $a",
			"rm -rf $a; echo $n > $a", "rm -rf $a; ln -s none/$n $a", "mv -T $a $b", "test -f $a && touch -d @$n $a",
			"chmod 555 $a", "chmod 0 $a", "chmod 750 $a",
		}).Draw(t, "form")
		return fmt.Sprintf("a=%s b=%s n=%d; { %s; } 2>/dev/null || :", name.Draw(t, "a"), name.Draw(t, "b"), rapid.IntRange(1, 3).Draw(t, "n"), form)
	})
	script := rapid.Map(rapid.SliceOfN(step, 4, 12), func(steps []string) string { return strings.Join(steps, "\n") })
	onEachFileSystem(t, func(t *testing.T, layers string) {
		testenv.Check(t, func(t *rapid.T) {
			keepsAsIfDirect(t, layers, "mkdir -p a/a; echo 0 > a/a/a\n"+script.Draw(t, "setup"), script.Draw(t, "script"))
		})
	})
}

func TestKeepAwkwardTrees(t *testing.T) {
	onEachFileSystem(t, func(t *testing.T, layers string) {
		for _, c := range []struct{ setup, script string }{
			{":", "mkdir d; echo 1 > a; ln a b; ln a d/c; chmod 0 a; ln -s a l; touch -h -d @5 a l"},
			{"echo 1 > a; ln a b; ln a c", "rm a b c; echo 2 > a; ln a b"},
			{"mkdir -p m/v; echo 1 > m/v/f; chmod -R a-w m", "echo 2 > m/v/f; echo 3 > m/v/g"},
			{"mkdir -p m/v; echo 1 > m/v/f; chmod 0 m/v m", "rm -rf m"},
			{":", `echo 1 > "$(printf 'odd\377\n-name')"; mkdir -m 1777 shared`},
			{"mkdir d; mkfifo d/pipe", "rm -r d"},
		} {
			keepsAsIfDirect(t, layers, c.setup, c.script)
		}
	})
}

func TestKeepSparesWhatChangedMeanwhile(t *testing.T) {
	const setup = "mkdir d other; echo old > f; echo old > d/g; echo mine > other/g"
	cases := map[string]struct{ command, person, conflicts, check string }{
		"edited":                {"echo cmd > f", "echo mine > f", "f", "grep -q mine f"},
		"edited, time put back": {"echo cmd > f", "touch -r f t; echo own > f; touch -r t f", "f", "grep -q own f"},
		"saved by rename":       {"echo cmd > f", "mv other/g f", "f", "grep -q mine f"},
		"edited, and deleted":   {"rm f", "echo mine > f", "f", "grep -q mine f"},
		"created by both":       {"echo cmd > n", "echo mine > n", "n", "grep -q mine n"},
		"deleted":               {"echo cmd > f", "rm f", "f", "! test -e f"},
		"folder deleted":        {"echo cmd > d/n", "rm -r d", "d/n", "! test -e d"},
		"folder swapped":        {"echo cmd > d/g", "mv d d2; mv other d", "d/g", "grep -q mine d/g"},
		"folder now a link":     {"echo cmd > d/g", "rm -r d; ln -s other d", "d/g", "grep -q mine other/g"},
		"file in its way":       {"mkdir n; echo cmd > n/x", "echo mine > n", "n", "grep -q mine n"},
		"added in a removed":    {"rm -r d", "echo mine > d/n", "", "grep -q mine d/n; ! test -e d/g"},
		"added in a replaced":   {"rm -r d; echo cmd > d", "echo mine > d/n", "d", "grep -q mine d/n"},
		"deleted by both":       {"rm f", "rm f", "", "! test -e f"},
		"folder made by both":   {"mkdir n; echo cmd > n/a", "mkdir n; echo mine > n/b", "", "grep -q cmd n/a; grep -q mine n/b"},
		"elsewhere":             {"mv f n; echo cmd > d/g", "echo mine > x; echo mine > d/x", "", "grep -q old n; grep -q cmd d/g"},
	}
	onEachFileSystem(t, func(t *testing.T, layers string) {
		for name, c := range cases {
			for _, when := range []string{"before Read", "after Read"} {
				t.Run(name+" "+when, func(t *testing.T) {
					x := stage(t, layers, setup, "echo cmd > kept; "+c.command)
					var layer *Layer
					if when == "after Read" {
						layer = x.read(t)
					}
					shell(t, x.root, c.person)
					if layer == nil {
						layer = x.read(t)
					}
					foreseen := layer.Conflicts(layer.Changes, x.since)
					conflicts, err := layer.Keep(layer.Changes, x.since)
					must(t, err)
					// Their new file is among the changes only if Read saw it.
					if c.conflicts != "" && !slices.Contains(conflicts, c.conflicts) ||
						c.conflicts == "" && len(conflicts) > 0 && name != "added in a removed" ||
						slices.ContainsFunc(foreseen, func(p string) bool { return !slices.Contains(conflicts, p) }) {
						t.Errorf("changes %s: foresaw %q, met %q, want %q", list(layer.Changes), foreseen, conflicts, c.conflicts)
					}
					shell(t, x.root, `grep -q cmd kept; test -z "$(find . -name '.verify*')"; `+c.check)
				})
			}
		}
	})
}

func TestKeepLooksAgainJustBeforeItActs(t *testing.T) {
	onEachFileSystem(t, func(t *testing.T, layers string) {
		x := stage(t, layers, "echo old > edited; echo old > deleted", "echo cmd > edited; echo cmd > added; rm deleted")
		layer := x.read(t)
		project, err := layer.openProject()
		must(t, err)
		defer project.close()
		k := keeper{survey: layer.survey(project, layer.Changes, x.since)}
		shell(t, x.root, "echo mine | tee added deleted edited")
		must(t, k.apply(layer.Changes))
		mine := "-rw-r--r-- mine"
		if diff := cmp.Diff(map[string]string{"added": mine, "deleted": mine, "edited": mine}, describe(t, x.root)); diff != "" || len(k.conflicts) != 3 {
			t.Errorf("conflicts %v\n%s", k.conflicts, diff)
		}
	})
}

func TestKeepSomeOfTheChanges(t *testing.T) {
	onEachFileSystem(t, func(t *testing.T, layers string) {
		outside := scratchIn(t, "")
		x := stage(t, layers, "mkdir hooks old; ln -s hooks in; ln -s "+outside+" out; touch old/a old/b",
			"rm -r in out old; mkdir -p in out new/deep; touch in/f out/f new/deep/f new/dropped; chmod 6755 new/deep/f; chmod 750 new")
		layer := x.read(t)
		chosen := slices.DeleteFunc(layer.Changes, func(c Change) bool {
			return !slices.Contains([]string{"in/f", "out/f", "new/deep/f", "old", "old/a"}, c.Path)
		})
		conflicts, err := layer.Keep(append(chosen, Change{Path: "../" + filepath.Base(outside), Kind: "deleted", Dir: true}), x.since)
		must(t, err)
		want := map[string]string{
			"hooks": "drwxr-xr-x", "in": "-> hooks", "out": "-> " + outside, "old": "drwxr-xr-x", "old/b": "-rw-r--r-- ",
			"new": "drwxr-x---", "new/deep": "drwxr-xr-x", "new/deep/f": "-rwxr-xr-x ",
		}
		if diff := cmp.Diff(want, describe(t, x.root)); diff != "" || len(describe(t, outside)) > 0 || len(conflicts) != 3 {
			t.Errorf("conflicts %v, outside %v\n%s", conflicts, describe(t, outside), diff)
		}
	})
}

func TestRootKeepsFilesForTheCheckoutsOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give files away")
	}
	onEachFileSystem(t, func(t *testing.T, layers string) {
		x := stage(t, layers, "echo 1 > f", "echo 2 > f; mkdir d; touch d/g; ln -s g d/l")
		must(t, os.Chown(x.root, nobody, nobody))
		must(t, os.Chown(filepath.Join(x.root, "f"), 1, 2))
		since, err := Now(x.root)
		must(t, err)
		layer := x.read(t)
		_, err = layer.Keep(layer.Changes, since)
		must(t, err)
		theirs := owner{nobody, nobody}
		for name, want := range map[string]owner{"f": {1, 2}, "d": theirs, "d/g": theirs, "d/l": theirs} {
			info, err := os.Lstat(filepath.Join(x.root, name))
			must(t, err)
			if got := inodeOf(info).owner; got != want {
				t.Errorf("%s belongs to %v, want %v", name, got, want)
			}
		}
	})
}

func TestNowPartsEarlierChangesFromLater(t *testing.T) {
	dir := scratchIn(t, "")
	write := func(name string) int64 {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("x"), 0o644))
		info, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
		return inodeOf(info).changed
	}
	for _, clock := range []func() (time.Time, error){func() (time.Time, error) { return Now(dir) }, nextTick} {
		for i := range 30 {
			before := write("again")
			now, err := clock()
			must(t, err)
			if after := write(fmt.Sprint("new", now.UnixNano(), i)); before >= now.UnixNano() || after < now.UnixNano() {
				t.Fatalf("%d does not part %d from %d", now.UnixNano(), before, after)
			}
		}
	}
}

func BenchmarkReadAndKeep(b *testing.B) {
	for _, files := range []int{1_000, 10_000, 100_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				x := transaction{root: scratchIn(b, ""), upper: scratchIn(b, ""), since: time.Now()}
				for i := range files {
					dir := filepath.Join(x.upper, "target", fmt.Sprint(i/100))
					must(b, os.MkdirAll(dir, 0o755))
					must(b, os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), nil, 0o644))
				}
				b.StartTimer()
				layer := x.read(b)
				_, err := layer.Keep(layer.Changes, x.since)
				must(b, err)
			}
		})
	}
}
