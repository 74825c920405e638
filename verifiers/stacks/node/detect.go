package node

import (
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
	"example.com/verify/internal/packagejson"
	"example.com/verify/result"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/scripted"
)

// facts describe a package, or a workspace of them.
type facts struct {
	manager
	scripted.Checks
	// Manifests are its package.json files, or none if there is nothing to install.
	Manifests []string
	// Modules are its node_modules folders, and Scratch the files in which tools keep their state.
	Modules, Scratch []string
	// Outputs are what its scripts build, Prepared those that an install builds, and Artifacts what its tests leave.
	Outputs, Prepared, Artifacts []string
	// Env holds for every stage.
	Env map[string]string
}

// A workspace is a package and its members, if it has any.
type workspace struct {
	facts
	root pkg
	// packages start with the root.
	packages []pkg
	reader   *declared.Reader
	build    *kit.Build
	// covered holds the innermost commands that some stage runs already.
	covered []*declared.Check
}

// A pkg is a package.
type pkg struct {
	kit.Folder
	packagejson.Manifest
	// place is its folder, from that of the workspace.
	place string
}

func (w *workspace) read(f kit.Folder, place string) pkg {
	p := pkg{Folder: f.Sub(place), place: place}
	manifest, err := packagejson.Parse(p.Read("package.json"))
	if p.Manifest = manifest; err != nil {
		at := result.Location{Path: p.Path("package.json"), Line: err.Line}
		w.build.Problems = append(w.build.Problems, declared.Unreadable(at, "it is not valid JSON: "+err.Error()))
	}
	return p
}

func detect(f kit.Folder) *kit.Build {
	w := &workspace{reader: f.Reader(), build: &kit.Build{}, covered: slices.Clone(f.Commands())}
	w.root = w.read(f, ".")
	w.packages = []pkg{w.root}
	for _, place := range w.root.Members(f.AllFiles(), f.Dir, f.Read("pnpm-workspace.yaml")) {
		w.packages = append(w.packages, w.read(f, place))
	}
	w.manager = w.root.manager()
	w.describe()

	// The stages that are chosen here come after those that are claimed, which take the plain names.
	chosen := w.choose()
	if chosen == nil && w.build.Problems == nil && !w.isUsed() {
		return nil
	}
	w.build.Includes = func(dir string) bool {
		return slices.ContainsFunc(w.packages, func(p pkg) bool { return p.place == dir }) || onlySetsOptions(f, dir)
	}
	hasGate := slices.ContainsFunc(chosen, func(c choice) bool { return !c.Advisory })
	w.build.Optional = (!hasGate || kit.IsTestData(f.Dir)) &&
		!slices.ContainsFunc(f.Commands(), w.provides) && w.build.Problems == nil
	w.build.Claim, w.build.DependsOn = w.claim, w.root.localDependencies()
	w.nameOtherInstalls()
	if w.Env = withColours(); leavesOutBrowser(f) {
		w.Env["PUPPETEER_SKIP_DOWNLOAD"] = "1"
	}
	w.build.Variables = func() any {
		for _, c := range chosen {
			w.Add(c.role, c.Check)
		}
		return w.facts
	}
	w.build.Shared = kit.Shared{
		Tools: strings.Fields("node npm npx"), Provides: w.provides,
		Path:  append([]string{"node_modules/.bin"}, w.bin...),
		Needs: []string{"manager", "fetch"}, Reads: w.Caches, Outputs: w.Scratch, Env: w.Env,
	}
	return w.build
}

// isUsed reports whether CI runs one of the workspace's programs, other than in a folder that it installs instead.
func (w *workspace) isUsed() bool {
	installs := map[string]bool{}
	for _, c := range w.root.Commands() {
		installs[c.Dir] = installs[c.Dir] || c.Role == declared.RoleInstall && c.Is(w.name)
	}
	return slices.ContainsFunc(w.root.Commands(), func(c *declared.Check) bool {
		isMember := func(p pkg) bool { return p.Dir == c.Dir }
		isApart := installs[c.Dir] && !installs[w.root.Dir] && !slices.ContainsFunc(w.packages, isMember)
		return !isApart && w.provides(c)
	})
}

// nameOtherInstalls names the installs of CI's that are stricter than the one here.
func (w *workspace) nameOtherInstalls() {
	installs := w.root.installsWith(w.name)
	if i := slices.IndexFunc(installs, w.root.mustKeepLock); i >= 0 {
		const reason = "CI compares the lock file after it, and here that file need only satisfy package.json"
		w.build.Note(installs[i], reason)
	}
	for _, install := range installs {
		isOfJob := func(c *declared.Check) bool { return c.Job == install.Job && c.Role.IsCheck() }
		if omitsDevDependencies(install) && slices.ContainsFunc(w.root.Commands(), isOfJob) {
			w.build.Note(install, "it leaves out the devDependencies, which every check has here")
		}
		if slices.ContainsFunc(w.root.Commands(), isOfJob) {
			w.nameAddedPackages(install)
		}
		if slices.Contains(install.Tool, "--engine-strict") {
			w.build.Note(install, "here it takes packages whatever Node.js they ask for")
		}
	}
}

func omitsDevDependencies(install *declared.Check) bool {
	const options = "--production --production=true --prod --only=prod --only=production"
	return slices.Contains(declared.OptionValues(install.Tool, "--omit"), "dev") ||
		slices.ContainsFunc(install.Tool, func(arg string) bool { return kit.IsAmong(options, arg) }) ||
		install.Env["NODE_ENV"] == "production" && !strings.Contains(install.String(), "--include")
}

// leavesOutBrowser reports whether CI keeps the tests that need a browser apart, so that no stage runs them.
func leavesOutBrowser(f kit.Folder) bool {
	needsBrowser := func(c *declared.Check) bool { return c.Obstacle == declared.NeedsBrowser }
	return strings.Contains(f.Read("package.json"), `"puppeteer"`) &&
		slices.ContainsFunc(f.Outermost(), func(c *declared.Check) bool {
			return slices.ContainsFunc(c.Leaves(), needsBrowser)
		})
}

// withColours returns the variables with which Node.js says that it has colours, as it does in a terminal and
// on GitHub. Under CI=true, it and the colour libraries do so only for a service that they know.
// Naming GitHub would also make tools print annotations, and write to files that only its runners have.
func withColours() map[string]string { return map[string]string{"DRONE": "true"} }

// onlySetsOptions reports whether a package.json is no package, as one is that only gives its folder a "type".
func onlySetsOptions(f kit.Folder, dir string) bool {
	m, err := packagejson.Parse(f.Read(dir + "/package.json"))
	return err == nil && m.Name == "" && len(m.Scripts)+len(m.Dependencies)+len(m.DevDependencies) == 0
}

// describe works out what the workspace reads and writes.
func (w *workspace) describe() {
	for _, p := range w.packages {
		outputs := p.outputs()
		w.Manifests = append(w.Manifests, p.globs("package.json")...)
		w.Modules = append(w.Modules, p.globs("node_modules")...)
		w.Outputs = append(w.Outputs, outputs...)
		if p.installBuilds() || w.root.installBuilds() {
			w.Prepared = append(w.Prepared, outputs...)
		}
	}
	// ESLint's cache is not kept: it hides a problem that an edit to another file causes.
	w.Scratch = []string{"**/node_modules/.{cache,vite*}/**", "**/.turbo/**"}
	for _, p := range w.packages {
		// tsc takes the files that its record lists to be there, so that may last only if there are none.
		if config := p.tsconfig("tsconfig.json"); config.CompilerOptions.NoEmit && config.References == nil {
			w.Scratch = append(w.Scratch, p.globs("tsconfig.tsbuildinfo")...)
		}
	}
	w.Artifacts = []string{"**/{coverage,.nyc_output,.tap}/**"}
	if slices.ContainsFunc(w.packages, func(p pkg) bool {
		return p.scriptsMention("test", "build") || p.scriptsMention("test", "tsc")
	}) {
		w.Artifacts = append(w.Artifacts, w.Outputs...)
	}
	if w.build.Problems != nil || w.hasNothingToInstall() {
		w.Manifests = nil
	}
}

// hasNothingToInstall reports whether an install could neither add a file nor fail.
func (w *workspace) hasNothingToInstall() bool {
	m := w.root.Manifest
	dependencies := len(m.Dependencies) + len(m.DevDependencies) + len(m.OptionalDependencies) + len(m.PeerDependencies)
	return dependencies == 0 && len(w.packages) == 1 && w.name == "npm" && !w.root.installBuilds() &&
		m.Scripts["preinstall"] == "" && !slices.Contains(w.Install, "ci")
}

// globs turns globs from the package into globs from its workspace.
func (p pkg) globs(patterns ...string) []string {
	return kit.Globs(p.place, patterns...)
}

// foreignPrograms come from other ecosystems, so a script that runs one needs more than this stack installs.
const foreignPrograms = `python pytest ruff mypy black uv poetry go gofmt golangci-lint cargo mvn gradle make cmake
	shellcheck actionlint deno bun php composer ruby bundle dotnet`

// provides reports whether a command's program is the package manager, or comes from the install.
func (w *workspace) provides(c *declared.Check) bool {
	switch {
	case c.Tool == nil || !c.Role.IsCheck() && c.Role != declared.RolePrepare, w.root.RunsWithoutPackages(c):
		return false
	case c.Argv[0] == w.name, c.Argv[0] == "bun" && w.fetchesBun, c.RunsLinkedProgram(),
		c.Is("node") && (c.Role == declared.RoleTest || strings.HasSuffix(c.Source.Path, "package.json")):
		return true
	case kit.IsAmong("npm yarn pnpm bun", c.Tool[0]):
		return c.Tool[0] == "npm" || c.Tool[0] == "bun" && w.fetchesBun
	case strings.HasSuffix(c.Source.Path, "package.json"):
		return !kit.IsAmong(foreignPrograms, c.Tool[0])
	}
	names := []string{
		c.Tool[0],
		map[string]string{"tsc": "typescript", "biome": "@biomejs/biome", "vp": "vite-plus"}[c.Tool[0]],
		c.Tool[0] + "-cli",
	}
	return slices.ContainsFunc(w.packages, func(p pkg) bool {
		return glob.Within(p.Dir, c.Dir) && slices.ContainsFunc(names, p.DependsOn)
	})
}

// claim takes a command that needs nothing but the install.
func (w *workspace) claim(c *declared.Check) bool {
	check, ok := scripted.Claimable(w.root.Folder, c)
	if !ok || !w.provides(c) {
		return false
	}
	if slices.ContainsFunc(c.Leaves(), func(leaf *declared.Check) bool {
		return leaf.Tool != nil && leaf.Tool[0] != w.name && kit.IsAmong(foreignPrograms, leaf.Tool[0])
	}) {
		return false
	}
	if w.needsFonts(c) { // The other commands of a script are offered in turn.
		return (c.Calls == nil || c.Partial) && w.build.Skip(c, downloadsFonts)
	}
	if dir := w.unbuiltDependency(); dir != "" && c.Role != declared.RoleFormat {
		return w.build.Skip(c, "it needs the package in %s, which is not made here", dir)
	}
	role, check := w.stage(check, c)
	isSame := func(old scripted.Check) bool { return old.Dir == check.Dir && slices.Equal(old.Command, check.Command) }
	if i := slices.IndexFunc(w.Builds, isSame); i < 0 || role != declared.RoleBuild {
		w.Add(role, check)
	} else if others := otherVariables(c, w.Builds[i].Env); others != nil { // Both would write the same files.
		w.build.Note(c, "it runs once here, and not again with %s", strings.Join(others, " "))
	}
	return true
}

// otherVariables returns the variables of a command that an earlier one lacks, less those that change no build.
func otherVariables(c *declared.Check, earlier map[string]string) (others []string) {
	for _, variable := range c.Environment() {
		name, value, _ := strings.Cut(variable, "=")
		if earlier[name] != value && !kit.IsAmong("CI FORCE_COLOR NO_COLOR NODE_OPTIONS NODE_VERSION HUSKY", name) {
			others = append(others, variable)
		}
	}
	return others
}

// localDependencies returns the paths from which the package installs others.
func (p pkg) localDependencies() (dirs []string) {
	for _, place := range slices.Concat(
		slices.Sorted(maps.Values(p.Dependencies)), slices.Sorted(maps.Values(p.DevDependencies)),
	) {
		if scheme, dir, _ := strings.Cut(place, ":"); kit.IsAmong("file link portal", scheme) {
			dirs = append(dirs, path.Clean(dir))
		} else if strings.HasPrefix(place, "..") {
			dirs = append(dirs, path.Clean(place))
		}
	}
	return dirs
}

// unbuiltDependency returns the folder of a dependency that CI makes with a program which this machine lacks, or "".
func (w *workspace) unbuiltDependency() string {
	for _, dir := range w.root.localDependencies() {
		if w.root.Exists(dir) {
			continue
		}
		makes := func(c *declared.Check) bool {
			isNamed := slices.Contains(c.Tool, path.Base(dir)) || c.Is("wasm-pack", "build")
			return isNamed && !w.root.Installed(c.Tool[0])
		}
		if slices.ContainsFunc((&declared.Check{Calls: w.root.Outermost()}).Leaves(), makes) {
			return dir
		}
	}
	return ""
}
