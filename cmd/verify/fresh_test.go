//go:build linux

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

// Every stage here declares too little: each opens files that its inputs do not match.
const freshConfig = `
stage "build" {
  command = ["make", "-s"]
  inputs  = ["src/**"]
  outputs = ["out/**"]
}
stage "test" {
  needs   = [stage.build]
  command = ["sh", "-c", "! grep -rs bug out tests && ! grep -s bug local.cfg"]
  inputs  = []
}
stage "package" {
  needs   = [stage.build]
  command = ["sh", "-ec", "mkdir -p dist; cat out/*.o > dist/all; ! grep ugly dist/all"]
  inputs  = ["src/**", "!src/b"]
  writes  = ["dist/**"]
}
stage "lint" {
  command = ["sh", "-c", "! grep -rs ugly tests && test -f src/a"]
  inputs  = ["tests/a"]
}
`

// Like most, this makefile never removes the object of a source that is gone.
const freshMakefile = `all: $(patsubst src/%,out/%.o,$(wildcard src/*))
out/%.o: src/% header
	mkdir -p out && : > $@ && ! grep syntax $^ && cat $^ > $@
`

var freshSeed = flag.Uint64("fresh.seed", 1, "the seed of TestTheVerdictIsThatOfAFreshClone")

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// inTree returns shell words for the build tree's copy of a file.
func inTree(name string) string { return "$(find $VERIFY_BUILD_DIR -path '*/" + name + "')" }

// randomStep returns a shell line that a person or an agent might run between two verifications.
func randomStep(r *rand.Rand) string {
	files := []string{"src/a", "src/b", "src/c", "header", "tests/a", "tests/b"}
	file, other := pick(r, files...), pick(r, files...)
	write := fmt.Sprintf("echo %s > %s", pick(r, "good", "fine", "bug!", "ugly", "syntax"), file)
	mend := "for f in src/a header tests/a $(grep -rlE 'bug|ugly|syntax' src tests); do echo good > $f; done"
	inBuildTree := func() string {
		copies := inTree(pick(r, "out/a.o", "src/a", "header"))
		return fmt.Sprintf("for f in %s; do echo %s > $f; done", copies, pick(r, "good", "bug!"))
	}
	return pick(r, "", mend+"; ") + pick(r,
		write, write, write,
		write+"; touch -d 2001-01-01 "+file,
		fmt.Sprintf("cp -p %[1]s .git/old; %s; touch -r .git/old %[1]s", file, write),
		fmt.Sprintf("git update-index --assume-unchanged %s; %s", file, write),
		"rm "+file,
		"mv "+file+" "+other,
		"make -s",
		"mkdir -p out dist; echo bug ugly > "+pick(r, "out/a.o", "out/planted.o", "dist/all", "local.cfg"),
		"rm -r out dist",
		inBuildTree(),
		`rm -r "$VERIFY_BUILD_DIR"`,
		"git add -A",
		"true",
	)
}

func TestTheVerdictIsThatOfAFreshClone(t *testing.T) {
	t.Parallel()
	testenv.NeedPrograms(t, "make")
	steps := 60
	if testing.Short() {
		steps = 20
	}
	for i, level := range []result.Level{result.LevelNamespaces, result.LevelLandlock, result.LevelNone} {
		t.Run(string(level), func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(*freshSeed, uint64(i)))
			v := newVictim(t, level, false, freshConfig)
			v.write(freshMakefile, "Makefile")
			v.write("out/\ndist/\nlocal.cfg\n", ".gitignore")
			v.shell("rm src/*; mkdir tests; echo good | tee src/a src/b header tests/a; git add -A")
			v.statuses(nil)
			v.shell(`test -f "` + inTree("out/a.o") + `"`) // or the steps that damage the tree would miss it

			var history []string
			hits, failures := 0, 0
			for range steps {
				step := randomStep(r)
				stages := pick(r, nil, nil, nil, nil, []string{"test"}, []string{"package"}, []string{"build"})
				v.shell(step + "; true")
				if r.IntN(4) == 0 {
					delay := time.Duration(r.IntN(120)) * time.Millisecond
					v.kill("", delay, "run")
					step += fmt.Sprint("; a run killed after ", delay)
				}
				history = append(history, fmt.Sprint(step, "; verify run ", stages))
				got, cached := v.statuses(stages)
				want, _ := v.freshClone().statuses(stages)
				if !slices.Equal(got, want) {
					t.Fatalf("got %v, but a fresh clone gives %v, after:\n%s", got, want, strings.Join(history, "\n"))
				}
				if hits += cached; slices.Contains(got, result.StatusFailed) {
					failures++
				}
			}
			if hits < steps/5 || failures == 0 || failures == steps {
				t.Errorf("with %d hits and %d failures, this shows little:\n%s",
					hits, failures, strings.Join(history, "\n"))
			}
		})
	}
}

// Three checkouts take turns: two worktrees of one repository, and a clone on another machine.
// Each often starts from another's files, and so is offered results that may or may not hold for it.
func TestTheVerdictWithSharedResultsIsThatOfAFreshClone(t *testing.T) {
	t.Parallel()
	testenv.NeedPrograms(t, "make")
	steps := 45
	if testing.Short() {
		steps = 15
	}
	r := rand.New(rand.NewPCG(*freshSeed, 0))
	config, key := withSharedCache(t, freshConfig)
	first := newVictim(t, result.LevelNamespaces, false, config)
	first.write(freshMakefile, "Makefile")
	first.write("out/\ndist/\nlocal.cfg\n", ".gitignore")
	first.shell("rm src/*; mkdir tests; echo good | tee src/a src/b header tests/a; git add -A")
	first.shell("git -c user.name=test -c user.email=test@example.com commit -qm commit")
	first.cacheKey = key
	worktree, machine := *first, *first
	worktree.root, worktree.cacheKey = t.TempDir(), ""
	machine.root, machine.state, machine.tmp = t.TempDir(), t.TempDir(), t.TempDir()
	first.shell("git worktree add -q --detach " + worktree.root + " && git clone -q . " + machine.root)
	checkouts := []*victim{first, &worktree, &machine}

	var history []string
	last, signed := 0, 0
	for range steps {
		next, step := (last+1+r.IntN(2))%len(checkouts), pick(r, "true", randomStep(r))
		if r.IntN(4) > 0 {
			from := checkouts[last].root
			step = fmt.Sprintf("rm -rf src tests header; cp -r %[1]s/src %[1]s/tests %[1]s/header .; %[2]s", from, step)
		}
		v, stages := checkouts[next], pick(r, nil, nil, []string{"test"}, []string{"lint"})
		last, history = next, append(history, fmt.Sprint("in ", v.root, ": ", step, "; verify run ", stages))
		v.shell(step + "; true")
		run, fresh := v.run(stages), v.freshClone()
		fresh.write(freshConfig, "verify.hcl")
		got, _ := statusesOf(run)
		if want, _ := fresh.statuses(stages); !slices.Equal(got, want) {
			t.Fatalf("got %v, but a fresh clone gives %v, after:\n%s", got, want, strings.Join(history, "\n"))
		}
		if slices.ContainsFunc(run.Stages, func(s result.Stage) bool { return s.SignedBy != "" }) {
			signed++
		}
	}
	if signed == 0 {
		t.Errorf("no result came from the shared cache, so this shows little:\n%s", strings.Join(history, "\n"))
	}
}

func (v *victim) shell(line string) {
	v.Helper()
	if out, err := v.command("sh", "-c", line).CombinedOutput(); err != nil {
		v.Fatalf("%s: %v\n%s", line, err, out)
	}
}

// freshClone returns a checkout of all that git would commit, with no state and no build tree.
func (v *victim) freshClone() *victim {
	clone := *v
	clone.root, clone.state = v.TempDir(), v.TempDir()
	index := filepath.Join(clone.state, "index")
	v.shell(`export GIT_INDEX_FILE='` + index + `'; git add -A && git checkout-index -a --prefix='` + clone.root + `/'`)
	clone.shell("git init -q && git add -A")
	return &clone
}

// statuses runs stages, and returns how each ended and how many were cached.
func (v *victim) statuses(stages []string) (statuses []result.Status, cached int) {
	return statusesOf(v.run(stages))
}

func (v *victim) run(stages []string) (run result.Run) {
	report, _ := v.verify(append([]string{"run", "--format", "json"}, stages...)...)
	v.must(json.Unmarshal(report, &run))
	return run
}

func statusesOf(run result.Run) (statuses []result.Status, cached int) {
	for _, stage := range run.Stages {
		if statuses = append(statuses, stage.Status); stage.Cached {
			cached++
		}
	}
	return statuses, cached
}
