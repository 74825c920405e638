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

func defaultParser() Parser {
	return Parser{Category: result.CategoryLint, Severity: result.SeverityError}
}

func parserFields() fields[Parser] {
	patterns := listType("patterns", patternType(value.linePattern))
	categories := choiceType(
		result.CategoryCompile, result.CategoryTest, result.CategoryLint, result.CategoryFormat, result.CategoryBuild)
	severities := choiceType(result.SeverityError, result.SeverityWarning, result.SeverityNote)
	return fields[Parser]{
		bind("patterns", patterns, func(p *Parser) *[]*regexp.Regexp { return &p.Patterns },
			"each line that matches one is a problem. The named groups are "+
				"`path`, `line`, `column`, `severity`, `rule`, `test` and `message`").required(),
		bind("category", categories, func(p *Parser) *result.Category { return &p.Category },
			"the category of its problems"),
		bind("severity", severities, func(p *Parser) *result.Severity { return &p.Severity },
			"the severity of a problem whose pattern captures none"),
	}
}

func parserBlock() *Block {
	return &Block{
		Type: "parser", Named: true, Meaning: "how to read a tool that has no built-in parser",
		Attributes: parserFields().describe(defaultParser()),
	}
}

func (m *module) decodeParsers() []Parser {
	var parsers []Parser
	for _, block := range m.named("parser") {
		name, at := block.Labels[0], block.LabelRanges[0]
		m.checkName(block)
		if slices.Contains(m.opts.Parsers, name) {
			m.report(at, "Duplicate parser", "A built-in parser is named %q. Choose another name.", name)
		}
		if m.folder != "" && slices.Contains(m.parsers[len(m.opts.Parsers):], name) {
			m.report(at, "Duplicate parser", "Another parser is named %q. Choose another name.", name)
		}
		m.parsers = append(m.parsers, name)
		parsers = append(parsers, decodeParserBlock(name, m.openBlock(block)))
	}
	return parsers
}

func decodeParserBlock(name string, b body) Parser {
	p := defaultParser()
	p.Name = name
	parserFields().decode(b, &p)
	if v, ok := b.get("patterns"); !ok || isList(v.Value) && v.LengthInt() == 0 {
		b.missing("patterns", `["^(?P<path>[^:]+):(?P<line>\\d+): (?P<message>.+)"]`)
	}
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
		return nil, v.invalid("Invalid pattern",
			"It matches an empty line. Make it match only the lines that report a problem.")
	}
	return re, true
}

func parserNameType() valueType[string] {
	t := stringType("name", "maven", value.parserName)
	t.RefersTo = "parser"
	return t
}

func (v value) parserName() (string, bool) {
	name, ok := v.text()
	if ok && !slices.Contains(v.parsers, name) {
		v.undeclared(v.at(), "parser", name, v.parsers)
		return "", false
	}
	return name, ok
}
