package dsl

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"example.com/verify/internal/glob"
)

func catalogBlock() *Block {
	return &Block{Type: "catalog", Named: true, Meaning: "a built-in set of profiles"}
}

// withCatalogs adds the profiles of the named catalogs to the project's own,
// which replace those of the same name, and sorts them.
func (m *module) withCatalogs(profiles []Profile, defaults Command) []Profile {
	for _, block := range m.named("catalog") {
		m.openBlock(block)
		profiles = append(profiles, m.decodeCatalog(block, catalogDefaults(defaults))...)
	}
	slices.SortStableFunc(profiles, func(a, b Profile) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(profiles, func(a, b Profile) bool { return a.Name == b.Name })
}

func (m *module) decodeCatalog(block *hclsyntax.Block, defaults Command) []Profile {
	name, at := block.Labels[0], block.LabelRanges[0]
	if names := m.opts.CatalogNames(); !slices.Contains(names, name) {
		m.unknown(at, "catalog", name, names)
		return nil
	}
	files, file := m.opts.Catalogs, name+".hcl"
	if stack, ok := m.stackNamed(name); ok && stack.HasProfiles() {
		files, file = stack.Files, profilesFile
	}
	text, err := fs.ReadFile(files, file)
	if err != nil {
		m.report(at, "Unreadable catalog", "It cannot be read: %v.", err)
		return nil
	}
	catalog := m.newModule([]Source{{Name: builtInPrefix + name + ".hcl", Text: text}}, catalogFile())
	catalog.decodeLocals()
	profiles := catalog.decodeProfiles(defaults)
	for i := range profiles {
		profiles[i].Catalog = name
	}
	return profiles
}

// CatalogNames returns the names that a catalog block may have.
func (o Options) CatalogNames() []string {
	var names []string
	if o.Catalogs != nil {
		names, _ = fs.Glob(o.Catalogs, "*.hcl") // It fails only on a bad pattern.
	}
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".hcl")
	}
	for _, stack := range o.Stacks {
		if stack.HasProfiles() {
			names = append(names, stack.Name)
		}
	}
	return names
}

// catalogDefaults keeps the defaults that help a tool to find its files, or
// that restrict it. The author of a defaults block does not see a catalog's
// profiles, so nothing else in it may change what they can do.
func catalogDefaults(defaults Command) Command {
	c := baseCommand()
	c.Env, c.PassEnv, c.Hide, c.Limits = defaults.Env, defaults.PassEnv, defaults.Hide, defaults.Limits
	for _, name := range defaults.Reads {
		// Within the project, the one use of reads is to reveal a secret file.
		if isRooted(name) || glob.Within("..", name) {
			c.Reads = append(c.Reads, name)
		}
	}
	return c
}
