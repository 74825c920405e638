package cargo_test

import (
	"testing"

	"example.com/verify/verifiers/stacktest"
)

type stages = map[string]string

func TestClaims(t *testing.T) {
	crate := stacktest.Files{"Cargo.toml": "", "Cargo.lock": ""}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"flags": {
			Files: crate.WithCI("cargo +stable test --verbose --locked -F a -- --nocapture\n" +
				"cargo clippy --all-targets -- -D warnings\ncargo fmt --all -- --check\ncargo doc --no-deps"),
			Stages: stages{
				"cargo-fetch":  "--locked",
				"cargo-test":   "--no-fail-fast --locked -F a -- --nocapture",
				"cargo-lint":   "--all-targets -- -D warnings",
				"cargo-format": "cargo fmt --all",
				"cargo-doc":    "--no-deps",
			},
		},
		"another runner, and a formatter that CI does not run": {
			Files: crate.With("rustfmt.toml", "").WithCI("cargo nextest run --profile ci --all-features"),
			Stages: stages{
				"cargo-fetch":   "cargo fetch",
				"cargo-test":    "--no-fail-fast --all-features",
				"cargo-format?": "--all",
			},
		},
		"what this machine cannot run": {
			Files: crate.WithCI(
				"cargo +nightly test --features a\ncargo check --target wasm32-wasip1\ncargo missing check",
			),
			Stages:     stages{"cargo-test": "--no-fail-fast"},
			NotChecked: "it needs the nightly toolchain; it builds for wasm32-wasip1; cargo-missing is not installed",
		},
		"the oldest supported release": {
			Files:      crate.WithCI("cargo +1.70 test --features a\ncargo +1.70 clippy"),
			Stages:     stages{"cargo-test": "--features a"},
			NotChecked: "it runs with this machine's toolchain, and not with 1.70; it needs the 1.70 toolchain",
		},
		"a member": {
			Files: stacktest.Files{
				"Cargo.toml":     "[workspace]",
				"a/b/Cargo.toml": "",
			}.WithCI(
				"cargo test --manifest-path a/b/Cargo.toml",
			),
			Stages: stages{"cargo-test:a:b": "--target-dir=../../target --no-fail-fast", "cargo-test": "--workspace"},
		},
	})
}
