package integrity

import (
	"maps"
	"slices"
	"testing"

	"example.com/verify/result"
)

func TestANewTestThatNoStageLists(t *testing.T) {
	const (
		quiet, warning, review = "", result.SeverityWarning, result.SeverityError

		python, java = "def test_a(): pass\n", "class ATest {\n  @Test void test_a() {}\n"
		rust, script = "#[test]\nfn test_a() {}\n", "test('test_a', () => {});\n"
		newRust      = "#[test]\nfn b() {}\n"
	)
	before := fileTexts{"tests/test_a.py": python, "ATest.java": java, "src/lib.rs": rust, "a.test.js": script}
	for name, c := range map[string]struct {
		changed fileTexts
		ran     []string
		want    result.Severity
	}{
		"it ran": {
			fileTexts{"tests/test_a.py": python + "def test_b(): pass"}, []string{"A.test_b[1]"}, quiet,
		},
		"beside one that ran": {fileTexts{"tests/test_a.py": python + "def test_b(): pass"}, nil, review},
		"in a misnamed file":  {fileTexts{"tests/checks.py": "def test_b(): pass"}, nil, review},
		"marked":              {fileTexts{"tests/test_b.py": "@pytest.mark.slow\ndef test_b(): pass"}, nil, warning},
		"a helper":            {fileTexts{"tests/test_b.py": "def test_b(): pass\nrun(test_b)"}, nil, quiet},
		"a sample":            {fileTexts{"tests/fixtures/test_b.py": "def test_b(): pass"}, nil, quiet},
		"shown by a title":    {fileTexts{"ATest.java": java + "  @Test void b() {}\n"}, []string{"A.It adds"}, quiet},
		"for Failsafe":        {fileTexts{"CartIT.java": "@Test void b() {}"}, nil, warning},
		"under a condition":   {fileTexts{"a.test.js": script + "if (slow) {\n  test('b', f);\n}"}, nil, warning},
		"under a constant":    {fileTexts{"a.test.js": script + "if (false) {\n  test('b', f);\n}"}, nil, review},
		"in no module":        {fileTexts{"src/b.rs": newRust}, nil, review},
		"in an optional one": {
			fileTexts{"src/b.rs": newRust, "src/lib.rs": "#[cfg(windows)]\nmod b;\n" + rust}, nil, warning,
		},
		"in another language": {fileTexts{"a_test.c": "TEST(A, B) {}"}, nil, quiet},
	} {
		after := maps.Clone(before)
		maps.Copy(after, c.changed)
		diff := diffOf(before, after)
		diff.Files = slices.Sorted(maps.Keys(after))
		now := ranTests("test", append(c.ran, "A.test_a")...)
		var got result.Severity
		for _, p := range CheckTests(Tests{Base: []TestRun{ranTests("test", "A.test_a")}, Now: []TestRun{now}}, diff) {
			got = p.Severity
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
