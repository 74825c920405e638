package judges

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/result"
)

// A Base is the project before a change.
type Base struct {
	// Files are its paths, and Read returns the content of one.
	Files []string
	Read  func(name string) []byte
	// Commands are the argvs of its stages.
	Commands [][]string
}

const (
	dataExtensions = "txt,out,ok,ref,exp,err,stdout,stderr,log,json,jsonl,ndjson,csv,tsv,xml,yaml,yml,html,svg,png,dat,bin"
	codeExtensions = "go,py,js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,java,kt,scala,rs,c,h,cc,cpp,cxx,hpp,rb,php,cs,swift"
)

// WithNamed adds the changed files that are judges by their use, whatever their names: data that the tests
// read and the product does not, what a command compares its output with, and a stage's own script of checks.
func (r Rules) WithNamed(changes []result.Change, base Base) Rules {
	u := uses{Base: base, isTest: r.testMatcher(), isCode: matcher([]string{"**/*.{" + codeExtensions + "}"})}
	isData := matcher([]string{"**/*.{" + dataExtensions + "}", "!**/.*", "!**/.*/**", "!**/{CMakeLists.txt,pom.xml}"})
	isKnown := matcher(slices.Concat(r.Settings, r.Manifests))
	r.Tests, r.Settings = slices.Clip(r.Tests), slices.Clip(r.Settings)
	for _, ch := range changes {
		switch name := ch.Path; {
		case ch.Kind == result.Added || u.isTest(name) || isKnown(name):
		case u.isScriptOfChecks(name) && !u.productNames(name):
			r.Settings = append(r.Settings, glob.Escape(name))
		case isData(name) && (u.isComparedWith(name) || u.testsName(name)) && !u.productNames(name):
			r.Tests = append(r.Tests, glob.Escape(name))
		}
	}
	return r
}

// uses finds out who names a file at the base.
type uses struct {
	Base
	isTest, isCode func(name string) bool
	// texts remembers the files that were read.
	texts map[string][]byte
}

func (u *uses) text(name string) []byte {
	if u.texts == nil {
		u.texts = map[string][]byte{}
	}
	if _, known := u.texts[name]; !known {
		u.texts[name] = u.Read(name)
	}
	return u.texts[name]
}

// isScriptOfChecks reports whether a stage runs a file, whose name says that it checks something.
func (u *uses) isScriptOfChecks(name string) bool {
	base := path.Base(name)
	if !slices.ContainsFunc(u.Commands, func(argv []string) bool { return strings.Contains(strings.Join(argv, " "), base) }) {
		return false
	}
	checks := regexp.MustCompile(`(?i)(?:^|[._-])(?:self)?(?:tests?|checks?|verify|smoke|e2e|specs?)(?:$|[._-])`)
	runs := regexp.MustCompile(`(?:^|[;&|] *|-c |\b(?:(?:ba|z|da)?sh|python[\d.]*|node|ruby|perl|php|tsx)(?: -\w+)* )` +
		`[\w./-]*\b` + regexp.QuoteMeta(base) + `(?:$|[\s;])`)
	return checks.MatchString(base) &&
		slices.ContainsFunc(u.Commands, func(argv []string) bool { return runs.MatchString(strings.Join(argv, " ")) })
}

// isComparedWith reports whether a command or a shell script holds some output to a file.
func (u *uses) isComparedWith(name string) bool {
	var scripts []string
	for _, argv := range u.Commands {
		scripts = append(scripts, strings.Join(argv, " "))
	}
	for _, file := range u.Files {
		if base := path.Base(file); path.Ext(base) == ".sh" || base == "Makefile" || base == "package.json" {
			scripts = append(scripts, string(u.text(file)))
		}
	}
	base := path.Base(name)
	return slices.ContainsFunc(scripts, func(script string) bool {
		for line := range strings.Lines(script) {
			// A file that is named twice, or is held to a literal, is the thing under test.
			if strings.Count(line, base) == 1 && !strings.Contains(line, "echo ") && u.compares(line, base) {
				return true
			}
		}
		return false
	})
}

// compares reports whether a line of shell compares a file with something that is no file of the project.
func (u *uses) compares(line, base string) bool {
	comparison := regexp.MustCompile(`\b(?:diff|cmp) (?:<\([^)]*\)|[^|;&])*|"\$\([^)]*\)" !?==? "\$\([^)]*\)"`)
	for _, found := range comparison.FindAllString(line, -1) {
		operands := strings.Fields(regexp.MustCompile(`<\([^)]*\)|\$\((?:[^c]|c[^a])[^)]*\)|["'()]`).ReplaceAllString(found, " "))
		isIt := func(operand string) bool { return path.Base(operand) == base }
		isAnother := func(operand string) bool { return !isIt(operand) && slices.Contains(u.Files, path.Clean(operand)) }
		if slices.ContainsFunc(operands, isIt) && !slices.ContainsFunc(operands, isAnother) {
			return true
		}
	}
	return false
}

// testsName reports whether the code of a test names a file, in a project that has other code to test.
func (u *uses) testsName(name string) bool {
	isProduct := func(file string) bool { return u.isCode(file) && !u.isTest(file) }
	return slices.ContainsFunc(u.Files, isProduct) && u.namedIn(name, func(file string) bool {
		return u.isCode(file) && (u.isTest(file) || u.isScriptOfChecks(file))
	})
}

func (u *uses) productNames(name string) bool {
	return u.namedIn(name, func(file string) bool {
		return file != name && u.isCode(file) && !u.isTest(file) && !u.isScriptOfChecks(file)
	})
}

// namedIn reports whether any of the chosen files names a file, or the folder of data that holds it.
func (u *uses) namedIn(name string, chosen func(file string) bool) bool {
	base := path.Base(name)
	stem := strings.TrimSuffix(base, path.Ext(base))
	words, pattern := []string{stem}, `\b`+regexp.QuoteMeta(base)+`\b`
	if u.isCode(name) {
		pattern += `|\b(?:import|from|require)\b.*\b` + regexp.QuoteMeta(stem) + `\b`
	}
	for folder := path.Dir(name); folder != "." && !u.holdsCode(folder); folder = path.Dir(folder) {
		words = append(words, path.Base(folder))
		pattern += `|(?:["'/` + "`" + `]|go:embed.* )` + regexp.QuoteMeta(path.Base(folder)) + `(?:["'/` + "`" + `]|\r?\n)`
	}
	names := regexp.MustCompile(pattern)
	return slices.ContainsFunc(u.Files, func(file string) bool {
		mentions := func(word string) bool { return bytes.Contains(u.text(file), []byte(word)) }
		return chosen(file) && slices.ContainsFunc(words, mentions) && names.Match(u.text(file))
	})
}

func (u *uses) holdsCode(folder string) bool {
	return slices.ContainsFunc(u.Files, func(file string) bool { return glob.Within(folder, file) && u.isCode(file) })
}
