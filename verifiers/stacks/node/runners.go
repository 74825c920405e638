package node

import (
	"path"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/scripted"
)

// listTests asks a command's test runner to name every test, where that changes nothing else.
func (w *workspace) listTests(check *scripted.Check, c *declared.Check) {
	runner, alone := w.runnerOf(c)
	if len(runner) == 0 || slices.ContainsFunc(runner, func(arg string) bool {
		return arg == "--" || arg == "-R" || arg == "--json" || strings.HasPrefix(arg, "--outputFile") ||
			strings.Contains(strings.ToLower(arg), "reporter")
	}) {
		return
	}
	report := scripted.ReportName(*check)
	var args []string
	parser, reportParser := runner[0], runner[0]
	switch {
	case runner[0] == "jest":
		args = []string{"--json", "--outputFile=" + report}
	case runner[0] == "vitest":
		args, reportParser = []string{"--reporter=default", "--reporter=junit", "--outputFile.junit=" + report}, "junit"
	case runner[0] == "mocha" && w.hasRecentMocha():
		args = []string{"--reporter=json", "--reporter-option=output=" + report}
	case runner[0] == "node" && slices.Contains(runner, "--test"): // Its own log names every test.
		parser = "node-test"
	case runner[0] == "bun" && len(runner) > 1 && runner[1] == "test":
		parser = "bun-test"
	default:
		return
	}
	if alone {
		check.Parser = parser
	}
	if !slices.Contains(runner, "--passWithNoTests") {
		check.MinTests = 1
	}
	if args == nil {
		return
	}
	if check.Command[0] == "npm" && !slices.Contains(check.Command, "--") {
		args = append([]string{"--"}, args...)
	}
	check.Command = slices.Concat(check.Command, args)
	check.Report, check.ReportParser = kit.Globs(check.Dir, report)[0], reportParser
}

// runnerOf returns the command that is given any further arguments, and whether nothing else runs.
func (w *workspace) runnerOf(c *declared.Check) (runner []string, alone bool) {
	last := c
	if c.Calls != nil {
		last = c.Calls[len(c.Calls)-1]
		if c.Partial || last.Calls != nil || last.Dir != c.Dir || !w.endsScript(c, last) {
			return nil, false
		}
	}
	if runner = last.Tool; last.Is("vp", "test") {
		runner = append([]string{"vitest"}, runner[2:]...)
	}
	if len(runner) > 1 && kit.IsAmong("nyc c8", runner[0]) {
		runner = runner[max(1, slices.IndexFunc(runner, func(word string) bool {
			return kit.IsAmong("mocha jest node", word)
		})):]
	}
	return runner, len(c.Calls) <= 1
}

// endsScript reports whether a command is the very end of the script that was asked for, and not of a hook.
func (w *workspace) endsScript(call, last *declared.Check) bool {
	for _, p := range w.packages {
		if last.Tool == nil || p.Path("package.json") != last.Source.Path {
			continue
		}
		for _, name := range call.Tool[1:] {
			if script := p.Scripts[name]; script != "" {
				end := script[strings.LastIndexAny(script, "&;|>)")+1:]
				return p.Scripts["post"+name] == "" && strings.Contains(end, path.Base(last.Tool[0]))
			}
		}
	}
	return false
}

// hasRecentMocha reports whether Mocha is version 10 or later. Older ones may write no report.
func (w *workspace) hasRecentMocha() bool {
	return slices.ContainsFunc(w.packages, func(p pkg) bool {
		major, _, _ := strings.Cut(strings.TrimLeft(p.DevDependencies["mocha"], "^~"), ".")
		return len(major) == 2
	})
}
