package dsl

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"example.com/verify/internal/textfile"
	"example.com/verify/result"
)

// Config is a validated configuration. Defaults are filled in and every
// expression is evaluated.
type Config struct {
	// Files names the HCL files that were read, relative to the root.
	Files []string
	// Digest identifies their text and the variables given.
	Digest string
	Budget Budget
	// Stages holds each enabled instance, in the order of declaration.
	Stages []Stage
	// Disabled holds the stages of modules that their use blocks turn off.
	Disabled []Stage
	// Profiles holds the project's own and those of its catalogs, by name.
	Profiles  []Profile
	Parsers   []Parser
	Secrets   []Secret
	Policy    Policy
	Integrity Integrity
	Cache     Cache
	// NotChecked and Problems are what detection found beside its stages: the project's checks that
	// none of them runs, and its files that cannot be read. [Load] leaves both empty.
	NotChecked []result.NotChecked
	Problems   []result.Problem
	// Warnings are about HCL that is valid, and does nothing in this project.
	Warnings []result.Problem
}

// Options hold what a configuration may refer to outside itself.
type Options struct {
	// Vars set the configuration's variables, as --var gives them.
	Vars map[string]string
	// Parsers names the built-in parsers, "auto" among them.
	Parsers []string
	// Catalogs holds NAME.hcl for each built-in catalog: profile blocks, and
	// locals of its own. A file is read only when named. It may be nil.
	Catalogs fs.FS
	// Stacks are the built-in modules.
	Stacks []Stack
	// Files returns the sorted paths of the tree being verified, for fileset.
	// It is called at most once, and only if fileset is.
	Files func() ([]string, error)
	// ParseCache may be nil.
	ParseCache *ParseCache
}

// A loader holds what the decoders of one [Load] share.
type loader struct {
	*reporter
	opts    Options
	meter   meter
	sources []Source
	tree    func() []string
	// modules holds those that use blocks have named, by folder, and uses counts their applications.
	modules map[string]*module
	uses    int
	// overriding holds the enabled uses that have overrides, but for those within a stack.
	overriding []*use
	// incomplete is set when a use block failed, so that any stage may be missing.
	incomplete bool
	stages     instances
	// absent holds the blocks of stacks that have no check of their plain name in this project.
	absent     map[string]*expansion
	integrity  Integrity
	ownParsers []Parser
	// parsers names the built-in parsers and the project's own.
	parsers []string
	secrets map[string]Secret
	// treeErr is the failure of opts.Files or of a detector, which is no fault of the HCL.
	treeErr error
	// versionErr says that a module is newer than we are.
	versionErr error
}

// Load decodes the sources as one configuration. Mistakes in them come back as
// an [*Error]. Any other error is that of opts.Files or of a detector.
func Load(sources []Source, opts Options) (*Config, error) {
	l := &loader{
		reporter: newReporter(), opts: opts, sources: sources, parsers: slices.Clone(opts.Parsers),
		modules: map[string]*module{}, absent: map[string]*expansion{},
		stages: instances{blocks: map[string]*expansion{}},
	}
	l.tree = sync.OnceValue(l.listTree)

	own := slices.DeleteFunc(slices.Clone(sources), func(src Source) bool { return src.InModule })
	m := l.newModule(own, configFile())
	m.use = &use{module: m, dir: ".", blocks: map[string]*expansion{}}
	if err := m.checkVersion(); err != nil {
		return nil, err
	}
	cfg := m.decodeConfig()
	if err := cmp.Or(l.treeErr, l.versionErr); err != nil {
		return nil, err
	}
	if l.failed() {
		return nil, &Error{Problems: l.sortedProblems(), Stages: cfg.Stages}
	}
	for _, src := range sources {
		cfg.Files = append(cfg.Files, src.Name)
	}
	cfg.Digest, cfg.Warnings = digest(sources, opts.Vars), l.idleOverrides()
	return cfg, nil
}

func (m *module) decodeConfig() *Config {
	m.decodeVariables()
	m.decodeLocals()
	m.secrets = m.decodeSecrets()
	m.ownParsers = m.decodeParsers()
	defaults := decodeCommand(m.single("defaults"), baseCommand())
	m.integrity = decodeIntegrityBlock(m.single("integrity"))
	m.decodeStages(defaults)
	return &Config{
		Budget:   decodeBudgetBlock(m.single("budget")),
		Stages:   m.stages.link(m),
		Disabled: m.stages.turnedOff(),
		Profiles: m.withCatalogs(m.decodeProfiles(defaults), defaults),
		Parsers:  m.ownParsers,
		Secrets: slices.SortedFunc(maps.Values(m.secrets), func(a, b Secret) int {
			return cmp.Compare(a.Name, b.Name)
		}),
		Policy:    decodePolicyBlock(m.single("policy"), defaults),
		Integrity: m.integrity,
		Cache:     m.decodeCache(),
	}
}

func digest(sources []Source, vars map[string]string) string {
	h := sha256.New()
	for _, src := range sources {
		fmt.Fprintf(h, "file %q %q\n", src.Name, textfile.Plain(src.Text))
	}
	for _, name := range sortedKeys(vars) {
		fmt.Fprintf(h, "var %q %q\n", name, vars[name])
	}
	return hex.EncodeToString(h.Sum(nil))
}

func sortedKeys[V any](m map[string]V) []string {
	return slices.Sorted(maps.Keys(m))
}
