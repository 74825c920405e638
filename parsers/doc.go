// Package parsers turns the output of compilers, linters and test runners into
// problems and test outcomes. Start at [Parse]; [Merge] joins what one command
// left in its streams and report files. The package starts no process, and
// leaves redaction, fingerprints and the verdict to its caller.
//
// Each family of tools has a folder in internal, and one line in tools.go. What
// they share is in internal/kit. Recorded output is in testdata/PARSER/CASE;
// golden_test.go describes a case.
package parsers
