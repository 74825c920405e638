package main

import (
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"
)

// A jobStep is a step of a GitHub job, or a whole GitLab job.
type jobStep struct {
	Name, Run      string
	Script         []string
	Env, Variables map[string]string
}

// step FILE NAME runs the script of a GitHub step or a GitLab job, with its
// variables. The expression ${{ a.b }} is the script's variable a.b.
func stepCommand(ts *testscript.TestScript, negated bool, args []string) {
	step := findStep(ts, []byte(ts.ReadFile(args[0])), args[1])
	reference := regexp.MustCompile(`\$\{\{ [\w.]+ \}\}|\$\w+`)
	var argv []string
	for _, variables := range []map[string]string{step.Env, step.Variables} {
		for name, value := range variables {
			expand := func(ref string) string { return ts.Getenv(strings.Trim(ref, "${ }")) }
			argv = append(argv, name+"="+reference.ReplaceAllStringFunc(value, expand))
		}
	}
	err := ts.Exec("env", append(argv, "bash", "-ec", step.Run+strings.Join(step.Script, "\n"))...)
	if (err != nil) != negated {
		ts.Fatalf("the step ended with %v", err)
	}
}

func findStep(ts *testscript.TestScript, text []byte, name string) (step jobStep) {
	var top map[string]yaml.Node
	ts.Check(yaml.Unmarshal(text, &top))
	if job, ok := top[name]; ok {
		ts.Check(job.Decode(&step))
		return step
	}
	var workflow struct {
		Jobs map[string]struct{ Steps []jobStep }
	}
	ts.Check(yaml.Unmarshal(text, &workflow))
	for _, step := range workflow.Jobs["verify"].Steps {
		if step.Name == name {
			return step
		}
	}
	ts.Fatalf("there is no step %q", name)
	return step
}
