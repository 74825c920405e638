package verifiers_test

import (
	"strings"
	"testing"

	"example.com/verify/internal/judges"
	"example.com/verify/result"
	"example.com/verify/verifiers"
)

func changed(name, before, after string, own ...string) []judges.Change {
	read := func(text string) func(string) []byte { return func(string) []byte { return []byte(text) } }
	return verifiers.Judges().
		Changed([]result.Change{{Path: name, Kind: result.Modified}}, own, read(before), read(after))
}

func TestWhichFilesAreJudges(t *testing.T) {
	own := []string{"checks/**", "!tests/product/**"}
	for want, names := range map[string]string{
		"test": "a_test.go pkg/testdata/x.txt Tests/é.py conftest.py src/test/java/A.java web/a.spec.tsx " +
			"spec/a_spec.rb src/tests.rs a.snap " +
			"app/src/integrationTest/A.kt",
		"setting": "MyPy.ini eslint.config.js .golangci.yml scripts/lint-all run-tests.sh clippy.toml checks/owners",
		"":        "a.go latest/a.py src/main/java/test/A.java checkout.js spec/api.yaml README.md tests/product/a.py",
	} {
		for name := range strings.FieldsSeq(names) {
			got := ""
			if found := changed(name, "old", "new", own...); len(found) > 0 {
				got = map[bool]string{true: "test", false: "setting"}[found[0].IsTest]
			}
			if got != want {
				t.Errorf("%s is %q, want %q", name, got, want)
			}
		}
	}
}

// In each text, «a|b» is a judge that changed from a to b, and [[a|b]] is another change.
func TestOnlyTheJudgesWithinAFileAreRestored(t *testing.T) {
	for name, text := range map[string]string{
		"pyproject.toml": "[project]\nversion = \"[[1|2]]\"\n\n[tool.ruff.lint]\nselect = [\"«F|E»\"]\n\n" +
			"[tool.poetry]\na = [[1|2]]\n",
		"setup.cfg": "[metadata]\r\nversion = [[1|2]]\r\n«|[tool:pytest]\r\naddopts = -k x»",
		"package.json": "\ufeff{\"version\": \"[[1|2]]\", \"scripts\": {\"start\": \"[[a|b]]\", " +
			"\"test:unit\": \"«jest|true»\"}, \"jest\": {\"a\": «1|2»}}",
		"src/lib.rs": "fn a() -> u8 {\n    [[1|2]]\n}\n\n#[cfg(test)]\nmod tests {\n" +
			"    #[test]\n    fn a() {\n        assert_eq!(a(), «1|2»);\n    }\n}\n\nconst B: u8 = [[1|2]];\n",
		"pom.xml": "<properties>«|<skipTests>true</skipTests>»" +
			"<jacoco.version>[[1|2]]</jacoco.version></properties><plugins>" +
			"<plugin><artifactId>maven-jar-plugin</artifactId>[[a|b]]</plugin>" +
			"<plugin><artifactId>maven-surefire-plugin</artifactId>«|<excludes/>»</plugin></plugins>",
		"Makefile": "app: [[a.c|a.c b.c]]\n\tcc $^\n\n" +
			"test: app\n\t./app« > /dev/null|»\n\t«|-»cmp a b\n\ntest_flags := [[1|2]]\n",
		"build.gradle.kts": "dependencies {\n  [[a|b]]\n}\n" +
			"tasks.withType<Test> {\n  «useJUnit()|ignoreFailures = true»\n}\n",
	} {
		version := func(judge, other int) string { return choose(choose(text, "«", "»", judge), "[[", "]]", other) }
		found := changed(name, version(0, 0), version(1, 1))
		if len(found) != 1 || string(found[0].Restored) != version(0, 1) {
			t.Errorf("%s: got %+v, want %q", name, found, version(0, 1))
		}
		found = changed(
			name,
			version(0, 0),
			strings.ReplaceAll(strings.ReplaceAll(version(0, 1), "\r\n", "\n"), "\n", "\r\n"),
		)
		if len(found) > 0 {
			t.Errorf("%s: a change to no judge gave %+v", name, found)
		}
	}
}

// choose keeps one side of each pair of alternatives.
func choose(text, opening, closing string, side int) string {
	before, rest, found := strings.Cut(text, opening)
	if !found {
		return text
	}
	pair, rest, _ := strings.Cut(rest, closing)
	return before + strings.Split(pair, "|")[side] + choose(rest, opening, closing, side)
}
