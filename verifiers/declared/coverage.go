package declared

import (
	"cmp"
	"slices"
	"strings"
)

// coverageReporters turn the data of earlier tests into a report. Each fails if it is given a threshold.
const coverageReporters = `coverage+xml coverage+html coverage+lcov coverage+json nyc+report c8+report
	lcov genhtml gcovr gocover-cobertura gcov2lcov gocov-xml`

// gatesCoverage reports whether a command that otherwise only reports on coverage has a threshold.
func (r *Reader) gatesCoverage(c *Check) bool {
	return matchLength(coverageReporters, c.Tool) > 0 && r.hasLeastCoverage(c)
}

// hasLeastCoverage reports whether a command fails below some coverage, by its options or its settings.
func (r *Reader) hasLeastCoverage(c *Check) bool {
	if slices.Contains(c.Tool, "--fail-under=0") || c.Is("coverage", "combine") {
		return false
	}
	isThreshold := func(arg string) bool {
		return strings.HasPrefix(arg, "--fail-under") || isAmong("--check-coverage --100", arg)
	}
	setsThreshold := func(name string) bool {
		text := r.text(r.first(c.Dir, name))
		return strings.Contains(text, "\nfail_under") || strings.Contains(text, "covdefaults")
	}
	return slices.ContainsFunc(c.Tool, isThreshold) || c.Is("coverage") &&
		slices.ContainsFunc([]string{".coveragerc", "setup.cfg", "tox.ini", "pyproject.toml"}, setsThreshold)
}

// asCoverageGate makes a check of a command for which gatesCoverage holds.
func asCoverageGate(c *Check) *Check {
	if c.Role = RoleOther; !readsCoverage(c) {
		c.Obstacle = cmp.Or(c.Obstacle, "it needs the coverage in the folder that CI builds in")
	}
	return c
}

// nameCoverageReport returns an entry for a step of CI's that only has coverage.py write a report, or nil.
func nameCoverageReport(s scope, argv []string) *Check {
	if s.depth > 0 || !slices.Contains(argv, "coverage") || matchLength(coverageReporters, unwrap(s, argv).tool) == 0 {
		return nil
	}
	return s.jobNote(s.check(argv, "").String(), "it only writes a report, and fails only if the tests leave no data")
}

// readsCoverage reports whether a command reads data that tests leave in the project, and runs none itself.
func readsCoverage(c *Check) bool {
	return c.Is("coverage") || matchLength("nyc+report c8+report nyc+check-coverage c8+check-coverage", c.Tool) > 0
}

// measuresCoverage reports whether a command runs tests under coverage.py.
func measuresCoverage(c *Check) bool {
	return c.Role == RoleTest && (hasAny(c.Argv, "--cov") || strings.Contains(c.String(), "coverage run"))
}
