package ruby

import (
	"maps"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/scripted"
)

type facts struct {
	scripted.Checks
	// Bundled says that Bundler provides the gems, and Frozen that it may not change Gemfile.lock.
	Bundled, Frozen bool
	// MachineServes says that this machine's gems may stand in if the install fails.
	MachineServes bool
	Env           map[string]string
}

type build struct {
	kit.Folder
	facts
}

const programs = "ruby rake rspec rails rubocop standardrb cucumber srb steep"

func detect(f kit.Folder) *kit.Build {
	b := &build{Folder: f}
	var commands []*declared.Check
	for _, c := range f.Commands() {
		if c.Role.IsCheck() && b.provides(c) {
			commands = append(commands, c)
		}
	}
	usesBundler := func(c *declared.Check) bool {
		return c.Is("bundle") || c.Argv != nil && strings.HasPrefix(c.Argv[0], "b")
	}
	b.Bundled = f.Has("Gemfile") && (commands == nil || slices.ContainsFunc(f.Commands(), usesBundler))
	b.Frozen = f.Has("Gemfile.lock") && f.HasCI()
	if b.Bundled {
		b.MachineServes = !b.wantsLatestGems()
		b.Env = map[string]string{"BUNDLE_APP_CONFIG": "vendor/bundle/settings"} // The project's own stay as they are.
	}
	chosen := b.choose()
	if chosen == nil && commands == nil {
		return nil
	}
	return &kit.Build{
		Includes: func(dir string) bool { return !f.Has(dir + "/Gemfile") },
		Optional: kit.IsTestData(f.Dir),
		Claim: func(c *declared.Check) bool {
			// Tests must run or say why not. A linter that cannot is only left out.
			return slices.Contains(commands, c) && (c.Role == declared.RoleTest || f.Installed("ruby")) && b.add(c)
		},
		Variables: func() any {
			for _, c := range chosen {
				b.add(c)
			}
			return b.facts
		},
		Shared: kit.Shared{Tools: strings.Fields(programs + " bundle"), Needs: []string{"fetch"}, Env: b.Env},
	}
}

func (b *build) provides(c *declared.Check) bool {
	return c.Tool != nil && (c.Argv[0] == "bundle" || kit.IsAmong(programs, c.Tool[0]))
}

// choose returns the tests and linters that the project has and its CI does not run.
func (b *build) choose() []*declared.Check {
	var chosen []*declared.Check
	add := func(role declared.Role, tool ...string) {
		source := scripted.Marker(b.Folder, b.Marker)
		c := &declared.Check{Argv: tool, Tool: tool, Dir: b.Dir, Role: role, Source: source}
		if c.Advisory = role != declared.RoleTest && b.HasCI(); b.Bundled {
			c.Argv = append([]string{"bundle", "exec"}, tool...)
		}
		chosen = append(chosen, c)
	}
	if !scripted.RunsTests(b.Folder, programs) {
		if len(b.Matching("spec/**/*_spec.rb")) > 0 {
			add(declared.RoleTest, "rspec")
		}
		const loadAll = `Dir["test/**/{test_*,*_test}.rb"].sort.each { |file| require "./#{file}" }`
		switch rakefile := b.Read("Rakefile"); {
		case len(b.Matching("test/**/{test_*,*_test}.rb")) == 0:
		case b.Has("bin/rails"):
			add(declared.RoleTest, "rails", "test")
		case strings.Contains(rakefile, "TestTask") && (!b.Bundled || b.hasGem("rake")):
			add(declared.RoleTest, "rake", "test")
		default:
			add(declared.RoleTest, "ruby", "-Ilib", "-Itest", "-e", loadAll, "--", "--verbose")
		}
	}
	if b.Has(".rubocop.yml") && b.hasGem("rubocop") && !scripted.Runs(b.Folder, "rubocop") {
		add(declared.RoleLint, "rubocop")
	}
	return chosen
}

var gemWithNoVersion = kit.LazyRegexp(
	`(?m)^\s*(?:gem|\w+\.add_\w*dependency)[ (]+["']([\w.-]+)["'](?:\)|\s*$|\s*#|, *[a-z:])`,
)

// wantsLatestGems reports whether CI would get the latest release of some gem, which an old one may fail to stand
// in for. The test runners change too little for that.
func (b *build) wantsLatestGems() bool {
	const runners = "bundler rake minitest test-unit rspec"
	matches := gemWithNoVersion().FindAllStringSubmatch(b.ReadAll(b.Matching("Gemfile", "*.gemspec")...), -1)
	return slices.ContainsFunc(matches, func(match []string) bool { return !kit.IsAmong(runners, match[1]) })
}

func (b *build) hasGem(name string) bool {
	text := b.ReadAll(b.Matching("Gemfile", "*.gemspec")...)
	return strings.Contains(text, `"`+name+`"`) || strings.Contains(text, `'`+name+`'`)
}

func (b *build) add(c *declared.Check) bool {
	check, ok := scripted.Claimable(b.Folder, c)
	if !ok {
		return false
	}
	check.Variant = strings.Join(c.Tool[:min(2, len(c.Tool))], " ")
	isPlain := func(words ...string) bool { return slices.Equal(c.Tool, words) }
	switch {
	case c.Is("rspec"):
		report := scripted.ReportName(check) + ".json"
		formats := []string{"--format", "progress", "--format", "json", "--out", report}
		check.Command = slices.Concat(check.Command, formats)
		check.Parser, check.MinTests = "rspec", 1
		check.Report, check.ReportParser = kit.Globs(check.Dir, report)[0], "rspec"
	case c.Role != declared.RoleTest:
	case isPlain("rake", "test"), isPlain("rails", "test"), isPlain("rake", "spec"), c.Is("ruby", "-Ilib", "-Itest"):
		check.MinTests = 1
		fallthrough
	default:
		check.Env = map[string]string{"TESTOPTS": "--verbose"} // Rake passes it on, and then each test is named.
		maps.Copy(check.Env, c.Env)
	}
	b.Add(c.Role, check)
	return true
}
