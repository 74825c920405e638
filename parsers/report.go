package parsers

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/verify/parsers/internal/kit"
)

// ParseReport is [Parse] for a file that a command wrote as its report. A report
// that was not understood is an error, where in a log it would be another tool's output.
func ParseReport(name string, file fs.File, opts Options) (Findings, error) {
	chosen, err := choose(name, opts.Custom)
	if err != nil {
		return Findings{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return Findings{}, err
	} else if info.Size() > kit.MaxReport {
		return Findings{}, kit.ErrTooLarge
	}
	t, found := chosen[0], kit.NewCollection(opts.locator())
	text := &reportText{tools: chosen}
	if err := read(file, chosen, found, text); err != nil {
		return Findings{}, err
	}
	findings := findingsOf(found)
	documentName := slices.Contains([]string{".json", ".xml", ".sarif", ".trx"}, strings.ToLower(path.Ext(info.Name())))
	switch {
	case t.Custom, found.Documented, text.saysClean, len(findings.Problems) > 0, findings.Counts != nil:
	case name == auto && text.first != "":
		return Findings{}, fmt.Errorf("it starts with %q, which no parser knows: "+
			"have the tool write JUnit XML, Checkstyle XML or SARIF, or name a parser for it", text.first)
	case text.first != "" && (t.Document != nil || text.isDocument() && !found.Claimed):
		return Findings{}, fmt.Errorf("it starts with %q, and is neither the JSON nor the text of %s: "+
			"is it the right file, and whole?", text.first, name)
	case text.first != "":
	case name != auto && t.Document != nil && t.Clean == nil, documentName && (name == auto || t.Document != nil):
		// A linter's text may be empty, but not a document, nor anything from a test runner.
		return Findings{}, fmt.Errorf("%w: did the tool run to its end?", kit.ErrEmpty)
	}
	return findings, nil
}

// reportText watches the lines of a report, and claims none.
type reportText struct {
	tools []kit.Tool
	// first is the first line that is neither blank nor the banner of "npm run".
	first string
	// saysClean means that a tool's word for no problems stands on a line.
	saysClean bool
}

func (r *reportText) Line(text string) bool {
	if r.first == "" && !strings.HasPrefix(text, "> ") {
		r.first = kit.Clip(strings.TrimSpace(text), 80)
	}
	if len(r.tools) > 1 && r.isDocument() {
		return false // any tool's document may have a line such as `"comments": []`
	}
	r.saysClean = r.saysClean || slices.ContainsFunc(r.tools, func(t kit.Tool) bool {
		return t.Clean != nil && t.Clean().MatchString(text)
	})
	return false
}

func (*reportText) End() {}

// isDocument reports whether the text opens as XML or JSON does. An empty list is GCC's JSON for no problems.
func (r *reportText) isDocument() bool {
	return r.first == "[" || kit.HasAnyPrefix(r.first, "<", "{", "[{")
}
