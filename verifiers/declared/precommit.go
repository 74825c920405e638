package declared

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
)

const preCommitFile = ".pre-commit-config.yaml"

// preCommit follows "pre-commit run". It never runs pre-commit, which clones its hooks from the network.
func (r *Reader) preCommit(s scope, c *Check, args []string) bool {
	if len(args) == 0 || args[0] != "run" {
		return false
	}
	r.ranHooks = true
	only := append(operands(args[1:], "--hook-stage --from-ref --to-ref --color --config -c --files"), "")[0]
	stage := cmp.Or(append(OptionValues(args, "--hook-stage"), "pre-commit")...)
	install := s.check([]string{"pre-commit", "install-hooks"}, "")
	install.Tool, install.Role = install.Argv, RoleInstall
	c.Calls = append([]*Check{install}, r.hooks(s, only, stage)...)
	return true
}

// hooksOutsideCI returns the hooks that no workflow runs. They are gates only if nothing else is, or pre-commit.ci runs
// them.
func (r *Reader) hooksOutsideCI(hasCI bool) []*Check {
	service := r.yaml(preCommitFile).get("ci")
	s := scope{dir: ".", job: preCommitFile}.withEnv("SKIP", strings.Join(service.get("skip").texts(), ","))
	hooks := r.hooks(s, "", "pre-commit")
	if !hasCI || service.exists() {
		return hooks
	}
	for c := range (Checks{List: hooks}).All() {
		c.Advisory = true
	}
	return slices.DeleteFunc(hooks, func(c *Check) bool { return c.Obstacle != "" })
}

func (r *Reader) hooks(s scope, only, stage string) []*Check {
	config := r.yaml(preCommitFile)
	skipped := strings.ReplaceAll(s.env["SKIP"], ",", " ")
	s.dir, s.hint, s.env = ".", RoleLint, nil
	s.depth++
	var checks []*Check
	for _, repo := range config.get("repos").list() {
		for _, hook := range repo.get("hooks").list() {
			id := hook.get("id").text()
			stages := hook.get("stages").texts()
			if stages == nil {
				stages = config.get("default_stages").texts()
			}
			inStage := stages == nil || hasAny(stages, stage+" "+strings.TrimPrefix(stage, "pre-"))
			isChosen := only == "" || only == id || only == hook.get("alias").text()
			if !inStage || !isChosen || isAmong(skipped, id) || isAmong(hooksOfCommits, id) ||
				repo.get("repo").text() == "meta" {
				continue
			}
			if s.source = hook.location(); r.step(s.source, s.depth) {
				if c := r.hook(s, config, repo, hook); c != nil {
					checks = append(checks, c)
				}
			}
		}
	}
	return checks
}

// hook returns the command of a hook, or nil if no file is for it.
func (r *Reader) hook(s scope, config, repo, hook node) *Check {
	id := hook.get("id").text()
	left := func(obstacle string) *Check {
		c := s.check([]string{"pre-commit", "run", id}, "")
		c.Role, c.Obstacle = RoleLint, obstacle
		return c
	}
	known, obstacle := hookDefinition(repo, hook)
	if obstacle != "" {
		return left(obstacle)
	}
	args := hook.get("args").texts()
	if !hook.get("args").exists() {
		args = strings.Fields(known.args)
	}
	argv := append(splitWords(cmp.Or(hook.get("entry").text(), known.entry)), args...)
	if known.manager != "" {
		argv = withoutFixes(argv)
	}
	c := r.command(s, argv)
	if c == nil || c.Role == RoleInstall || c.Role == RolePublish {
		return left("it is not a command that verify can run offline")
	}
	if known.manager != "" {
		c.Fetch = Packages{known.manager, append(strings.Fields(known.pkg), hook.get("additional_dependencies").texts()...)}
	}
	// To pre-commit, a hook that edits a file has failed.
	for _, inner := range append(c.Leaves(), c) {
		if inner.Role == RolePrepare {
			inner.Role, inner.Edits = RoleFormat, true
		}
	}
	if c.Edits = c.Edits || strings.HasSuffix(known.entry, "-fixer"); hook.get("pass_filenames").text() == "false" {
		return c
	}
	files, err := r.hookFiles(config, hook, known)
	if err != nil {
		return left("verify cannot tell which files it is for")
	}
	if c.Files, c.Calls = files, nil; files == nil {
		return nil
	}
	return c
}

// withoutFixes makes a known tool report what it would change.
func withoutFixes(argv []string) []string {
	argv = slices.DeleteFunc(argv, func(arg string) bool {
		return isAmong("--fix --exit-non-zero-on-fix --show-fixes --unsafe-fixes --write --write-changes", arg)
	})
	if len(argv) > 0 && matchLength("black isort ruff+format prettier", argv) > 0 &&
		!hasAny(argv, "--check --check-only") {
		argv = append(argv, "--check")
	}
	return argv
}

// hookFiles returns globs for the files that a hook is given, or nil if there is none.
func (r *Reader) hookFiles(config, hook node, known knownHook) ([]string, error) {
	types := slices.Concat(hook.get("types_or").texts(), hook.get("types").texts())
	if types = slices.DeleteFunc(types, func(name string) bool { return name == "file" }); len(types) == 0 {
		types = strings.Fields(known.types)
	}
	suffixes, err := suffixesOf(types, hook.get("exclude_types").texts())
	if err != nil {
		return nil, err
	}
	var filters []func(string) bool
	for _, settings := range []node{config, hook} {
		for _, key := range []string{"files", "exclude"} {
			if source := settings.get(key).text(); source != "" {
				pattern, err := pythonPattern(source)
				if err != nil {
					return nil, err
				}
				filters = append(filters, func(name string) bool { return pattern.MatchString(name) == (key == "files") })
			}
		}
	}
	var taken, left []string
	for _, name := range r.tree.Files {
		switch {
		case !slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) }):
		case slices.ContainsFunc(filters, func(allows func(string) bool) bool { return !allows(name) }):
			left = append(left, name)
		default:
			taken = append(taken, name)
		}
	}
	return globsFor(suffixes, taken, left), nil
}

// globsFor returns globs that match the files taken and not those left, which all have one of the suffixes.
func globsFor(suffixes, taken, left []string) []string {
	if taken == nil {
		return nil
	}
	holdsTaken := map[string]bool{".": true}
	used := map[string]bool{}
	for _, name := range taken {
		for dir := path.Dir(name); !holdsTaken[dir]; dir = path.Dir(dir) {
			holdsTaken[dir] = true
		}
		used[suffixes[slices.IndexFunc(suffixes, func(suffix string) bool {
			return strings.HasSuffix(name, suffix)
		})]] = true
	}
	var globs []string
	for _, suffix := range suffixes {
		if used[suffix] {
			globs = append(globs, "**/*"+suffix)
		}
	}
	for _, name := range left {
		for !holdsTaken[path.Dir(name)] {
			name = path.Dir(name)
		}
		globs = append(globs, "!"+glob.Escape(name))
	}
	return slices.Compact(globs)
}

// pythonPattern compiles a regular expression of Python's, which may be spread over lines with (?x).
func pythonPattern(source string) (*regexp.Regexp, error) {
	if before, after, isVerbose := strings.Cut(source, "(?x)"); isVerbose {
		source = regexp.MustCompile(`(\\.)|#.*|\s+`).ReplaceAllString(before+after, "$1")
	}
	return regexp.Compile(source)
}
