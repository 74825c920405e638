// Package parsers turns the output of compilers, linters and test runners into
// problems and test outcomes. Start at [Parse]; [Merge] joins what one command
// left in its streams and report files. The package starts no process, and
// leaves redaction, fingerprints and the verdict to its caller.
//
// Each family of tools has a folder in internal, and one line in tools.go. What
// they share is in internal/kit.
//
// # Adding a parser
//
// Write internal/FAMILY/TOOL.go after the pattern of internal/jvm/javac.go, and add it to that folder's Tools.
// Save the tool's real output as testdata/TOOL/CASE/output.log, and list the project's files in project.txtar
// beside it. Run "go test ./parsers -run TestRecordings/TOOL -update", and read the want.json that it writes.
// Each case then also runs under auto, and with CRLF, UTF-16, colour, trailing spaces and timestamps.
//
// # What every parser must do
//
//   - Report one fault once, though the tool prints it twice, or both the log and a report show it.
//   - Leave out what a test prints, wherever the tool marks that off. Mocha, Node's spec reporter and
//     mvn --quiet do not, so under auto a printed compiler error is taken for a real one.
//   - Take a failure and a later pass for a rerun only where no two tests can share the name, as for a
//     Go function or a JUnit method with no parameters. Otherwise the failure stands.
//   - Report a test file that does not load as a problem with no test name.
//   - Take a report with no problems for clean only if it says so, or counts tests, or is a linter's empty text.
package parsers
