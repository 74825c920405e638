package integrity

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A language is how tests, and the ways around checks, are spelt in some files.
type language struct {
	// tokens matches strings and comments, so that neither is taken for the other.
	tokens *regexp.Regexp
	// test matches the declaration of a test. Its last group that matches is the name.
	// A match that starts with @ and has no group only looks like one, as a fixture may.
	test *regexp.Regexp
	// skip keeps a test from running, or all the others.
	skip        *regexp.Regexp
	assertion   *regexp.Regexp
	suppression *regexp.Regexp
}

const (
	doubleQuoted  = `"(?:[^"\\\n]|\\.)*"`
	singleQuoted  = `'(?:[^'\\\n]|\\.)*'`
	character     = `'(?:[^'\\\n]|\\.)'`
	tripleQuoted  = `"""(?s:.*?)"""`
	backQuoted    = "`[^`]*`"
	slashComments = `//.*|/\*(?s:.*?)\*/`
)

// anyOf compiles alternatives, in which ^ and $ stand for the ends of a line.
func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)` + strings.Join(patterns, "|"))
}

var jvm = sync.OnceValue(func() *language {
	return &language{
		tokens: anyOf(tripleQuoted, doubleQuoted, character, slashComments),
		test: anyOf(`@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b(?s:.*?)` +
			`\b(?:void|fun|Stream<\w+>)\s+(?:(\w+)|` + "`([^`]+)`" + `)\s*\(`),
		skip: anyOf(`@(?:[\w.]+\.)?(?:Disabled\w*|Enabled(?:On|If|For|In)\w*|Ignore)\b`,
			`\bassume(?:True|False|That|NotNull)\s*\(`, `\bAssumptions\.abort\b`,
			`@Test\s*\([^)]*\benabled\s*=\s*false`, `\bnew\s+(?:TestAborted|Skip|AssumptionViolated)Exception\b`),
		assertion: anyOf(`\bassert(?:[A-Z]\w*)?\b\s*[(<{]`, `\b(?:verify\w*|fail|andExpect)\s*\(`,
			`\bshould(?:Be|NotBe|Throw|Contain|Have)\w*`),
		suppression: anyOf(`@(?:file:)?(?:[\w.]+\.)?Suppress(?:Warnings|FBWarnings|Lint)?\s*\([^)]*\)`,
			`(?://|/\*).*?\b(?:NOPMD|NOSONAR|CHECKSTYLE[:.]\s*OFF|SUPPRESS CHECKSTYLE|spotless:off|ktlint-disable)\b`),
	}
})

var golang = sync.OnceValue(func() *language {
	return &language{
		tokens: anyOf(doubleQuoted, backQuoted, character, slashComments),
		test:   anyOf(`^func\s+(?:\([^)]*\)\s*)?((?:Test|Fuzz)\w*)\s*\(\s*(?:\)|\w*\s*\*\w+\.[TF]\b)`),
		skip:   anyOf(`\b(?:t|tb|f|T\(\))\.Skip(?:f|Now)?\(`),
		assertion: anyOf(`\b(?:t|tb)\.(?:Error|Fatal|Fail)(?:f|Now)?\(`, `\b(?:assert|require|qt)\.[A-Z]\w*\(`,
			`\bExpect\(`),
		suppression: anyOf(`//\s*nolint\b(?::\s*[\w,-]+)?`, `//\s*lint:(?:file-)?ignore\s+\S+`, `//\s*#nosec\b`,
			`//\s*revive:disable\S*`),
	}
})

var javascript = sync.OnceValue(func() *language {
	return &language{
		tokens: anyOf(doubleQuoted, singleQuoted, backQuoted, slashComments),
		test: anyOf(`(?:^|[^.\w])[xf]?(?:it|test)(?:\.(?:only|skip|todo|concurrent|failing|fails))*\(\s*` +
			`(?:"([^"\n]+)"|'([^'\n]+)'|` + "`([^`$\n]+)`)"),
		skip: anyOf(
			`\b(?:it|test|describe|suite|context)(?:\.\w+)*\.(?:skip|only|todo|skipIf|runIf|failing|fails|fixme)\b`,
			`\b(?:xit|xtest|xdescribe|fit|fdescribe)\(\s*["']`, `\b(?:t|this|ctx)\.(?:skip|todo)\(`,
			`["']\s*,\s*\{\s*(?:skip|only|todo)\s*:`),
		assertion: anyOf(`\bexpect(?:\.soft)?\(`, `\bassert(?:\.\w+)*\(`, `\.should\b`),
		suppression: anyOf(`(?://|/\*)\s*(?:es|ox)lint-disable[\w-]*(?:[ \t]+\w[\w@/, -]*|[ \t]+@[\w@/, -]*)?`,
			`(?://|/\*)\s*@ts-(?:ignore|nocheck|expect-error)\b`,
			`(?://|/\*)\s*(?:biome-ignore|prettier-ignore|tslint:disable|(?:istanbul|c8|v8) ignore)\b`),
	}
})

var python = sync.OnceValue(func() *language {
	return &language{
		tokens: anyOf(tripleQuoted, `'''(?s:.*?)'''`, doubleQuoted, singleQuoted, `#.*`),
		test:   anyOf(`^[ \t]*(?:async\s+)?def\s+(test\w*)\s*\(`, `@[\w.]*fixture\b(?s:.*?)\bdef\s`),
		skip: anyOf(`\bmark\.(?:skip|skipif|xfail)\b`, `\bpytest\.(?:skip|xfail|importorskip)\(`,
			`@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b`,
			`\.skipTest\(`, `\braise\s+(?:\w+\.)*SkipTest\b`, `\b__test__\s*=\s*False`, `\bcollect_ignore(?:_glob)?\b`),
		assertion: anyOf(`(?:^|[:;])[ \t]*(assert)\b`, `\.assert\w+\(`, `\bpytest\.(?:raises|warns|fail)\(`,
			`\bself\.fail\(`),
		suppression: anyOf(`#\s*(?:ruff:\s*|flake8:\s*)?(?i:noqa)\b(?::\s*[A-Z]+\d+(?:,\s*[A-Z]+\d+)*)?`,
			`#\s*(?:type|pyright|ty):\s*ignore\b(?:\[[^]\n]*\])?`,
			`#\s*(?:mypy:\s*(?:ignore-errors|disable-error-code)|pylint:\s*(?:disable|skip-file))\b`,
			`#\s*(?:nosec|pragma:\s*no cover|fmt:\s*(?:off|skip))\b`),
	}
})

var rust = sync.OnceValue(func() *language {
	return &language{
		tokens:      anyOf(`"(?:[^"\\]|\\(?s:.))*"`, character, slashComments),
		test:        anyOf(`#\[(?:\w+::)*(?:test|rstest)\b(?s:.*?)\bfn\s+(\w+)`),
		skip:        anyOf(`#\[ignore\b`, `#\[cfg_attr\([^]]*,\s*ignore\b`),
		assertion:   anyOf(`\b(?:prop_)?assert\w*!`, `#\[should_panic\b`),
		suppression: anyOf(`#!?\[(?:cfg_attr\([^]]*,\s*)?(?:allow|expect)\([^)]*\)`, `#!?\[rustfmt::skip\b`),
	}
})

var cFamily = sync.OnceValue(func() *language {
	return &language{
		tokens: anyOf(doubleQuoted, character, slashComments),
		test: anyOf(`\b(?:TYPED_)?TEST(?:_[FP])?\s*\(\s*\w+\s*,\s*(?:DISABLED_)?(\w+)`,
			`\b(?:TEST_CASE|SCENARIO)\s*\(\s*"([^"\n]+)"`),
		skip:      anyOf(`\bDISABLED_\w`, `\bGTEST_SKIP\b`, `\bSKIP\s*\(`, `\bdoctest::skip\b`),
		assertion: anyOf(`\b(?:(?:TEST_)?(?:EXPECT|ASSERT)_\w+|(?:REQUIRE|CHECK)(?:_\w+)?|assert)\s*\(`),
		suppression: anyOf(
			`(?://|/\*).*?\b(?:NOLINT(?:NEXTLINE|BEGIN)?|cppcheck-suppress|clang-format off)\b(?:\([^)\n]*\))?`,
			`#\s*pragma\s+(?:GCC|clang)\s+diagnostic\s+ignored\s+"[^"\n]*"`,
			`#\s*pragma\s+warning\s*\(\s*(?:disable|suppress)[^)\n]*\)`),
	}
})

// languageOf returns nil for a file of no known language, and for other people's code.
func languageOf(name string) *language {
	if inFolder(name, "vendor", "node_modules", "third_party") {
		return nil
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".java", ".kt":
		return jvm()
	case ".go":
		return golang()
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
		return javascript()
	case ".py", ".pyi":
		return python()
	case ".rs":
		return rust()
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx":
		return cFamily()
	}
	return nil
}

func inFolder(name string, folders ...string) bool {
	isOne := func(folder string) bool { return slices.Contains(folders, folder) }
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), isOne)
}

var testFileName = sync.OnceValue(func() *regexp.Regexp {
	return anyOf(`^test[_-].*\.\w+$`, `[._-](?:test|spec|unittest)s?\.\w+$`,
		`(?:^Test[A-Z]\w*|Tests?|TestCase|[a-z]IT)\.(?:java|kt)$`, `^tests?\.py$`)
})

// namedAsTest reports whether a test runner would pick a file by its name.
func namedAsTest(name string) bool {
	return testFileName().MatchString(path.Base(name))
}

// amongTests reports whether a file holds tests or serves them, going by its path.
func amongTests(name string) bool {
	return namedAsTest(name) || inFolder(name, "test", "tests", "__tests__", "spec")
}

// vacuous matches, at the start of a text, an assertion that cannot fail.
var vacuous = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:\s*[\w.!]+[ (]\s*(?:t, )?true\s*(?:[),\r\n]|or\b|$)|\s*assert .*\bor True\b)`)
})
