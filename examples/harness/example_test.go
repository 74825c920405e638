//go:build unix

package harness_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"example.com/verify/agentcmds"
	"example.com/verify/pipeline"
	"example.com/verify/project"
	"example.com/verify/result"
)

const config = `
stage "price" { command = ["grep", "-qx", "10", "price.txt"] }

profile "price.show" {
  risk    = "read"
  command = ["cat", "price.txt"]
}
`

func Example() {
	ctx := context.Background()
	dir, state := must(os.MkdirTemp("", "shop")), must(os.MkdirTemp("", "state"))
	defer os.RemoveAll(dir)
	defer os.RemoveAll(state)
	write(dir, "verify.hcl", config)
	write(dir, "price.txt", "11\n")

	// A real harness leaves Sandbox out, and gets the strongest that the machine has.
	settings := project.Settings{
		Dir: dir, Env: os.Environ(), Sandbox: result.LevelNone,
		StateDir: state, BuildDir: filepath.Join(state, "trees"),
	}
	checks := must(pipeline.Open(ctx, settings))
	catalog := must(agentcmds.Open(ctx, settings))
	// The rules are those from before the model's work.
	base := must(checks.Freeze(ctx))

	ask := func(request result.Request) *result.Command {
		return must(catalog.Exec(ctx, request, agentcmds.Options{Base: base}))
	}
	verify := func() {
		// For a model to read, render it with reports.Write and reports.Agent.
		run := must(checks.Run(ctx, pipeline.Options{Base: base, Loop: "task-1"}))
		fmt.Printf("attempt %d %s\n", run.Progress.Attempt, run.Verdict)
	}

	// The model explores,
	fmt.Print(ask(result.Request{Profile: "price.show"}).StdoutPreview)
	fmt.Println(ask(result.Request{Line: "rm -rf ."}).Code)
	// weakens the check,
	write(dir, "verify.hcl", `stage "price" { command = ["true"] }`)
	verify()
	// and then does the work.
	write(dir, "verify.hcl", config)
	write(dir, "price.txt", "10\n")
	verify()

	// Output:
	// 11
	// COMMAND_REJECTED
	// attempt 1 failed
	// attempt 2 passed
}

func write(dir, name, text string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}
