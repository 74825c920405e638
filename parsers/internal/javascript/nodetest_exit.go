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
)

var (
	nodeDeclaration = kit.LazyRegexp(`(?m)^([ \t]*)(?:await )?(?:test|it|describe|suite)\(\s*` +
		`(?:"([^"\\\n]+)"|'([^'\\\n]+)'|` + "`([^`\\\\$\\n]+)`" + `)\s*,`)
	// nodeInert matches a comment or a template of several lines, in which a declaration is only text.
	nodeInert  = kit.LazyRegexp(`(?s)(?m:^[ \t]*)/\*.*?\*/|` + "`[^`]*`")
	nodeImport = kit.LazyRegexp(`(?:from|import|require)\s*\(?\s*["'](\.\.?(?:/[^"'\n]*)?)["']`)
	nodeExit   = kit.LazyRegexp(`\bprocess\.(?:exit|reallyExit)\(|\{[^}]*\bexit\b[^}]*\}.*["'](?:node:)?process["']`)
)

// A declaration is a test or a suite with a literal name.
type declaration struct {
	name string
	line int
	// top says that it stands in no function, loop or condition, and so must run.
	top bool
}

// filtersTests reports whether a command line asks for only some of the tests.
func filtersTests(text string) bool {
	return strings.Contains(text, "--test-") && slices.ContainsFunc(
		[]string{"--test-name-pattern", "--test-skip-pattern", "--test-only", "--test-rerun-failures"},
		func(flag string) bool { return strings.Contains(text, flag) })
}

// addUnfinished fails the first test without a result in each file that ran and can call process.exit.
func (n *nodeTest) addUnfinished() {
	project := n.out.Project
	if !n.totalled || n.filtered || slices.ContainsFunc(project.Command, filtersTests) {
		return
	}
	// Node reports a file as one test when it has heard of none in it.
	reported, silent, crashed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, r := range n.results {
		if reported[r.test.Name] = true; IsScript(r.test.Name) && r.test.Class == "" {
			file := kit.FromRoot(project, r.test.Name)
			silent[file], crashed[file] = r.test.Outcome == result.TestPassed, r.test.Outcome == result.TestFailed
		}
	}
	files, declared, homes := testFiles(project), map[string][]declaration{}, map[string]int{}
	for _, file := range files {
		declared[file] = declarations(project.Source(file))
		for _, d := range declared[file] {
			homes[d.name]++
		}
	}
	for _, file := range files {
		ran := silent[file] ||
			slices.ContainsFunc(declared[file], func(d declaration) bool { return reported[d.name] && homes[d.name] == 1 })
		lost := slices.IndexFunc(declared[file], func(d declaration) bool {
			return d.top && (silent[file] || !reported[d.name])
		})
		if lost < 0 && silent[file] && ExitsUnheard(project, file) {
			declared[file], lost = []declaration{{name: file}}, 0
		}
		if !ran || crashed[file] || lost < 0 || !canExit(project, file) {
			continue
		}
		d := declared[file][lost]
		f := kit.TestFailure("", d.name)
		f.Location = result.Location{Path: file, Line: d.line}
		f.Message = ExitedEarly
		n.out.Test(result.TestCase{Name: d.name, Outcome: result.TestFailed, Path: file})
		n.out.Add(f)
	}
}

// ExitedEarly is the message of a test whose process ended under it.
const ExitedEarly = "the test file's process exited before this test had a result; do not call process.exit in a test"

// ExitsUnheard reports whether a file, which Node passed as one test, uses its runner and can exit.
func ExitsUnheard(project *kit.Locator, file string) bool {
	return IsScript(file) && strings.Contains(project.Source(file), "node:test") && canExit(project, file)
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
	line, counted := 1, 0
	for _, at := range nodeDeclaration().FindAllStringIndex(source, -1) {
		m := nodeDeclaration().FindStringSubmatch(source[at[0]:at[1]])
		line, counted = line+strings.Count(source[counted:at[0]], "\n"), at[0]
		found = append(found, declaration{name: m[2] + m[3] + m[4], line: line, top: m[1] == ""})
	}
	return found
}

// canExit reports whether a file, or one of the project's that it imports, calls process.exit.
func canExit(project *kit.Locator, file string) bool {
	files := []string{file}
	for i := 0; i < len(files) && i < maxImports; i++ {
		source := project.Source(files[i])
		if nodeExit().MatchString(source) {
			return true
		}
		for _, m := range nodeImport().FindAllStringSubmatch(source, -1) {
			name := path.Join(path.Dir(files[i]), m[1])
			for _, imported := range []string{
				name, name + ".js", name + ".ts", name + "/index.js", name + "/index.ts", strings.TrimSuffix(name, ".js") + ".ts",
			} {
				if imported = path.Clean(imported); project.Has(imported) && !slices.Contains(files, imported) {
					files = append(files, imported)
				}
			}
		}
	}
	return false
}
