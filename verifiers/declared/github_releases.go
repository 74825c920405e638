package declared

import (
	"cmp"
	"path"
	"regexp"
	"strings"
)

// setUpRelease returns the command that stands for an action which installs a language. The action has an
// input for the version, such as go-version, and one for a file that holds it.
func (j *githubJob) setUpRelease(s scope, manager, input string, with func(input, fallback string) string) []*Check {
	version := with(input, "")
	if name := with(input+"-file", ""); version == "" && name != "" {
		file := j.first(j.inWorkspace(s, ".").dir, name)
		version = versionIn(path.Base(file), j.text(file))
	}
	if unknownIn(version) != "" {
		return nameUnknownRelease(s, version)
	}
	// A range, or a word like stable, gives the latest release.
	if version == "" || strings.ContainsAny(version, "^><|\n") || strings.Contains(version, unreadMark) {
		return nil
	}
	return j.script(s, ShellLine([]string{manager, "install", strings.TrimPrefix(version, "~")}))
}

// setUpRust follows an action that chooses a toolchain. One of them takes that from the ref after its "@".
func (j *githubJob) setUpRust(s scope, action, ref string, with func(input, fallback string) string) []*Check {
	if action != "dtolnay/rust-toolchain" || ref == "master" || ref == "v1" || len(ref) >= 40 {
		ref = "stable"
	}
	toolchain := with("toolchain", ref)
	if toolchain != "stable" {
		j.export("RUSTUP_TOOLCHAIN", toolchain)
	}
	return nameUnknownRelease(s, toolchain)
}

// denyRustWarnings follows an action that sets RUSTFLAGS for its job, unless that has them or gives it an empty input.
func (j *githubJob) denyRustWarnings(s scope, inputs node) {
	flags := "-D warnings"
	if given := inputs.get("rustflags"); given.exists() {
		flags = j.values.fill(given.text(), s)
	}
	if _, isSet := s.env["RUSTFLAGS"]; !isSet && flags != "" {
		j.export("RUSTFLAGS", flags)
	}
}

// nameUnknownRelease returns an entry for a job whose version of a language only CI knows, as when
// another job works out the oldest that the project supports. For any other version it returns nil.
func nameUnknownRelease(s scope, version string) []*Check {
	if unknownIn(version) == "" {
		return nil
	}
	what := DescribeJob(s.job) + " with the version " + s.relative(version)
	return []*Check{s.jobNote(what, "only CI knows that version, so it runs with this machine's")}
}

// versionIn returns the version of a language that a file pins, or "".
func versionIn(name, text string) string {
	find := func(pattern string) string {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
			return match[1]
		}
		return ""
	}
	if name == "go.mod" || name == "go.work" {
		return cmp.Or(find(`(?m)^toolchain go(\S+)`), find(`(?m)^go (\S+)`))
	}
	return find(`^v?(\d\S*)`)
}
