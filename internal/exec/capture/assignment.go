package capture

import (
	"bytes"
	"slices"
	"strings"
)

// glance is how much of a value, or of the line before a name, a rule reads to make up its mind.
const glance = 200

const maxName = 80

// assignmentRules find a value by its name. The name must end in one of these
// words, so tokens, token_count and PASSWORD_FILE do not count.
func assignmentRules() []rule {
	var rules []rule
	for _, word := range []string{
		"password", "passwd", "passphrase", "pass", "pwd", "secret", "token",
		"credential", "credentials", "auth", "key", "key_base",
	} {
		rules = append(rules, rule{literal: word, match: func(text []byte, at int) span {
			a, ok := parseAssignment(text, at, at+len(word))
			if !ok || !a.isCredential() {
				return span{}
			}
			return span{a.valueAt, a.syntax.end(text, a.valueAt), credentialMarker}
		}})
	}
	return rules
}

// An assignment is a secret-looking name with a value: in a setting, but as
// likely in source code, a test's name or an assertion.
type assignment struct {
	text []byte
	// value is at most a glance of it, with the escapes of markup undone.
	name, value               []byte
	nameAt, valueAt, valueEnd int
	// tight is set for name=value, as against `name = value` and `"name": value`.
	tight  bool
	syntax valueSyntax
}

// parseAssignment reads around the last word of a name, which is text[word:end].
func parseAssignment(text []byte, word, end int) (assignment, bool) {
	near := upTo(text, end, glance)
	sign := skip(near, end+len(quoteAt(text, end)), isSpace)
	if !oneOf(byteAt(text, sign), "=:") || oneOf(byteAt(text, sign+1), "=:~") {
		return assignment{}, false
	}
	start := word
	for start > word-maxName && isDotted(byteAt(text, start-1)) {
		start--
	}
	if byteAt(text, start-1) == '\\' && start < word && oneOf(text[start], "nrt") {
		start++
	}
	if !isSecretName(text[start:word], text[word:end]) {
		return assignment{}, false
	}
	a := assignment{text: text, name: text[start:end], nameAt: start}
	a.valueAt = skip(near, sign+1, isSpace)
	a.tight = text[sign] == '=' && a.valueAt == end+1
	if text[sign] == '=' && sign == end && !a.tight {
		return assignment{}, false // An empty value, and then something else.
	}
	if text[sign] == ':' && a.valueAt == end+1 {
		return assignment{}, false // A place in a file, Maven's coordinates, or the user of a URL.
	}
	follows := oneOf(byteAt(text, start-1), "?&;") && len(lineBefore(text, start)) > 0
	a.syntax = valueSyntax{quote: quoteAt(text, a.valueAt), listed: follows || !a.isVariable()}
	a.valueAt += len(a.syntax.quote)
	a.valueEnd = a.syntax.end(upTo(text, a.valueAt, glance), a.valueAt)
	a.value = unescape(text[a.valueAt:a.valueEnd])
	return a, true
}

// isSecretName judges a name by its last word and what comes before that.
func isSecretName(before, word []byte) bool {
	qualifier := strings.ToLower(strings.TrimRight(string(before), "_-."))
	endsIn := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.HasSuffix(qualifier, w) })
	}
	switch strings.ToLower(string(word)) {
	case "key", "key_base":
		return endsIn("api", "secret", "access", "private", "signing", "encryption", "master", "license",
			"account", "auth", "app", "deploy", "service", "client", "session", "ssh", "gpg", "stripe", "openai")
	case "pass", "pwd", "auth": // Not bypass, OLDPWD, or a count of tests.
		isOfPassword := isUpper(word[0]) || qualifier == "" || endsIn("db")
		return bytes.HasSuffix(before, []byte("_")) && isOfPassword || string(word) == "Pwd"
	case "token": // Not those of a lexer or a pager.
		return !endsIn("next", "page", "max", "last", "eos", "bos", "pad", "unk", "unexpected", "continuation",
			"cancellation")
	}
	return true
}

// isVariable reports whether the name is written as those of the environment are.
func (a assignment) isVariable() bool { return !has(a.name, isLower) }

// isCredential weighs the value against its setting: the more that looks like
// configuration, the less the value has to look like a secret.
func (a assignment) isCredential() bool {
	switch {
	case len(a.value) < minSecret, isPlaceholder(a.value), isPath(a.value), a.isCode():
		return false
	case a.tight && a.isVariable():
		return looksRandom(a.value) || !isCount(a.value) && !inAssertion(a.text, a.nameAt)
	case inAssertion(a.text, a.nameAt), a.inTestName():
		return false
	case looksRandom(a.value):
		return true
	case a.tight && a.isSetting():
		return !isCount(a.value) && (len(a.value) >= 6 || a.name[0] == '-')
	}
	// What is left is a field, or a literal in source code.
	return (a.syntax.quote != "" || a.tight || a.fillsLine()) && looksChosen(a.value)
}

// isCode reports whether the value is an expression: a call, an index, a field or the name again.
func (a assignment) isCode() bool {
	if a.syntax.quote != "" {
		return oneOf(a.value[0], " ,:}]>)+") || hasPrefix(a.value, "/>") // That quote closed a string.
	}
	word := skip(a.value, 0, func(b byte) bool { return isAlnum(b) || b == '_' || b == '.' })
	if word < len(a.value) && oneOf(a.value[word], "([{") && !has(a.value[:word], isDigit) {
		return true
	}
	if a.tight && a.isVariable() {
		return false
	}
	return a.isName(a.value) || word == len(a.value) && bytes.Contains(a.value, []byte(".")) && !has(a.value, isDigit)
}

func (a assignment) isName(value []byte) bool {
	return bytes.HasSuffix(bytes.ToLower(value), bytes.ToLower(a.name)) && !has(value, isDigit) && a.name[0] != '-' &&
		(len(value) == len(a.name) || value[len(value)-len(a.name)-1] == '_')
}

// isSetting tells a flag, a property or part of a query from an argument or a field within brackets.
func (a assignment) isSetting() bool {
	before := byteAt(a.text, a.nameAt-1)
	if oneOf(before, "<([{,") || before == ' ' && byteAt(a.text, a.nameAt-2) == ',' {
		return false
	}
	end := a.valueEnd + len(a.syntax.quote)
	return a.name[0] == '-' || !oneOf(byteAt(a.text, end), ",)")
}

// fillsLine finds a line of YAML or INI, as against one that assigns a variable in camel case.
func (a assignment) fillsLine() bool {
	camel := isLower(a.value[0]) && all(a.value, isAlnum) && has(a.value, isUpper)
	return !camel && !oneOf(byteAt(a.text, a.valueEnd), ",;") && all(lineBefore(a.text, a.nameAt), isSpace)
}

// inTestName finds the cases of pytest, test_x[token=abc], and of Go, TestX/token=abc.
func (a assignment) inTestName() bool {
	before := lineBefore(a.text, a.nameAt)
	word := before[bytes.LastIndexAny(before, " \t\"")+1:]
	return bytes.Contains(word, []byte("test")) && bytes.Contains(word, []byte("[")) ||
		hasPrefix(word, "Test") && bytes.Contains(word, []byte("/"))
}

// inAssertion reports whether the line, up to at, reads as a test's account of a mismatch.
func inAssertion(text []byte, at int) bool {
	before := bytes.ToLower(lineBefore(text, at))
	for _, word := range []string{
		"assert", "expected", "expecting", "expect(", "received:", "actual:", "but was", "want ", "want:", "got:",
		" got ", "left:", "right:",
	} {
		if i := bytes.Index(before, []byte(word)); i >= 0 && !bytes.HasSuffix(before[:i], []byte("un")) {
			return true
		}
	}
	return false
}

// lineBefore returns what precedes at in its line, which may be one within a string of JSON or XML.
func lineBefore(text []byte, at int) []byte {
	before := text[max(0, at-glance):at]
	for _, newline := range []string{"\n", `\n`, "&#10;", "&#xA;"} {
		if i := bytes.LastIndex(before, []byte(newline)); i >= 0 {
			before = before[i+len(newline):]
		}
	}
	return before
}
