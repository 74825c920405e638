package declared

import (
	"slices"
	"strings"
)

// shellOptions are the settings of a shell that decide whether a script fails, or what its globs match.
type shellOptions struct {
	errexit, pipefail bool
	// allexport stays set, since a script that is run whole has one set of options.
	allexport bool
	// globbing names the options that shopt has set.
	globbing []string
}

// with follows the arguments of set, or of a shell itself. It passes over any that it does not know.
func (o shellOptions) with(args ...string) shellOptions {
	isOn := true
	for _, arg := range args {
		isFlags := len(arg) > 1 && (arg[0] == '-' || arg[0] == '+') && arg[1] != '-'
		if isFlags {
			isOn = arg[0] == '-'
		}
		o.allexport = o.allexport || isOn && (arg == "allexport" || isFlags && strings.Contains(arg, "a"))
		switch {
		case arg == "errexit", isFlags && strings.Contains(arg, "e"):
			o.errexit = isOn
		case arg == "pipefail":
			o.pipefail = isOn
		default:
			o = o.withShopt(arg, isOn)
		}
	}
	return o
}

func (o shellOptions) equal(other shellOptions) bool {
	return o.errexit == other.errexit && o.pipefail == other.pipefail && o.allexport == other.allexport &&
		slices.Equal(o.globbing, other.globbing)
}

// countShellOptions returns how many of a shell's arguments are options and their values, and whether
// the next is a command, as it is after -c.
func countShellOptions(args []string) (count int, hasCommand bool) {
	for ; count < len(args) && strings.IndexAny(args[count], "-+") == 0; count++ {
		if flags := args[count]; !strings.HasPrefix(flags, "--") {
			hasCommand = hasCommand || strings.Contains(flags, "c")
			count += strings.Count(strings.ToLower(flags), "o")
		}
	}
	return min(count, len(args)), hasCommand && count < len(args)
}

func (o shellOptions) withShopt(name string, isOn bool) shellOptions {
	o.globbing = slices.DeleteFunc(slices.Clone(o.globbing), func(old string) bool { return old == name })
	if isOn && isAmong("globstar nullglob dotglob extglob failglob", name) {
		o.globbing = append(o.globbing, name)
	}
	return o
}

// Command returns the words that run a check: Argv, or else bash with the options that its Script has in CI.
func (c *Check) Command() []string {
	if c.Argv != nil {
		return c.Argv
	}
	command := []string{"bash"}
	if c.options.pipefail {
		command = append(command, "-o", "pipefail")
	}
	if c.options.allexport {
		command = append(command, "-o", "allexport")
	}
	for _, name := range c.options.globbing {
		command = append(command, "-O", name)
	}
	if c.options.errexit {
		return append(command, "-ec", c.Script)
	}
	return append(command, "-c", c.Script)
}
