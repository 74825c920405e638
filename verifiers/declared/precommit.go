package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/verify/result"
)

// PreCommitFile is also the [Check.Job] of the hooks that no workflow runs.
const PreCommitFile = ".pre-commit-config.yaml"

// preCommit follows "pre-commit run", and prek's like it. It runs neither, since they clone hooks from the network.
func (r *Reader) preCommit(s scope, c *Check, args []string) bool {
	choice, runs := parseHookChoice(args)
	if !runs {
		return false
	}
	if hasAny(args, "--from-ref") && unknownIn(strings.Join(args, " ")) != "" {
		c.Obstacle = s.obstacle // Its hooks are given every file, and not only the changed ones.
	}
	// No hook may be lost, and mostly such a word stands for options.
	if strings.ContainsAny(strings.Join(choice.only, ""), unreadMark+unknownMark) {
		choice.only, c.Obstacle, c.unread = nil, s.obstacle, false
	}
	install := s.check([]string{"pre-commit", "install-hooks"}, "")
	install.Tool, install.Role = install.Argv, RoleInstall
	file := cmp.Or(r.first(".", PreCommitFile, ".pre-commit-config.yml"), PreCommitFile)
	if given := OptionValues(args, "-c", "--config"); given != nil {
		file = s.resolve(given[0])
	} else if c.Is("prek") {
		file = cmp.Or(r.prekFile(), file)
	}
	r.ranHooks = r.ranHooks || len(choice.only) == 0 && (file == PreCommitFile || file == r.prekFile())
	if skipped := s.env["PREK_SKIP"]; skipped != "" && c.Is("prek") {
		s = s.withEnv("SKIP", skipped)
	}
	config := r.hookConfig(file)
	c.Calls = append([]*Check{install}, r.hooks(s, config, choice)...)
	if !config.exists() || !choice.findsAllIn(config) {
		c.Calls = append(c.Calls, s.leftOut(c.String(), "verify does not find its hooks in "+file))
	} else if c.Is("prek") && !hasAny(args, "-c --config") {
		c.Calls = append(c.Calls, r.nameOtherHookFiles(s, file)...)
	}
	return true
}

// nameOtherHookFiles returns an entry for each further configuration that prek finds by itself.
func (r *Reader) nameOtherHookFiles(s scope, known string) (entries []*Check) {
	for _, name := range r.tree.Files {
		if path.Dir(name) != path.Dir(known) && isAmong(PreCommitFile+" prek.toml", path.Base(name)) {
			s.source = result.Location{Path: name}
			entries = append(entries, s.leftOut("the hooks of "+name, "verify reads only those of "+known))
		}
	}
	return entries
}

// hooksOutsideCI returns the hooks that no workflow runs.
// They are gates only if nothing else is, or pre-commit.ci runs them.
func (r *Reader) hooksOutsideCI(hasCI bool) []*Check {
	config := r.hookConfig(cmp.Or(r.first(".", PreCommitFile), r.prekFile()))
	service := config.get("ci")
	s := scope{dir: ".", job: PreCommitFile}.withEnv("SKIP", strings.Join(service.get("skip").texts(), ","))
	s.advisory = hasCI && !service.exists()
	hooks := r.hooks(s, config, hookChoice{})
	return slices.DeleteFunc(hooks, func(c *Check) bool {
		return s.advisory && (c.Obstacle != "" || c.Role == RoleTest) // Other stages run the tests.
	})
}

func (r *Reader) hooks(s scope, config node, choice hookChoice) []*Check {
	choice.skipped = append(choice.skipped, SplitList(s.env["SKIP"])...)
	s.dir, s.hint, s.env = ".", RoleLint, nil
	s.depth++
	var checks []*Check
	for _, repo := range config.get("repos").list() {
		for _, entry := range repo.get("hooks").list() {
			h, obstacle := r.defineHook(repo, entry)
			if !choice.takes(h, config) || h.judgesCommit() {
				continue
			}
			if s.source = h.location(); !r.step(s.source, s.depth) {
				continue
			}
			if obstacle != "" {
				checks = append(checks, h.leftOut(s, obstacle))
			} else if c := r.hookCheck(s, config, h); c != nil {
				checks = append(checks, c)
			}
		}
	}
	return checks
}

func (h hook) leftOut(s scope, obstacle string) *Check {
	c := s.check([]string{"pre-commit", "run", h.id()}, "")
	c.Role, c.Obstacle = RoleLint, obstacle
	return c
}

// hookCheck returns the command of a hook with its files, or nil if no file is for it.
func (r *Reader) hookCheck(s scope, config node, h hook) *Check {
	c := r.hookCommand(s, h)
	if c == nil || c.Role == RoleInstall || c.Role == RolePublish {
		return h.leftOut(s, "it is not a command that verify can run offline")
	}
	c.Name = h.id()
	python := cmp.Or(h.get("language_version").text(), config.get("default_language_version", "python").text())
	r.targetPython(c, strings.TrimPrefix(python, "python"))
	if h.fetch.Manager != "" {
		c.Fetch = h.fetch
	}
	markAsHook(c)
	c.Edits = c.Edits || h.published.get("edits").exists()
	takesFiles := h.setting("pass_filenames").text() != "false"
	filter, err := r.newFileFilter(config, h)
	switch {
	case err != nil && takesFiles:
		return h.leftOut(s, err.Error())
	case err == nil && h.setting("always_run").text() != "true" && !r.takesAny(filter):
		return nil
	case !takesFiles || !r.takesAny(filter):
		return c
	}
	c.Files, c.filter = r.globs(func(name string) bool { return filter.takes(name, r.typesOf) }), filter.String()
	c.parts, c.Calls = c.Inner(), nil // Only the whole command can be given the files.
	return settle(c)
}

// markAsHook marks a hook's command and all within it. A formatter among them is then a check.
func markAsHook(c *Check) {
	if c.InHook = true; c.Role == RolePrepare && !c.Is("touch") && !c.Is("mkdir") {
		c.Role, c.Edits = RoleFormat, true
	}
	for _, inner := range c.Inner() {
		markAsHook(inner)
	}
}
