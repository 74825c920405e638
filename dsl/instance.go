package dsl

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const maxInstances = 10_000

// instances holds every stage that the blocks expand to, enabled or not.
type instances struct {
	list []instance
	// blocks holds the expansions by the names that the project's own files use for them.
	blocks map[string]*expansion
}

type instance struct {
	Stage
	enabled bool
	// turnedOff says that its module enables it, and a use block does not.
	turnedOff bool
	needs     []reference
}

// An expansion says which instances one block has.
type expansion struct {
	// at is the block's label or, for a block of a module, the use block. from is the use that holds it.
	at   hcl.Range
	from *use
	// keyed is set by for_each or checks, and broken by a mistake in for_each.
	keyed, broken bool
	keys          []string
	// index gives the place of each key's instance in the list.
	index map[string]int
}

func forEachType() Type { return Type{Name: "map, or strings", Example: `["api", "web"]`} }

// An iteration is one element of for_each.
type iteration struct {
	key   string
	value cty.Value
}

func (it iteration) each() *cty.Value {
	return new(cty.ObjectVal(map[string]cty.Value{"key": cty.StringVal(it.key), "value": it.value}))
}

// iterations reads a body's for_each. A body with none has one iteration, and is not keyed.
func (b body) iterations() (iterations []iteration, keyed, ok bool) {
	v, present := b.get("for_each")
	if !present {
		if b.miswritten["for_each"] {
			return nil, true, false
		}
		return []iteration{{}}, false, true
	}
	iterations, ok = v.iterations()
	return iterations, true, ok
}

// expand adds the instances of a stage block.
func (all *instances) expand(block *hclsyntax.Block, b body, defaults Command) {
	u, label := b.use, block.Labels[0]
	name := u.stageName(label, u.dir)
	e := all.newExpansion(block, u)
	iterations, keyed, ok := b.iterations()
	if e.keyed, e.broken = keyed, !ok; !all.hasRoom(b, len(iterations)) {
		e.broken, iterations = true, nil
	}
	overrides := u.overridesOf(label)
	if len(iterations) == 0 && b.stack == nil {
		b.each, b.neverRuns = &cty.DynamicVal, true
		decodeInstance(b, Check{}, overrides, defaults) // For its mistakes alone.
	}
	for _, it := range iterations {
		full := name
		if e.keyed {
			full, b.each = name+"["+it.key+"]", it.each()
		}
		inst := decodeInstance(b, Check{}, overrides, defaults)
		inst.Name, inst.Block, inst.Declared = full, name, u.declared(b)
		u.adopt(&inst, label)
		e.add(it.key, len(all.list))
		all.list = append(all.list, inst)
	}
	u.blocks[label] = cmp.Or(u.blocks[label], e)
	all.register(b, name, e)
}

// expandChecks adds a stage for each [Check] of a block in a built-in module.
func (all *instances) expandChecks(block *hclsyntax.Block, b body, defaults Command) {
	u, label := b.use, block.Labels[0]
	whole := all.newExpansion(block, u)
	u.blocks[label], whole.keyed = whole, true
	var checks []checkValue
	if set(b, "checks", &checks, listOf(value.check)); !all.hasRoom(b, len(checks)) {
		return
	}
	for _, c := range checks {
		own := c.applyToDefaults(defaults)
		name := u.stageName(c.label(label), own.Dir)
		labels := unique([]string{label, c.label(label), strings.TrimPrefix(name, u.name+"-")})
		b.each = iteration{c.key(), c.value}.each()
		inst := decodeInstance(b, c.Check, u.overridesOf(labels...), own)
		inst.Name, inst.Block, inst.Declared = name, name, cmp.Or(c.Source, u.declared(b))
		u.adopt(&inst, labels...)

		single := all.newExpansion(block, u)
		single.add("", len(all.list))
		all.register(b, name, single)
		whole.add(c.key(), len(all.list))
		all.list = append(all.list, inst)
	}
	// The plain name may be needed, whichever checks the project has today.
	if name := u.stageName(label, u.dir); all.blocks[name] == nil {
		b.absent[name] = whole
	}
}

func (all *instances) newExpansion(block *hclsyntax.Block, u *use) *expansion {
	e := &expansion{at: block.LabelRanges[0], from: u, index: map[string]int{}}
	if u.parent != nil {
		e.at = u.header
	}
	return e
}

func (e *expansion) add(key string, place int) {
	e.keys, e.index[key] = append(e.keys, key), place
}

func (all *instances) hasRoom(b body, more int) bool {
	if len(all.list)+more <= maxInstances {
		return true
	}
	b.meter.stop(b.header, "A configuration may have %d stages, counting each instance, and passes that here.",
		maxInstances)
	b.reportOverLimit()
	return false
}

// register gives an expansion its name. Two blocks of one label in the project's own files were reported before.
func (all *instances) register(b body, name string, e *expansion) {
	switch first := all.blocks[name]; {
	case first == nil:
		all.blocks[name] = e
	case first.from != e.from || b.stack != nil:
		b.report(e.at, "Duplicate stage", "A stage named %q comes from %s:%d too. Remove or rename one of them; "+
			"a stage block within a use block changes that module's stage.",
			name, first.at.Filename, first.at.Start.Line)
	}
}

// decodeInstance reads a stage block, and then the overrides.
func decodeInstance(b body, c Check, overrides []body, defaults Command) instance {
	inst := instance{enabled: true, needs: slices.Clone(b.use.needs)}
	offered := true
	for i, layer := range slices.Concat([]body{b}, overrides) {
		if set(layer, "enabled", &inst.enabled, value.boolean); i == 0 {
			offered = inst.enabled
		}
		inst.needs = append(inst.needs, layer.needs()...)
	}
	inst.enabled = inst.enabled && !b.use.disabled
	inst.turnedOff = offered && !inst.enabled
	b.neverRuns = b.neverRuns || !inst.enabled
	inst.Stage = decodeStageBlock(b, c, overrides, defaults)
	inst.BuiltIn = b.stack != nil
	return inst
}

// turnedOff returns the stages that use blocks disable.
func (all *instances) turnedOff() []Stage {
	var stages []Stage
	for _, inst := range all.list {
		if inst.turnedOff {
			stages = append(stages, inst.Stage)
		}
	}
	return stages
}

// iterations reads for_each: a map, or a list or set of strings that are their own keys.
func (v value) iterations() ([]iteration, bool) {
	var entries []entry
	switch {
	case isMap(v.Value):
		entries, _ = v.entries()
	case isList(v.Value):
		elements, _ := v.elements()
		for _, element := range elements {
			entries = append(entries, entry{element, element})
		}
	default:
		return nil, v.expected("a list, a set or a map")
	}
	var iterations []iteration
	seen := map[string]bool{}
	for _, e := range entries {
		if key, ok := e.key.instanceKey(seen); ok {
			seen[key] = true
			iterations = append(iterations, iteration{key, e.value.Value})
		}
	}
	return iterations, len(iterations) == len(entries)
}

func (v value) instanceKey(taken map[string]bool) (string, bool) {
	if isList(v.Value) || isMap(v.Value) {
		return "", v.invalid("Invalid instance key",
			"An instance is named by a string, but this is %s. Use a map, such as { for x in list : x.name => x }.",
			describe(v.Value))
	}
	key, ok := v.text()
	switch {
	case !ok:
		return "", false
	case key == "" || strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsGraphic(r) }):
		return "", v.invalid("Invalid instance key",
			"%q cannot name an instance: a key is one or more printable characters.", key)
	case taken[key]:
		return "", v.invalid("Duplicate instance key", "%q is in the list twice. distinct(...) removes repeats.", key)
	}
	return key, true
}
