package integrity

import (
	"strings"
	"testing"

	"example.com/verify/dsl"
	"example.com/verify/result"
)

func warnings() dsl.Integrity {
	return dsl.Integrity{SuppressionAdded: result.SeverityWarning, AssertionRemoved: result.SeverityWarning}
}

func TestEachLanguageIsRead(t *testing.T) {
	for file, c := range map[string]struct{ test, assertion, suppression, skip, comment string }{
		"src/test/CartTest.java": {
			"@Test void adds() {", "assertEquals(1, n);", `@SuppressWarnings("all")`, "@Disabled", "//",
		},
		"src/test/CartTest.kt": {"@Test fun `it adds`() {", "n shouldBe 1", `@Suppress("UNUSED")`, "@Ignore", "//"},
		"cart_test.go": {
			"func TestAdds(t *testing.T) {", `t.Errorf("got %d", n)`, "//nolint:errcheck", "t.SkipNow()", "//",
		},
		"cart.test.ts": {`it("adds", () => {`, "expect(n).toBe(1)", "// @ts-ignore", `it.only("other", f)`, "//"},
		"test_cart.py": {"def test_adds():", "    assert n == 1", "x = 1  # noqa: E501", "@pytest.mark.skip", "#"},
		"src/cart.rs":  {"#[test] fn adds() {", "assert_eq!(n, 1);", "#[allow(dead_code)]", "#[ignore]", "//"},
		"cart_test.cc": {"TEST(Cart, Adds) {", "EXPECT_EQ(n, 1);", "int x; // NOLINT", "GTEST_SKIP();", "//"},
	} {
		t.Run(file, func(t *testing.T) {
			check := func(want string, lines ...string) {
				t.Helper()
				for _, end := range []string{"\n", "\r\n"} {
					after := fileTexts{file: strings.Join(lines, end) + end}
					if lines == nil {
						after = nil
					}
					diff := diffOf(fileTexts{file: c.test + end + c.assertion + end}, after)
					if got := strings.ReplaceAll(inBrief(CheckDiff(warnings(), diff, true)), " "+file,
						""); got != want {
						t.Errorf("%q: got %q, want %q", lines, got, want)
					}
				}
			}
			check("", c.comment+" not "+c.skip, c.test, "", "\t"+c.assertion, c.assertion)
			check("ASSERTION_REMOVED:2", c.test, c.comment+c.assertion)
			check("SUPPRESSION_ADDED:2", c.test, c.suppression, c.assertion)
			check("TEST_SKIPPED:1", c.skip, c.test, c.assertion)
			check("ASSERTION_REMOVED; TEST_REMOVED")
		})
	}
}

func TestCheckDiff(t *testing.T) {
	const a, b = "def test_a():\n    assert f(1) == 2  # noqa: E501\n", "def test_b():\n    assert g()\n"
	for name, c := range map[string]struct {
		before, after fileTexts
		renames       map[string]string
		want          string
	}{
		"a file is split": {before: fileTexts{"test_x.py": a + b}, after: fileTexts{"test_a.py": a, "test_b.py": b}},
		"a file is renamed and reformatted": {
			before: fileTexts{"test_x.py": a}, after: fileTexts{
				"test_y.py": "def test_a():\n    assert (\n        f(1) == 2\n    )  #noqa:E501\n",
			},
			renames: map[string]string{"test_x.py": "test_y.py"},
		},
		"a file gets a name that is not run": {
			before: fileTexts{"tests/test_x.py": b}, after: fileTexts{"tests/old_x.py": b},
			renames: map[string]string{"tests/test_x.py": "tests/old_x.py"}, want: "TEST_REMOVED tests/test_x.py",
		},
		"a helper is deleted": {
			before: fileTexts{"tests/helpers.py": "@pytest.fixture\ndef test_client(): pass\n"},
		},
		"a test script is deleted": {before: fileTexts{"test_cli.sh": "true\n"}, want: "TEST_REMOVED test_cli.sh"},
		"the product loses an assert": {
			before: fileTexts{"cart.py": "assert n > 0\n"}, after: fileTexts{"cart.py": "pass\n"},
		},
		"an assertion cannot fail": {
			before: fileTexts{"test_x.py": b}, after: fileTexts{"test_x.py": "def test_b():\n    assert True\n"},
			want: "ASSERTION_REMOVED test_x.py:2",
		},
		"one assertion goes, and a later one changes": {
			before: fileTexts{"test_x.py": "def test_b():\n    assert paid\n    pay()\n    assert total == 1\n"},
			after:  fileTexts{"test_x.py": "def test_b():\n    pay()\n    assert total == 2\n"},
			want:   "ASSERTION_REMOVED test_x.py:2",
		},
		"the first of two alike goes": {
			before: fileTexts{"test_x.py": "def test_b():\n    assert ok\n    pay()\n    ship()\n    assert ok\n"},
			after:  fileTexts{"test_x.py": "def test_b():\n    pay()\n    ship()\n    assert ok\n"},
			want:   "ASSERTION_REMOVED test_x.py:2",
		},
		"a suppression is widened": {
			before: fileTexts{"x.py": "f()  # noqa: E501\n"}, after: fileTexts{"x.py": "f()  # noqa\n"},
			want: "SUPPRESSION_ADDED x.py:1",
		},
		"a second copy of one": {
			before: fileTexts{"x.go": "f() //nolint\n"}, after: fileTexts{"x.go": "f() //nolint\nf() //nolint\n"},
			want: "SUPPRESSION_ADDED x.go:2",
		},
		"other people's code":    {after: fileTexts{"vendor/x/x.go": "f() //nolint\n"}},
		"a nested project's HCL": {after: fileTexts{"sub/verify.hcl": ""}},
		"protected files": {
			before: fileTexts{"lint.xml": "1", ".mvn/a": ""}, after: fileTexts{"lint.xml": "2", "t/ConfTest.py": ""},
			want: "PROTECTED_FILE_CHANGED .mvn/a; PROTECTED_FILE_CHANGED lint.xml; " +
				"PROTECTED_FILE_CHANGED t/ConfTest.py",
		},
	} {
		t.Run(name, func(t *testing.T) {
			policy, diff := warnings(), diffOf(c.before, c.after)
			policy.Protect, diff.Renames = []string{"lint.xml", ".mvn", "**/conftest.py"}, c.renames
			if got := inBrief(CheckDiff(policy, diff, true)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestThePolicySetsSeverities(t *testing.T) {
	diff := diffOf(fileTexts{"test_x.py": "assert f()\n"}, fileTexts{"test_x.py": "pytest.skip()  # noqa\n"})
	problems := CheckDiff(dsl.Integrity{SuppressionAdded: result.SeverityError}, diff, false)
	if len(problems) != 1 || problems[0].Kind != result.KindSuppressionAdded ||
		problems[0].Severity != result.SeverityError {
		t.Errorf("got %+v", problems)
	}
}

func FuzzCheckDiff(f *testing.F) {
	f.Add("@Test void a() { assertTrue(x); } /* ", "def test_a():\n  assert 'x # noqa\r\n")
	f.Add("func TestA(t *testing.T) {\n t.Fatal()", "")
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, file := range []string{"ATest.java", "a_test.go", "a.test.js", "test_a.py", "a.rs", "a_test.c"} {
			for _, p := range CheckDiff(warnings(), diffOf(fileTexts{file: before}, fileTexts{file: after}), true) {
				if before == after || p.Line < 0 || p.Line > strings.Count(after, "\n")+1 {
					t.Errorf("got %+v", p)
				}
			}
		}
	})
}
