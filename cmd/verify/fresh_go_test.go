//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"example.com/verify/internal/testenv"
	"example.com/verify/result"
)

// goChecks are the bodies of tests, each of which learns of a file in another way.
func goChecks() map[string]string {
	return map[string]string{
		"imports": `_ = os.Args; _ = exec.ErrDot; text := lib.Text`,
		"reads":   `_ = exec.ErrDot; _ = lib.Text; data, _ := os.ReadFile("../README.md"); text := string(data)`,
		"starts":  `_ = os.Args; data, _ := exec.Command("sh", "-c", "cat ../data/*").Output(); text := string(data)`,
	}
}

func (v *victim) writeGoProject() {
	v.shell("mkdir lib data imports reads starts; echo good | tee README.md data/a")
	v.write("module m\n\ngo 1.22\n", "go.mod")
	v.write("package lib\n\nimport _ \"embed\"\n\n//go:embed text.md\nvar Text string\n", "lib", "lib.go")
	v.write("good", "lib", "text.md")
	for name, body := range goChecks() {
		imports := `"os"; "os/exec"; "strings"; "testing"`
		if strings.Contains(body, "lib.") {
			imports += `; "m/lib"`
		}
		const test = "package p\nimport (%s)\n" +
			"func Test(t *testing.T) { %s; if strings.Contains(text, \"bug\") { t.Fail() } }"
		v.write(fmt.Sprintf(test, imports, body), name, "a_test.go")
	}
}

// The results of packages are reused, and some are run first. By hand, go test -count=1 does neither.
func TestTheVerdictIsThatOfGoTestWithNoCache(t *testing.T) {
	t.Parallel()
	testenv.NeedPrograms(t, "go")
	if testing.Short() {
		t.Skip("it links many programs")
	}
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	v := newVictim(t, result.LevelNamespaces, false, fmt.Sprintf(`stage "test" {
  command = ["go", "test", "-json", "-vet=off", "./..."]
  env     = { GOCACHE = %[1]q, CGO_ENABLED = %[2]q }
  caches  = [%[1]q]
  inputs  = []
}`, strings.TrimSpace(string(goCache)), os.Getenv("CGO_ENABLED")))
	v.writeGoProject()
	byHand := fmt.Sprintf("GOCACHE=%q CGO_ENABLED=%q go test -count=1 -vet=off ./...",
		strings.TrimSpace(string(goCache)), os.Getenv("CGO_ENABLED"))

	r := rand.New(rand.NewPCG(*freshSeed, 0))
	var history []string
	reused, failures := 0, 0
	const steps = 10
	for i := range steps {
		file := pick(r, "README.md", "data/a", "data/b", "lib/text.md")
		step := "echo good | tee $(grep -rl bug README.md data lib); " + pick(r,
			"echo bug > "+file, "echo bug > "+file, fmt.Sprint("echo good ", i, " > ", file), "rm -f data/b",
			fmt.Sprintf("echo '// %d' >> lib/lib.go", i), "echo 'package p; var _ = bug' > reads/b_test.go",
		)
		v.shell("rm -f reads/b_test.go; " + step)
		history = append(history, step)
		var run result.Run
		report, _ := v.verify("run", "--format", "json", pick(r, "--fail-fast", "--fail-fast=false"))
		v.must(json.Unmarshal(report, &run))
		want := v.command("sh", "-c", byHand).Run() == nil
		if run.OK != want || run.OK && len(run.Stages[0].TestCases) != len(goChecks()) {
			t.Fatalf("by hand it passes: %v, but after\n%s\nthe report is %s",
				want, strings.Join(history, "\n"), report)
		}
		if reused += run.Stages[0].ReusedTests; !want {
			failures++
		}
	}
	if reused == 0 || failures == 0 || failures == steps {
		t.Errorf("with %d reused tests and %d failures, this shows little", reused, failures)
	}
}
