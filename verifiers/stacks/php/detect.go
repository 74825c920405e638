package php

import (
	"slices"
	"strings"

	"example.com/verify/internal/packagejson"
	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/scripted"
)

type facts struct {
	scripted.Checks
	// Install is empty for a project that Composer does not install.
	Install []string
}

type build struct {
	kit.Folder
	facts
	manifest string
}

const programs = "php phpunit pest paratest phpstan psalm phpcs php-cs-fixer pint parallel-lint rector"

func detect(f kit.Folder) *kit.Build {
	b := &build{Folder: f, manifest: f.Read("composer.json")}
	if _, err := packagejson.Parse(b.manifest); err != nil && f.Has("composer.json") {
		at := result.Location{Path: f.Path("composer.json"), Line: err.Line}
		problem := declared.Unreadable(at, "it is not valid JSON: "+err.Error())
		return &kit.Build{Variables: func() any { return facts{} }, Problems: []result.Problem{problem}}
	}
	chosen := b.choose()
	ownRuns := slices.ContainsFunc(f.Commands(), b.provides)
	if chosen == nil && !ownRuns {
		return nil
	}
	usesComposer := func(c *declared.Check) bool {
		return c.Is("composer") || c.Source.Path == f.Path("composer.json") ||
			strings.Contains(c.String(), "vendor/bin/")
	}
	if f.Has("composer.json") && (!ownRuns || slices.ContainsFunc(f.Commands(), usesComposer)) {
		b.Install = strings.Fields("composer install --no-interaction --no-progress")
	}
	return &kit.Build{
		Includes: func(dir string) bool { return !f.Has(dir + "/composer.json") },
		Claim: func(c *declared.Check) bool {
			// Tests must run or say why not. A linter that cannot is only left out.
			return c.Calls == nil && b.provides(c) &&
				(c.Role == declared.RoleTest || f.Installed("php") && (c.Is("php") || b.requires(c.Tool[0]))) &&
				b.add(c)
		},
		Variables: func() any {
			for _, c := range chosen {
				b.add(c)
			}
			return b.facts
		},
		Shared: kit.Shared{
			Tools: strings.Fields(programs + " composer"),
			Path:  []string{"vendor/bin"},
			Needs: []string{"fetch"},
		},
	}
}

func (b *build) provides(c *declared.Check) bool {
	return c.Tool != nil && c.Role.IsCheck() &&
		(kit.IsAmong(programs, c.Tool[0]) || strings.Contains(c.Argv[0], "vendor/bin/"))
}

// requires reports whether Composer installs a program.
func (b *build) requires(program string) bool {
	name := strings.Replace(program, "phpcs", "php_codesniffer", 1)
	return strings.Contains(b.manifest, name+`": `) || strings.Contains(b.Read("composer.lock"), program+`"`) ||
		!b.Has("composer.lock") && strings.Contains(b.manifest, "coding-standard") && program == "phpcs"
}

// choose returns the tests and the analyser that the project has and its CI does not run.
func (b *build) choose() []*declared.Check {
	var chosen []*declared.Check
	add := func(role declared.Role, tool ...string) {
		chosen = append(chosen, &declared.Check{
			Argv: tool, Tool: tool, Dir: b.Dir, Role: role, Source: scripted.Marker(b.Folder, b.Marker),
			Advisory: role != declared.RoleTest && b.HasCI(),
		})
	}
	switch tests := b.Matching("{test,tests,Tests}/**/*Test.php"); {
	case scripted.RunsTests(b.Folder, programs):
	case strings.Contains(b.manifest, `"pestphp/pest"`):
		add(declared.RoleTest, "pest")
	case b.Has("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"):
		add(declared.RoleTest, "phpunit")
	case len(tests) > 0:
		add(declared.RoleTest, "phpunit", strings.Split(tests[0], "/")[0])
	}
	if b.Has("phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon") && b.requires("phpstan") &&
		!scripted.Runs(b.Folder, "phpstan") {
		add(declared.RoleTypes, "phpstan", "analyse", "--no-progress")
	}
	return chosen
}

func (b *build) add(c *declared.Check) bool {
	check, ok := scripted.Claimable(b.Folder, c)
	if !ok {
		return false
	}
	check.Variant, check.Command = c.Tool[0], slices.Clone(c.Tool)
	switch {
	case c.Is("phpunit"), c.Is("pest"):
		// Coverage needs an extension that CI sets up, and no verdict depends on it.
		check.Command = withoutCoverage(check.Command)
		report := scripted.ReportName(check) + ".xml"
		check.Command = append(check.Command, "--log-junit", report)
		check.Report, check.ReportParser, check.MinTests = kit.Globs(check.Dir, report)[0], "junit", 1
	case c.Is("phpstan") && declared.OptionValues(c.Tool, "--error-format") == nil:
		check.Command = append(check.Command, "--error-format=raw")
	}
	if b.Install != nil {
		check.Command = kit.WithPath(check.Dir, []string{"vendor/bin"}, check.Command)
	}
	b.Add(c.Role, check)
	return true
}

func withoutCoverage(command []string) []string {
	var kept []string
	for i := 0; i < len(command); i++ {
		switch arg := command[i]; {
		case !strings.HasPrefix(arg, "--coverage") && !strings.HasPrefix(arg, "--log-junit"):
			kept = append(kept, arg)
		case !strings.Contains(arg, "=") && arg != "--coverage-text" && arg != "--coverage":
			i++ // its file
		}
	}
	return kept
}
