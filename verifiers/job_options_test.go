package verifiers_test

import (
	"strings"
	"testing"

	"example.com/verify/verifiers/stacktest"
)

func TestOptionsThatAJobGivesApartFromTheCommand(t *testing.T) {
	crate := stacktest.Files{"Cargo.toml": "[package]\nname = \"shop\"\n", "src/lib.rs": "#[test] fn a() {}"}
	reactor := stacktest.Files{"pom.xml": "<project/>", "src/test/java/ATest.java": ""}
	stacktest.WantPlans(t, map[string]stacktest.Plan{
		"MAVEN_ARGS": {
			Files:  reactor.WithCI("export MAVEN_ARGS='-B -Pstrict'\nmvn test"),
			Stages: map[string]string{"maven-test": "-Pstrict clean test"},
		},
		"Cargo's own settings": {
			Files:      crate.WithCI("echo 'build.rustflags = [\"-Dwarnings\"]' >> ~/.cargo/config.toml\ncargo test"),
			Stages:     map[string]string{"cargo-test": ""},
			NotChecked: "the checks after it run without this change",
		},
		"the release to compile for": {
			Files:  reactor.WithCI("mvn test -Dmaven.compiler.release=8"),
			Stages: map[string]string{"maven-test": "release=8 clean test"},
		},
		"what nextest is to run": {
			Files:  crate.WithCI("cargo nextest run --profile ci --examples -j1 -E 'not test(slow) - test(a::b)'"),
			Stages: map[string]string{"cargo-test": "--examples --tests -- --skip slow --skip a::b --test-threads=1"},
		},
		"a filter that the harness cannot follow": {
			Files:  crate.WithCI("cargo nextest run -E 'not test(slow) or package(shop)'"),
			Stages: map[string]string{"cargo-test": "--tests"},
		},
		"those after an unknown option of a test runner": {
			Files:  crate.WithCI("cargo tarpaulin --new-option 3 --all-features"),
			Stages: map[string]string{"cargo-test": "--all-features"},
		},
	})
	module := stacktest.Files{"go.mod": "module shop\n", "a_test.go": "package shop\n"}.
		WithCI("go env -w GOFLAGS=-tags=slow GOPROXY=direct\ngo test ./...")
	if env := module.Stages(t)["go-test"].Env; !strings.Contains(env["GOFLAGS"], "slow") || env["GOPROXY"] != "" {
		t.Errorf("after go env -w, the tests have %v", env)
	}
}
