//go:build linux

package main

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/verify/pipeline"
	"example.com/verify/project"
	"example.com/verify/result"
)

const workerConfig = `
stage "test" {
  command        = ["sh", "client.sh"]
  inputs         = []
  workers        = ["forgetful-daemon"]
  workers_reread = ["src/**"]
}
`

// The daemon reads header and tests/a only when it starts, as a plugin does its settings.
const workerClient = `d=$VERIFY_WORKER_DIR
if [ -p $d/in ]; then echo warm; else
  mkfifo $d/in $d/out
  sh -c 'exec 3<>$1/in; known=$(cat header tests/a)
    while read _ <&3; do echo $known $(cat src/*) >$1/out; done' forgetful-daemon $d >/dev/null 2>&1 &
fi
echo >$d/in
! grep -c bug $d/out
`

func TestTheVerdictWithAWorkerIsThatOfAFreshClone(t *testing.T) {
	t.Parallel()
	const steps = 25
	for i, level := range []result.Level{result.LevelNamespaces, result.LevelLandlock} {
		t.Run(string(level), func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(*freshSeed, uint64(i)))
			v := newVictim(t, level, false, workerConfig)
			v.write(workerClient, "client.sh")
			v.shell("rm src/*; mkdir tests; echo good | tee src/a src/b header tests/a; git add -A")
			ctx, endWorkers := pipeline.KeepWorkers(t.Context())
			defer endWorkers()
			p, err := pipeline.Open(ctx, project.Settings{Dir: v.root, Env: v.command("verify").Env, Sandbox: level})
			v.must(err)

			var history []string
			warm, failures := 0, 0
			for range steps {
				step := pick(r, randomStep(r), "echo "+pick(r, "good", "fine", "bug!")+" > "+pick(r, "src/a", "header"))
				v.shell(step + "; true")
				history = append(history, step)
				run, err := p.Run(ctx, pipeline.Options{})
				v.must(err)
				got := run.Stages[0]
				if want, _ := v.freshClone().statuses(nil); !slices.Equal(want, []result.Status{got.Status}) {
					t.Fatalf("got %v, but a fresh clone gives %v, after:\n%s", got, want, strings.Join(history, "\n"))
				}
				if !got.Cached && strings.Contains(got.StdoutPreview, "warm") {
					warm++
				}
				if got.Status == result.StatusFailed {
					failures++
				}
			}
			if warm < 3 || failures == 0 || failures == steps {
				t.Errorf("with %d warm runs and %d failures, this shows little", warm, failures)
			}
		})
	}
}
