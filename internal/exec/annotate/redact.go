package annotate

import (
	"strings"

	"example.com/verify/internal/exec/capture"
	"example.com/verify/result"
)

// Redact cleans and redacts, in place, all that a tool said.
func Redact(problems []result.Problem, r *capture.Redactor) {
	for i := range problems {
		p := &problems[i]
		for _, text := range []*string{&p.Message, &p.Detail, &p.SourceLine, &p.Rule, &p.TestClass, &p.TestName, &p.Expected, &p.Actual} {
			if *text != "" {
				*text = r.Text(*text)
			}
		}
		p.Path = RedactPath(p.Path, r)
	}
}

// RedactPath changes a path only if it holds a secret, since one with odd bytes
// must still name its file.
func RedactPath(name string, r *capture.Redactor) string {
	if redacted := r.Text(name); strings.Contains(redacted, "[REDACTED") {
		return redacted
	}
	return name
}
