package node

import (
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/kit"
)

// nodeFacts describe a package, or a workspace of them.
type nodeFacts struct {
	nodeManager
	// Manifests are its package.json files, or none if there is nothing to install.
	Manifests []string
	// Modules are its node_modules folders, and Scratch the parts of those in which tools keep their state.
	Modules, Scratch []string
	// Outputs are what its scripts build, and Prepared those of them that an install builds.
	Outputs, Prepared            []string
	Build                        []string
	Lints, Types, Formats, Tests []nodeCheck
}

// A nodePackage is what a package.json says.
type nodePackage struct {
	kit.Folder
	// place is its folder, from that of the workspace.
	place string

	Main                 json.RawMessage
	Exports              json.RawMessage
	PackageManager       string
	Scripts              map[string]string
	Workspaces           json.RawMessage
	ESLintConfig         json.RawMessage
	Dependencies         map[string]string
	DevDependencies      map[string]string
	OptionalDependencies map[string]string
	PeerDependencies     map[string]string
}

func readNodePackage(root kit.Folder, place string) (pkg nodePackage, wellFormed bool) {
	pkg.Folder, pkg.place = root.Sub(place), place
	return pkg, json.Unmarshal([]byte(pkg.Read("package.json")), &pkg) == nil
}

func detect(f kit.Folder) *kit.Build {
	root, wellFormed := readNodePackage(f, ".")
	members := root.members()
	all := append([]nodePackage{root}, members...)
	n := nodeFacts{nodeManager: root.manager()}
	for _, pkg := range all {
		n.Manifests = append(n.Manifests, pkg.globs("package.json")...)
		n.Modules = append(n.Modules, pkg.globs("node_modules")...)
		n.Outputs = append(n.Outputs, pkg.outputs()...)
		n.Scratch = append(n.Scratch, pkg.globs("node_modules/.{cache,tmp,vite*}/**")...)
		if pkg.Scripts["prepare"]+pkg.Scripts["postinstall"] != "" {
			n.Prepared = append(n.Prepared, pkg.outputs()...)
		}
	}
	if wellFormed && len(members) == 0 && n.Manager == "npm" && !root.hasDependencies() {
		n.Manifests = nil
	}
	switch {
	case root.Scripts["build"] != "" && slices.ContainsFunc(all, nodePackage.needsBuild) && !root.testRuns("build"):
		n.Build = []string{n.Manager, "run", "build"}
	case root.Scripts["build"] == "" && slices.ContainsFunc(members, nodePackage.needsBuild):
		n.Build = slices.Concat(n.everywhere, []string{"build"})
	}
	lints := checksOf(root, members, n.lints)
	for role, checks := range map[string]*[]nodeCheck{"lint": &n.Lints, "types": &n.Types, "format": &n.Formats} {
		*checks = slices.DeleteFunc(slices.Clone(lints), func(c nodeCheck) bool { return c.role != role })
	}
	n.Tests = checksOf(root, members, n.tests)
	if wellFormed && n.Build == nil && lints == nil && n.Tests == nil { // The manager says best what is wrong with a manifest.
		return nil
	}
	return &kit.Build{
		Variables: func() any { return n },
		Includes: func(dir string) bool {
			return slices.ContainsFunc(members, func(pkg nodePackage) bool { return pkg.place == dir })
		},
	}
}

// checksOf returns the root's checks or, if it has none, those of its workspaces.
func checksOf(root nodePackage, members []nodePackage, find func(nodePackage) []nodeCheck) []nodeCheck {
	checks := find(root)
	if checks == nil {
		for _, pkg := range members {
			checks = append(checks, find(pkg)...)
		}
	}
	return checks
}

// globs turns globs from the package into globs from its workspace.
func (p nodePackage) globs(patterns ...string) []string {
	return kit.Globs(p.place, patterns...)
}

// members returns the packages of a workspace.
func (p nodePackage) members() []nodePackage {
	var listed struct{ Packages []string }
	if json.Unmarshal(p.Workspaces, &listed.Packages) != nil {
		_ = json.Unmarshal(p.Workspaces, &listed) // Yarn's other form, or none
	}
	_ = yaml.Unmarshal([]byte(p.Read("pnpm-workspace.yaml")), &listed) // pnpm will say what is wrong
	var wanted, unwanted glob.Set
	for _, pattern := range listed.Packages {
		if rest, negated := strings.CutPrefix(pattern, "!"); negated {
			unwanted = append(unwanted, path.Join(rest, "package.json"))
		} else {
			wanted = append(wanted, path.Join(pattern, "package.json"))
		}
	}
	var members []nodePackage
	for _, name := range p.Matching(wanted...) {
		if name != "package.json" && !unwanted.Match(name) {
			member, _ := readNodePackage(p.Folder, path.Dir(name))
			members = append(members, member)
		}
	}
	return members
}

func (p nodePackage) hasDependencies() bool {
	return len(p.Dependencies)+len(p.DevDependencies)+len(p.OptionalDependencies)+len(p.PeerDependencies) > 0
}

// needsBuild reports whether the build checks types, or makes the code that others import.
// Any other, such as a site's, may be slow or want the network, and no test waits for it.
func (p nodePackage) needsBuild() bool {
	entry := string(p.Main) + string(p.Exports)
	return p.Scripts["build"] != "" && !p.testRuns("build") && (kit.Mentions(p.expand("build"), "tsc") ||
		slices.ContainsFunc(p.outputFolders(), func(name string) bool { return strings.Contains(entry, name+"/") }))
}

// A tsconfig is the part of a tsconfig.json that says what tsc writes.
type tsconfig struct {
	Extends         json.RawMessage
	References      []struct{}
	CompilerOptions struct {
		OutDir, DeclarationDir string
		NoEmit                 bool
	}
}

func (p nodePackage) tsconfig(name string) (config tsconfig) {
	text, _ := hujson.Standardize([]byte(p.Read(name)))
	_ = json.Unmarshal(text, &config) // tsc will say what is wrong
	return config
}

func (p nodePackage) outputFolders() []string {
	named := []string{"dist", "build"}
	for _, name := range p.Matching("tsconfig*.json") {
		options := p.tsconfig(name).CompilerOptions
		named = append(named, options.OutDir, options.DeclarationDir)
	}
	flag := regexp.MustCompile(`(?i)(?:--out-?dir|babel .*-d)[ =]([\w./-]+)`)
	for _, match := range flag.FindAllStringSubmatch(p.expand("build", "test", "prepare"), -1) {
		named = append(named, match[1])
	}
	var folders []string
	for _, name := range named {
		if name = path.Clean(name); name != "." && fs.ValidPath(name) && !slices.Contains(folders, name) {
			folders = append(folders, name)
		}
	}
	return folders
}

// outputs returns globs of what the package's scripts build, with the compiler's memory of that.
func (p nodePackage) outputs() []string {
	outputs := append(p.outputFolders(), "*.tsbuildinfo")
	scripts, config := p.expand("build", "test", "prepare"), p.tsconfig("tsconfig.json")
	emits := p.Has("tsconfig.json") && kit.Mentions(scripts, "tsc") && !kit.Mentions(scripts, "--noEmit") && !config.CompilerOptions.NoEmit
	if emits && config.CompilerOptions.OutDir == "" && config.Extends == nil && config.References == nil && !kit.Mentions(scripts, "--outDir") {
		outputs = append(outputs, "**/*.{js,d.ts,map}") // beside the sources
	}
	return p.globs(outputs...)
}
