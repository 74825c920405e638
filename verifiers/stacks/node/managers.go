package node

import (
	"cmp"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// A manager is a package manager.
type manager struct {
	name string
	// GetManager installs the manager itself in bin, if this machine lacks it.
	GetManager, bin []string
	// Install leaves the lock file as it is.
	Install []string
	// InstallEnv holds the variables that CI gives to that.
	InstallEnv map[string]string
	// Settings are globs of its lock file and the like, and State of what it keeps outside node_modules.
	Settings, State []string
	// Caches are folders of the user's that it needs offline too.
	Caches []string
	// fetchesBun says that GetManager installs Bun too, for checks that run on it.
	fetchesBun bool
	// everywhere runs a script in each member, dependencies first.
	everywhere []string
}

func (p pkg) manager() manager {
	named, version, _ := strings.Cut(p.PackageManager, "@")
	version, _, _ = strings.Cut(version, "+")
	uses := func(name string, files ...string) bool {
		return named == name ||
			named == "" && (p.Has(files...) || p.installsWith(name) != nil && !p.Has("package-lock.json"))
	}
	var m manager
	var source string
	switch {
	case uses("bun", "bun.lock", "bun.lockb"):
		m, source = manager{
			name:    "bun",
			Install: p.frozen("bun install", "--no-save", "bun.lock", "bun.lockb"),
			Settings: []string{
				"bun.lock",
				"bun.lockb",
				"bunfig.toml",
				".npmrc",
				"patches",
			},
			everywhere: strings.Fields("bun run --filter *"),
		}, "bun@"+cmp.Or(version, p.bunVersion())
	case uses("pnpm", "pnpm-lock.yaml", "pnpm-workspace.yaml"):
		m, source = manager{
			name: "pnpm",
			Install: p.frozen(
				"pnpm install --store-dir ~/.local/share/pnpm/store",
				"--no-lockfile",
				"pnpm-lock.yaml",
			),
			Settings:   []string{"pnpm-lock.yaml", "pnpm-workspace.yaml", ".pnpmfile.cjs", ".npmrc", "patches"},
			Caches:     []string{"~/.local/share/pnpm/store", "~/.local/share/pnpm/.tools"},
			everywhere: strings.Fields("pnpm --recursive run"),
		}, "pnpm@"+p.choosePnpm(version)
	case uses("yarn", "yarn.lock") && p.usesLaterYarn(version):
		m, source = manager{
			name: "yarn", Install: strings.Fields("yarn install --immutable"),
			Settings:   []string{"yarn.lock", ".yarnrc.yml", ".yarn/patches"},
			Caches:     []string{"~/.yarn/berry"},
			State:      []string{".pnp.*", ".yarn/{cache,unplugged}/**", ".yarn/install-state.gz"},
			everywhere: strings.Fields("yarn workspaces foreach --all --topological-dev run"),
		}, "@yarnpkg/cli-dist@"+cmp.Or(version, "4")
	case uses("yarn", "yarn.lock"):
		m, source = manager{
			name:    "yarn",
			Install: p.frozen("yarn install", "--no-lockfile", "yarn.lock"),
			Settings: []string{
				"yarn.lock",
				".yarnrc",
				".npmrc",
				"patches",
			},
			everywhere: strings.Fields("yarn workspaces run"),
		}, "yarn@"+cmp.Or(version, "1")
	default:
		m = manager{
			name: "npm", Install: p.npmInstall(), everywhere: strings.Fields("npm --workspaces --if-present run"),
			Settings: []string{"package-lock.json", "npm-shrinkwrap.json", ".npmrc", "patches"},
		}
	}
	m.Install = append(m.Install, p.lenientOptions(m.name)...)
	m.InstallEnv = p.variablesOfInstall(m.name)
	if scripts := p.scriptsAfterInstall(m); scripts != nil {
		script := `"$@" && ` + strings.Join(scripts, " && ")
		m.Install = append([]string{"sh", "-c", script, m.name}, m.Install...)
	}
	var wanted []string
	if source != "" && !p.Installed(m.name) {
		wanted = []string{source}
	}
	isBun := func(c *declared.Check) bool { return c.Role.IsCheck() && c.Argv != nil && c.Argv[0] == "bun" }
	if m.fetchesBun = m.name != "bun" && !p.Installed("bun") && slices.ContainsFunc(p.Commands(), isBun); m.fetchesBun {
		wanted = append(wanted, "bun@"+p.bunVersion())
	}
	if wanted != nil {
		var bin string
		m.GetManager, bin = kit.FetchTool(declared.Packages{Manager: "npm", Names: wanted})
		m.bin = []string{bin}
		m.Install = kit.WithPath(".", m.bin, m.Install)
	}
	return m
}

// lenientOptions returns those with which CI's installs let more pass. One install without an option is enough to
// fail CI, so all must have it, but for the one about the version of Node.js, which may be another here.
func (p pkg) lenientOptions(manager string) (options []string) {
	addsPackages := func(c *declared.Check) bool {
		operands := operandsOf(c)
		return len(operands) > 1 || len(operands) == 1 && !kit.IsAmong("install i ci clean-install", operands[0])
	}
	all := p.installsWith(manager)
	whole := slices.DeleteFunc(slices.Clone(all), addsPackages)
	if len(whole) == 0 {
		whole = all
	}
	for option := range strings.FieldsSeq("--ignore-scripts --legacy-peer-deps --force --ignore-engines") {
		has := func(c *declared.Check) bool { return slices.Contains(c.Tool, option) }
		lacks := func(c *declared.Check) bool { return !has(c) }
		if slices.ContainsFunc(whole, has) && (option == "--ignore-engines" || !slices.ContainsFunc(whole, lacks)) {
			options = append(options, option)
		}
	}
	return options
}

// scriptsAfterInstall returns the commands with which CI adds or patches packages, or runs some of the scripts that
// its install has ignored.
func (p pkg) scriptsAfterInstall(m manager) (scripts []string) {
	isScript := func(word string) bool { return kit.IsAmong("rebuild postinstall prepare", word) }
	ignoresScripts := slices.Contains(m.Install, "--ignore-scripts")
	if added := p.addedForAll(); len(added) > 0 && m.name == "npm" {
		install := strings.Fields("npm install --no-save" + npmOptions)
		scripts = []string{strings.Join(slices.Concat(install, p.lenientOptions("npm"), added), " ")}
	}
	for _, c := range p.Outermost() {
		if c.Dir != p.Dir || c.Argv == nil || c.IsOnOtherSystem() || c.Role.IsCheck() && c.RunsAsWritten() {
			continue
		}
		if c.Is("patch-package") {
			scripts = kit.Union(scripts, []string{declared.ShellLine(m.exec(c.Tool...))})
		} else if ignoresScripts && c.Is(m.name) && slices.ContainsFunc(c.Tool[1:min(3, len(c.Tool))], isScript) {
			scripts = kit.Union(scripts, []string{c.String()})
		}
	}
	return scripts
}

// installsWith returns the commands with which the project's own files install this package's dependencies.
func (p pkg) installsWith(manager string) []*declared.Check {
	var installs []*declared.Check
	for _, c := range p.Commands() {
		isGlobal := slices.Contains(c.Tool, "-g") || slices.Contains(c.Tool, "--global")
		if c.Role == declared.RoleInstall && c.Is(manager) && c.Dir == p.Dir && !isGlobal {
			installs = append(installs, c)
		}
	}
	return installs
}

// variablesOfInstall returns those that each of CI's installs sets, and that the scripts of an install name,
// as when one tells prepare not to build.
func (p pkg) variablesOfInstall(manager string) map[string]string {
	env, installs := map[string]string{}, p.installsWith(manager)
	if installs == nil {
		return env
	}
	scripts := p.scriptText("preinstall", "install", "postinstall", "prepare")
	for name, value := range installs[0].Env {
		differs := func(c *declared.Check) bool { return c.Env[name] != value }
		if strings.Contains(scripts, name) && !slices.ContainsFunc(installs, differs) {
			env[name] = value
		}
	}
	return env
}

// frozen returns an install that refuses a stale lock file, or that writes none.
func (p pkg) frozen(install, unlocked string, locks ...string) []string {
	words := strings.Fields(install)
	installs := p.installsWith(words[0])
	isStrict := func(c *declared.Check) bool {
		// In CI, pnpm alone refuses a stale lock file unasked.
		return c.Is("bun", "ci") || slices.Contains(c.Tool, "--frozen-lockfile") ||
			c.MustNotEdit(p.Path(p.First(locks...))) ||
			c.Is("pnpm") && !slices.Contains(c.Tool, "--no-frozen-lockfile")
	}
	insists := func(c *declared.Check) bool { return c.Is("pnpm") && slices.Contains(c.Tool, "--frozen-lockfile") }
	switch {
	case p.Nearest(locks...) == "" && installs != nil && insists(installs[0]): // Only pnpm refuses to do without one.
		return append(words, "--frozen-lockfile")
	case !p.Has(locks...), words[0] == "pnpm" && p.pnpmIgnoresLock() && !slices.ContainsFunc(installs, insists):
		return append(words, unlocked)
	case installs == nil || slices.ContainsFunc(installs, isStrict):
		return append(words, "--frozen-lockfile")
	}
	lenient := map[string]string{"bun": "--no-save", "yarn": "--pure-lockfile", "pnpm": "--no-lockfile"}
	return append(words, lenient[words[0]])
}

const npmOptions = " --no-audit --no-fund --cache ~/.cache/npm"

func (p pkg) npmInstall() []string {
	lock, installs := p.First(npmLocks()...), p.installsWith("npm")
	isClean := func(c *declared.Check) bool { return c.Is("npm", "ci") || c.Is("npm", "clean-install") }
	isStrict := func(c *declared.Check) bool {
		return slices.Contains(c.Tool, "ci") || isClean(c) || p.mustKeepLock(c)
	}
	// An install that comes first may make the lock file.
	lacksLock := p.Nearest(npmLocks()...) == "" && installs != nil && isClean(installs[0])
	if lock != "" && slices.ContainsFunc(installs, isStrict) || lacksLock {
		return strings.Fields("npm ci" + npmOptions)
	}
	return strings.Fields("npm install --no-save" + npmOptions)
}

func npmLocks() []string { return []string{"npm-shrinkwrap.json", "package-lock.json"} }

// mustKeepLock reports whether CI fails if a command of npm's brings the lock file up to date.
func (p pkg) mustKeepLock(c *declared.Check) bool {
	return (c.Is("npm", "install") || c.Is("npm", "i")) && !slices.Contains(c.Tool, "--no-save") &&
		p.Has(npmLocks()...) && c.MustNotEdit(p.Path(p.First(npmLocks()...)))
}

// usesLaterYarn goes by the version that package.json names, then by the lock file, and then by the settings.
func (p pkg) usesLaterYarn(version string) bool {
	lock := p.Read("yarn.lock")
	switch {
	case version != "":
		return !strings.HasPrefix(version, "1.")
	case strings.Contains(lock, "# yarn lockfile v1"):
		return false
	}
	return p.Has(".yarnrc.yml") || strings.Contains(lock, "\n__metadata:")
}

// versionOfCI returns the version of a package manager that CI installs, or "".
func (p pkg) versionOfCI(name string) string {
	for _, c := range p.Outermost() {
		for _, arg := range c.Tool {
			version, isIt := strings.CutPrefix(arg, name+"@")
			if isIt && c.Role == declared.RoleInstall && c.CanRun() && version != "latest" {
				return version
			}
		}
	}
	return ""
}

func (p pkg) bunVersion() string {
	return cmp.Or(p.versionOfCI("bun"), strings.TrimSpace(p.Read(".bun-version")), "1")
}

// choosePnpm returns the version that package.json names, unless CI installs one from before pnpm heeded that.
func (p pkg) choosePnpm(named string) string {
	ofCI := p.versionOfCI("pnpm")
	if major := oldPnpmMajor(ofCI); major != "" && !strings.HasPrefix(named, major+".") {
		return ofCI
	}
	return cmp.Or(named, ofCI, p.pnpmVersion())
}

// pnpmIgnoresLock reports whether CI's pnpm is too old to read the lock file.
func (p pkg) pnpmIgnoresLock() bool {
	return oldPnpmMajor(p.versionOfCI("pnpm")) != "" && p.pnpmVersion() == "10"
}

// oldPnpmMajor returns the major version of a pnpm from before 9, or "".
func oldPnpmMajor(version string) string {
	if major, _, _ := strings.Cut(version, "."); kit.IsAmong("6 7 8", major) {
		return major
	}
	return ""
}

// pnpmVersion returns a major version that reads the lock file.
func (p pkg) pnpmVersion() string {
	format, _ := strings.CutPrefix(p.Read("pnpm-lock.yaml"), "lockfileVersion:")
	switch format = strings.TrimLeft(format, ` '"`); {
	case strings.HasPrefix(format, "5."):
		return "7"
	case strings.HasPrefix(format, "6."):
		return "8"
	}
	return "10"
}

// exec returns the command that runs an installed tool.
func (m manager) exec(tool ...string) []string {
	switch m.name {
	case "npm":
		return append([]string{"npm", "exec", "--no", "--"}, tool...)
	case "pnpm":
		return append([]string{"pnpm", "exec"}, tool...)
	}
	return append([]string{m.name, "run"}, tool...)
}
