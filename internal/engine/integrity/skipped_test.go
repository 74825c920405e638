package integrity

import (
	"strings"
	"testing"
)

func TestWhichSkipsHaveACondition(t *testing.T) {
	for code, want := range map[string]bool{
		`@pytest.mark.skip(reason="if only")`:                          false,
		`@pytest.mark.xfail(reason="later")`:                           false,
		`@pytest.mark.xfail(sys.platform == "win32")`:                  true,
		`@pytest.mark.skipif(sys.platform == "win32")`:                 true,
		"func TestA(t *testing.T) {\n\tt.Skip(\"later\")":              false,
		"func TestA(t *testing.T) {\n\tif windows {\n\t\tt.Skip()":     true,
		"func TestA(t *testing.T) {\n\tif a {\n\t}\n\n\tt.Skip()":      false,
		`test('a', { skip: true }, () => {`:                            false,
		`test('a', { skip: process.platform === 'win32' }, () => {`:    true,
		"class A {\n    @Disabled":                                     false,
		"class A {\n    @DisabledOnOs(WINDOWS)":                        true,
		`@pytest.mark.skipif(True, reason="on windows")`:               false,
		`@pytest.mark.skipif(condition=1 == 1, reason=why)`:            false,
		`@pytest.mark.skipif("True")`:                                  false,
		`@pytest.mark.skipif("os.name == 'nt'")`:                       true,
		`@pytest.mark.skipif(WINDOWS or True, reason="")`:              false,
		"@pytest.mark.skipif( # here\n    not False,\n    reason=why)": false,
		"@pytest.mark.skipif( # here\n    (a or b) and c,\n)":          true,
		"LATER = True\n@pytest.mark.skipif(LATER)":                     false,
		"HAS = True\nexcept:\n    HAS = False\n@skipUnless(HAS)":       true,
		`@unittest.skipUnless(False, "later")`:                         false,
		"def test_a():\n    if True:\n        pytest.skip()":           false,
		"def test_a():\n    if (a or b) and c:\n        pytest.skip()": true,
		"\tif true {\n\t\tt.Skip()":                                    false,
		"\tif _, err := look(); err != nil {\n\t\tt.Skip()":            true,
		`if (true) t.skip()`:                                           false,
		`if (!database) t.skip()`:                                      true,
		`test('a', { skip: 'later' }, () => {`:                         false,
		`it.skipIf(1)('a', () => {`:                                    false,
		`assumeTrue(false);`:                                           false,
		`assumeTrue(isLinux());`:                                       true,
		`#[cfg_attr(all(), ignore)]`:                                   false,
		`#[cfg_attr(windows, ignore)]`:                                 true,
	} {
		// The skip is on the last line, unless one is marked.
		above, _, _ := strings.Cut(code, " # here")
		lines := strings.Split(strings.ReplaceAll(code, " # here", ""), "\n")
		if got := isConditional(lines, strings.Count(above, "\n")+1); got != want {
			t.Errorf("%q: got %v, want %v", code, got, want)
		}
	}
}
