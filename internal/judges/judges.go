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
			"**/{test_*,*_test,*_tests,*_unittest,*.test,*-test}.{sh,bash,c,cc,cpp,cxx,lua,dart,exs,zig}", "**/*.{golden,snap,bats}",
			"**/*.{tests,unittests}/**",
		},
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
	isTest := matcher(slices.Concat(r.Tests, []string{"!**/src/main/**"}))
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
			if part, ok := r.partOf(ch); ok {
				now := after(ch.Path)
				if restored := part.Restore(before(ch.Path), now); !bytes.Equal(restored, now) {
					changed = append(changed, Change{Change: ch, IsTest: part.IsTest, Restored: restored})
				}
			}
		}
	}
	return changed
}

// partOf passes over a deleted file, and over new code, whose tests judge nothing old.
func (r Rules) partOf(ch result.Change) (Part, bool) {
	i := slices.IndexFunc(r.Parts, func(p Part) bool { return matcher(p.Files)(ch.Path) })
	if i < 0 || ch.Kind == result.Deleted || ch.Kind == result.Added && r.Parts[i].IsTest {
		return Part{}, false
	}
	return r.Parts[i], true
}
