package formats

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// maxUnplaced bounds the annotations with no file that are held until the end of a log.
const maxUnplaced = 100

var workflowCommand = kit.LazyRegexp(`^(?i)::(error|warning|notice)(?: (.*?))?::(.*)$`)

// annotations reads the workflow commands of GitHub Actions: "::error file=F,line=N,col=C,title=T::message".
//
// An error that names no file of the project is often only "the check failed", and the end of the log says
// more. So it is a problem only beside errors that have a file, which would otherwise seem to be all that is wrong.
type annotations struct {
	out         *kit.Collector
	unplaced    []kit.Finding
	placedError bool
}

// read reports whether text is an annotation.
func (a *annotations) read(text string) bool {
	if text = strings.TrimLeft(text, " \t"); !strings.HasPrefix(text, "::") {
		return false
	}
	m := workflowCommand().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	f := annotation(m[1], annotationProperties(m[2]), unescapeCommand(m[3], "\r\n%"))
	isError := f.Severity == result.SeverityError
	if file, ok := a.out.Project.Find(kit.Place{Location: f.Location}, ""); ok && !kit.IsDependency(file) {
		a.placedError = a.placedError || isError
		a.out.Add(f)
	} else if isError && len(a.unplaced) < maxUnplaced {
		a.unplaced = append(a.unplaced, f)
	}
	return true
}

func (a *annotations) end() {
	if a.placedError {
		for _, f := range a.unplaced {
			a.out.Add(f)
		}
	}
	a.unplaced = nil
}

func annotation(severity string, properties map[string]string, text string) kit.Finding {
	at := result.Location{
		Path: properties["file"], Line: kit.Number(properties["line"]),
		Column:  kit.Number(cmp.Or(properties["col"], properties["column"])), // the second is Vitest's
		EndLine: kit.Number(properties["endline"]), EndColumn: kit.Number(properties["endcolumn"]),
	}
	// Oxlint says the place again, for those who read the log.
	text = strings.TrimPrefix(text, fmt.Sprintf("%s:%d:%d: ", at.Path, at.Line, at.Column))
	message, detail, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")), "\n\n")
	return kit.Finding{Problem: result.Problem{
		Kind: kit.KindAnnotation, Category: result.CategoryLint,
		Severity: kit.SeverityOf(severity, result.SeverityError),
		Location: at, Rule: kit.Squeeze(properties["title"]), Message: kit.Squeeze(message), Detail: detail,
	}}
}

// annotationProperties reads "name=value,...". GitHub ignores the case of a name.
func annotationProperties(text string) map[string]string {
	properties := map[string]string{}
	for property := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(property, "=")
		properties[strings.ToLower(strings.TrimSpace(name))] = unescapeCommand(value, "\r\n:,%")
	}
	return properties
}

// unescapeCommand decodes the escapes of the given characters, in their order. It leaves any other, as GitHub does.
func unescapeCommand(text, escaped string) string {
	for _, c := range escaped {
		text = strings.ReplaceAll(text, fmt.Sprintf("%%%02X", c), string(c))
	}
	return text
}
