package cargo

import (
	"testing"

	"example.com/verify/internal/toolneeds"
)

func TestOnlyALinkerThatIsMissingBlamesTheMachine(t *testing.T) {
	for message, want := range map[string]bool{
		"linker `clang` not found":                 true,
		"error: linker `cc` not found":             true,
		"linking with `cc` failed: exit status: 1": false,
	} {
		if got := toolneeds.Absent([]toolneeds.Tool{sandboxNeeds()}, message) != ""; got != want {
			t.Errorf("%q blames the machine: %t, want %t", message, got, want)
		}
	}
}
