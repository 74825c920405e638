// Package formats reads the report formats that many tools write: JUnit XML, TRX,
// Checkstyle XML, SARIF, annotations for GitHub Actions, and plain lines of "path:line: message".
package formats

import (
	"example.com/verify/parsers/internal/kit"
)

// Tools returns the parsers of this family, in the order in which auto offers them a line.
func Tools() []kit.Tool {
	return []kit.Tool{
		{Name: "junit", Document: readJUnit, Opens: opensJUnit},
		{Name: "trx", Document: readTRX, Opens: opensTRX},
		{Name: "checkstyle-xml", Document: readCheckstyleXML, Opens: opensCheckstyleXML},
		{Name: "sarif", Document: readSARIF, Opens: opensSARIF},
		{Name: "lock-file", Log: newLockFile},
		{Name: "format-check", Log: newFormatCheck},
	}
}
