package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/internal/show"
	"example.com/verify/result"
)

const (
	// maxCause bounds the line of output that a fault of the machine quotes.
	maxCause = 300
	// maxUnexplained bounds the failures that are searched for a first sign of such a fault.
	maxUnexplained = 50
)

// A lack is something that a command may need, and that this machine or its sandbox does not give it.
type lack struct {
	code result.Code
	// advice has a %q for the line that shows the lack, and is followed by addition.
	advice, addition string
	// find returns the line of a text that shows the lack, or "".
	find func(text string) string
	// output is the text in which such a line is enough to blame the machine, whatever has failed. It may be "".
	output string
	// names are its own. A failed test that is called after one is taken to need it.
	names []string
}

// findMachineFault returns a fault if a stack's command failed for a reason that no edit of the code would mend.
// If that is so of only some of its failures, it returns a sentence that says so.
// It leaves a person's own commands alone, since their output may be that of any test.
func (v *verdict) findMachineFault() (whole *machineFault, part string) {
	if !v.job.BuiltIn || v.exit.Code == 0 {
		return nil, ""
	}
	failures := slices.DeleteFunc(slices.Clone(v.found.Problems), func(p result.Problem) bool { return !isFailure(p) })
	lacks := v.lacks(failures)
	if f := v.firstLack(lacks, func(l lack) string { return l.find(l.output) }); f != nil {
		return f, ""
	}
	var faults []*machineFault
	printedBy := v.outputOfTests(failures)
	for i, p := range failures {
		if faults == nil && i == maxUnexplained {
			break
		}
		text := strings.Join([]string{p.Message, p.Detail, p.Actual, printedBy(p)}, "\n")
		explains := func(l lack) string { return cmp.Or(l.find(text), testNamedAfter(p, l.names)) }
		if f := v.firstLack(lacks, explains); f != nil {
			faults = append(faults, f)
		}
	}
	switch len(faults) {
	case 0:
		return nil, ""
	case len(failures):
		if others := quoteCauses(faults)[1:]; len(others) > 0 {
			faults[0].message += ". Other failures show " + strings.Join(others, " and ")
		}
		return faults[0], ""
	}
	const format = "The machine is at fault in %d of its %d failures, which editing the code will not mend: %s."
	return nil, fmt.Sprintf(format, len(faults), len(failures), strings.Join(quoteCauses(faults), " and "))
}

// quoteCauses returns the first few causes that differ. Those of the network count as one.
func quoteCauses(faults []*machineFault) (quoted []string) {
	const most = 3
	seen := map[string]bool{}
	for _, f := range faults {
		key := f.cause
		if f.code == result.CodeNetworkNeeded {
			key = string(f.code)
		}
		if !seen[key] && len(quoted) < most {
			seen[key], quoted = true, append(quoted, strconv.Quote(f.cause))
		}
	}
	return quoted
}

// firstLack returns a fault for the first lack for which showing gives a line, or nil.
func (v *verdict) firstLack(lacks []lack, showing func(lack) string) *machineFault {
	for _, l := range lacks {
		if line := showing(l); line != "" {
			cause := v.cause(line)
			message := fmt.Sprintf(l.advice, cause) + l.addition
			return &machineFault{fault: fault{l.code, message}, cause: cause, find: l.find}
		}
	}
	return nil
}

// testNamedAfter returns the name of a failed test if that has one of some words, or else "".
func testNamedAfter(p result.Problem, words []string) string {
	name := strings.TrimSpace(p.TestClass + " " + p.TestName)
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '_' || endsName(r) })
	if !slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words, part) }) {
		return ""
	}
	return name
}

// isFailure reports whether a problem is a failed test, or an error at a line of the project.
func isFailure(p result.Problem) bool {
	return isError(p) && (p.Category == result.CategoryTest || p.Line > 0 && p.Kind != result.KindLocatedMessage)
}

// cause shortens a line of output. It is redacted first, since half a secret would not be recognised.
// Of an event in JSON, it takes the output that this tells of.
func (v *verdict) cause(line string) string {
	var event struct{ Output string }
	if json.Unmarshal([]byte(line), &event) == nil && event.Output != "" {
		line = strings.TrimSpace(event.Output)
	}
	return show.Clip(v.redactor.Text(line), maxCause)
}
