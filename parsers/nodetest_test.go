package parsers

import (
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
