// Package judges says which files, and which parts of files, judge a project's code: its tests, their
// data, and the settings and scripts of its checks. Start at [Rules.Changed].
//
// Each stack gives its own rules. Running the stages with the base's judges is left to package baseline.
package judges

import (
	"bytes"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

// Rules say what the judges are. Their globs ignore letter case, as the file systems of macOS and Windows do.
type Rules struct {
	// Tests are tests and their data. To a linter they are code like any other.
	Tests []string
	// Settings are the settings and scripts of checks.
	Settings []string
	Parts    []Part
	// Manifests say which dependencies are installed.
	Manifests []string
}

// Conventional returns the rules that hold in any language.
func Conventional() Rules {
	return Rules{
		Tests: []string{
			"**/{test,tests,testdata,test-data,test_data,fixtures,golden,__tests__,__fixtures__,__snapshots__}/**",
			"**/{test_*,*_test,*_tests,*_unittest,*.test,*-test}.{sh,bash,c,cc,cpp,cxx,lua,dart,exs,zig}",
			"**/*.{golden,snap,bats}",
			"**/*.{tests,unittests}/**",
			"**/{,*[._-]}{expected,want,golden,approved,verified}{,[._-]*}.{" + dataExtensions + "}",
			"**/*.{expected,approved}", "**/expected/**/*.{" + dataExtensions + "}",
		},
		Parts: docTests(),
		Settings: []string{
			"**/{test,tests,lint,check,checks,run-tests,run_tests,runtests}.{sh,bash}",
			"**/{script,scripts,ci,.ci,hack}/{test,tests,lint,check,run-tests,run_tests}{,.*,-*,_*}",
			"**/.{shellcheckrc,editorconfig}", "**/.{markdownlint,yamllint,codespellrc}*",
		},
	}
}

// Join returns the rules of all.
func Join(all ...Rules) (joined Rules) {
	for _, r := range all {
		joined.Tests, joined.Settings = append(joined.Tests, r.Tests...), append(joined.Settings, r.Settings...)
		joined.Parts, joined.Manifests = append(joined.Parts, r.Parts...), append(joined.Manifests, r.Manifests...)
	}
	return joined
}

func matcher(globs []string) func(name string) bool {
	var lower glob.Set
	for _, pattern := range globs {
		lower = append(lower, strings.ToLower(pattern))
	}
	match := lower.Matcher()
	return func(name string) bool { return match(strings.ToLower(name)) }
}

// IsManifest reports whether a file says which dependencies are installed.
func (r Rules) IsManifest(name string) bool { return matcher(r.Manifests)(name) }

// A Change is a judge that differs from the base.
type Change struct {
	result.Change
	// IsTest tells a test or its data from a setting.
	IsTest bool
	// Restored is nil if the whole file is a judge. Otherwise it is the present file with the base's judges in it.
	Restored []byte
}

// Changed picks the judges out of the changes since the base. own are the project's globs, which have
// the last word: each adds settings, or with a ! says that a file is no judge. before and after read a file.
func (r Rules) Changed(changes []result.Change, own []string, before, after func(name string) []byte) []Change {
	isTest := r.testMatcher()
	isSetting, mayJudge := matcher(slices.Concat(r.Settings, own)), matcher(slices.Concat([]string{"**"}, own))
	var changed []Change
	for _, ch := range changes {
		switch {
		case !mayJudge(ch.Path):
		case isTest(ch.Path):
			changed = append(changed, Change{Change: ch, IsTest: true})
		case isSetting(ch.Path):
			changed = append(changed, Change{Change: ch})
		default:
			if part, ok := r.changedParts(ch, before, after); ok {
				changed = append(changed, part)
			}
		}
	}
	return changed
}

func (r Rules) testMatcher() func(name string) bool {
	return matcher(slices.Concat(r.Tests, []string{"!**/src/main/**"}))
}

// changedParts puts back each part of a file. It passes over a deleted file, and
// over new code, whose tests judge nothing old.
func (r Rules) changedParts(ch result.Change, before, after func(name string) []byte) (Change, bool) {
	changed := Change{Change: ch, IsTest: true}
	for _, part := range r.Parts {
		if ch.Kind == result.Deleted || ch.Kind == result.Added && part.IsTest || !matcher(part.Files)(ch.Path) {
			continue
		}
		now := changed.Restored
		if now == nil {
			now = after(ch.Path)
		}
		if restored := part.Restore(before(ch.Path), now); !bytes.Equal(restored, now) {
			changed.Restored, changed.IsTest = append([]byte{}, restored...), changed.IsTest && part.IsTest
		}
	}
	return changed, changed.Restored != nil
}
