package runner

import (
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/verify/result"
)

func TestAFaultOfTheMachineIsOneProblem(t *testing.T) {
	f := machineFault{
		fault: fault{result.CodeRegistryUnreachable, "a download failed"},
		cause: "error: get a: 403", find: regexp.MustCompile(`.*403`).FindString,
	}
	manifest := result.Location{Path: "deps.txt", Line: 3}
	tool := func(category result.Category, message, detail string) result.Problem {
		return result.Problem{
			Category: category, Severity: result.SeverityError, Location: manifest, Message: message, Detail: detail,
		}
	}
	ours := commandProblem(result.Kind(f.code), "", f.message)
	folded := func(detail string) result.Problem {
		p := ours
		p.Location, p.Detail = manifest, detail
		return p
	}
	type list = []result.Problem
	const build = result.CategoryBuild
	quoted, earlier := tool(build, "get a: 403", ""), tool(build, "get b: 403", "")
	unrelated, warning := tool(build, "no such target", ""), quoted
	warning.Severity = result.SeverityWarning
	others := list{
		unrelated, warning, tool(result.CategoryTest, "403", ""), tool(result.CategoryCompile, "403", ""), ours,
	}
	for name, c := range map[string]struct{ problems, want list }{
		"quoted words are said once": {list{quoted, ours}, list{folded("")}},
		"further words are kept":     {list{tool(build, "get a: 403!", ""), ours}, list{folded("get a: 403!")}},
		"and so is the detail":       {list{tool(build, "no a", "status 403"), ours}, list{folded("no a\nstatus 403")}},
		"another download counts":    {list{earlier, quoted, unrelated, ours}, list{earlier, unrelated, folded("")}},
		"nothing else is folded":     {others, others},
		"nothing to fold into":       {list{quoted}, list{quoted}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, f.fold(slices.Clone(c.problems))); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
