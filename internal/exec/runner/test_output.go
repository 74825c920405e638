package runner

import (
	"slices"
	"strings"
	"unicode"

	"example.com/verify/result"
)

// maxTestOutput bounds what is kept of one test's output. The cause of a failure mostly comes last.
const maxTestOutput = 32 << 10

// outputOfTests returns what the log holds of each failed test: the lines from each mention of its
// function up to that of another test's. A problem's detail may be cut, and lacks what the test's programs printed.
func (v *verdict) outputOfTests(failures []result.Problem) func(result.Problem) string {
	printed := map[string][]byte{}
	isTest := map[string]bool{}
	for _, p := range failures {
		if function := testFunction(p.TestName); function != "" {
			printed[function], isTest[function] = nil, true
		}
	}
	if len(printed) == 0 {
		return func(result.Problem) string { return "" }
	}
	for _, test := range v.found.Tests {
		isTest[testFunction(test.Name)] = true
	}
	for _, log := range []*stream{v.output.stdout, v.output.stderr} {
		current := ""
		for line := range strings.Lines(log.text()) {
			words := append(strings.FieldsFunc(line, endsSubtest), strings.FieldsFunc(line, endsName)...)
			if i := slices.IndexFunc(words, func(word string) bool { return isTest[word] }); i >= 0 {
				current = words[i]
			}
			if text, hasFailed := printed[current]; hasFailed {
				text = append(text, line...)
				printed[current] = text[max(0, len(text)-maxTestOutput):]
			}
		}
	}
	return func(p result.Problem) string {
		text := string(printed[testFunction(p.TestName)])
		if len(text) == maxTestOutput { // It may start with half a secret.
			_, text, _ = strings.Cut(text, "\n")
		}
		return text
	}
}

// testFunction returns the function in a test's name, as test_sum for "cart::test_sum[2]", or a subtest whole.
// It returns "" if the name is a phrase, or a word that any line may have.
func testFunction(name string) string {
	name, _, _ = strings.Cut(name, "[")
	name = name[strings.LastIndex(name, ":")+1:]
	isDistinct := strings.Contains(name, "_") ||
		strings.HasPrefix(strings.ToLower(name), "test") && len(name) > len("tests")
	function, _, _ := strings.Cut(name, "/")
	if !isDistinct || strings.ContainsFunc(function, endsName) || strings.ContainsFunc(name, endsSubtest) {
		return ""
	}
	return name
}

func endsName(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func endsSubtest(r rune) bool { return r == '"' || unicode.IsSpace(r) }
