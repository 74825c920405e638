package node

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/verify/verifiers/kit"
)

// A nodeCheck is a stage that runs one of a package's scripts or tools.
type nodeCheck struct {
	kit.Check
	role string
	// Parser is empty for any.
	Parser string
	// Report is a file that ReportParser reads.
	Report, ReportParser string
	// Counts means that it says how many tests ran.
	Counts  bool
	Outputs []string
}

// lints returns the package's linters, type checker and format check, less those that its tests run.
func (n nodeFacts) lints(p nodePackage) []nodeCheck {
	var checks []nodeCheck
	for _, lint := range []struct {
		name, scripts, tool string
		configured          bool
		args                []string
	}{
		{"lint", "lint:check lint", "eslint", p.usesESLint(), []string{"."}},
		{"types", "typecheck type-check check-types check:types", "tsc", p.usesTypeScript(), []string{"--noEmit"}},
		{"format", "format:check fmt:check prettier:check check-format check:format", "", false, nil},
	} {
		check := nodeCheck{role: lint.name, Check: kit.Check{Dir: p.place}, Outputs: p.globs(".eslintcache", "*.tsbuildinfo", "node_modules/.{cache,tmp}/**")}
		scripts := strings.Fields(lint.scripts)
		switch i := slices.IndexFunc(scripts, p.onlyChecks); {
		case i >= 0 && !p.testRuns(scripts[i]):
			check.Command = []string{n.Manager, "run", scripts[i]}
		case i < 0 && lint.configured && !kit.Mentions(p.expand("test", "build"), lint.tool):
			check.Command = slices.Concat(n.exec(lint.tool), lint.args)
		default:
			continue
		}
		checks = append(checks, check)
	}
	return checks
}

func (p nodePackage) dependsOn(name string) bool {
	return p.DevDependencies[name] != "" || p.Dependencies[name] != ""
}

func (p nodePackage) usesESLint() bool {
	return p.dependsOn("eslint") && (p.ESLintConfig != nil || len(p.Matching("eslint.config.*", ".eslintrc*")) > 0)
}

// usesTypeScript leaves out projects that plain tsc cannot check without building them.
func (p nodePackage) usesTypeScript() bool {
	return p.dependsOn("typescript") && p.Has("tsconfig.json") && len(p.tsconfig("tsconfig.json").References) == 0 &&
		len(p.Matching("**/*.{vue,svelte,astro}")) == 0
}

// onlyChecks reports whether there is such a script, and it edits nothing.
func (p nodePackage) onlyChecks(script string) bool {
	return p.Scripts[script] != "" && !kit.Mentions(p.expand(script), "--fix") && !kit.Mentions(p.expand(script), "--write")
}

// tests returns the package's test script, asking its runner to name every test where that changes nothing else.
func (n nodeFacts) tests(p nodePackage) []nodeCheck {
	script := p.Scripts["test"]
	if strings.TrimSpace(script) == "" || regexp.MustCompile(`^(echo [^&;|]*|true|exit \d)((&&|;) *exit \d)?$`).MatchString(script) {
		return nil
	}
	check := nodeCheck{Check: kit.Check{Dir: p.place, Command: []string{n.Manager, "run", "test"}}}
	check.Outputs = slices.Concat(p.globs("{coverage,.nyc_output,.tap}/**", ".eslintcache"), n.Outputs, n.Scratch)
	words, alone := lastCommand(script)
	if len(words) == 0 || slices.Contains(words, "--") || regexp.MustCompile(`(?i)reporter|--json|--outputFile| -R\b`).MatchString(strings.Join(words, " ")) {
		return []nodeCheck{check}
	}
	const output = ".verify-tests"
	var args []string
	switch runner := words[0]; {
	case runner == "jest" && n.Manifests != nil:
		args, check.Parser, check.ReportParser = []string{"--json", "--outputFile=" + output}, runner, runner
	case runner == "vitest" && n.Manifests != nil:
		args, check.Parser, check.ReportParser = []string{"--reporter=default", "--reporter=junit", "--outputFile.junit=" + output}, runner, "junit"
	case runner == "mocha" && regexp.MustCompile(`^[~^]?\d\d`).MatchString(p.DevDependencies[runner]): // older ones may write no file
		args, check.Parser, check.ReportParser = []string{"--reporter=json", "--reporter-option=output=" + output}, runner, runner
	case runner == "node" && slices.Contains(words, "--test"): // its own log names every test
		check.Parser = "node-test"
	default:
		return []nodeCheck{check}
	}
	if check.Counts = true; args != nil {
		if n.Manager == "npm" {
			check.Command = append(check.Command, "--")
		}
		check.Command, check.Report = append(check.Command, args...), p.globs(output)[0]
	}
	if !alone || p.Scripts["pretest"]+p.Scripts["posttest"] != "" {
		check.Parser = "" // other tools print too
	}
	return []nodeCheck{check}
}

// lastCommand returns the words of the command that is given a script's further
// arguments, less any wrapper, and whether it is the only one.
func lastCommand(script string) (words []string, alone bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil, false
	}
	last := file.Stmts[0]
	if chain, ok := last.Cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt {
		last = chain.Y
	}
	call, ok := last.Cmd.(*syntax.CallExpr)
	if !ok || len(last.Redirs) > 0 {
		return nil, false
	}
	for _, arg := range call.Args {
		word := arg.Lit()
		if len(words) > 0 || !strings.Contains(word, "=") && !slices.Contains([]string{"cross-env", "npx", "nyc", "c8"}, word) {
			words = append(words, word)
		}
	}
	return words, last == file.Stmts[0]
}

// expand returns scripts with their hooks and all the scripts that those name.
func (p nodePackage) expand(scripts ...string) string {
	var text strings.Builder
	unseen := maps.Clone(p.Scripts)
	for queue := slices.Clone(scripts); len(queue) > 0; queue = queue[1:] {
		if line, ok := unseen[queue[0]]; ok {
			delete(unseen, queue[0])
			text.WriteString(" " + line + " ")
			queue = append(queue, "pre"+queue[0], "post"+queue[0])
			if regexp.MustCompile(`npm|yarn|run-[sp]|--run`).MatchString(line) {
				queue = append(queue, strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(` ;&|"'`, r) })...)
			}
		}
	}
	return text.String()
}

func (p nodePackage) testRuns(script string) bool {
	return p.Scripts[script] != "" && strings.Contains(p.expand("test"), " "+p.Scripts[script]+" ")
}
