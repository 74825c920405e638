package agentcmds

import (
	"strings"
	"testing"

	"example.com/verify/dsl"
	"example.com/verify/result"
)

func argvOf(t *testing.T, line string) []string {
	t.Helper()
	words, err := parseLine(line)
	if err != nil {
		t.Fatal(err)
	}
	return textsOf(words)
}

func TestInferredRisk(t *testing.T) {
	for risk, lines := range map[result.Risk][]string{
		result.RiskRead:    {"ls -la", "git status", "sh -c 'echo a | wc -l'"},
		result.RiskBuild:   {"./mvnw test", "go test ./...", "python3.12 -m pytest"},
		result.RiskFormat:  {"gofmt -w .", "cargo fmt"},
		result.RiskInstall: {"npm ci", "pip3 install x", "python -m pip install x"},
		result.RiskScript: {"npm test", "npm run install", "make", "./ls", "./test.sh", "test.sh",
			"git commit -m status", "sh -c '$1'"},
		result.RiskNetwork:     {"curl x", "git -C . push", "env A=1 ssh x", "bash -ec 'ls; wget x'"},
		result.RiskDestructive: {"rm -rf x", "git branch -D x", "find . -delete", "find . -exec rm {} +"},
		result.RiskPrivileged: {"/usr/bin/sudo ls", "SUDO.exe x", "timeout 5 nice su", "sh -c 'echo $(mount)'",
			"env sh -c 'sudo x'", "sh -c -- 'sudo x'"},
	} {
		for _, line := range lines {
			if got := inferRisk(argvOf(t, line)); got != risk {
				t.Errorf("%s is %s, want %s", line, got, risk)
			}
		}
	}
}

func TestWrappersCannotMakeInferenceSlow(t *testing.T) {
	argv := strings.Fields(strings.Repeat("env find -exec ", 1000) + "sudo")
	if got := inferRisk(argv); got != result.RiskPrivileged {
		t.Errorf("got %s", got)
	}
}

func TestCodeFromTheModel(t *testing.T) {
	for line, want := range map[string]bool{
		"sh -c + ls": true, "python3 + x.py": true, "python3 -W ignore -c + 1": true, "env node -e + 1": true,
		"env + ls":                  true,
		`sh -c 'eval "$1"' sh + ls`: true, `sh -c 'exec "$@"' sh + ls`: true, "perl -e 1 + -e 2": true, "awk + 1": true,
		`sh -c 'python3 -c "$1"' sh + 1`: true,
		"sh -c ls +":                     false, `sh -c 'wc "$@"' sh + x`: false, "python3 -m pytest + -c x": false,
		"node --test + a.js": false, "grep -e + x": false,
	} {
		fixed, added, _ := strings.Cut(line, " +")
		if got := takesCode(argvOf(t, fixed), strings.Fields(added)); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}

func TestLinesThatFitNoProfile(t *testing.T) {
	policy := loadHCL(t, `policy {
	  unknown = "approve"
	  deny    = ["deploy"]
	  allow   = ["make (lint|deploy|a b)", "git .*", "rm -r build", "sudo ls", "python3 .*"]
	}`).Policy
	for line, want := range map[string]dsl.Decision{
		"make lint": dsl.Allow, "git branch": dsl.Allow, "rm -r build": dsl.Allow, "python3 x.py": dsl.Allow,
		"make lint docs": dsl.Approve, "make 'a b'": dsl.Approve, "./ls": dsl.Approve, "python3 -c 1": dsl.Approve,
		"make de'ploy'": dsl.Deny, "git push": dsl.Deny, "rm -r src": dsl.Deny, "sudo ls": dsl.Deny,
	} {
		inv := newInvocation(dsl.Profile{Command: policy.Command})
		inv.command.Argv = argvOf(t, line)
		if got, err := evaluatePolicy(policy, inv, nil); got.decision != want {
			t.Errorf("%s gives %+v, %v; want %s", line, got, err, want)
		}
	}
}
