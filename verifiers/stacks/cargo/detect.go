package cargo

import (
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"example.com/verify/internal/glob"
	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

var (
	unstableFeatures = kit.LazyRegexp(`(?m)^unstable_features\s*=\s*true`)
	testMark         = kit.LazyRegexp("#\\[[\\w:]*test|//[/!] ```")
)

// facts are the variables of stack.hcl.
type facts struct {
	// Locked means that the project's own commands refuse a Cargo.lock that is out of date.
	Locked bool
	// ToolManifests are those of the crates outside the workspace that CI runs through an alias, as cargo xtask.
	ToolManifests []string

	Tests, Builds, Lints, Docs, Formats []kit.Check
}

// A project is a crate, or a workspace with its members.
type project struct {
	kit.Build
	facts
	folder kit.Folder
	manifest
	// tested means that the project's own files run its tests, and not just a few by name.
	tested bool
	// crossBuilt means that they build it for another target.
	crossBuilt bool
	// relocked holds the jobs that have written a Cargo.lock of their own so far.
	relocked []string
}

type manifest struct {
	Workspace *struct {
		Exclude        []string
		DefaultMembers []string `toml:"default-members"`
	}
}

func readManifest(f kit.Folder) (m manifest) {
	_ = toml.Unmarshal([]byte(f.Read("Cargo.toml")), &m) // Cargo will say what is wrong.
	return m
}

func detect(f kit.Folder) *kit.Build {
	compiles := func(c *declared.Check) bool { return c.Role.IsCheck() && !slices.Contains(c.Tool, "fuzz") }
	if path.Base(f.Dir) == "fuzz" && !slices.ContainsFunc(f.Declared("cargo"), compiles) {
		return nil // cargo-fuzz's crate needs a nightly compiler, unless CI shows otherwise.
	}
	p := &project{folder: f, manifest: readManifest(f)}
	isTested := slices.ContainsFunc(f.Commands(), func(c *declared.Check) bool {
		return c.Dir == f.Dir && c.Is("cargo", "test")
	})
	p.Build = kit.Build{
		Includes:  p.hasMember,
		Optional:  f.Dir != "." && f.HasCI() && (kit.IsTestData(f.Dir) || !isTested && !hasTests(f)),
		Claim:     p.claim,
		Variables: p.variables,
		Shared: kit.Shared{
			Tools:    []string{"cargo", "rustc", "rustfmt"},
			Provides: p.provides,
			Needs:    []string{"fetch", "fetch-tools"},
			Env:      map[string]string{"CARGO_NET_OFFLINE": "true"},
			Reads:    []string{"~/.cargo/registry", "~/.cargo/git"},
			Outputs:  []string{"target/**"},
		},
	}
	return &p.Build
}

// hasTests reports whether any source below a folder has a test, in its code or its documentation.
func hasTests(f kit.Folder) bool {
	return f.Holds(func(name string) bool {
		return strings.HasSuffix(name, ".rs") &&
			(strings.Contains("/"+name, "/tests/") || testMark().MatchString(f.Read(name)))
	})
}

// hasMember reports whether the crate in a folder below the project's is part of it.
// Cargo refuses a crate below a workspace unless it is a member, excluded, or a workspace itself.
func (p *project) hasMember(dir string) bool {
	return p.Workspace != nil && readManifest(p.folder.Sub(dir)).Workspace == nil &&
		!slices.ContainsFunc(p.Workspace.Exclude, func(excluded string) bool {
			return glob.Within(path.Clean(excluded), dir)
		})
}

// variables adds the checks that the project's own files did not name.
func (p *project) variables() any {
	var all []string
	if p.Workspace != nil && p.Workspace.DefaultMembers == nil {
		all = []string{"--workspace"}
	}
	p.ToolManifests = p.toolManifests()
	if !p.tested && (!p.crossBuilt && !p.Optional || hasTests(p.folder)) {
		kit.AddCheck(&p.Tests, kit.Check{Command: command("test", ".", all)})
	}
	configuresClippy := p.folder.Nearest("clippy.toml", ".clippy.toml") != "" ||
		strings.Contains(p.folder.Read("Cargo.toml"), "lints.clippy")
	if len(p.Lints) == 0 && configuresClippy {
		p.Lints = []kit.Check{{Command: command("clippy", ".", all), Advisory: p.folder.HasCI()}}
	}
	if config := p.rustfmtConfig(); len(p.Formats) == 0 && config != "" && !needsNightly(p.folder.Read(config)) {
		p.Formats = []kit.Check{{Command: []string{"cargo", "fmt", "--all"}, Advisory: p.folder.HasCI()}}
	}
	return p.facts
}

func (p *project) rustfmtConfig() string { return p.folder.Nearest("rustfmt.toml", ".rustfmt.toml") }

// needsNightly reports whether a rustfmt.toml asks for the options that a stable rustfmt passes over.
func needsNightly(config string) bool {
	return unstableFeatures().MatchString(config)
}

// command returns Cargo's command for a stage that runs in dir. Each uses the
// project's target folder, whatever a person's settings say.
func command(subcommand, dir string, args []string) []string {
	up := ""
	if dir != "." {
		up = strings.Repeat("../", 1+strings.Count(dir, "/"))
	}
	words := []string{"cargo", subcommand, "--offline", "--target-dir=" + up + "target"}
	if subcommand == "test" {
		words = append(words, "--no-fail-fast")
	}
	return append(words, args...)
}
