package runner

import (
	"fmt"
	"regexp"
	"strings"

	"example.com/verify/result"
)

// missingLibrary returns a fault if a compiler or linker found no library, and CI installs some that this machine lacks.
func (v *verdict) missingLibrary() *fault {
	if len(v.job.MissingLibraries) == 0 {
		return nil
	}
	const notFound = `(?m)fatal error: \S+: No such file or directory$|fatal error: '\S+' file not found|cannot find -l\S+`
	printed := v.output.previews()
	line := regexp.MustCompile(notFound).FindString(printed)
	if line == "" || strings.Contains(line, "fatal") && !strings.Contains(printed, "#include <") {
		return nil
	}
	const advice = "the project needs something that this machine does not have: %q; CI installs %s"
	names := strings.Join(v.job.MissingLibraries, ", ")
	return &fault{result.CodeExecutableNotFound, fmt.Sprintf(advice, v.cause(line), v.cause(names))}
}
