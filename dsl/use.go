package dsl

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"example.com/verify/result"
)

const (
	maxUseDepth = 8
	maxUses     = 2000
)

// useBlock leaves out the variables of the module, which are attributes of a use block too.
func useBlock() *Block {
	return &Block{
		Type: "use", Named: true, Meaning: "the stages of a built-in stack, or of a module of your own",
		Attributes: []Attribute{
			{Name: "dir", Type: folderType().Type, Meaning: "the folder that the module checks", Default: "`\".\"`"},
			{Name: "needs", Type: needsType(), Meaning: "stages that must pass before any of the module's run"},
			{Name: "enabled", Type: boolType().Type, Meaning: "`false` leaves out all its stages", Default: "`true`"},
			{Name: "for_each", Type: forEachType(), Meaning: "uses the module once for each, as in `dir = each.key`"},
			{
				Name: "name", Type: stringType("name", "proto", value.text).Type,
				Meaning: "the prefix of its stages' names", Default: "the stack's name, or that of the module's folder",
			},
		},
		Blocks: []*Block{overrideBlock()},
	}
}

// A use is one application of a module to a folder. The project's own files
// have one too, with no parent.
type use struct {
	parent *use
	module *module
	// name starts the names of its stages, and dir is the folder from which its paths are read.
	name, dir string
	header    hcl.Range
	// marker is the file that made a stack's folder a project.
	marker   string
	disabled bool
	// needs are what each of its stages needs beyond its own.
	needs []reference
	// overrides are the stage blocks within the use block.
	overrides []override
	// labels holds those by which an override can reach one of its stages.
	labels []string
	// blocks holds the module's stage blocks by their labels.
	blocks map[string]*expansion
}

// decodeUse adds the stages of the module that a use block names.
func (m *module) decodeUse(block *hclsyntax.Block, defaults Command) {
	used := m.findModule(block)
	if used == nil {
		m.incomplete = true
		return
	}
	b := scope{module: m}.openAs(block, m.schema.Block("use").with(used.variableNames()...))
	iterations, keyed, _ := b.iterations()
	for _, it := range iterations {
		m.uses++
		if m.uses > maxUses {
			m.meter.stop(b.header, "Modules may be used %d times in all, and this is once more.", maxUses)
		}
		if !m.charge(b.header, stepWork) {
			return
		}
		if keyed {
			b.each = it.each()
		}
		u := &use{parent: m.use, module: used, header: b.header, blocks: map[string]*expansion{}}
		if variables, ok := u.decode(b); ok {
			used.apply(u, variables, defaults)
			if len(u.overrides) > 0 && m.stack == nil && !u.disabled {
				m.overriding = append(m.overriding, u)
			}
		} else {
			m.incomplete = m.failed()
		}
	}
}

// decode reads a use block, and returns the variables that it or a detector gives the module.
func (u *use) decode(b body) (map[string]cty.Value, bool) {
	u.name, u.dir, u.disabled = u.module.name, u.parent.dir, u.parent.disabled
	if v, ok := b.get("dir"); ok {
		if u.dir, ok = v.folder(); !ok {
			return nil, false
		}
	}
	set(b, "name", &u.name, value.text)
	if !isName(u.name) {
		b.report(b.header, "Invalid module name",
			`%q cannot start the name of a stage. Set another, as in name = "proto".`, u.name)
		return nil, false
	}
	enabled := true
	set(b, "enabled", &enabled, value.boolean)
	u.disabled = u.disabled || !enabled
	u.needs = slices.Concat(u.parent.needs, b.needs())
	u.decodeOverrides(b)

	variables, ok := u.detect(b)
	for _, name := range u.module.variableNames() {
		if v, given := b.get(name); given && ok {
			variables[name] = v.ofSameKindAs(variables[name])
		}
	}
	return variables, ok
}

// detect returns the variables that a stack's detector supplies, or none for a module of the project.
func (u *use) detect(b body) (map[string]cty.Value, bool) {
	variables := map[string]cty.Value{}
	if u.module.stack == nil {
		return variables, true
	}
	found, err := u.module.stack.Detect(u.dir)
	switch {
	case errors.Is(err, ErrNoProject) && !u.disabled:
		b.report(b.header, "Nothing to check", "In %q, %v. Correct dir, or remove this block.", u.dir, err)
	case err != nil && !errors.Is(err, ErrNoProject):
		b.treeErr = err
	case err == nil:
		u.marker = found.Marker
		return u.module.variablesOf(found), true
	}
	return nil, false
}

// apply evaluates the module for one use. Its syntax trees serve every use in turn.
func (m *module) apply(u *use, variables map[string]cty.Value, defaults Command) {
	m.use = u
	outer := m.stackUse
	if m.stack != nil {
		m.stackUse = u.header
	}
	m.bindVariables(variables)
	m.decodeLocals()
	if !m.applied {
		m.ownParsers = append(m.ownParsers, m.decodeParsers()...)
	}
	defaults.Dir = u.dir
	m.decodeStages(decodeCommand(m.single("defaults"), defaults))
	if !u.disabled {
		moduleIntegrityFields().decode(m.single("integrity"), &m.integrity)
	}
	m.use, m.stackUse, m.applied = nil, outer, true
}

// findModule returns the module that a use block names, or reports why it cannot be used.
func (m *module) findModule(block *hclsyntax.Block) *module {
	label, at := block.Labels[0], block.LabelRanges[0]
	var used *module
	if IsModulePath(label) {
		used = m.projectModule(path.Join(path.Dir(at.Filename), label), at)
	} else {
		used = m.stackModule(label, at)
	}
	var chain []string
	for u := m.use; u.parent != nil; u = u.parent {
		chain = slices.Insert(chain, 0, u.module.folder)
	}
	switch {
	case used == nil:
	case used.use != nil:
		m.report(at, "Module cycle", "A module cannot use itself: %s -> %s.",
			strings.Join(chain[slices.Index(chain, used.folder):], " -> "), used.folder)
	case len(chain) >= maxUseDepth:
		m.report(at, "Modules nested too deeply", "Modules may be nested %d deep. Use this one from further out.",
			maxUseDepth)
	default:
		return used
	}
	return nil
}

// IsModulePath reports whether the label of a use block names a folder, and not a stack.
func IsModulePath(label string) bool {
	return strings.HasPrefix(label, "./") || strings.HasPrefix(label, "../")
}

func (l *loader) projectModule(folder string, at hcl.Range) *module {
	if m, ok := l.modules[folder]; ok {
		return m
	}
	var sources []Source
	for _, src := range l.sources {
		if src.InModule && path.Dir(src.Name) == folder && src.IsHCL() {
			sources = append(sources, src)
		}
	}
	if len(sources) == 0 {
		l.report(at, "Module not found",
			"There is no .hcl file in %s. A module is a folder below that of verify.hcl, which git does not ignore.",
			folder)
		return nil
	}
	m := l.newModule(sources, moduleFile())
	m.name, m.folder, l.modules[folder] = path.Base(folder), folder, m
	if err := m.checkVersion(); err != nil {
		l.versionErr = err
	}
	return m
}

func (l *loader) stackModule(name string, at hcl.Range) *module {
	folder := builtInPrefix + name
	if m, ok := l.modules[folder]; ok {
		return m
	}
	stack, ok := l.stackNamed(name)
	if !ok {
		l.report(at, "Unknown stack", `No stack is named %q.%s A module of the project's own starts with "./".`,
			name, l.suggest(name, l.stackNames()))
		return nil
	}
	source, err := stack.Source()
	if err != nil {
		l.report(at, "Unreadable stack", "It cannot be read: %v.", err)
		return nil
	}
	m := l.newModule([]Source{source}, moduleFile())
	m.name, m.folder, m.stack, l.modules[folder] = name, folder, &stack, m
	return m
}

// stageName is "go-test" at the root and "go-test:services:api" below it. It depends
// on nothing else in the repository, so no other project can rename a stage.
func (u *use) stageName(label, dir string) string {
	if u.parent == nil {
		return label
	}
	name := u.name + "-" + label
	if dir == "." {
		return name
	}
	plain := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("_-./", r) {
			return r
		}
		return '_'
	}, dir)
	if plain != dir { // It may now be spelt like another folder.
		sum := sha256.Sum256([]byte(dir))
		plain += fmt.Sprintf("-%x", sum[:3])
	}
	return name + ":" + strings.ReplaceAll(plain, "/", ":")
}

// declared returns the place that a person would look at to learn why there is a stage.
func (u *use) declared(b body) result.Location {
	switch {
	case u.module.stack == nil:
		return b.locate(b.header)
	case u.marker != "":
		return result.Location{Path: u.marker, Line: 1}
	}
	return b.locate(u.header)
}
