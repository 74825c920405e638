package dsl

import "cmp"

func needsType() Type {
	return Type{Name: "stages", Example: "[stage.compile]", RefersTo: "stage", Merge: Append}
}

// needs returns the stages that a body names in its needs.
func (b body) needs() []reference {
	if v, ok := b.get("needs"); ok {
		return v.needs()
	}
	return nil
}

// needs reads a list of stages. Lists within it are flattened, and nulls left out.
func (v value) needs() []reference {
	if ref, ok := asReference(v.Value, "stage"); ok || isString(v.Value) {
		if !ok {
			ref.name = v.AsString()
		}
		v.invalid("Wrong type", `Expected a list in "needs". Write [%s].`, Reference("stage", ref.name))
		return nil
	}
	var refs []reference
	elements, _ := v.elements()
	for _, element := range elements {
		switch {
		case element.IsNull():
		case isList(element.Value):
			refs = append(refs, element.needs()...)
		default:
			if ref, ok := referenceTo("stage")(element); ok {
				ref.from = ref.module.use
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// edgeWork is what one dependency costs, in the meter's elements.
const edgeWork = 2

// link resolves what each instance needs, and returns those that are enabled.
func (all *instances) link(m *module) []Stage {
	g := graph{kind: "stage", edges: make([][]edge, len(all.list))}
	for i, inst := range all.list {
		g.names = append(g.names, inst.Name)
		for _, ref := range inst.needs {
			e, keys := all.resolve(m, ref)
			if !m.charge(ref.at, edgeWork*len(keys)) {
				return nil
			}
			for _, key := range keys {
				g.edges[i] = append(g.edges[i], edge{e.index[key], ref.at})
			}
		}
	}
	for _, i := range g.order(m.reporter) {
		all.list[i].Needs = all.enabledAmong(m, g.edges[i])
	}
	stages := make([]Stage, 0, len(all.list))
	for i := range all.list {
		if all.list[i].enabled {
			stages = append(stages, all.list[i].Stage)
		}
	}
	if len(stages) == 0 {
		return nil
	}
	return stages
}

// resolve returns the block that a reference means, and the keys of its instances.
func (all *instances) resolve(m *module, ref reference) (*expansion, []string) {
	e := cmp.Or(ref.from.blocks[ref.name], all.blocks[ref.name], m.absent[ref.name])
	if e == nil {
		if !m.incomplete {
			ref.module.undeclared(ref.at, "stage", ref.name, sortedKeys(all.blocks))
		}
		return nil, nil
	}
	if ref.key == nil {
		return e, e.keys
	}
	switch _, found := e.index[*ref.key]; {
	case !e.keyed:
		m.report(ref.keyAt, "Stage has no instances", "%q has no for_each. Write %s.",
			ref.name, Reference("stage", ref.name))
	case found:
		return e, []string{*ref.key}
	case !e.broken:
		m.unknown(ref.keyAt, "instance", *ref.key, e.keys)
	}
	return nil, nil
}

// enabledAmong names the targets of the edges. A disabled one stands for what it needs.
func (all *instances) enabledAmong(m *module, edges []edge) []string {
	var names []string
	for _, e := range edges {
		if target := &all.list[e.to]; target.enabled {
			names = append(names, target.Name)
		} else if m.charge(e.at, len(target.Needs)) {
			names = append(names, target.Needs...)
		}
	}
	return unique(names)
}
