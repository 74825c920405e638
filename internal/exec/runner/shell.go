package runner

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// statusNotFound is how a POSIX shell ends when it cannot find a program.
const statusNotFound = 127

// missingFromShell returns a fault if the command is a shell line that failed for
// want of a program that it names. As with any other command, that is the machine's fault.
func (v *verdict) missingFromShell() error {
	argv := v.job.Argv
	if v.exit.Code != statusNotFound || !slices.Contains([]string{"sh", "bash", "dash"}, path.Base(argv[0])) {
		return nil
	}
	notFound := regexp.MustCompile(`: ([\w.+-]+): (?:command )?not found\s*$`)
	match := notFound.FindStringSubmatch(v.output.stderr.plain.Tail(1))
	if match == nil || !slices.Contains(strings.Fields(strings.Join(argv[1:], " ")), match[1]) {
		return nil
	}
	cmd := v.job.Command
	cmd.Argv = match[1:]
	_, err := v.place.program(cmd, v.job.Record.SelectedBy)
	return err
}
