package reports_test

import (
	"strings"

	"example.com/verify/reports"
	"example.com/verify/result"
)

type fataler interface {
	Helper()
	Fatal(...any)
}

func render(t fataler, f reports.Format, run *result.Run) string {
	t.Helper()
	var b strings.Builder
	if err := reports.Write(&b, f, run, reports.Options{}); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func renderCommand(t fataler, f reports.Format, c *result.Command) string {
	t.Helper()
	var b strings.Builder
	if err := reports.WriteCommand(&b, f, c, reports.Options{}); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func renderProblems(t fataler, f reports.Format, problems ...result.Problem) string {
	t.Helper()
	var b strings.Builder
	if err := reports.WriteProblems(&b, f, problems, reports.Options{}); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func at(path string, line, column int) result.Location {
	return result.Location{Path: path, Line: line, Column: column}
}

func passedStage(name string, line int) result.Stage {
	return result.Stage{
		Name: name, Status: result.StatusPassed, Declared: at("verify.hcl", line, 1), Outcome: result.Outcome{
			OK: true, DurationMs: 1250, Sandbox: result.Sandbox{
				Level: result.LevelLandlock, Unenforced: []string{"memory"},
			},
		},
	}
}

func failedStage(name string, line int) result.Stage {
	s := passedStage(name, line)
	s.Status, s.OK, s.Code, s.Message = result.StatusFailed, false, result.CodeExitNonzero,
		"exited with status 1; mend the problems"
	s.ArtifactURIs = []string{"artifact://r1/commands/" + name + "/stdout.log"}
	return s
}

// failingWith is a run of one failed stage, which has the problems.
func failingWith(problems ...result.Problem) *result.Run {
	for i := range problems {
		problems[i].Stage = "check"
	}
	return &result.Run{
		Verdict: result.VerdictFailed, Summary: "check failed", Stages: []result.Stage{failedStage("check", 7)},
		Problems: problems,
	}
}

func lintError(where result.Location, message string) result.Problem {
	return result.Problem{
		Kind: "LINT_ERROR", Category: result.CategoryLint, Severity: result.SeverityError, Location: where,
		Message: message,
	}
}

// passingRun has everything that qualifies a pass.
func passingRun() *result.Run {
	fetch, test, audit := passedStage("fetch", 1), passedStage("test", 9), failedStage("audit", 17)
	fetch.Cached = true
	test.Flaky, test.Attempts, test.Tests = true, 2, &result.TestCounts{Passed: 41, Skipped: 3}
	audit.Advisory, audit.OmittedProblems = true, 12
	return &result.Run{
		RunID: "r1", Version: "1.2.3", OK: true, Verdict: result.VerdictPassed, Summary: "2 stages passed",
		DurationMs: 2600,
		Config:     result.Config{Source: result.SourceWorktree},
		Allowed:    []result.Kind{result.KindTestRemoved},
		Stages: []result.Stage{fetch, test, audit, {
			Name: "docs", Status: result.StatusSkipped, Outcome: result.Outcome{OK: true, Message: "no input changed"},
		}},
		Problems: []result.Problem{
			{
				Kind: result.KindFlakyTest, Category: result.CategoryTest, Severity: result.SeverityWarning,
				Stage: "test", Message: "passed on a retry",
			},
			{
				Kind: "LINT_ERROR", Category: result.CategoryLint, Severity: result.SeverityError, Stage: "audit",
				Location: at("pom.xml", 30, 0), Message: "old dependency",
			},
		},
	}
}

// failingRun has a problem of each sort, in a project below the top of its repository.
func failingRun() *result.Run {
	test := failedStage("test", 9)
	test.Tests = &result.TestCounts{Passed: 1, Failed: 1, Skipped: 1}
	test.TestCases = []result.TestCase{
		{Class: "shop.CartTest", Name: "isEmpty", Outcome: result.TestPassed},
		{Class: "shop.CartTest", Name: "totals", Outcome: result.TestFailed},
		{Class: "shop.CartTest", Name: "rounds", Outcome: result.TestSkipped},
	}
	slow := failedStage("e2e", 33)
	slow.Code, slow.Message = result.CodeTimeout, "ran past its 10m; narrow the command, or raise its timeout"
	missing := result.Problem{
		Kind: "JAVA_COMPILE_ERROR", Category: result.CategoryCompile, Severity: result.SeverityError,
		Stage:    "compile[api]",
		Location: result.Location{Path: "api/Order.java", Line: 42, Column: 15, EndColumn: 20},
		Baseline: result.BaselineNew,
		Message:  "cannot find symbol: method total()", SourceLine: "\treturn order.total();", Fingerprint: "f4",
	}
	again := missing
	again.Location, again.SourceLine, again.Fingerprint = at("api/Café menu.java", 7, 0), "", "f5"
	return &result.Run{
		RunID: "r1", Version: "1.2.3", Verdict: result.VerdictFailed, Summary: "4 of 5 stages failed",
		DurationMs: 75_000,
		Git:        result.Git{Prefix: "services/shop/"}, Config: result.Config{Source: result.SourceBase},
		Notes:    []string{"the configuration is that of the base revision"},
		Progress: &result.Progress{Attempt: 2, Fixed: 3, New: 1, Remaining: 4},
		Stages: []result.Stage{
			failedStage("lint", 1), test, failedStage("compile[api]", 17),
			{Name: "package", Status: result.StatusSkipped, Cause: "compile[api]"}, slow,
		},
		Problems: []result.Problem{
			{
				Kind: "CHECKSTYLE_ERROR", Category: result.CategoryLint, Severity: result.SeverityError,
				Stage: "lint", Rule: "MagicNumber",
				Location: at("src/Cart.java", 12, 20), Message: "'42' is a magic number.",
				Baseline: result.BaselineExisting, Fingerprint: "f1",
			},
			{
				Kind: result.KindUnformatted, Category: result.CategoryFormat, Severity: result.SeverityError,
				Stage:    "lint",
				Location: at("src/Tax.java", 3, 0), Message: "the formatter would change this file", Fingerprint: "f2",
				Fix: &result.Fix{
					Patch: "@@ -3 +3 @@\n-int  a;\n+int a;\n", Edits: []result.Edit{
						{Line: 3, Deleted: 1, Text: "int a;\n"},
					},
				},
			},
			{
				Kind: result.KindTestFailure, Category: result.CategoryTest, Severity: result.SeverityError,
				Stage:    "test",
				Location: at("test/CartTest.java", 21, 0), TestClass: "shop.CartTest", TestName: "totals",
				Fingerprint: "f3",
				Message:     "expected: <30> but was: <25>", Expected: "30", Actual: "25",
				SourceLine: "    assertEquals(30, cart.total());",
			},
			missing, again,
			{
				Kind: result.Kind(result.CodeTimeout), Category: result.CategoryCommand,
				Severity: result.SeverityError, Stage: "e2e",
				Message: "ran past its 10m", Detail: "starting the browser\nwaiting for port 8080", Fingerprint: "f6",
			},
			{
				Kind: result.KindTestRemoved, Category: result.CategoryIntegrity, Severity: result.SeverityError,
				Location: at("test/TaxTest.java", 0, 0), Message: "shop.TaxTest.rounds ran at the base and is gone",
				Fingerprint: "f7",
			},
		},
	}
}

func sampleCommands() map[string]*result.Command {
	logs := []string{"artifact://r1/commands/c1/stdout.log", "artifact://r1/commands/c1/stderr.log"}
	sandbox := result.Sandbox{Level: result.LevelNamespaces}
	return map[string]*result.Command{
		"output": {
			Profile: "git.log", Outcome: result.Outcome{
				OK: true, StdoutPreview: "1a2b3c4 Add tax\n\tindented\n", ArtifactURIs: logs, Sandbox: sandbox,
			},
		},
		"failed": {Profile: "maven.test", Problems: failingRun().Problems[2:3], Outcome: result.Outcome{
			Code: result.CodeExitNonzero, Message: "exited with status 1; mend the problems",
			Tests:         &result.TestCounts{Failed: 1, Skipped: 2},
			StdoutPreview: "BUILD FAILURE\n", StderrPreview: "warning: ```old```\n", OutputTruncated: true,
			ArtifactURIs: logs, Sandbox: sandbox,
			Changes: []result.Change{{Path: "README.md", Kind: result.Modified}},
		}},
		"refused": {
			Profile: "rm", Outcome: result.Outcome{
				Code: result.CodeCommandRejected, Message: `no profile is named "rm"; pick one of git.log, maven.test`,
			},
		},
		"approval": {
			Profile: "npm.install", Outcome: result.Outcome{
				Code: result.CodeApprovalRequired, Message: "a person must approve this",
			},
			Approval: &result.Approval{
				ID: "a1b2", ArgvPreview: []string{"npm", "install", "left pad", "a\nrisk: read"},
				Risk:    result.RiskInstall,
				Network: []string{"registry.example"}, WorkspaceMutation: true, Question: "Run npm.install?",
			},
		},
	}
}
