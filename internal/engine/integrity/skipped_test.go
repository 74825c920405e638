package integrity

import (
	"strings"
	"testing"
)

func TestWhichSkipsHaveACondition(t *testing.T) {
	for code, want := range map[string]bool{
		`@pytest.mark.skip(reason="if only")`:                       false,
		`@pytest.mark.xfail(reason="later")`:                        false,
		`@pytest.mark.xfail(sys.platform == "win32")`:               true,
		`@pytest.mark.skipif(sys.platform == "win32")`:              true,
		"func TestA(t *testing.T) {\n\tt.Skip(\"later\")":           false,
		"func TestA(t *testing.T) {\n\tif windows {\n\t\tt.Skip()":  true,
		"func TestA(t *testing.T) {\n\tif a {\n\t}\n\n\tt.Skip()":   false,
		`test('a', { skip: true }, () => {`:                         false,
		`test('a', { skip: process.platform === 'win32' }, () => {`: true,
		"class A {\n    @Disabled":                                  false,
		"class A {\n    @DisabledOnOs(WINDOWS)":                     true,
	} {
		if got := isConditional(strings.Split(code, "\n")); got != want {
			t.Errorf("%q: got %v, want %v", code, got, want)
		}
	}
}
