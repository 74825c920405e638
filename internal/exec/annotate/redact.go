package annotate

import (
	"cmp"
	"strings"

	"example.com/verify/internal/exec/capture"
	"example.com/verify/result"
)

// A Redactor cleans and redacts what a tool said, once it has been parsed and judged.
type Redactor struct {
	*capture.Redactor
	// Logged may know more: what the command's log hid. It is not used for names and
	// identities, which must not depend on what else was printed. It may be nil.
	Logged *capture.Redactor
	// InProject reports whether the project has a file or a folder, whose name is then no secret.
	InProject func(name string) bool
}

// Problems redacts the problems of a stage in place. One that holds a secret is first given
// its identity, so that a secret which is an ordinary word changes no fingerprint.
func (r Redactor) Problems(stage string, problems []result.Problem) {
	for i, p := range problems {
		redacted := redact(p, cmp.Or(r.Logged, r.Redactor).Text, r.Name)
		if redacted.Path = r.Path(p.Path); redacted != p && p.Fingerprint == "" {
			redacted.Fingerprint = r.Identity(stage, p)
		}
		problems[i] = redacted
	}
}

// Identity returns the identity of a stage's problem that is not redacted yet. It gives no secret away.
func (r Redactor) Identity(stage string, p result.Problem) string {
	p.Stage = cmp.Or(p.Stage, stage)
	return Identity(redact(p, r.ForHash, r.ForHash))
}

func redact(p result.Problem, text, name func(string) string) result.Problem {
	for _, field := range []*string{&p.Message, &p.Detail, &p.SourceLine, &p.Expected, &p.Actual} {
		if *field != "" {
			*field = text(*field)
		}
	}
	for _, field := range []*string{&p.Rule, &p.TestClass, &p.TestName} {
		if *field != "" {
			*field = name(*field)
		}
	}
	return p
}

// Tests redacts the names of tests in place.
func (r Redactor) Tests(tests []result.TestCase) {
	for i, t := range tests {
		tests[i].Class, tests[i].Name, tests[i].Path = r.Name(t.Class), r.Name(t.Name), r.Path(t.Path)
	}
}

// Path redacts the part of a path that is not the project's. It changes nothing
// but a secret, since a name with odd bytes must still name its file.
func (r Redactor) Path(name string) string {
	holdsSecret := func(part string) bool { return strings.Contains(r.Name(part), "[REDACTED") }
	if name == "" || !holdsSecret(name) {
		return name
	}
	known := len(name)
	for known > 0 && !r.InProject(name[:known]) {
		known = max(0, strings.LastIndexByte(name[:known], '/'))
	}
	if !holdsSecret(name[known:]) {
		return name
	}
	return name[:known] + r.Name(name[known:])
}
