package stacktest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// WithCI returns the files with a GitHub workflow. Each job is a list of commands, one on a line.
func (files Files) WithCI(jobs ...string) Files {
	var text strings.Builder
	text.WriteString("on: pull_request\njobs:\n")
	for i, job := range jobs {
		fmt.Fprintf(&text, "  job%d:\n    runs-on: ubuntu-latest\n    steps:\n      - run: |\n", i)
		for line := range strings.Lines(job) {
			fmt.Fprintf(&text, "          %s\n", strings.TrimSpace(line))
		}
	}
	return files.With(".github/workflows/ci.yml", text.String())
}

// With returns the files and one more.
func (files Files) With(name, text string) Files {
	all := maps.Clone(files)
	all[name] = text
	return all
}

// A Plan is a project, and what verify does with it on a machine that has no
// program whose name holds "missing".
type Plan struct {
	Files Files
	// Stages maps the name of every stage but a fetch, with "?" after it if it is advisory, to the end of its command.
	Stages map[string]string
	// NotChecked are the reasons for what is left out, with "; " between them.
	NotChecked string
	// Lacks is a further program that the machine does not have.
	Lacks string
	// Release is the text of the file that gives the version of the machine's toolchain.
	Release string
}

// WantPlans runs a subtest for each plan.
func WantPlans(t *testing.T, plans map[string]Plan) {
	t.Helper()
	for name, want := range plans {
		t.Run(name, want.check)
	}
}

func (want Plan) check(t *testing.T) {
	project := want.Files.Project()
	project.Installed = func(program string) bool {
		return !strings.Contains(program, "missing") && program != want.Lacks
	}
	project.ReadInstalled = func(string, string) string { return want.Release }
	got := map[string]string{}
	for name, stage := range Stages(t, project) {
		if stage.Advisory {
			name += "?"
		}
		if _, wanted := want.Stages[name]; wanted || !strings.Contains(name, "-fetch") {
			got[name] = commandLine(stage)
		}
	}
	if !maps.EqualFunc(got, want.Stages, strings.HasSuffix) {
		for name, line := range got {
			got[name] = line[max(0, len(line)-len(want.Stages[name])-100):] // A script is long.
		}
		t.Errorf("the stages end with\n%q\nwant them to end with\n%q", got, want.Stages)
	}
	var reasons []string
	for _, skipped := range Load(t, project).NotChecked {
		reasons = append(reasons, skipped.Reason)
	}
	if got := strings.Join(slices.Compact(reasons), "; "); got != want.NotChecked {
		t.Errorf("not checked: %q, want %q", got, want.NotChecked)
	}
}
