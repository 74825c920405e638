package dsl

import (
	"regexp"
	"slices"

	"example.com/verify/result"
)

// A Parser reads the output of a tool that has no built-in one.
type Parser struct {
	Name string
	// Patterns each match one line, with named groups among path, line, column,
	// severity, rule, test and message.
	Patterns []*regexp.Regexp
	Category result.Category
	// Severity applies where a pattern does not capture one.
	Severity result.Severity
}

var parserSchema = schema{attributes: []string{"patterns", "category", "severity"}}

func (m *module) decodeParsers() []Parser {
	var parsers []Parser
	for _, block := range m.named("parser") {
		name := block.Labels[0]
		m.checkName(block)
		if slices.Contains(m.opts.Parsers, name) {
			m.report(block.LabelRanges[0], "Duplicate parser", "A built-in parser is named %q. Choose another name.", name)
		}
		if m.folder != "" && slices.Contains(m.parsers[len(m.opts.Parsers):], name) {
			m.report(block.LabelRanges[0], "Duplicate parser", "Another parser is named %q. Choose another name.", name)
		}
		m.parsers = append(m.parsers, name)
		parsers = append(parsers, decodeParserBlock(name, m.openBlock(block, parserSchema)))
	}
	return parsers
}

func decodeParserBlock(name string, b body) Parser {
	p := Parser{Name: name, Category: result.CategoryLint, Severity: result.SeverityError}
	if !set(b, "patterns", &p.Patterns, listOf(value.linePattern)) || p.Patterns != nil && len(p.Patterns) == 0 {
		b.missing("patterns", `["^(?P<path>[^:]+):(?P<line>\\d+): (?P<message>.+)"]`)
	}
	set(b, "category", &p.Category, oneOf(
		result.CategoryCompile, result.CategoryTest, result.CategoryLint, result.CategoryFormat, result.CategoryBuild))
	set(b, "severity", &p.Severity, oneOf(result.SeverityError, result.SeverityWarning, result.SeverityNote))
	return p
}

func (v value) linePattern() (*regexp.Regexp, bool) {
	re, ok := v.pattern()
	if !ok {
		return nil, false
	}
	groups := []string{"path", "line", "column", "severity", "rule", "test", "message"}
	for _, name := range re.SubexpNames() {
		if name != "" && !slices.Contains(groups, name) {
			return nil, v.invalid("Unknown group", "A pattern cannot capture %q.%s", name, v.suggest(name, groups))
		}
	}
	if re.MatchString("") {
		return nil, v.invalid("Invalid pattern", "It matches an empty line. Make it match only the lines that report a problem.")
	}
	return re, true
}

func (v value) parserName() (string, bool) {
	name, ok := v.text()
	if ok && !slices.Contains(v.parsers, name) {
		v.undeclared(v.at(), "parser", name, v.parsers)
		return "", false
	}
	return name, ok
}
