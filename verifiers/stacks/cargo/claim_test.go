package cargo_test

import (
	"strings"
	"testing"

	"example.com/verify/verifiers/stacks/cargo"
	"example.com/verify/verifiers/stacktest"
)

type stages = map[string]string

func TestClaims(t *testing.T) {
	crate := stacktest.Files{"Cargo.toml": "", "Cargo.lock": "", "src/lib.rs": "#[test]"}
	host := cargo.HostTarget()
	static := strings.Replace(host, "-gnu", "-musl", 1)
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"what other test runners are asked for": {
			Files: stacktest.Files{"Cargo.toml": ""}.
				WithCI("cargo nextest run --run-ignored all\ncargo llvm-cov report --fail-under-lines 90"),
			Stages:     map[string]string{"cargo-test": "--tests -- --include-ignored"},
			NotChecked: "the tests run here, and their coverage is not measured",
		},
		"an install of the crate is a build": {
			Files:  crate.WithCI("cargo install --path . -F cli --force\ncargo install ripgrep"),
			Stages: stages{"cargo-build": "-F cli --release", "cargo-test": ""},
		},
		"a look at the lock file": {
			Files:  crate.WithCI("cargo metadata --locked >/dev/null"),
			Stages: stages{"cargo-fetch": "--locked", "cargo-test": ""},
		},
		"a lock file that is asked for and absent": {
			Files:  stacktest.Files{"Cargo.toml": ""}.WithCI("cargo test --locked"),
			Stages: stages{"cargo-fetch": "--locked", "cargo-test": "--locked"},
		},
		"a lock file that an earlier command makes": {
			Files:  stacktest.Files{"Cargo.toml": ""}.WithCI("cargo build\ncargo test --locked"),
			Stages: stages{"cargo-fetch": "cargo fetch", "cargo-build": "", "cargo-test": "--locked"},
		},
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
		"the tests that other runners choose": {
			Files: crate.WithCI("cargo llvm-cov --lcov -- --skip online\ncargo tarpaulin --ignored\n" +
				"cargo nextest run --cargo-profile strict --test-threads 1"),
			Stages: stages{
				"cargo-test": "--no-fail-fast -- --skip online", "cargo-test-2": "--no-fail-fast -- --include-ignored",
				"cargo-test-3": "--tests --profile strict -- --test-threads=1",
			},
		},
		"another runner, and a formatter that CI does not run": {
			Files: crate.With("rustfmt.toml", "").WithCI("cargo nextest run --profile ci --all-features"),
			Stages: stages{
				"cargo-fetch":   "cargo fetch",
				"cargo-test":    "--no-fail-fast --all-features --tests",
				"cargo-format?": "--all",
			},
		},
		"what this machine cannot run": {
			Files: crate.WithCI(
				"cargo +nightly-missing test --features a\ncargo check --target wasm32-wasip1\ncargo missing check",
			),
			Stages: stages{"cargo-test": "--no-fail-fast"},
			NotChecked: "it needs the nightly-missing toolchain; it builds for wasm32-wasip1; " +
				"cargo-missing is not installed",
		},
		"a release that this machine lacks": {
			Files:      crate.WithCI("cargo +1.70.missing test --features a\ncargo +1.70.missing clippy -- -Dwarnings"),
			Stages:     stages{"cargo-test": "--features a", "cargo-lint": "-- -Dwarnings --allow=unknown-lints"},
			NotChecked: "it runs with this machine's toolchain, and not with 1.70.missing",
		},
		"a nightly that it has": {
			Files:      crate.WithCI("cargo test", "rustup default nightly\ncargo fmt --check\ncargo miri test"),
			Stages:     stages{"cargo-test": "--no-fail-fast", "cargo-format": "cargo fmt"},
			NotChecked: "it needs more of a nightly toolchain than its compiler",
		},
		"subcommands from crates.io, and an alias": {
			Files: crate.With(".cargo/config.toml", "[alias]\nmissing = 'run -p xtask --'").WithCI(
				"cargo install cargo-hack --version 0.6.1\ncargo hack test --each-feature",
				"cargo hack check --rust-version", "cargo missing lint", "cargo package"),
			Stages: stages{
				"cargo-test": "--no-fail-fast", "cargo-build": "--allow-dirty",
				"ci-fetch-cargo-hack": "cargo-hack@0.6.1",
				"ci-test-cargo-hack":  "--each-feature", "ci-lint-cargo-missing": "cargo missing lint",
			},
			NotChecked: "it installs older toolchains",
		},
		"a dry run of a release, and a build after it": {
			Files:  crate.WithCI("cargo publish --dry-run --locked\ncargo doc"),
			Stages: stages{"cargo-test": "", "cargo-build": "--locked --allow-dirty", "cargo-doc": ""},
		},
		"a package that needs another crate of the workspace": {
			Files: stacktest.Files{
				"Cargo.toml":   "[workspace]\nmembers = ['a', 'b']",
				"a/Cargo.toml": "[package]\nname = 'a'",
				"b/Cargo.toml": "[package]\nname = 'b'\n[dependencies]\na = { path = \"../a\", version = '1' }",
			}.WithCI("cargo package -p b", "cargo package --workspace"),
			Stages:     stages{"cargo-test": ""},
			NotChecked: "Cargo needs the network to pack a crate that depends on another of the project's",
		},
		"a job that names the folder of its target": {
			Files: crate.WithCI("cargo build --target " + host + "\ngrep a target/" + host + "/debug/a\n" +
				"cargo bench --no-run"),
			Stages: stages{
				"cargo-build": "--target " + host, "cargo-test": "--no-fail-fast",
				"ci-check-grep": "/debug/a", "ci-build-cargo-bench": "--no-run",
			},
		},
		"a static build for this machine": {
			Files:      crate.WithCI("cargo clippy --target " + static + " -- -Dwarnings"),
			Stages:     stages{"cargo-lint": "=target -- -Dwarnings", "cargo-test": "--no-fail-fast"},
			NotChecked: map[bool]string{true: "it runs for this machine, and not for " + static}[static != host],
		},
		"an alias for a crate outside the workspace": {
			Files: crate.With(".cargo/config.toml", "[alias]\nxtask = 'run --manifest-path ./xtask/Cargo.toml --'").
				With("xtask/Cargo.toml", "").WithCI("cargo xtask lint"),
			Stages: stages{
				"cargo-test": "--no-fail-fast", "cargo-fetch-tools": "cargo xtask/Cargo.toml",
				"ci-lint-cargo-xtask": "cargo xtask lint",
			},
		},
		"a check of the lock file": {
			Files:  crate.WithCI("cargo test\ncargo update --workspace --locked"),
			Stages: stages{"cargo-fetch": "--locked", "cargo-test": "--no-fail-fast"},
		},
		"crates beside the project's own": {
			Files: crate.With("it-tests/a/Cargo.toml", "").With("it-tests/a/src/lib.rs", "#[test]").
				With("fuzz/Cargo.toml", "").With("examples/a/Cargo.toml", "").With("firmware/Cargo.toml", "").
				WithCI("cargo test", "cd fuzz\ncargo check", "cd examples/a\ncargo build",
					"cd firmware\ncargo build --target thumbv7m-none-eabi"),
			Stages: stages{
				"cargo-test": "--no-fail-fast", "cargo-build:fuzz": "=target", "cargo-fetch:fuzz": "cargo fetch",
				"cargo-build:examples:a": "=target", "cargo-fetch:examples:a": "cargo fetch",
			},
			NotChecked: "it builds for thumbv7m-none-eabi",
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
