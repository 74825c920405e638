package ruby

import (
	"io"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	rspecTitle  = kit.LazyRegexp(`^  \d+\) (.+)$`)
	rspecTotals = kit.LazyRegexp(`^\d+ examples?, \d+ failures?(, \d+ pending)?`)
)

// rspec reads the progress and documentation formats.
type rspec struct {
	out *kit.Collector
	// inFailures holds from "Failures:" to the end of that list.
	inFailures bool
	// open says that text is being gathered, for the example of that title or, with none, for a file that did not load.
	open  bool
	title string
	text  kit.Excerpt
}

func newRSpec(out *kit.Collector) kit.LogParser { return &rspec{out: out} }

func (r *rspec) Line(text string) bool {
	switch {
	case text == "Failures:":
		r.End()
		r.inFailures = true
		return false // Other runners have this heading too.
	case r.inFailures && kit.HasAnyPrefix(text, "  ") && rspecTitle().MatchString(text):
		r.End()
		r.open, r.title = true, rspecTitle().FindStringSubmatch(text)[1]
	case kit.HasAnyPrefix(text, "An error occurred while loading ", "An error occurred in a"):
		r.End()
		r.open, r.title = true, ""
	case kit.HasAnyPrefix(text, "Finished in ", "No examples found") ||
		r.inFailures && text != "" && !kit.Indented(text):
		r.End()
		r.inFailures = false
		return false
	case r.open:
		r.text.Add(text)
	case text != "" && kit.IsDigit(text[0]) && strings.Contains(text, " example") && rspecTotals().MatchString(text):
		r.out.Summary(totalsOf(rspecTotals().FindString(text)))
	default:
		return false
	}
	return true
}

func (r *rspec) End() {
	if text := r.text.String(); r.open && (strings.Contains(text, "Failure/Error:") || strings.Contains(text, ".rb:")) {
		if r.title != "" {
			r.out.Test(result.TestCase{Name: r.title, Outcome: result.TestFailed})
		}
		r.out.Add(failure("", r.title, text))
	}
	r.open, r.text = false, kit.Excerpt{}
}

func opensRSpec(head string) bool {
	return kit.JSONHasKey(head, "examples[].full_description", "summary_line")
}

type rspecExample struct {
	Name      string `json:"full_description"`
	Status    string
	Path      string `json:"file_path"`
	Line      int    `json:"line_number"`
	Exception struct {
		Message   string
		Backtrace []string
	}
}

// readRSpec reads the json format.
func readRSpec(r io.Reader, out *kit.Collector) error {
	stream := kit.NewJSONStream(r)
	return stream.Object(kit.JSONMembers{"examples": func() error {
		return kit.JSONList(stream, func(e rspecExample) {
			t := result.TestCase{Name: e.Name, Path: e.Path, Outcome: result.TestFailed}
			switch e.Status {
			case "passed":
				t.Outcome = result.TestPassed
			case "pending":
				t.Outcome = result.TestSkipped
			default:
				f := failure("", e.Name, e.Exception.Message)
				f.Places = kit.FramesIn(strings.Join(e.Exception.Backtrace, "\n"))
				f.Location = result.Location{Path: e.Path, Line: e.Line}
				out.Add(f)
			}
			out.Test(t)
		})
	}}, "examples")
}
