package judges

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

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
	dataExtensions = "txt,out,ok,ref,exp,err,stdout,stderr,log," +
		"json,jsonl,ndjson,csv,tsv,xml,yaml,yml,html,svg,png,dat,bin"
	codeExtensions = "go,py,js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte," +
		"java,kt,scala,rs,c,h,cc,cpp,cxx,hpp,rb,php,cs,swift"
)

// WithNamed adds the changed files that are judges by their use, whatever their names: data that the tests
// read and the product does not, what a command compares its output with, and a stage's own script of checks.
func (r Rules) WithNamed(changes []result.Change, base Base) Rules {
	isTest, isKnown := r.testMatcher(), matcher(slices.Concat(r.Settings, r.Manifests))
	isData := matcher([]string{"**/*.{" + dataExtensions + "}", "!**/.*", "!**/.*/**", "!**/{CMakeLists.txt,pom.xml}"})
	u := newUses(base, isTest)
	r.Tests, r.Settings = slices.Clip(r.Tests), slices.Clip(r.Settings)
	for _, ch := range changes {
		switch name := ch.Path; {
		case ch.Kind == result.Added || isTest(name) || isKnown(name):
		case u.isScriptOfChecks(name) && !u.namedIn(name, u.files().product):
			r.Settings = append(r.Settings, glob.Escape(name))
		case isData(name) && (u.isComparedWith(name) || u.testsName(name)) && !u.namedIn(name, u.files().product):
			r.Tests = append(r.Tests, glob.Escape(name))
		}
	}
	return r
}

// uses finds out who names a file at the base. It reads nothing until it is asked.
type uses struct {
	Base
	commands []string
	files    func() filesByRole
	texts    map[string][]byte
}

type filesByRole struct {
	// tests and product are code. scripts hold lines of shell.
	tests, product, scripts []string
	// codeFolders holds each folder that has code in it or below it.
	codeFolders map[string]bool
}

func newUses(base Base, isTest func(name string) bool) *uses {
	u := &uses{Base: base, texts: map[string][]byte{}}
	for _, argv := range base.Commands {
		u.commands = append(u.commands, strings.Join(argv, " "))
	}
	u.files = sync.OnceValue(func() filesByRole {
		// These may write the tests' data or show its use, and are no part of the product.
		isHelper := matcher([]string{
			"**/{script,scripts,hack,doc,docs,example,examples,bench,benches,benchmark,benchmarks}/**", "tools/**",
			"**/{gen,generate,regen,regenerate,update}[_-]*", "**/{gen,regen,regenerate}.*", "!**/src/**",
		})
		files := filesByRole{codeFolders: map[string]bool{".": true}}
		for _, file := range base.Files {
			if name := path.Base(file); path.Ext(name) == ".sh" || name == "Makefile" || name == "package.json" {
				files.scripts = append(files.scripts, file)
			}
			if !isCode(file) {
				continue
			}
			if isTest(file) || u.isScriptOfChecks(file) {
				files.tests = append(files.tests, file)
			} else {
				files.product = append(files.product, file)
			}
			for folder := path.Dir(file); !files.codeFolders[folder]; folder = path.Dir(folder) {
				files.codeFolders[folder] = true
			}
		}
		if rest := slices.DeleteFunc(slices.Clone(files.product), isHelper); len(rest) > 0 {
			files.product = rest
		}
		return files
	})
	return u
}

func isCode(name string) bool {
	extension := strings.TrimPrefix(strings.ToLower(path.Ext(name)), ".")
	return slices.Contains(strings.Split(codeExtensions, ","), extension)
}

func (u *uses) text(name string) []byte {
	if _, known := u.texts[name]; !known {
		u.texts[name] = u.Read(name)
	}
	return u.texts[name]
}

// isScriptOfChecks reports whether a stage runs a file, whose name says that it checks something.
func (u *uses) isScriptOfChecks(name string) bool {
	base := path.Base(name)
	if !slices.ContainsFunc(u.commands, func(command string) bool { return strings.Contains(command, base) }) {
		return false
	}
	checks := regexp.MustCompile(`(?i)(?:^|[._-])(?:self)?(?:tests?|checks?|verify|smoke|e2e|specs?)(?:$|[._-])`)
	runs := regexp.MustCompile(`(?:^|[;&|] *|-c |\b(?:(?:ba|z|da)?sh|python[\d.]*|node|ruby|perl|php|tsx)(?: -\w+)* )` +
		`[\w./-]*\b` + regexp.QuoteMeta(base) + `(?:$|[\s;])`)
	return checks.MatchString(base) && slices.ContainsFunc(u.commands, runs.MatchString)
}

// isComparedWith reports whether a command or a shell script holds some output to a file.
func (u *uses) isComparedWith(name string) bool {
	base := path.Base(name)
	lines := slices.Clone(u.commands)
	for _, file := range u.files().scripts {
		if text := u.text(file); bytes.Contains(text, []byte(base)) {
			lines = append(lines, string(text))
		}
	}
	return slices.ContainsFunc(strings.Split(strings.Join(lines, "\n"), "\n"), func(line string) bool {
		// A file that is named twice, or is held to a literal, is the thing under test.
		return strings.Count(line, base) == 1 && !comparesLiteral(line) && u.compares(line, base)
	})
}

// comparesLiteral reports whether a line of shell prints a text into a pipe or a substitution.
func comparesLiteral(line string) bool {
	return regexp.MustCompile(`\b(?:echo|printf) [^$;&|]*\|[^|]|\((?:echo|printf) [^$]*\)`).MatchString(line)
}

// compares reports whether a line of shell compares a file with something that is no file of the project.
func (u *uses) compares(line, base string) bool {
	comparison := regexp.MustCompile(`\b(?:diff|cmp) (?:<\([^)]*\)|[^|;&])*|"\$\([^)]*\)" !?==? "\$\([^)]*\)"`)
	for _, found := range comparison.FindAllString(line, -1) {
		noOperand := regexp.MustCompile(`<\([^)]*\)|\$\((?:[^c]|c[^a])[^)]*\)|["'()]`) // what $(cat FILE) reads is one
		operands := strings.Fields(noOperand.ReplaceAllString(found, " "))
		isIt := func(operand string) bool { return path.Base(operand) == base }
		isAnother := func(operand string) bool {
			return !isIt(operand) && slices.Contains(u.Files, path.Clean(operand))
		}
		if slices.ContainsFunc(operands, isIt) && !slices.ContainsFunc(operands, isAnother) {
			return true
		}
	}
	return false
}

// testsName reports whether the code of a test names a file, in a project that has other code to test.
func (u *uses) testsName(name string) bool {
	return len(u.files().product) > 0 && u.namedIn(name, u.files().tests)
}

// namedIn reports whether any other of the files names a file, or a folder of data that holds it.
func (u *uses) namedIn(name string, files []string) bool {
	base := path.Base(name)
	stem := strings.TrimSuffix(base, path.Ext(base))
	// Each pattern captures the folder before the file's name, or the name after the folder's, where that is spelt out.
	words, pattern := []string{stem}, `(?:["'/`+"`"+`]([\w-]+)/)?\b`+regexp.QuoteMeta(base)+`\b`
	if isCode(name) {
		pattern += `|\b(?:import|from|require)\b.*\b` + regexp.QuoteMeta(stem) + `\b`
	}
	for folder := path.Dir(name); !u.files().codeFolders[folder]; folder = path.Dir(folder) {
		words = append(words, path.Base(folder))
		const edge = `["'/` + "`]"
		pattern += `|(?:` + edge + `|go:embed.* )` + regexp.QuoteMeta(path.Base(folder)) +
			`(?:(?:/|["'] ?[,/] ?["'])([\w-]+\.\w+)["'` + "`" + `]|` + edge + `|\r?\n)`
	}
	names := regexp.MustCompile(pattern)
	isAnotherFile := func(spelt []string) bool {
		folder, file := spelt[1], strings.Join(spelt[2:], "")
		isNamesake := folder != "" && folder != path.Base(path.Dir(name)) && u.has(folder+"/"+base)
		return isNamesake || file != "" && file != base
	}
	return slices.ContainsFunc(files, func(file string) bool {
		mentions := func(word string) bool { return bytes.Contains(u.text(file), []byte(word)) }
		if file == name || !slices.ContainsFunc(words, mentions) {
			return false
		}
		found := names.FindAllStringSubmatch(noUse().ReplaceAllString(string(u.text(file)), ""), -1)
		return len(slices.DeleteFunc(found, isAnotherFile)) > 0
	})
}

// noUse matches a comment of whole lines, and a word that is a key.
var noUse = sync.OnceValue(func() *regexp.Regexp {
	const comment = `(?m)^[ \t]*(?:(?:#|//[/!]?)[ \t].*|/\*(?s:.*?)\*/)|(?::\s*|\A\s*)"""(?s:.*?)"""`
	return regexp.MustCompile(comment + `|\w\[["']\w+["']\]|["']\w+["']:|\w:"\w+"`)
})

// has reports whether the path of some file ends in these names.
func (u *uses) has(end string) bool {
	return slices.ContainsFunc(u.Files, func(file string) bool { return strings.HasSuffix("/"+file, "/"+end) })
}
