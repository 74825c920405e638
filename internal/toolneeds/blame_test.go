package toolneeds

import "testing"

func TestTooOldQuotesTheLineWithTheVersion(t *testing.T) {
	const version, crash = "This pnpm requires Node.js v22.13", "code: 'ERR_UNKNOWN_BUILTIN_MODULE'"
	tools := []Tool{{TooOld: []string{"requires node.js", "err_unknown_builtin_module"}}}
	for output, want := range map[string]string{version + "\n" + crash: version, crash: crash, "exit 1": ""} {
		if got := TooOld(tools, output); got != want {
			t.Errorf("TooOld(%q) = %q, want %q", output, got, want)
		}
	}
}
