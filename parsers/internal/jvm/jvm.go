// Package jvm reads Maven, Gradle, and the compilers, linters and test runners that they run.
package jvm

import (
	"example.com/verify/parsers/internal/kit"
)

// Tools returns the parsers of this family, in the order in which auto offers them a line.
func Tools() []kit.Tool {
	return []kit.Tool{
		{Name: "maven", Log: newMaven},
		{Name: "gradle", Log: newGradle},
		{Name: "checkstyle", Log: newCheckstyle, Clean: checkstyleClean},
		{Name: "javac", Log: newJavac},
	}
}
