package dsl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"example.com/verify/result"
)

// An override is a stage block within a use block.
type override struct {
	label string
	at    hcl.Range
	body  body
}

func (u *use) decodeOverrides(b body) {
	b.checkUnique(b.blocks["stage"])
	for _, block := range b.blocks["stage"] {
		label, at := block.Labels[0], block.LabelRanges[0]
		switch short := strings.TrimPrefix(label, u.name+"-"); {
		case u.module.mayHaveStage(label):
		case u.module.mayHaveStage(short):
			b.report(at, "Unknown stage", "In a use block, a stage is named without %q. Did you mean %q?",
				u.name+"-", short)
		default:
			u.module.undeclared(at, "stage", label, u.module.names["stage"].order)
		}
		u.overrides = append(u.overrides, override{label, at, b.openBlock(block)})
	}
}

// mayHaveStage allows for any variant and folder of a stack's stage, since those come and go with the project.
func (m *module) mayHaveStage(label string) bool {
	return slices.ContainsFunc(m.names["stage"].order, func(stage string) bool {
		rest, ok := strings.CutPrefix(label, stage)
		return ok && (rest == "" || m.stack != nil && strings.ContainsAny(rest[:1], "-:"))
	})
}

// overridesOf returns the overrides with any of these labels, in the order of the labels.
func (u *use) overridesOf(labels ...string) []body {
	var bodies []body
	for _, label := range labels {
		if i := slices.IndexFunc(u.overrides, func(o override) bool { return o.label == label }); i >= 0 {
			bodies = append(bodies, u.overrides[i].body)
		}
	}
	return bodies
}

// adopt records the labels by which an override reaches an instance, if the project has that stage.
func (u *use) adopt(inst *instance, labels ...string) {
	if u.parent != nil && (inst.enabled || inst.turnedOff) {
		inst.Use = &StageUse{Block: u.module.locate(u.header), Labels: labels}
		u.labels = append(u.labels, inst.Use.Labels...)
	}
}

// idleOverrides warns of each override in the project's files that reaches no stage in any use of its block.
func (l *loader) idleOverrides() []result.Problem {
	labels := map[hcl.Range][]string{}
	for _, u := range l.overriding {
		labels[u.header] = append(labels[u.header], u.labels...)
	}
	var warnings []result.Problem
	for _, u := range l.overriding {
		present, isFirstUse := labels[u.header]
		delete(labels, u.header)
		present = unique(present)
		for _, o := range u.overrides {
			if isFirstUse && !slices.Contains(present, o.label) {
				detail := fmt.Sprintf("Here %q gives no stage %q, so this block changes nothing.%s",
					u.module.name, o.label, l.suggest(o.label, present))
				warnings = append(warnings, l.newProblem(result.SeverityWarning, o.at, "No such stage here", detail))
			}
		}
	}
	return warnings
}
