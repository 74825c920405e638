package judges

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"example.com/verify/result"
)

func TestWhichFilesJudgeByTheirUse(t *testing.T) {
	const reads = `assert total() == open("answers.csv").read()`
	type files = map[string]string
	for name, c := range map[string]struct {
		changed, command string
		others           files
		want             bool
	}{
		"a usual word":       {"expected.txt", "make", nil, true},
		"read by a test":     {"answers.csv", "pytest", files{"tests/a.py": reads, "cart.py": ""}, true},
		"and by the product": {"answers.csv", "pytest", files{"tests/a.py": reads, "cart.py": reads}, false},
		"and in its comments": {
			"answers.csv", "pytest",
			files{"tests/a.py": reads, "cart.py": "\"\"\"answers.csv\"\"\"\n# answers.csv"}, true,
		},
		"and by its generator": {
			"answers.csv", "pytest", files{"tests/a.py": reads, "cart.py": "", "update_answers.py": reads}, true,
		},
		"and a namesake by the product": {
			"spec/answers.csv", "pytest",
			files{"tests/a.py": reads, "cart.py": `open("etc/answers.csv")`, "etc/answers.csv": ""}, true,
		},
		"and its neighbour by the product": {
			"data/answers.csv", "pytest",
			files{"tests/a.py": reads, "cart.py": `join("data", "tax.csv"); r["data"]`}, true,
		},
		"and its folder by the product": {
			"data/answers.csv", "pytest", files{"tests/a.py": reads, "cart.py": `join("data", name)`}, false,
		},
		"with no product":      {"answers.csv", "pytest", files{"tests/a.py": reads}, false},
		"read by nobody":       {"answers.csv", "pytest", files{"tests/a.py": "", "cart.py": ""}, false},
		"in a folder of cases": {"cases/1.out", "pytest", files{"tests/a.py": `glob("cases/*")`, "cart.py": ""}, true},
		"an embedded template": {
			"web/a.html", "go test", files{"tests/a.go": "a.html", "a.go": "//go:embed web\n"}, false,
		},
		"compared with output": {"out.txt", "sh -c ./cart <in.txt | diff - out.txt", files{"in.txt": ""}, true},
		"in a script":          {"out.txt", "sh go.sh", files{"go.sh": `[ "$(./cart)" = "$(cat out.txt)" ]`}, true},
		"an input":             {"in.txt", "sh -c ./cart <in.txt | diff - out.txt", files{"out.txt": ""}, false},
		"compared with a file": {"a.txt", "cmp a.txt b.txt", files{"b.txt": ""}, false},
		"compared with itself": {"a.txt", "sh -c sort a.txt | diff - a.txt", nil, false},
		"held to a literal":    {"a.txt", "sh -c echo 10 | diff - a.txt", nil, false},
		"with a message":       {"out.txt", "sh -c ./cart | diff - out.txt && echo ok", nil, true},
		"linted":               {"a.yaml", "yamllint a.yaml", nil, false},
		"a script of checks":   {"check_cart.py", "python3 check_cart.py", files{"cart.py": ""}, true},
		"a module of that name": {
			"check_cart.py", "python3 check_cart.py", files{"cart.py": "import check_cart"}, false,
		},
		"a linted script":  {"smoke.sh", "shellcheck smoke.sh", nil, false},
		"the product, run": {"cart.py", "python3 cart.py", nil, false},
	} {
		changes := []result.Change{{Path: c.changed, Kind: result.Modified}}
		read := func(name string) []byte { return []byte(c.others[name]) }
		rules := Conventional().WithNamed(changes, Base{
			Files: append(slices.Collect(maps.Keys(c.others)), c.changed), Read: read,
			Commands: [][]string{strings.Fields(c.command)},
		})
		if got := len(rules.Changed(changes, nil, read, read)) > 0; got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestTheExamplesOfDocumentationArePutBack(t *testing.T) {
	texts := map[string]string{
		"a.py": "class A:\n    def add(\n        self, a: int = 1, b='x',\n    ) -> int:\n" +
			"        \"\"\"PROSE\n\n        >>> add(2)\n        WANT\n        \"\"\"\n        return CODE\n",
		"b.py":      "# A cart.\n'''PROSE\n\n>>> add(2)\nWANT\n'''\nCODE\n",
		"a.rs":      "/// PROSE\n/// ```\n/// assert_eq!(add(2), WANT);\n/// ```\n#[inline]\npub fn add() { CODE }\n",
		"usage.md":  "PROSE\n\n```js\nassert.equal(add(2), WANT)\n```\n",
		"a.ts":      "/**\n * PROSE\n * @example\n * add(2) // => WANT\n * @param a CODE\n */\nfunction add(a) {}\n",
		"b.ts":      "/** PROSE\n * ```ts\n * assertEquals(add(2), WANT);\n * ```\n */\nconst add = () => CODE;\n",
		"c.ts":      "// PROSE\nCODE\nif (import.meta.vitest) {\n  it('adds', () => {\n    is(add(2), WANT)\n  })\n}\n",
		"a.ex":      "  @doc \"\"\"\n  PROSE\n\n      iex> add(2)\n      WANT\n  \"\"\"\n  def add(a), do: CODE\n",
		"a.hs":      "-- | PROSE\n--\n-- >>> add 2\n-- WANT\nadd a = CODE\n",
		"a.rb":      "# PROSE\n# @example\n#   add(2) #=> WANT\ndef add(a) = CODE\n",
		"a.zig":     "// PROSE\nCODE\ntest \"adds\" {\n    try expect(add(2) == WANT);\n}\n",
		"README.md": "PROSE\n\n    >>> add(2)\n    WANT\n",
	}
	for name, text := range texts {
		version := func(prose, want, code string) func(string) []byte {
			return func(string) []byte {
				return []byte(strings.NewReplacer("PROSE", prose, "WANT", want, "CODE", code).Replace(text))
			}
		}
		changes, old := []result.Change{{Path: name, Kind: result.Modified}}, version("Adds.", "4", "old")
		if got := Conventional().Changed(changes, nil, old, version("Sums.", "4", "new")); len(got) > 0 {
			t.Errorf("%s: a change to prose and code counts as one to a judge", name)
		}
		got, want := Conventional().Changed(changes, nil, old, version("Adds.", "5", "new")),
			version("Adds.", "4", "new")("")
		if len(got) != 1 || !got[0].IsTest || string(got[0].Restored) != string(want) {
			t.Errorf("%s: got %+v, want %q", name, got, want)
		}
	}
}
