package reports_test

import (
	"testing"

	"example.com/verify/reports"
	"example.com/verify/result"
)

func TestHTMLShowsEveryHunkOfAFindingBeforeAndAfterItIsAccepted(t *testing.T) {
	run := reviewRun()
	p := &run.Problems[0]
	p.Expected, p.Actual = "107", "100"
	p.Detail += "\nalso: tests/test_cart.py:30 (change 2 of 2)\nwas: assert small\nnow: assert True"
	for _, section := range []string{`id="review"`, `id="accepted"`} {
		got := render(t, reports.HTML, run)
		for _, part := range []string{section, "<mark>107</mark>", "test_cart.py:30", "<mark>True</mark>"} {
			mustContain(t, got, part)
		}
		mustLack(t, got, "<figcaption>Expected")
		mustLack(t, got, `id="problems"`)
		p.Severity, p.Review, p.Message = result.SeverityNote, false, result.AllowedLabel+p.Message
	}
}

func TestAReviewIsNotWordedAsAFailure(t *testing.T) {
	run := reviewRun()
	run.Git.After.Head = run.Git.Base
	run.Problems[0].Expected, run.Problems[0].Actual = "107", "100"
	page := render(t, reports.HTML, run)
	mustContain(t, page, "what the checks expect has changed; 6 of 6")
	mustContain(t, page, "412 tests passed; 1 finding for review")
	mustContain(t, page, "the same commit, without any uncommitted work")
	mustLack(t, render(t, reports.Markdown, run), "❌")
	mustLack(t, render(t, reports.Text, run), "expected: 107")
}

func TestOnlyAPersonIsToldHowToAccept(t *testing.T) {
	run := reviewRun()
	mustContain(t, render(t, reports.HTML, run), "verify run --base 1a2b3c4d --allow 3f6c1d0a9be27745:1")
	mustContain(t, render(t, reports.Text, run), "`verify review --base 1a2b3c4d`")
	mustLack(t, render(t, reports.Agent, run), "--base")

	run.Progress = &result.Progress{Attempt: 1, MaxAttempts: 3}
	mustLack(t, render(t, reports.HTML, run), "--allow")
	mustContain(t, render(t, reports.Text, run), "`verify review`")

	run.Progress, run.Git.Base = nil, "x; touch y"
	mustLack(t, render(t, reports.HTML, run), "--base x")
	mustLack(t, render(t, reports.Text, run), "--base x")
}
