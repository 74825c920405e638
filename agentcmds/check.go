package agentcmds

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/show"
	"example.com/verify/result"
)

// Check tries each profile's accepts and rejects, and warns of rules that guard
// less than they seem to. The paths of an example need not exist under root.
func Check(config *dsl.Config, root string) []result.Problem {
	var problems []result.Problem
	for _, p := range config.Profiles {
		problems = slices.Concat(problems, checkExamples(p, root), checkRules(p))
	}
	return problems
}

func checkExamples(p dsl.Profile, root string) (problems []result.Problem) {
	try := func(example dsl.Example, assumeExists bool) error {
		g := newPathGuard(root, nil, p.Reads, func() ([]string, error) { return nil, nil })
		_, _ = g.setWorkingDir(p.Dir) // a folder that a build makes may not be there yet
		g.assumeExists = assumeExists
		_, err := arguments(p, literalWords(example.Args), g)
		return err
	}
	for _, example := range p.Accepts {
		if err := try(example, true); err != nil {
			problems = append(problems, newProblem(result.SeverityError, example.Declared, "Example is rejected",
				"The profile %q should accept `%s`, but %v.", p.Name, show.Argv(example.Args), err))
		}
	}
	for _, example := range p.Rejects {
		if try(example, false) == nil {
			problems = append(problems, newProblem(result.SeverityError, example.Declared, "Example is accepted",
				"The profile %q should reject `%s`, but its rules accept that.", p.Name, show.Argv(example.Args)))
		}
	}
	return problems
}

func checkRules(p dsl.Profile) (problems []result.Problem) {
	warn := func(at result.Location, summary, format string, args ...any) {
		problems = append(problems, newProblem(result.SeverityWarning, at, summary, format, args...))
	}
	const loose = "Rule lets any option through"
	for _, o := range p.Options {
		switch {
		case o.Value == nil:
		case strings.Trim(o.Name, "-=") == "" || o.Name == "-D" || o.Name == "-c":
			if o.Value.MatchString("any.setting=x") {
				warn(o.Declared, loose,
					"With %s, a request to %q can set anything. Name each setting in an option of its own.",
					o.Name, p.Name)
			}
		case !isJoined(o) && len(o.Aliases) == 0 && o.Value.MatchString(anyOption):
			warn(o.Declared, loose,
				"The value of %s in %q matches %s. Such a value is refused all the same, but say what is meant, "+
					"as in \"\\\\w+\".", o.Name, p.Name, anyOption)
		}
	}
	for _, o := range p.Operands {
		if o.Pattern != nil && matchesAnyOption(o.Pattern) {
			warn(o.Declared, loose, "The operand %q of %q matches any option. "+
				"Those are refused all the same, but a subcommand or a path outside the project is not. "+
				"Narrow the pattern, or use path = true.", o.Name, p.Name)
		}
	}
	if newInvocation(p).risk() == result.RiskPrivileged {
		warn(p.Declared, "Profile can never run", "The command of %q is privileged, which no policy allows.", p.Name)
	}
	if p.Risk == result.RiskRead && len(p.Writes) > 0 {
		warn(p.Declared, "Writes of a read profile",
			"The risk of %q is read, so it can write nothing. Give it another risk, or no writes.", p.Name)
	}
	return problems
}

// anyOption stands for the options that no profile means to allow.
const anyOption = "--any-option=x"

func matchesAnyOption(pattern *regexp.Regexp) bool {
	wantsDash := strings.HasPrefix(patternText(pattern), "-")
	return pattern.MatchString(anyOption) || wantsDash && pattern.MatchString("--any-option")
}

func newProblem(severity result.Severity, at result.Location, summary, format string, args ...any) result.Problem {
	return result.Problem{
		Kind: result.KindConfigError, Category: result.CategoryBuild, Severity: severity,
		Location: at, Message: summary, Detail: fmt.Sprintf(format, args...),
	}
}
