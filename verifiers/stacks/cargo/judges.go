package cargo

import "example.com/verify/internal/judges"

func judgeRules() judges.Rules {
	return judges.Rules{
		Tests: []string{"**/{test,tests,*_test,*_tests}.rs"},
		Settings: []string{
			"**/{,.}{clippy,rustfmt}.toml",
			"**/.cargo/config{,.toml}",
			"**/.config/nextest.toml",
			"**/deny.toml",
		},
		Parts: []judges.Part{
			{Files: []string{"**/*.rs"}, IsTest: true, Appendable: true, Find: judges.Matches(inlineTests)},
			{Files: []string{"**/Cargo.toml"}, Appendable: true, Find: judges.Tables(`(workspace\.)?lints(\..*)?`)},
		},
		Manifests: []string{"**/Cargo.{toml,lock}"},
	}
}

// inlineTests matches a module of tests, or a test, at the top level of a file as rustfmt lays it out.
const inlineTests = `(?m)^#\[(?:cfg\((?:all\()?test\b.*|(?:\w+::)?test\b.*)\]\s*(?:^#\[.*\s*)*` +
	`(?:pub\S* |async )?(?:mod|fn) (\w+)` +
	`[^;{]*\{(?:.*\}\r?$|(?s:.*?)^\})`
