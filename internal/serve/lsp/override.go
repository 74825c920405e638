package lsp

import (
	"slices"
	"strings"

	"example.com/verify/dsl"
	"example.com/verify/internal/show"
)

// maxStagesShown bounds the stages that are explained for one label.
const maxStagesShown = 5

// stagesOfUse returns those of the stages that a use block gives.
func (c cursor) stagesOfUse(use *node, stages []dsl.Stage) []dsl.Stage {
	var given []dsl.Stage
	seen := map[string]bool{}
	for _, stage := range stages {
		if stage.Use == nil || seen[stage.Name] || c.config.path(stage.Use.Block.Path) != c.doc.path {
			continue
		}
		if c.doc.spanOf(stage.Use.Block).start == use.start {
			given, seen[stage.Name] = append(given, stage), true
		}
	}
	return given
}

// changedBy returns those of the stages that a node changes, which are none unless it is a stage block in a use block.
func (c cursor) changedBy(override *node, stages func() []dsl.Stage) []dsl.Stage {
	if !override.isBlock("stage") || !override.parent.isBlock("use") {
		return nil
	}
	return slices.DeleteFunc(c.stagesOfUse(override.parent, stages()), func(stage dsl.Stage) bool {
		return !slices.Contains(stage.Use.Labels, override.label().text)
	})
}

// overrideCandidates returns the labels of the stages that the project has, and then the module's others.
func (c cursor) overrideCandidates() []candidate {
	if !c.block.isBlock("use") {
		return nil
	}
	stages := c.stagesOfUse(c.block, c.stages())
	var candidates []candidate
	byLabel := map[string][]dsl.Stage{}
	for _, stage := range stages {
		for _, label := range stage.Use.Labels {
			if byLabel[label] == nil {
				candidates = append(candidates, stageCandidate(label, ""))
			}
			byLabel[label] = append(byLabel[label], stage)
		}
	}
	for i, cand := range candidates {
		candidates[i].explanation = explainCommands(byLabel[cand.label])
	}
	for _, other := range declared(c.moduleOf(c.block).declarations("stage")) {
		if len(stages) > 0 {
			other.detail, other.explanation = "stage, not in this project", ""
		}
		candidates = append(candidates, other)
	}
	return candidates
}

func explainCommands(stages []dsl.Stage) string {
	var parts []string
	for _, stage := range stages[:min(len(stages), maxStagesShown)] {
		parts = append(parts, code(stage.Name+": "+show.Argv(stage.Argv)))
	}
	if len(stages) > maxStagesShown {
		parts = append(parts, "And more.")
	}
	return paragraphs("In this project it runs:", paragraphs(parts...))
}

// withModuleDefault gives an attribute of an override the default that its stages would have without it.
func (c cursor) withModuleDefault(attr dsl.Attribute) dsl.Attribute {
	var values []string
	for _, stage := range c.changedBy(c.block, c.stagesWithoutItem) {
		value := stage.AttributeValue(attr.Name)
		if value == "" || strings.ContainsAny(value, "`\n") || attr.Type.Merge != dsl.Replace {
			return attr
		}
		if value = "`" + value + "`"; !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	if len(values) > 0 && len(values) <= maxStagesShown {
		attr.Default = strings.Join(values, " or ")
	}
	return attr
}
