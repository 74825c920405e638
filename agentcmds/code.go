package agentcmds

import (
	"slices"
	"strings"
)

// takesCode reports whether the words that a model adds to a command would be
// run as code, or would name the program or script to run.
func takesCode(fixed, added []string) bool {
	if fixed = unwrap(fixed); len(added) == 0 || len(fixed) == 0 {
		return len(added) > 0
	}
	if script, ok := shellScript(fixed); ok {
		_, dynamic := callsOf(script)
		return dynamic
	}
	program, rest := programName(fixed[0]), fixed[1:]
	if !isOneOf(interpreters, program) {
		return false
	}
	isScript := func(arg string) bool { return !strings.HasPrefix(arg, "-") || arg == "--test" }
	hasScript := slices.ContainsFunc(rest, isScript)
	if !hasScript || isCodeOption(rest[len(rest)-1]) || rest[len(rest)-1] == "-m" {
		return true
	}
	// After a script or a module the options are its own, but after inline code they are still the interpreter's.
	return slices.ContainsFunc(rest, isCodeOption) && slices.ContainsFunc(added, isCodeOption)
}

// isCodeOption reports whether an interpreter takes code after this option, as after -c or -ne.
func isCodeOption(arg string) bool {
	name, _, _ := strings.Cut(strings.ToLower(arg), "=")
	const others = "-p -r --eval --print --require --import --expression -command /c eval"
	return isShortOption(name) && strings.ContainsAny(name[len(name)-1:], "ce") || isOneOf(others, name)
}

func hasVariableCode(call []string) bool {
	i := slices.Index(call, "")
	return i > 0 && isCodeOption(call[i-1]) && isOneOf(interpreters, programName(call[0]))
}
