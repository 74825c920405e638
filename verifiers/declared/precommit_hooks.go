package declared

import (
	"cmp"
	_ "embed" // for the table of hooks
	"path"
	"slices"
	"strings"
)

//go:embed hooks.yaml
var publishedHooks string

// A hook is one entry of a project's pre-commit configuration.
type hook struct {
	node
	// published holds the settings that its repository gives it, if it is not the project's own.
	published node
	// fetch provides its program. It is empty if the project or the machine does.
	fetch Packages
}

func (h hook) id() string { return h.get("id").text() }

// isCalled reports whether a name is its id or its alias.
func (h hook) isCalled(name string) bool {
	return name != "" && (name == h.id() || name == h.get("alias").text())
}

// setting returns the project's value for a key, or else the repository's.
func (h hook) setting(key string) node {
	if own := h.get(key); own.exists() {
		return own
	}
	return h.published.get(key)
}

// judgesCommit reports whether the hook looks at a commit, a merge or a branch, and so passes on any files.
func (h hook) judgesCommit() bool {
	const ids = `no-commit-to-branch forbid-new-submodules commitizen commitizen-branch gitlint conventional-pre-commit
		commitlint committed destroyed-symlinks identity gitleaks gitleaks-system`
	return isAmong(ids, h.id())
}

// defineHook finds how to run a hook without cloning its repository, or says why that cannot be done.
func (r *Reader) defineHook(repo, entry node) (h hook, obstacle string) {
	h = hook{node: entry}
	switch url := repo.get("repo").text(); url {
	case "local":
		obstacle = h.defineLocal()
	case "meta":
		obstacle = "only pre-commit itself can run it"
	case "builtin":
		obstacle = r.defineBuiltIn(&h)
	default:
		obstacle = h.definePublished(r.publishedRepository(url), repo)
	}
	if h.fetch.Manager != "" {
		// A dot is the hook's own repository.
		added := slices.DeleteFunc(entry.get("additional_dependencies").texts(), func(name string) bool {
			return name == "."
		})
		h.fetch.Names = append(slices.DeleteFunc(h.fetch.Names, func(own string) bool {
			name := own[:strings.LastIndex(own, "@")+1] // A hook may be given another version of its own package.
			isSame := func(other string) bool { return strings.HasPrefix(other, name) }
			return name != "" && slices.ContainsFunc(added, isSame)
		}), added...)
	}
	return h, obstacle
}

func (h *hook) defineLocal() (obstacle string) {
	language := h.get("language").text()
	manager := map[string]string{"python": "pip", "node": "npm", "golang": "go"}[language]
	switch {
	case manager != "" && len(h.get("additional_dependencies").list()) > 0:
		h.fetch.Manager = manager
	case language == "pygrep":
		h.fetch = Packages{Manager: "pip", Names: []string{"pre-commit"}}
	case isAmong("golang rust ruby", language) && h.get("additional_dependencies").list() == nil:
	case !isAmong("system script unsupported unsupported_script fail python node", language):
		return "it is a hook of the language " + language
	}
	return ""
}

func (h *hook) definePublished(known, repo node) (obstacle string) {
	url, version := repo.get("repo").text(), releaseOf(repo.get("rev"))
	switch h.published = known.get("hooks", h.id()); {
	case !h.published.exists():
		return "verify would have to clone " + url + " to run it"
	case h.published.get("language").text() == "pygrep":
		h.fetch = Packages{Manager: "pip", Names: []string{"pre-commit"}}
	case h.published.get("language").text() == "fail":
	case !strings.Contains(version, "."):
		return "it is pinned to a commit, and not to a release"
	case known.get("npm").exists():
		h.fetch = Packages{Manager: "npm", Names: []string{known.get("npm").text() + "@" + version}}
	case repositoryName(url) == "golangci-lint":
		h.fetch = golangciLint("v" + version)
	case known.get("go").exists():
		h.fetch = Packages{Manager: "go", Names: []string{known.get("go").text() + "@v" + version}}
	default:
		h.fetch = pinned(cmp.Or(known.get("pip").text(), repositoryName(url)), version)
	}
	return ""
}

// publishedRepository returns the entry of hooks.yaml for a repository, or the zero node.
func (r *Reader) publishedRepository(url string) node {
	if !r.hookTable.exists() {
		r.hookTable = r.parseYAML("hooks.yaml", publishedHooks)
	}
	owner := strings.ToLower(path.Base(path.Dir(strings.ReplaceAll(url, ":", "/"))))
	for _, known := range r.hookTable.entries() {
		owners, name, _ := strings.Cut(known.key, "/")
		if name == repositoryName(url) && slices.Contains(strings.Split(strings.Trim(owners, "()"), "|"), owner) {
			return known.node
		}
	}
	return node{}
}

func repositoryName(url string) string {
	return strings.ToLower(strings.TrimSuffix(path.Base(url), ".git"))
}

// releaseOf returns the version that a rev names, or the name of an action ends in.
// A commit may have its tag in a comment.
func releaseOf(rev node) string {
	if !rev.exists() {
		return ""
	}
	version := rev.text()
	version = version[strings.LastIndex(version, "@")+1:]
	comment := strings.Fields(strings.NewReplacer("#", "", "frozen:", "").Replace(rev.LineComment))
	if !strings.Contains(version, ".") && len(comment) > 0 && strings.ContainsAny(comment[0][:1], "v0123456789") {
		version = comment[0]
	}
	return strings.TrimPrefix(version, "v")
}

// hookCommand returns what a hook runs, before it is given files. It is nil if that only prints.
func (r *Reader) hookCommand(s scope, h hook) *Check {
	entry, args := cmp.Or(h.setting("entry").text(), h.id()), h.setting("args").texts()
	var argv []string
	switch h.setting("language").text() { // With these two, the entry is no command.
	case "pygrep":
		argv = slices.Concat([]string{"python", "-m", "pre_commit.languages.pygrep"}, args, []string{entry})
	case "fail":
		argv = []string{"sh", "-c", `printf '%s\n' "$@"; exit 1`, h.id(), entry}
	default:
		argv = splitWords(entry)
		if h.published.exists() { // A project may repeat a switch that hooks.yaml gives, and a tool refuse that.
			const switches = "--force-exclude --offline --check --dry-run --Werror --no-fix --ignore-unknown"
			argv = slices.DeleteFunc(argv, func(word string) bool {
				return isAmong(switches, word) && slices.Contains(args, word)
			})
		}
		if argv = append(argv, args...); h.fetch.Manager != "" {
			argv = withoutFixes(argv)
		}
		if !h.published.exists() {
			return r.command(s, argv)
		}
	}
	c := s.check(argv, "")
	c.Tool, c.Role = c.Argv, RoleLint
	role, obstacle, _ := lookUp(append(c.Tool, ""))
	if c.Obstacle = cmp.Or(c.Obstacle, obstacle); role == RoleFormat || role == RoleTypes {
		c.Role = role
	}
	return c
}

// withoutFixes makes a known tool report what it would change.
func withoutFixes(argv []string) []string {
	const fixing = "--fix --exit-non-zero-on-fix --exit-non-zero-on-format --show-fixes --write --write-changes"
	argv = slices.DeleteFunc(argv, func(arg string) bool { return isAmong(fixing, arg) })
	if matchLength("black isort ruff+format prettier", argv) > 0 && !hasAny(argv, "--check --check-only") {
		argv = append(argv, "--check")
	}
	return argv
}
