package textfile

import (
	"regexp"
	"sync"
)

var diagnosticSigns = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\.\w+(?::|\(|", line )\d|(?i:error|warning|fatal|panic|exception)(?:\[\w+\]| \w+)?[:\]]|` +
		`\b(?:FAIL|FAILED|ERROR|not ok)\b`)
})

// IsDiagnostic reports whether a line names a place in a file or announces a fault.
// Such a line is kept when a carriage return draws over it, and a progress bar is not.
func IsDiagnostic(line []byte) bool {
	for i, b := range line { // most progress bars are turned down here, at a hundredth of the cost
		if b == ':' || b == ']' || b == '(' || b == '"' || i > 0 && (b == 'I' || b == 'R' || b == 'k') {
			return diagnosticSigns().Match(line)
		}
	}
	return false
}
