package runner

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/verify/result"
)

// absentProgram matches how a shell, Python and Ruby say that they cannot find NAME, which may be any file.
const absentProgram = `\bNAME: ((command )?not found|No such file or directory)` +
	`|No such file or directory(: 'NAME'| - NAME\b)`

// absentInOwnWords matches how a script that has looked for NAME says so.
const absentInOwnWords = `(?i:(failed (to find|finding)|(could not|cannot|unable to) (find|locate)) ['"]?NAME\S*` +
	`|\bNAME\S* (is |was )?not (found|installed))`

// anyAbsentProgram matches how Go, Node.js and Java say so of a program, whose package may have another name.
const anyAbsentProgram = `"[\w.+-]+": executable file not found|spawn(Sync)? [\w.+-]+ ENOENT` +
	`|Cannot run program "[\w.+-]+"`

// missingPackage returns a fault if a command lacks a library or a program that CI may install.
func (v *verdict) missingPackage() *machineFault {
	if len(v.job.MissingPackages) == 0 {
		return nil
	}
	printed, signs := v.output.previews(), []string{`cannot find -l\S+`, anyAbsentProgram}
	if strings.Contains(printed, "#include <") {
		signs = append(signs, `fatal error: (\S+: No such file or directory|'\S+' file not found)`)
	}
	for _, name := range v.job.MissingPackages {
		signs = append(signs, strings.ReplaceAll(absentProgram, "NAME", regexp.QuoteMeta(name)))
		stem := strings.TrimRight(name, "-.0123456789")
		if stem != "" && !slices.ContainsFunc(v.found.Problems, isError) {
			signs = append(signs, strings.ReplaceAll(absentInOwnWords, "NAME", regexp.QuoteMeta(stem)))
		}
	}
	printed += "\n" + strings.Join(errorMessages(v.found.Problems), "\n")
	find := regexp.MustCompile(strings.Join(signs, "|")).FindString
	line := cmp.Or(find(printed), v.testOfMissingPackage())
	if line == "" {
		return nil
	}
	const advice = "the project needs something that this machine does not have: %q; CI installs "
	f := v.newMachineFault(result.CodeExecutableNotFound, find, advice, line)
	f.message += v.cause(strings.Join(v.job.MissingPackages, ", "))
	return f
}

// testOfMissingPackage returns the name of a failed test, if each one is called after a missing package, or else "".
func (v *verdict) testOfMissingPackage() (name string) {
	isOther := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	isMissing := func(word string) bool { return slices.Contains(v.job.MissingPackages, word) }
	for _, p := range v.found.Problems {
		if !isTestError(p) {
			continue
		}
		name = strings.TrimSpace(p.TestClass + " " + p.TestName)
		if !slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(name), isOther), isMissing) {
			return ""
		}
	}
	return name
}

// missingSubmodule returns a fault if a failed command could not find something in a submodule that is not checked out.
func (v *verdict) missingSubmodule() *machineFault {
	if len(v.job.MissingSubmodules) == 0 {
		return nil
	}
	const absence = `(?i)no such file|not found|no rule|` +
		`does not (exist|contain)|cannot (find|open)|failed to (read|load)`
	saysAbsent := regexp.MustCompile(absence).MatchString
	find := func(text string) string {
		for line := range strings.Lines(text) {
			isNamed := func(dir string) bool { return strings.Contains(line, path.Base(dir)) }
			if slices.ContainsFunc(v.job.MissingSubmodules, isNamed) && saysAbsent(line) {
				return strings.TrimSpace(line)
			}
		}
		return ""
	}
	// A tool may wrap its message, which a parser makes one line again.
	line := find(strings.Join(errorMessages(v.found.Problems), "\n") + "\n" + v.output.previews())
	if line == "" {
		return nil
	}
	const advice = "it needs a submodule that is not checked out: %q; run `git submodule update --init --recursive`"
	return v.newMachineFault(result.CodeExecutableNotFound, find, advice, line)
}
