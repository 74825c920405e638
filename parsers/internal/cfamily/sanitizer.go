package cfamily

import (
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

var (
	sanitizerHead = kit.LazyRegexp(`^(?:==\d+==ERROR|WARNING): (\w+Sanitizer: .*?)` +
		`(?: on (?:unknown )?(?:address )?0x.*| \(pid=\d+\))?$`)
	sanitizerFrame = kit.LazyRegexp(`^ +#\d+ (?:0x\w+ in )?.* (\S+?):(\d+)(?::\d+)?(?: \(.*\))?$`)
)

// sanitizer reads the report on a program that no test runner started. It places the fault at the first
// frame in the project, since the innermost is often the sanitizer's own. As with an [assertion], only
// a command that fails keeps the finding.
type sanitizer struct {
	out *kit.Collector
	// fault is that of the report which is being read, until it has a place.
	fault string
}

func (s *sanitizer) Line(text string) bool {
	if strings.Contains(text, "Sanitizer: ") {
		s.fault = ""
		if m := sanitizerHead().FindStringSubmatch(text); m != nil {
			s.fault = m[1]
		}
		return false
	}
	if s.fault == "" {
		return false
	}
	m := sanitizerFrame().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	f := kit.Finding{Problem: result.Problem{
		Kind: result.KindLocatedMessage, Category: result.CategoryBuild, Severity: result.SeverityError,
		Message: s.fault, Detail: strings.TrimSpace(text),
	}}
	f.Places = []kit.Place{{Location: result.Location{Path: m[1], Line: kit.Number(m[2])}}}
	if s.out.Project.Locate(f).Path == "" {
		return false
	}
	s.out.Add(f)
	s.fault = ""
	return true
}

func (*sanitizer) End() {}
