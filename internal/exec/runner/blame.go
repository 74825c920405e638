package runner

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/verify/internal/show"
	"example.com/verify/internal/toolneeds"
	"example.com/verify/result"
)

// maxCause bounds the line of output that a fault of the machine quotes.
const maxCause = 300

// findMachineFault returns a fault if a stack's command failed for a reason that no edit of the code would mend.
// It leaves a person's own commands alone, since their output may be that of any test.
func (v *verdict) findMachineFault() *machineFault {
	judgesCode := func(p result.Problem) bool {
		isOfCode := p.Category == result.CategoryTest || p.Category == result.CategoryLint ||
			p.Category == result.CategoryCompile
		return isError(p) && isOfCode && p.Line > 0
	}
	if !v.job.BuiltIn || v.exit.Code == 0 {
		return nil
	}
	if f := cmp.Or(v.missingSubmodule(), v.missingPackage()); f != nil {
		return f
	}
	if f := v.deniedNetwork(); f != nil {
		return f
	}
	printed, isJudged := v.output.previews(), slices.ContainsFunc(v.found.Problems, judgesCode)
	tooOld := func(text string) string { return toolneeds.TooOld(v.Tools, text) }
	line := v.onlyCause(tooOld)
	if !isJudged {
		line = tooOld(printed)
	}
	if line != "" {
		const advice = "the project needs a tool, or a version of one, that this machine lacks: %q; install it"
		return v.newMachineFault(result.CodeToolchainTooOld, tooOld, advice, line)
	}
	messages := errorMessages(v.found.Problems)
	if v.job.Network.Open { // An installer's output is no test's.
		messages = append(messages, printed)
	}
	absent := func(text string) string { return toolneeds.Absent(v.Tools, []string{text}) }
	if line = toolneeds.Absent(v.Tools, messages); isJudged {
		line = v.onlyCause(absent)
	}
	if line != "" {
		const advice = "the project needs something that this machine does not have: %q; install it"
		return v.newMachineFault(result.CodeExecutableNotFound, absent, advice, line)
	}
	unreachable := func(text string) string { return toolneeds.Unreachable(v.Tools, text) }
	if line = unreachable(printed); line != "" && v.job.Network.Open && !isJudged {
		const advice = "a download failed: %q; check the network or the mirror, since editing the code will not help"
		return v.newMachineFault(result.CodeRegistryUnreachable, unreachable, advice, line)
	}
	return nil
}

// newMachineFault quotes the line that find gave, in the place of the %q in advice.
func (v *verdict) newMachineFault(code result.Code, find func(string) string, advice, line string) *machineFault {
	cause := v.cause(line)
	return &machineFault{fault: fault{code, fmt.Sprintf(advice, cause)}, cause: cause, find: find}
}

// deniedNetwork returns a fault if a command failed only for want of the network.
func (v *verdict) deniedNetwork() *machineFault {
	if v.job.Network.IsUsed() || v.exit.Sandbox.Level == result.LevelNone {
		return nil
	}
	denied := func(text string) string {
		if line := toolneeds.Denied(v.Tools, text); line != "" || !v.exit.TriedNetwork {
			return line
		}
		return toolneeds.Download(text)
	}
	line := v.onlyCause(denied)
	if line == "" {
		return nil
	}
	const advice = "it needs the network, which the presets give only to downloads: %q; " +
		"run `verify init`, and give this stage `network = true` or turn it off"
	return v.newMachineFault(result.CodeNetworkNeeded, denied, advice, line)
}

// onlyCause returns the line that find gives for a command's output, or "" if the command has
// another fault too. Each failed test, and each error at a line of the code, must have such a line.
func (v *verdict) onlyCause(find func(text string) string) string {
	line := ""
	for _, p := range v.found.Problems {
		if isError(p) && (p.Category == result.CategoryTest || p.Line > 0 && p.Kind != result.KindLocatedMessage) {
			if line = find(p.Message + "\n" + p.Detail + "\n" + p.Actual); line == "" {
				return ""
			}
		}
	}
	return cmp.Or(line, find(v.output.previews()))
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
