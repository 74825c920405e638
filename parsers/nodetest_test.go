package parsers

import (
	"maps"
	"slices"
	"testing"
	"testing/fstest"
)

func TestNodeTestsWithoutAResult(t *testing.T) {
	const (
		log   = "✔ opens (1.5ms)\nℹ tests 1\nℹ pass 1\nℹ duration_ms 3\n"
		opens = "import test from 'node:test';\nimport './main.js';\ntest('opens', () => {});\n"
		lost  = "test('closes', () => {});\n"
		exits = "process.exit(0);"
	)
	for name, c := range map[string]struct {
		test, main, banner, flag string
		fails                    bool
	}{
		"an exit in the code under test": {test: opens + lost, main: exits, fails: true},
		"an exit in a package":           {test: opens + lost, main: "import 'quit';", fails: true},
		"a fake clock holds it back":     {test: "import '@sinonjs/fake-timers';\n" + opens + lost},
		"nothing is lost":                {test: opens, main: exits},
		"nothing can exit":               {test: opens + lost},
		"a file that did not run":        {test: "import test from 'node:test';\n" + lost + exits},
		"in a comment":                   {test: opens + "/*\n" + lost + "*/", main: exits},
		"in a template":                  {test: opens + "const sample = `\n" + lost + "`;", main: exits},
		"under a condition":              {test: opens + "if (slow) {\n  " + lost + "}", main: exits},
		"filtered by a flag":             {test: opens + lost, main: exits, flag: "--test-name-pattern=opens"},
		"filtered by a script":           {test: opens + lost, main: exits, banner: "> node --test --test-only\n"},
	} {
		opts := project("a.test.js", "main.js")
		opts.FS = fstest.MapFS{"a.test.js": {Data: []byte(c.test)}, "main.js": {Data: []byte(c.main)}}
		opts.Command = []string{"node", "--test", c.flag}
		if found := mustParse(t, auto, c.banner+log, opts); (len(found.Problems) == 1) != c.fails {
			t.Errorf("%s: got %+v", name, found.Problems)
		}
	}
}

// projectOf returns the options for a project whose files have these texts.
func projectOf(texts map[string]string) Options {
	opts, files := project(slices.Sorted(maps.Keys(texts))...), fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	opts.FS = files
	return opts
}

func TestNodeReportersThatShowLittle(t *testing.T) {
	const (
		dot   = "> node --test --test-reporter=dot"
		opens = `<testcase name="opens" classname="test"/>`
		cart  = `<testsuite name="cart"><testcase name="adds" classname="test"/></testsuite>`
	)
	files := map[string]string{
		"a.test.js": "import 'node:test';\nimport 'quit';\ntest('opens', () => {});\n" +
			"describe('cart', () => {\n  it('adds', () => {});\n  if (slow) {\n    it('waits', () => {});\n  }\n});\n" +
			"describe('later', { skip: true }, () => {\n  it('is off', () => {});\n});\n",
		"test/b.js": "import 'node:test';\ntest('b', () => {});\n",
	}
	for log, fails := range map[string]bool{
		dot + "\n.....\n":                        false,
		dot + "\n....\n":                         true,
		dot + " a.test.js\n....\n":               false,
		dot + " *.test.js\n...\n":                true,
		dot + " test/\n.\n":                      false,
		dot + " --test-shard=1/2\n.\n":           false,
		dot + " --test-only\n.\n":                false,
		"> pytest -q\n..\n":                      false,
		"<testsuites>" + opens + "</testsuites>": true,
		"<testsuites>" + opens + cart + `<testsuite name="later"/></testsuites>`: false,
	} {
		if found := mustParse(t, auto, log, projectOf(files)); (len(found.Problems) == 1) != fails {
			t.Errorf("%q: got %+v", log, found.Problems)
		}
	}
}
