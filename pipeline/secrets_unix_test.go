//go:build unix

package pipeline_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

// printedLogs are what the stages print. Each exits with 0 but the last, so that the parsers decide.
var printedLogs = []string{
	"src/test/cart.c:3:5: error: total is unknown\nsrc/test/cart.c:4:1: warning: unused price\n",
	`<testsuite name="all"><testcase classname="tests.test_cart" name="test_total">` +
		`<failure message="wanted 5">tests/test_cart.py:2: AssertionError</failure></testcase></testsuite>`,
	"=== RUN   TestTotal\n--- PASS: TestTotal (0.00s)\nPASS\nok  \tshop\t0.1s\n",
	`[{"filePath":"src/test/cart.c","messages":[{"severity":2,"message":"Unused total.","line":1}]}]`,
	"the build broke for no known reason\n",
}

func secretsProject(t *testing.T) *machine {
	m := newMachine(t, result.LevelNone)
	config := `secret "p" { env = "PASSWORD" }` + "\n"
	for i, log := range printedLogs {
		m.write(fmt.Sprint("log", i), log)
		config += fmt.Sprintf("stage \"s%d\" {\n command = [\"sh\", \"-c\", \"cat log%[1]d; exit %d\"]\n"+
			" fail_on = \"error\"\n secrets = [secret.p]\n}\n", i, i/(len(printedLogs)-1))
	}
	m.write("verify.hcl", config)
	m.write("src/test/cart.c", "total\ntotal\ntotal = 1\nprice\n")
	m.write("tests/test_cart.py", "def test_total():\n    assert total\n")
	return m
}

// judgement lists what no secret may change.
func judgement(run *result.Run, fingerprints bool) (lines []string) {
	for _, stage := range run.Stages {
		lines = append(lines, fmt.Sprint(run.Verdict, stage.Name, stage.Status, stage.Code, stage.Tests))
	}
	for _, p := range run.Problems {
		if lines = append(lines, fmt.Sprint(p.Stage, p.Kind, p.Severity, p.Location)); fingerprints {
			lines = append(lines, p.Fingerprint)
		}
	}
	return lines
}

func TestNoSecretChangesAVerdictOrAPlace(t *testing.T) {
	m := secretsProject(t)
	without := m.run("PASSWORD=unlike-anything-printed")
	if len(without.Problems) != 5 {
		t.Fatalf("got %+v", without.Problems)
	}
	all := strings.Join(printedLogs, "")
	words := strings.FieldsFunc(all, func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' })
	testenv.Check(t, func(t *rapid.T) {
		secret, isWord := rapid.SampledFrom(words).Draw(t, "word"), rapid.Bool().Draw(t, "is a word")
		if !isWord {
			start := rapid.IntRange(0, len(all)-1).Draw(t, "start")
			secret = all[start:min(len(all), start+rapid.IntRange(4, 40).Draw(t, "length"))]
		}
		if diff := cmp.Diff(judgement(without, isWord), judgement(m.run("PASSWORD="+secret), isWord)); diff != "" {
			t.Fatalf("with the secret %q (-without +with):\n%s", secret, diff)
		}
	})
}

func TestNoPartOfASecretLeaves(t *testing.T) {
	const secret, inFile, inSettings = "q7Lm2Vx9Rb4Tn8Kc3Wd6Hs1Jf5Gp0Zy", "two private words", "medlar-quince"
	m := newMachine(t, result.LevelNone)
	m.write(".env", "GREETING='"+inFile+"'\n")
	m.write("../.m2/settings.xml",
		"<settings><servers><server><password>"+inSettings+"</password></server></servers></settings>")
	m.write("a.c", "")
	m.write("print.sh", `. ./.env
		for n in 0 975 990 3985; do
			printf 'a.c:%s:1: error: %s%s is wrong\n' 1$n "$(printf "%${n}s" | tr ' ' x)" "$PASSWORD"
		done
		echo "a.c:1:1: error: $GREETING, $(echo "$PASSWORD" | sed 's/\(.\{9\}\).*\(.\{9\}\)/\1...\2/')"
		sed 's/.*<password>//; s/<.*//' ~/.m2/settings.xml; exit 1`)
	m.write("verify.hcl", `secret "p" { env = "PASSWORD" }
		stage "s" {
			command = ["sh", "print.sh"]
			reads   = [".env"]
			secrets = [secret.p]
		}`)
	run := m.run("PASSWORD=" + secret)
	report, err := json.Marshal(run)
	if err != nil || len(run.Problems) != 5 {
		t.Fatal(err, run.Problems)
	}
	for _, value := range []string{secret, inFile, inSettings} {
		for i := range len(value) - 7 {
			if strings.Contains(string(report), value[i:i+8]) {
				t.Fatalf("%q of %q is in the report", value[i:i+8], value)
			}
		}
	}
}
