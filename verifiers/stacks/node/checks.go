package node

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/internal/packagejson"
	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/scripted"
)

// A choice is a stage that the project's CI does not ask for.
type choice struct {
	role declared.Role
	scripted.Check
}

// choose returns the checks that the packages have and that no command of the project's runs.
func (w *workspace) choose() []choice {
	// CI that runs tests here shows which tests count, and what must be built first.
	ciTests := slices.ContainsFunc(w.covered, func(c *declared.Check) bool {
		return c.Role == declared.RoleTest && w.provides(c)
	})
	needServices := !ciTests && scripted.TestsNeedServices(w.root.Folder, w.provides)
	var tests, rest []choice
	for _, p := range w.packages {
		if ciTests {
			w.nameTestScripts(p)
		} else if !needServices {
			tests = append(tests, w.tests(p)...)
		}
	}
	builds, isNeeded := w.builds(ciTests)
	for i := range builds {
		builds[i].Advisory = w.root.HasCI() && tests == nil
	}
	// A task runner may build what a linter needs, or run the linter, with no command to show it.
	if !ciTests || !w.root.IsRunByCI("nx") && !w.root.IsRunByCI("turbo") {
		for _, p := range w.packages {
			rest = append(rest, w.lints(p)...)
		}
	}
	chosen := slices.Concat(tests, rest)
	for i := range chosen {
		chosen[i].NeedsBuild = isNeeded
	}
	return append(builds, chosen...)
}

// builds returns the workspace's build, and whether its checks wait for a build.
func (w *workspace) builds(ciTests bool) (builds []choice, isNeeded bool) {
	isNeeded = slices.ContainsFunc(w.packages, pkg.isLibrary)
	if ciTests || !isNeeded && w.root.HasCI() {
		return nil, isNeeded
	}
	hasBuild := func(p pkg) bool { return p.Scripts["build"] != "" }
	switch {
	case hasBuild(w.root):
		builds = w.try(w.root, declared.RoleBuild, "build", w.name, "run", "build")
	case slices.ContainsFunc(w.packages, hasBuild):
		builds = w.try(w.root, declared.RoleBuild, "", slices.Concat(w.everywhere, []string{"build"})...)
	}
	return builds, isNeeded
}

// testScripts returns the names of the package's test script and its test:* scripts, but for their variants.
func (p pkg) testScripts() []string {
	const variants = "watch cov coverage ci debug ui update dev only w u snapshot snapshots bench perf manual live"
	var names []string
	for _, name := range slices.Sorted(maps.Keys(p.Scripts)) {
		script := p.Scripts[name]
		words := strings.FieldsFunc(name, func(r rune) bool { return r == ':' || r == '-' })
		isVariant := slices.ContainsFunc(words, func(word string) bool { return kit.IsAmong(variants, word) })
		isPlaceholder := strings.HasPrefix(script, "echo ") && strings.HasSuffix(script, "exit 1")
		if !isPlaceholder && (name == "test" || strings.HasPrefix(name, "test:") && !isVariant) {
			names = append(names, name)
		}
	}
	return names
}

// nameTestScripts names the test:* scripts that CI leaves out.
func (w *workspace) nameTestScripts(p pkg) {
	for _, name := range p.testScripts() {
		if name == "test" {
			continue
		}
		c := w.reader.Command(p.Dir, p.placeOf(name), w.name, "run", name)
		if c == nil || c.Role != declared.RoleTest {
			continue
		}
		// One that CI runs and that cannot run here is named already.
		isLeftOut := func(leaf *declared.Check) bool {
			return leaf.Role == declared.RoleTest && leaf.Tool != nil && w.isNew(leaf) && !watches(leaf) &&
				!p.IsRunByCI(leaf.Tool...)
		}
		if slices.ContainsFunc(c.Leaves(), isLeftOut) {
			w.build.Skip(c, "no step of CI calls this script")
		}
	}
}

// placeOf returns the line of a script, or the start of package.json for "".
func (p pkg) placeOf(script string) result.Location {
	at := scripted.Marker(p.Folder, "package.json")
	if script != "" {
		at.Line = packagejson.ScriptLine(p.Read("package.json"), script)
	}
	return at
}

// tests returns the package's test scripts, or else the runner that it has.
func (w *workspace) tests(p pkg) []choice {
	var chosen []choice
	for _, name := range p.testScripts() {
		chosen = append(chosen, w.try(p, "", name, w.name, "run", name)...)
	}
	if chosen != nil || p.place != "." || slices.ContainsFunc(w.packages, func(p pkg) bool {
		return p.Scripts["test"] != ""
	}) {
		return chosen
	}
	files := p.Matching("**/*.{test,spec}.{js,mjs,cjs,jsx,ts,tsx}", "test/*.{js,mjs,cjs}")
	switch {
	case files == nil:
	case p.DependsOn("vitest"):
		return w.try(p, declared.RoleTest, "", w.exec("vitest", "run")...)
	case p.DependsOn("jest"):
		return w.try(p, declared.RoleTest, "", w.exec("jest")...)
	case strings.Contains(p.Read(files[0]), "bun:test") && w.name == "bun":
		return w.try(p, declared.RoleTest, "", "bun", "test")
	case strings.Contains(p.Read(files[0]), "node:test"):
		return w.try(p, declared.RoleTest, "", "node", "--test")
	}
	return nil
}

// lints returns the package's linters, type checker and format check.
func (w *workspace) lints(p pkg) []choice {
	var chosen []choice
	for _, row := range []struct {
		role    declared.Role
		scripts string
	}{
		{declared.RoleLint, "lint:check lint"},
		{declared.RoleTypes, "typecheck type-check check-types check:types types:check"},
		{declared.RoleFormat, "format:check fmt:check prettier:check check-format check:format format-check"},
		{declared.RoleOther, "check"},
	} {
		for name := range strings.FieldsSeq(row.scripts) {
			if p.Scripts[name] != "" {
				chosen = append(chosen, w.try(p, row.role, name, w.name, "run", name)...)
			}
		}
	}
	for _, row := range []struct {
		role       declared.Role
		configured bool
		tool       string
	}{
		{declared.RoleLint, p.usesESLint(), "eslint ."},
		{declared.RoleLint, p.uses("@biomejs/biome", "biome.json*"), "biome ci ."},
		{declared.RoleLint, p.uses("oxlint", ".oxlintrc*"), "oxlint"},
		{declared.RoleTypes, p.usesTypeScript(), "tsc --noEmit"},
		{declared.RoleFormat, p.usesPrettier(), "prettier --check ."},
	} {
		tool := strings.Fields(row.tool)
		isRun := func(c *declared.Check) bool {
			checksTypes := row.role == declared.RoleTypes && c.Role == declared.RoleTypes
			wrapsESLint := tool[0] == "eslint" && len(c.Tool) > 1 && c.Tool[1] == "lint" && !c.Is("biome")
			return (c.Is(tool[0]) || checksTypes || wrapsESLint) && c.Role.IsCheck() && glob.Within(c.Dir, p.Dir)
		}
		if row.configured && !slices.ContainsFunc(w.covered, isRun) {
			chosen = append(chosen, w.try(p, row.role, "", w.exec(w.asInLintScript(p, tool)...)...)...)
		}
	}
	for i, c := range chosen {
		// Settings for Prettier are often for editors alone, with many files that it has never seen.
		chosen[i].Advisory = p.HasCI() || slices.Contains(c.Command, "prettier")
	}
	return chosen
}

// asInLintScript returns ESLint's command with the files of a lint script that cannot run because it has --fix.
func (w *workspace) asInLintScript(p pkg, tool []string) []string {
	if tool[0] != "eslint" || p.Scripts["lint"] == "" {
		return tool
	}
	if c := w.reader.Command(p.Dir, p.placeOf("lint"), w.name, "run", "lint"); c != nil {
		for _, leaf := range c.Leaves() {
			if leaf.Is("eslint") && leaf.Edits && leaf.Dir == p.Dir {
				return slices.DeleteFunc(slices.Clone(leaf.Tool), func(arg string) bool { return arg == "--fix" })
			}
		}
	}
	return tool
}

func (p pkg) uses(dependency string, settings ...string) bool {
	return p.DependsOn(dependency) && len(p.Matching(settings...)) > 0
}

func (p pkg) usesESLint() bool {
	return p.uses("eslint", "eslint.config.*", ".eslintrc*") || p.DependsOn("eslint") && p.ESLintConfig != nil
}

func (p pkg) usesPrettier() bool {
	return p.uses("prettier", ".prettierrc*", "prettier.config.*") || p.DependsOn("prettier") && p.Prettier != nil
}

// usesTypeScript leaves out projects that plain tsc cannot check without building them.
func (p pkg) usesTypeScript() bool {
	return p.DependsOn("typescript") && p.Has("tsconfig.json") && len(p.tsconfig("tsconfig.json").References) == 0 &&
		len(p.Matching("**/*.{vue,svelte,astro}")) == 0
}

// try returns a stage for a command, unless that edits files, cannot run here, or checks nothing new.
// With no role, it has that of what it runs.
func (w *workspace) try(p pkg, role declared.Role, script string, argv ...string) []choice {
	source := p.placeOf(script)
	c := w.reader.Command(p.Dir, source, argv...)
	if c == nil || !c.Role.IsCheck() || c.Edits && script != "test" && script != "build" {
		return nil
	}
	leaves := slices.DeleteFunc(c.Leaves(), func(leaf *declared.Check) bool { return !leaf.Role.IsCheck() })
	if len(leaves) > 0 && !slices.ContainsFunc(leaves, w.isNew) {
		return nil
	}
	reason := cmp.Or(c.WhyNot(), w.obstacleInCI(leaves))
	switch {
	case reason != "":
	case slices.ContainsFunc(leaves, watches):
		if script != "test" { // It is a variant of another script, or for people only.
			return nil
		}
		reason = "it waits for edits"
	case w.needsFonts(c):
		reason = downloadsFonts
	case slices.Contains(strings.Split(script, ":"), "browser") && p.scriptsMention(script, "vitest"):
		reason = declared.NeedsBrowser
	}
	if reason != "" {
		if !p.HasCI() {
			w.build.Skip(c, "%s", reason)
		}
		return nil
	}
	w.covered = append(w.covered, leaves...)
	if role != "" {
		c.Role = role
	} else if script == "test" {
		c.Role = declared.RoleTest
	}
	role, check := w.stage(scripted.Check{Check: kit.Check{Dir: p.place, Command: argv, Source: source}}, c)
	check.Advisory = check.Advisory || p.HasCI() && p.Dir != "." && kit.IsForeign(p.Dir+"/") // as an example is
	return []choice{{role, check}}
}

// obstacleInCI returns why one of some commands cannot run where CI has it, if that is for want of a browser.
func (w *workspace) obstacleInCI(commands []*declared.Check) string {
	for _, c := range w.root.Outermost() {
		for _, leaf := range c.Leaves() {
			isSame := func(own *declared.Check) bool { return own.Source == leaf.Source && own.Is(leaf.Tool...) }
			if leaf.Obstacle == declared.NeedsBrowser && slices.ContainsFunc(commands, isSame) {
				return leaf.Obstacle
			}
		}
	}
	return ""
}

// isNew reports whether no stage does what a command does.
func (w *workspace) isNew(c *declared.Check) bool {
	// These go through every folder below the one in which they run.
	const recursive = "eslint prettier biome oxlint vitest jest"
	return !slices.ContainsFunc(w.covered, func(old *declared.Check) bool {
		if old.Dir == c.Dir {
			return old.Script == c.Script && old.Is(c.Tool...)
		}
		return c.Tool != nil && kit.IsAmong(recursive, c.Tool[0]) && old.Is(c.Tool[0]) && glob.Within(old.Dir, c.Dir) &&
			!slices.ContainsFunc(old.Tool[1:], func(arg string) bool {
				return arg != "." && arg != "run" && !strings.HasPrefix(arg, "-")
			})
	})
}

// stage completes the stage of a command.
func (w *workspace) stage(check scripted.Check, c *declared.Check) (declared.Role, scripted.Check) {
	role, name := c.Role, c.Tool[0]
	if c.Calls != nil && kit.IsAmong("npm yarn pnpm bun vp", name) {
		i := slices.IndexFunc(c.Tool[1:], func(word string) bool { return w.isScript(word) })
		name = c.Tool[1+max(i, 0)]
	}
	switch first, _, _ := strings.Cut(name, ":"); {
	case first == "build" && role != declared.RoleTest:
		role = declared.RoleBuild
	case first == "lint" && role != declared.RoleTest:
		role = declared.RoleLint
	case name == "test":
		role = declared.RoleTest
	}
	check.Variant = strings.TrimPrefix(name, string(role))
	if c.Is("pnpm", "test") && check.Command[0] == "pnpm" { // This short form refuses options that it does not know.
		check.Command = slices.Insert(slices.Clone(check.Command), 1, "run")
	}
	if c.Role == declared.RoleTest {
		w.listTests(&check, c)
	}
	check.ArgsAfter = kit.ArgsSeparator(check.Command)
	folders := w.bin
	if !kit.IsAmong("npm npx yarn pnpm bun bunx node", check.Command[0]) {
		folders = kit.Union([]string{check.Dir + "/node_modules/.bin", "node_modules/.bin"}, w.bin)
	}
	check.Command = kit.WithPath(check.Dir, folders, check.Command)
	return role, check
}

func (w *workspace) isScript(name string) bool {
	return slices.ContainsFunc(w.packages, func(p pkg) bool { return p.Scripts[name] != "" })
}

// watches reports whether a command would wait for edits, and so never end.
func watches(c *declared.Check) bool {
	isOption := func(arg string) bool {
		return kit.IsAmong("--watch --watchAll --watch=true --watchAll=true", arg) ||
			arg == "-w" && kit.IsAmong("tsc vue-tsc tsgo mocha ava rollup webpack", c.Tool[0])
	}
	return slices.ContainsFunc(c.Tool, isOption) && !slices.Contains(c.Tool, "false")
}
