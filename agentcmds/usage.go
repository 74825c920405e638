package agentcmds

import (
	"regexp"
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/show"
)

// maxShownPattern is the length past which a pattern is left to the refusal that needs it.
const maxShownPattern = 32

// usageOf gives a profile's arguments in one line, such as
// "head [-qv -n N] FILES...". It starts with the words to type, if it has any.
func usageOf(p dsl.Profile) string {
	var options, operands []string
	letters := ""
	for _, o := range p.Options {
		name := shortestName(o)
		switch {
		case o.Value == nil && len(name) == 2 && name[0] == '-' && !p.OperandsFirst:
			letters += name[1:]
		case o.Value == nil:
			options = append(options, name)
		case strings.HasSuffix(name, "="):
			options = append(options, name+placeholder(o.Value))
		default:
			options = append(options, name+" "+placeholder(o.Value))
		}
	}
	if letters != "" {
		options = slices.Insert(options, 0, "-"+letters)
	}
	if len(options) > 0 {
		options = []string{"[" + strings.Join(options, " ") + "]"}
	}
	for _, o := range p.Operands {
		operands = append(operands, operandUsage(o))
	}
	if p.OperandsFirst {
		options, operands = operands, options
	}
	return strings.Join(slices.Concat(p.Line, options, operands), " ")
}

func shortestName(o dsl.Option) string {
	return slices.MinFunc(append([]string{o.Name}, o.Aliases...), func(a, b string) int { return len(a) - len(b) })
}

func operandUsage(o dsl.Operand) string {
	text := strings.ToUpper(o.Name)
	if o.Pattern != nil && len(patternText(o.Pattern)) <= maxShownPattern {
		text += ":<" + patternText(o.Pattern) + ">"
	}
	if o.Pathspec {
		text = "-- " + text
	}
	if o.Repeated {
		text += "..."
	}
	if !o.Required {
		return "[" + text + "]"
	}
	return text
}

func placeholder(pattern *regexp.Regexp) string {
	switch text := patternText(pattern); {
	case text == `\d+`:
		return "N"
	case text == ".+" || text == ".*" || len(text) > maxShownPattern:
		return "TEXT"
	default:
		return "<" + text + ">"
	}
}

// patternText returns a whole pattern as the HCL has it.
func patternText(pattern *regexp.Regexp) string {
	return strings.TrimSuffix(strings.TrimPrefix(pattern.String(), "^(?:"), ")$")
}

// describeArguments tells a model what a profile takes.
func describeArguments(p dsl.Profile) string {
	if len(p.Options)+len(p.Operands) == 0 {
		return p.Name + " takes no arguments"
	}
	return p.Name + " accepts: " + usageOf(p)
}

const noProfiles = `this project has no profiles; a person can add some to verify.profiles.hcl, ` +
	`such as catalog "git" {}`

func profileChoices(profiles []dsl.Profile) string {
	if len(profiles) == 0 {
		return noProfiles
	}
	names := make([]string, len(profiles))
	for i, p := range profiles {
		names[i] = p.Name
	}
	return "pick one of: " + strings.Join(names, ", ")
}

func lineChoices(profiles []dsl.Profile) string {
	var lines []string
	for _, p := range profiles {
		if len(p.Line) > 0 {
			lines = append(lines, show.Argv(p.Line))
		}
	}
	if len(lines) == 0 {
		return profileChoices(profiles)
	}
	slices.Sort(lines)
	starts := strings.Join(slices.Compact(lines), ", ")
	return "a line may start with: " + starts + "; verify profiles lists their arguments"
}
