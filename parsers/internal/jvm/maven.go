package jvm

import (
	"cmp"
	"path"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// mavenStamp matches what showDateTime and showThreadName put before the level: "07:41:28,192 [main] ".
var mavenStamp = kit.LazyRegexp(`^((?:\d[\d:.,/TZ+-]* ){0,2}(?:\[[^\]]+\] )?)\[(?:INFO|ERROR|WARNING|WARN|FATAL|` +
	`DEBUG)\](?: |$)`)

// skippedOffline ends the only line that tells of such a goal. The build then succeeds.
const skippedOffline = " requires online mode for execution but Maven is currently offline, skipping"

// maven reads a build's log. It follows the reactor from module to module, and
// gives each line to the reader of the plugin that printed it.
type maven struct {
	out *kit.Collector
	// module is the current module's folder if Maven printed it, and else its artifact.
	module, folder string
	// stamped means that Maven puts the time or the thread before each level.
	stamped bool

	tests      surefire
	compiler   javac
	checkstyle checkstyle
	model      mavenModel
	// failure is the closing account of a failed goal, while it is being printed.
	failure *mavenFailure
	// violations is the list within that account, while it is being printed.
	violations *spotless
	// folders holds the folder of each artifact for which Maven printed one.
	folders map[string]string
}

func newMaven(out *kit.Collector) kit.LogParser {
	return &maven{out: out, tests: surefire{out: out}, compiler: javac{out: out}, checkstyle: checkstyle{out: out},
		model: mavenModel{out: out}, folders: map[string]string{}}
}

// mavenLevel splits "[ERROR] text". The level is empty for a line that has none.
func mavenLevel(line string) (level, text string) {
	if strings.HasPrefix(line, "[") {
		for _, tag := range [...]string{"[INFO]", "[ERROR]", "[WARNING]", "[WARN]", "[FATAL]", "[DEBUG]"} {
			if text, ok := strings.CutPrefix(line, tag); ok {
				return tag[1 : len(tag)-1], strings.TrimPrefix(text, " ")
			}
		}
	}
	return "", line
}

// unstamped drops a stamp, once Maven's own words have followed one. Many programs log in this shape.
func (m *maven) unstamped(line string) string {
	if line == "" || !kit.IsDigit(line[0]) && line[0] != '[' {
		return line
	}
	if !m.stamped && !strings.HasSuffix(line, "] Scanning for projects...") && !strings.Contains(line, " [ERROR] ") {
		return line
	}
	stamp := mavenStamp().FindStringSubmatch(line)
	if stamp == nil {
		return line
	}
	rest := line[len(stamp[1]):]
	_, text := mavenLevel(rest)
	if m.stamped = m.stamped || kit.HasAnyPrefix(text, "Scanning for projects", "COMPILATION ERROR", "Tests run: ",
		"Failed to execute goal "); m.stamped {
		return rest
	}
	return line
}

func (m *maven) Line(line string) bool {
	level, text := mavenLevel(line)
	if level == "" {
		line = m.unstamped(line)
		level, text = mavenLevel(line)
	}
	if m.violations != nil {
		if m.violations.line(text) {
			return true
		}
		m.violations = nil
	}
	if level == "INFO" && m.progress(text) {
		return true
	}
	if m.failure == nil && m.tests.line(level, text) {
		return true
	}
	switch level {
	case "":
		if m.failure != nil && !m.compiler.continues(text) {
			m.failure.words.Add(text)
		}
		return m.failure != nil || m.compiler.continues(text)
	case "INFO", "DEBUG":
		m.compiler.End()
		m.endFailure()
		m.checkstyle.violation(line)
		return true
	}
	return m.complaint(level, text, line)
}

// progress notes where the reactor is.
func (m *maven) progress(text string) bool {
	switch {
	case strings.HasPrefix(text, "--- ") && strings.HasSuffix(text, " ---"):
		m.compiler.End()
		m.tests.testing = false // but a parallel build may come back to the run
		_, artifact, _ := strings.Cut(strings.TrimSuffix(text, " ---"), " @ ")
		m.module = cmp.Or(m.folder, artifact)
		if m.folders[artifact] == "" { // a parallel build comes back to a module without naming its folder
			m.folders[artifact] = m.folder
		}
		m.tests.module, m.checkstyle.module = m.module, m.module
	case strings.HasPrefix(text, "  from ") && strings.HasSuffix(text, ".xml"):
		m.folder = path.Dir(kit.Slashed(text[len("  from "):]))
	case text == "BUILD FAILURE" || text == "BUILD SUCCESS":
		m.compiler.End()
		m.tests.settle(nil)
		m.folder = ""
	default:
		return false
	}
	return true
}

// complaint reads a warning or an error.
func (m *maven) complaint(level, text, line string) bool {
	severity := kit.SeverityOf(level, result.SeverityError)
	body, _, last := strings.Cut(text, "-> [Help ")
	body = strings.TrimRight(body, " ")
	switch {
	case strings.HasPrefix(text, "Goal ") && strings.HasSuffix(text, skippedOffline):
		m.compiler.End()
		goal := strings.Trim(strings.TrimSuffix(text[len("Goal"):], skippedOffline), " '")
		m.out.Add(kit.Finding{Problem: result.Problem{
			Kind: result.KindNotChecked, Category: result.CategoryBuild, Severity: result.SeverityWarning,
			Rule: goal, Message: "Maven skips the goal " + goal + " offline, since it needs the network",
		}})
	case strings.HasPrefix(text, "Failed to execute goal "):
		m.compiler.End()
		m.tests.settle(nil)
		m.endFailure()
		m.failure = &mavenFailure{}
		m.failure.words.Add(body)
		if goal := mavenGoal().FindStringSubmatch(body); goal != nil && strings.HasSuffix(body, spotlessHeading) {
			m.violations = &spotless{out: m.out, module: cmp.Or(m.folders[goal[2]], goal[2])}
		}
	case m.failure == nil && (m.model.line(severity, body) || m.checkstyle.violation(line)),
		level == "ERROR" && spotBugsFinding(m.out, body, m.module):
		m.compiler.End()
	case m.compiler.head(body) || m.compiler.relayed(body, severity):
		if m.failure != nil && m.compiler.pending.Severity == result.SeverityError {
			m.failure.explained = true
		}
	case !last && m.compiler.continues(text):
	case strings.HasPrefix(text, "To see the full stack trace"):
		last = true
	case m.failure != nil:
		m.failure.words.Add(body)
	case last && body != "": // Maven stopped before any goal
		m.failure = &mavenFailure{}
		m.failure.words.Add(body)
	default:
		return false
	}
	if last {
		m.compiler.End()
		m.endFailure()
	}
	return true
}

func (m *maven) endFailure() {
	if m.failure != nil {
		m.failure.report(m.out)
		m.failure = nil
	}
}

func (m *maven) End() {
	if m.violations != nil {
		m.violations.end()
	}
	m.compiler.End()
	m.tests.end()
	m.endFailure()
}
