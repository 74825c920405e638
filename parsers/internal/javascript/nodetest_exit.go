package javascript

import (
	"path"
	"slices"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

// When a test file's process exits with status 0, "node --test" passes what it has
// heard of so far, and says nothing of the rest. Only the source shows what is missing.

const (
	// maxTestFiles and maxImports bound the files that are read.
	maxTestFiles = 5000
	maxImports   = 200

	exitedEarly = "the test file's process exited before this test had a result; do not call process.exit in a test"
)

var (
	nodeDeclaration = kit.LazyRegexp(`^(?:await )?(test|it|describe|suite)\(\s*` +
		`(?:"([^"\\\n]+)"|'([^'\\\n]+)'|` + "`([^`\\\\$\\n]+)`" + `)\s*,`)
	// nodeLoop matches a loop whose first statement declares a test.
	nodeLoop = kit.LazyRegexp(`^(?:for ?\(.*\)|\S.*\.forEach\(.*=>)\s*\{?\s*(?:await )?(?:test|it|describe)\(`)
	// nodeInert matches a comment or a template of several lines, in which a declaration is only text.
	nodeInert  = kit.LazyRegexp(`(?s)(?m:^[ \t]*)/\*.*?\*/|` + "`[^`]*`")
	nodeImport = kit.LazyRegexp(`\b(?:from|import|require)\s*\(?\s*["']([^"'\s]+)["']`)
	nodeExit   = kit.LazyRegexp(`\bprocess\.(?:exit|reallyExit)\(|\{[^}]*\bexit\b[^}]*\}.*["'](?:node:)?process["']`)
	// nodeFakeClock matches the import of a package that also stops the timers by which a test sends its result.
	nodeFakeClock = kit.LazyRegexp(`["'](?:@sinonjs/fake-timers|sinon|lolex)["']`)
	nodeFilter    = kit.LazyRegexp(`\btest-(?:name-pattern|skip-pattern|only|rerun-failures)\b`)
)

// A declaration is a test or a suite with a literal name.
type declaration struct {
	name string
	line int
	// top says that it stands in no block. sure says that it stands in none but plain suites, and so must run.
	top, sure bool
	// isLoop means that it has no name, and stands for the tests that a loop makes.
	isLoop bool
}

// filtersTests reports whether a command line asks for only some of the tests.
func filtersTests(text string) bool {
	return strings.Contains(text, "--test-") && nodeFilter().MatchString(text)
}

// mayFilterTests reports whether any script of the project asks for only some of the tests.
func mayFilterTests(project *kit.Locator) bool {
	return slices.ContainsFunc(project.Files(), func(file string) bool {
		names := []string{"package.json", "node.config.json", "Makefile", "justfile", "Taskfile.yml"}
		isScript := slices.Contains(names, path.Base(file)) || path.Ext(file) == ".sh"
		return isScript && nodeFilter().MatchString(project.Source(file))
	})
}

// NodeResults holds the names that a run of "node --test" reported.
type NodeResults struct {
	reported map[string]bool
	// files holds the files that Node reported as one test, as it does when it has heard of none in them.
	files map[string]result.TestOutcome
}

// Add notes the end of a test or a suite.
func (r *NodeResults) Add(project *kit.Locator, name string, outcome result.TestOutcome) {
	if r.reported == nil {
		r.reported, r.files = map[string]bool{}, map[string]result.TestOutcome{}
	}
	if len(r.reported) < 2*kit.MaxTests {
		r.reported[name] = true
	}
	if IsScript(name) {
		r.files[kit.FromRoot(project, name)] = outcome
	}
}

// IsEmpty reports whether nothing was added.
func (r *NodeResults) IsEmpty() bool { return r.reported == nil }

// FailUnfinished fails the first test without a result in each file that ran and may have exited.
// sawCommand means that a filter of tests would have been seen, had the command been a script's.
func (r *NodeResults) FailUnfinished(out *kit.Collector, sawCommand bool) {
	project := out.Project
	if r.IsEmpty() || slices.ContainsFunc(project.Command, filtersTests) {
		return
	}
	files, declared, homes := testFiles(project), map[string][]declaration{}, map[string]int{}
	for _, file := range files {
		declared[file] = declarations(project.Source(file))
		for _, d := range declared[file] {
			homes[d.name]++
		}
	}
	ranHere := func(d declaration) bool { return r.reported[d.name] && homes[d.name] == 1 }
	for _, file := range files {
		silent := r.files[file] == result.TestPassed
		if r.files[file] == result.TestFailed || !silent && !slices.ContainsFunc(declared[file], ranHere) {
			continue
		}
		isLost := func(d declaration) bool { return d.top && (silent || !r.reported[d.name]) }
		lost := declaration{name: file}
		if i := slices.IndexFunc(declared[file], isLost); i >= 0 {
			lost = declared[file][i]
		} else if !silent || !strings.Contains(project.Source(file), "node:test") {
			continue
		}
		// Where the signs of an exit are weaker, a filter that we did not see must be ruled out.
		exits := exitsOf(project, file)
		isPlain := exits == exitsItself && (sawCommand || silent)
		if isPlain || exits != neverExits && lost.line > 0 && !mayFilterTests(project) {
			failUnfinished(out, file, lost, exitedEarly)
		}
	}
}

func failUnfinished(out *kit.Collector, file string, lost declaration, message string) {
	f := kit.TestFailure("", lost.name)
	f.Location, f.Message = result.Location{Path: file, Line: lost.line}, message
	out.Test(result.TestCase{Name: lost.name, Outcome: result.TestFailed, Path: file})
	out.Add(f)
}

func testFiles(project *kit.Locator) (files []string) {
	for _, file := range project.Files() {
		named := strings.Contains(file, "test") || strings.Contains(file, "spec")
		if named && len(files) < maxTestFiles && IsScript(file) && !kit.IsDependency(file) {
			files = append(files, file)
		}
	}
	return files
}

func declarations(source string) (found []declaration) {
	if !strings.Contains(source, "node:test") || strings.Contains(source, ".only(") {
		return nil
	}
	source = nodeInert().ReplaceAllStringFunc(source, func(text string) string {
		if lines := strings.Count(text, "\n"); lines > 0 {
			return strings.Repeat("\n", lines)
		}
		return text
	})
	// A block is a line above that is indented less. runs means that all within it must run.
	type block struct {
		indent int
		runs   bool
	}
	var open []block
	number, offset := 0, 0
	for line := range strings.Lines(source) {
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		onward := source[offset+indent:]
		number, offset = number+1, offset+len(line)
		if strings.TrimSpace(line) == "" {
			continue
		}
		open = slices.DeleteFunc(open, func(b block) bool { return b.indent >= indent })
		sure, isSuite := indent == 0 || len(open) > 0 && open[len(open)-1].runs, false
		if m := nodeDeclaration().FindStringSubmatch(onward); m != nil {
			found = append(found, declaration{name: m[2] + m[3] + m[4], line: number, top: indent == 0, sure: sure})
			hasOptions := strings.HasPrefix(strings.TrimSpace(onward[len(m[0]):]), "{")
			isSuite = (m[1] == "describe" || m[1] == "suite") && !hasOptions
		} else if strings.Contains(line, "for") && nodeLoop().MatchString(onward) {
			found = append(found, declaration{line: number, sure: sure, isLoop: true})
		}
		open = append(open, block{indent, sure && isSuite})
	}
	return found
}

// exitRisk says whether running a file can end its process.
type exitRisk int

const (
	neverExits exitRisk = iota
	// usesPackages means that it imports an installed package, which may do anything.
	usesPackages
	// exitsItself means that it, or a file of the project that it imports, calls process.exit.
	exitsItself
)

func exitsOf(project *kit.Locator, file string) exitRisk {
	files, risk := []string{file}, neverExits
	for i := 0; i < len(files) && i < maxImports; i++ {
		source := project.Source(files[i])
		if nodeExit().MatchString(source) {
			return exitsItself
		}
		for _, m := range nodeImport().FindAllStringSubmatch(source, -1) {
			imported, ok := resolveImport(project, files[i], m[1])
			if !ok && !strings.HasPrefix(m[1], "node:") {
				risk = usesPackages
			} else if ok && !slices.Contains(files, imported) {
				files = append(files, imported)
			}
		}
	}
	if nodeFakeClock().MatchString(project.Source(file)) {
		return neverExits
	}
	return risk
}

// resolveImport finds the file of the project that a relative import names.
func resolveImport(project *kit.Locator, from, specifier string) (string, bool) {
	if !strings.HasPrefix(specifier, ".") {
		return "", false
	}
	name := path.Join(path.Dir(from), specifier)
	for _, file := range []string{
		name, name + ".js", name + ".ts", name + "/index.js", name + "/index.ts",
		strings.TrimSuffix(name, ".js") + ".ts",
	} {
		if file = path.Clean(file); project.Has(file) {
			return file, true
		}
	}
	return "", false
}
