package node

import (
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/testtool"
	"example.com/verify/verifiers/kit"
)

var (
	mochaTotal = kit.LazyRegexp(`\d+ passing`)
	// mochaReporter finds the reporter in a command line or in settings of any format.
	mochaReporter   = kit.LazyRegexp(`(?:\s-R|\breporter)["']?\s*[\s:=]\s*["']?([^\s"',]+)`)
	mochaInManifest = kit.LazyRegexp(`"mocha"\s*:\s*\{[^}]*`)
	mochaOutput     = kit.LazyRegexp(`\boutput["']?\s*[:=]\s*["']?([^\s"',]+)`)
)

// mochaEnd returns what a reporter prints once the last test is over, or "" if that is not known.
func mochaEnd(reporter string) string {
	if kit.IsAmong("spec dot list min nyan landing progress mochawesome", reporter) {
		return " passing ("
	}
	ends := map[string]string{"tap": "# tests ", "json": `"stats": {`, "json-stream": `["end",`, "xunit": "<testsuite "}
	return ends[reporter]
}

// mochaEndedEarly goes by the totals, since Mocha runs the tests in its own process.
func mochaEndedEarly(run testtool.Ended) bool {
	isMocha := func(word string) bool { return kit.IsAmong("mocha _mocha mocha.js", path.Base(word)) }
	at := 0
	if kit.IsAmong("node npx", path.Base(run.Argv[0])) {
		at = 1 + slices.IndexFunc(run.Argv[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
	}
	if !isMocha(run.Argv[at]) || slices.ContainsFunc(run.Argv[at:], func(word string) bool {
		return kit.IsAmong("init -h --help -V --version --list-interfaces --list-reporters", word)
	}) {
		return false
	}
	settings := mochaSettings(run)
	end, chosen := mochaEnd("spec"), mochaReporter().FindStringSubmatch(settings)
	if chosen != nil {
		end = mochaEnd(chosen[1])
	}
	if end == "" || strings.Contains(run.Output(), end) || mochaTotal().MatchString(run.Output()) {
		return false
	}
	if file := mochaOutput().FindStringSubmatch(settings); chosen != nil && file != nil {
		report := run.Read(file[1])
		return report != nil && !strings.Contains(string(report), end)
	}
	return !run.Redirected || strings.Contains(run.Output(), "  ✔ ") || strings.Contains(run.Output(), "  ✓ ")
}

// mochaSettings returns the command line, and then each file that may add to it.
func mochaSettings(run testtool.Ended) string {
	settings := strings.Join(run.Argv, " ")
	var names []string
	for i, word := range run.Argv {
		if option, value, _ := strings.Cut(word, "="); kit.IsAmong("--config --opts", option) {
			names = append(names, value, run.Argv[min(i+1, len(run.Argv)-1)])
		}
	}
	for _, above := range []string{"", "../", "../../", "../../../"} {
		for _, extension := range strings.Fields("js cjs mjs yaml yml json jsonc") {
			names = append(names, above+".mocharc."+extension)
		}
	}
	for _, name := range append(names, "test/mocha.opts") {
		settings += "\n" + string(run.Read(name))
	}
	return settings + "\n" + string(mochaInManifest().Find(run.Read("package.json")))
}
