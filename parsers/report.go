package parsers

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"example.com/verify/parsers/internal/kit"
)

// ParseReport is [Parse] for a file that a command wrote as its report. For a
// parser that has a document form, a file that is neither that document nor the
// tool's text is an error, where in a log it would be another tool's output.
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
	t, found := chosen[0], kit.NewLedger(opts.locator())
	text := &reportText{clean: t.Clean}
	if err := read(file, chosen, found, text); err != nil {
		return Findings{}, err
	}
	findings := findingsOf(found)
	switch {
	case name == auto || t.Document == nil:
	case found.Documented || text.saysClean || len(findings.Problems) > 0 || findings.Counts != nil:
	case text.first != "":
		return Findings{}, fmt.Errorf("it starts with %q, and is neither the JSON nor the text of %s: is it the right file, and whole?", text.first, name)
	case t.Clean == nil || strings.EqualFold(path.Ext(info.Name()), ".json"):
		// A linter's text may be empty, but not its JSON, nor anything from a test runner.
		return Findings{}, fmt.Errorf("%w: did %s run to its end?", kit.ErrEmpty, name)
	}
	return findings, nil
}

// reportText watches the lines of a report, and claims none.
type reportText struct {
	clean func() *regexp.Regexp
	// first is the first line that is neither blank nor the banner of "npm run".
	first     string
	saysClean bool
}

func (r *reportText) Line(text string) bool {
	if r.first == "" && !strings.HasPrefix(text, "> ") {
		r.first = kit.Clip(strings.TrimSpace(text), 80)
	}
	r.saysClean = r.saysClean || r.clean != nil && r.clean().MatchString(text)
	return false
}

func (*reportText) End() {}
