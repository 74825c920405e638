package runner

import (
	"fmt"
	"slices"

	"example.com/verify/internal/show"
	"example.com/verify/internal/toolneeds"
	"example.com/verify/result"
)

// maxCause bounds the line of output that a fault of the machine quotes.
const maxCause = 300

// machineFault returns a fault if a stack's command failed for a reason that no edit of the code would mend.
// It leaves a person's own commands alone, since their output may be that of any test.
func (v *verdict) machineFault() *fault {
	judgesCode := func(p result.Problem) bool {
		isOfCode := p.Category == result.CategoryTest || p.Category == result.CategoryLint ||
			p.Category == result.CategoryCompile
		return isError(p) && isOfCode && p.Line > 0
	}
	if !v.job.BuiltIn || v.exit.Code == 0 || slices.ContainsFunc(v.found.Problems, judgesCode) {
		return nil
	}
	said := v.output.previews()
	if line := toolneeds.TooOld(v.Tools, said); line != "" {
		const advice = "the project needs another version of a tool than this machine has: %q; install that version"
		return &fault{result.CodeToolchainTooOld, fmt.Sprintf(advice, v.cause(line))}
	}
	if line := toolneeds.Absent(v.Tools, errorMessages(v.found.Problems)); line != "" {
		return &fault{result.CodeExecutableNotFound, fmt.Sprintf(
			"the project needs something that this machine does not have: %q; install it", v.cause(line))}
	}
	if line := toolneeds.Unreachable(v.Tools, said); line != "" && v.job.Network.Open {
		const advice = "a download failed: %q; check the network or the mirror, since editing the code will not help"
		return &fault{result.CodeRegistryUnreachable, fmt.Sprintf(advice, v.cause(line))}
	}
	return nil
}

func errorMessages(problems []result.Problem) []string {
	var messages []string
	for _, p := range problems {
		if isError(p) {
			messages = append(messages, p.Message)
		}
	}
	return messages
}

// cause shortens a line of output. It is redacted first, since half a secret would not be recognised.
func (v *verdict) cause(line string) string { return show.Clip(v.redactor.Text(line), maxCause) }
