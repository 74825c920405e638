package php

import (
	"path"
	"slices"

	"example.com/verify/internal/testtool"
	"example.com/verify/verifiers/kit"
)

var (
	banner = kit.LazyRegexp(`PHPUnit \d\S* .*by Sebastian Bergmann`)
	totals = kit.LazyRegexp(`Time: \d|No tests executed|OK \(\d+ test`)
	// runsNoTests matches the options with which PHPUnit prints its banner and does something else.
	runsNoTests = kit.LazyRegexp(`^(?:-h|--(?:help|version|list-.*|check-.*|.*-configuration|warm-.*|atleast-.*))$`)
)

func testTool() testtool.Tool { return testtool.Tool{EndedEarly: endedEarly} }

// endedEarly reports whether PHPUnit has begun and has printed no totals, as after a die.
func endedEarly(run testtool.Ended) bool {
	isPHPUnit := func(word string) bool { return kit.IsAmong("phpunit phpunit.phar", path.Base(word)) }
	isRun := isPHPUnit(run.Argv[0]) || path.Base(run.Argv[0]) == "php" && slices.ContainsFunc(run.Argv, isPHPUnit)
	return isRun && !slices.ContainsFunc(run.Argv, runsNoTests().MatchString) &&
		banner().MatchString(run.Output()) && !totals().MatchString(run.Output())
}
