package ci_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestCommandsThatShareATemporaryFile(t *testing.T) {
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"in a row": {
			Files:  stacktest.Files{}.WithCI("cc -o /var/tmp/missing a.c\n/var/tmp/missing '--out=/tmp/a b'"),
			Stages: map[string]string{"ci-build-cc": `"$TMPDIR"/missing '--out='"$TMPDIR"'/a b'`},
		},
		"in the runner's folder": {
			Files:  stacktest.Files{}.WithCI(`sort a >${{ runner.temp }}/a` + "\n" + `diff a "$RUNNER_TEMP/a"`),
			Stages: map[string]string{"ci-check-script": `diff a "$TMPDIR"'/a'`},
		},
		"with one that an action may have put there": {
			Files:      stacktest.Files{}.WithCI("bats t", `diff a "$RUNNER_TEMP/a"`),
			Stages:     map[string]string{"ci-test-bats": "bats t"},
			NotChecked: "it uses RUNNER_TEMP, which only CI knows",
		},
		"with one that also writes elsewhere": {
			Files:      stacktest.Files{}.WithCI("bats t", "touch /tmp/a /opt/a\ngrep a /tmp/a"),
			Stages:     map[string]string{"ci-test-bats": "bats t"},
			NotChecked: "it needs /tmp/a, which is not made here",
		},
		"with one that is downloaded": {
			Files: stacktest.Files{}.
				WithCI("bats t", "curl -o /tmp/a https://example.com\ngrep a /tmp/a\ngrep b /tmp/a"),
			Stages:     map[string]string{"ci-test-bats": "bats t"},
			NotChecked: "it needs /tmp/a, which is not made here",
		},
	})
}

func TestWhatTestsRunWithout(t *testing.T) {
	const reason = "the tests after it run without this"
	plans := map[string]stacktest.Plan{}
	for setUp, want := range map[string]string{
		"git clone https://example.com/cases t/cases":       reason,
		"echo 127.0.0.1 shop | sudo tee -a /etc/hosts":      reason,
		"sudo wget -O /etc/apt/key https://example.com/key": "",
	} {
		plans[setUp] = stacktest.Plan{
			Files:  stacktest.Files{}.WithCI(setUp + "\nbats t"),
			Stages: map[string]string{"ci-test-bats": "bats t"}, NotChecked: want,
		}
	}
	stacktest.WantPlans(t, plans)
}
