package cargo_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestStages(t *testing.T) {
	stacktest.WantStages(t, map[string]stacktest.Case{
		"a Cargo workspace": {Files: stacktest.Files{
			"Cargo.toml":      "[workspace]\nexclude = ['old']\n[workspace.lints.clippy]\n",
			"a/Cargo.toml":    "",
			"old/Cargo.toml":  "",
			"fuzz/Cargo.toml": "[workspace]",
		}, Want: "cargo-fetch cargo-fetch:old cargo-lint cargo-test cargo-test:old"},
		"rustfmt": {
			Files: stacktest.Files{"Cargo.toml": "", "rustfmt.toml": ""},
			Want:  "cargo-fetch cargo-format cargo-test",
		},
	})
}
