package runner

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/internal/toolneeds"
	"example.com/verify/result"
)

// absentFile matches how a shell, Python and Ruby say that they cannot find NAME, which may be any file.
const absentFile = `\b(NAME): (?:(?:command )?not found|No such file or directory)` +
	`|No such file or directory(?:: '(NAME)'| - (NAME)\b)`

// absentProgram matches how a shell, Go, Node.js, Java and make say that they cannot find the program NAME.
const absentProgram = `(NAME): command not found|sh: (?:\d+: )?(NAME): not found|"(NAME)": ` +
	`executable file not found|spawn(?:Sync)? (NAME) ENOENT|Cannot run program "(NAME)"` +
	`|make(?:\[\d+\])?: (NAME): No such file or directory`

// absentInOwnWords matches how a script that has looked for NAME says so.
const absentInOwnWords = `(?i:(failed (to find|finding)|(could not|cannot|unable to) (find|locate)) ` +
	`(the |an? )?['"]?NAME\S*|['"]?\bNAME\S* ((is |was )?not|could not be) (found|installed))`

// missingPackages is the lack of a system package that CI installs.
func (v *verdict) missingPackages(output string) []lack {
	if len(v.job.MissingPackages) == 0 {
		return nil
	}
	signs := []string{`cannot find -l\S+`}
	if strings.Contains(output, "#include <") {
		signs = append(signs, `fatal error: (\S+: No such file or directory|'\S+' file not found)`)
	}
	isOfCode := func(p result.Problem) bool { return isError(p) && p.Category != result.CategoryBuild }
	for _, name := range v.job.MissingPackages {
		signs = append(signs, strings.ReplaceAll(absentFile, "NAME", regexp.QuoteMeta(name)))
		stem := strings.TrimRight(strings.TrimSuffix(name, "-dev"), "-.0123456789")
		if stem = strings.TrimPrefix(stem, "lib"); len(stem) > 1 && !slices.ContainsFunc(v.found.Problems, isOfCode) {
			signs = append(signs, strings.ReplaceAll(absentInOwnWords, "NAME", "(lib)?"+regexp.QuoteMeta(stem)))
		}
	}
	return []lack{{
		code: result.CodeExecutableNotFound, advice: needsSomething, addition: v.ciInstalls(),
		find: regexp.MustCompile(strings.Join(signs, "|")).FindString, output: output, names: v.job.MissingPackages,
	}}
}

func (v *verdict) ciInstalls() string {
	return "; CI installs " + v.cause(strings.Join(v.job.MissingPackages, ", "))
}

// missingPrograms is the lack of a program that CI has. Any other name may be a mistake in the code.
// If CI installs packages that are missing, any program may be theirs, since its name need not be the package's.
func (v *verdict) missingPrograms(output, unlessFailed string) []lack {
	installs := len(v.job.MissingPackages) > 0
	isMissing := func(name string) bool {
		has := func(tool toolneeds.Tool) bool { return slices.Contains(tool.Preinstalled, name) }
		if !installs && !slices.ContainsFunc(v.Tools, has) {
			return false
		}
		cmd := v.job.Command
		cmd.Argv = []string{name}
		_, err := v.place.program(cmd, v.job.Record.SelectedBy)
		return err != nil
	}
	sought := map[string]bool{}
	for _, start := range v.exit.Trace.Started {
		sought[start.Argv[0]] = true
	}
	isSought := func(name string) bool { return sought[name] && isMissing(name) }
	anyName := strings.NewReplacer("NAME", `[\w.+-]+`).Replace
	programs, files := regexp.MustCompile(anyName(absentProgram)), regexp.MustCompile(anyName(absentFile))
	find := func(text string) string {
		return cmp.Or(findNamed(programs, text, isMissing), findNamed(files, text, isSought))
	}
	l := lack{code: result.CodeExecutableNotFound, advice: needsSomething, find: find}
	l.addition, l.output = "; install it", unlessFailed
	if installs {
		l.addition = v.ciInstalls()
	}
	// A build that got as far as the compiler has done without the program.
	failedToCompile := func(p result.Problem) bool { return isFailure(p) && p.Category == result.CategoryCompile }
	if installs && !slices.ContainsFunc(v.found.Problems, failedToCompile) {
		l.output = output
	}
	return []lack{l}
}

// findNamed returns the first match of a pattern whose one group that has matched holds a wanted name, or "".
func findNamed(pattern *regexp.Regexp, text string, isWanted func(name string) bool) string {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		if isWanted(cmp.Or(match[1:]...)) {
			return match[0]
		}
	}
	return ""
}

// notStarted matches the line on which a shell says that it cannot find a program, whose name is the first group.
const notStarted = `(?m)^\S*sh: (?:line )?\d+: (\S+): (?:(?:command )?not found|No such file or directory)$`

// uncheckedParts tells of a program that a preset's script could not start, though the script has passed.
// It may have taken the lack of output for a good sign. What tests print, they may print on purpose.
func (v *verdict) uncheckedParts() []result.Problem {
	printed := v.output.stderr.preview.String()
	if !v.job.BuiltIn || v.job.Network.Open || v.found.Counts != nil || !strings.Contains(printed, "sh: ") {
		return nil
	}
	match := regexp.MustCompile(notStarted).FindStringSubmatch(printed)
	if match == nil {
		return nil
	}
	return []result.Problem{{
		Kind: result.KindNotChecked, Category: result.CategoryBuild, Severity: result.SeverityWarning,
		Rule: v.cause(match[1]), Message: v.job.Record.Stage + " passed, though it could not find this",
	}}
}
