// Package jvm holds what the stacks for Maven and Gradle share.
package jvm

import (
	"path"
	"runtime"
	"strings"

	"example.com/verify/verifiers/kit"
)

// WrapperOr returns the command of a project's wrapper script, if it has the
// script and its settings, and otherwise the installed tool.
func WrapperOr(f kit.Folder, script, settings, tool string) []string {
	if !f.Has(script) || !f.Has(settings) {
		return []string{tool}
	}
	// An archive, or a commit made on Windows, loses the mode.
	if info := f.OnDisk(script); info != nil && info.Mode()&0o100 == 0 && runtime.GOOS != "windows" {
		return []string{"sh", "./" + script}
	}
	return []string{"./" + script}
}

// IsTest reports whether a file, named from its module, is one that Surefire
// runs by default. Gradle runs those too.
func IsTest(name string) bool {
	class, language, _ := strings.Cut(path.Base(name), ".")
	endsAsTest := strings.HasSuffix(class, "Test") || strings.HasSuffix(class, "Tests") ||
		strings.HasSuffix(class, "TestCase")
	return strings.HasPrefix(name, "src/test/"+strings.Replace(language, "kt", "kotlin", 1)+"/") &&
		(strings.HasPrefix(class, "Test") || endsAsTest)
}
