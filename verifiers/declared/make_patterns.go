package declared

import (
	"path"
	"slices"
	"strings"
)

// isTaskPattern reports whether a target such as test-% stands for tasks. One such as %.o stands for files.
func isTaskPattern(target string) bool {
	return strings.Contains(target, "%") && !strings.ContainsAny(target, "./")
}

// ruleFor returns a target's own rule if that has a recipe, and otherwise adds what the first pattern gives it.
// It returns nil if there is neither.
func (m *makefile) ruleFor(target string) *makeRule {
	own := m.rules[target]
	if own != nil && own.recipe != nil || slices.Contains(m.prerequisites(".PHONY"), target) {
		return own // make tries no pattern for a phony target
	}
	var best *makeRule
	for _, pattern := range m.patterns {
		if rule := m.fromPattern(pattern, target); rule != nil && (best == nil || len(rule.stem) < len(best.stem)) {
			best = rule
		}
	}
	if best == nil {
		return own
	}
	if own != nil {
		best.prerequisites, best.assignments = append(best.prerequisites, own.prerequisites...), own.assignments
	}
	return best
}

// fromPattern returns the rule that a pattern gives to a target, or nil if it does not apply.
// A lone % applies only to a goal, or if it hands the work on, as "%: common-% ;" does.
func (m *makefile) fromPattern(pattern, target string) *makeRule {
	rule := *m.rules[pattern]
	rule.stem = replacePattern(pattern, "%", target)
	isFile := strings.Contains(target, "/") || strings.Trim(path.Ext(target), ".0123456789x") != ""
	if rule.recipe == nil || isFile || rule.stem == "" || rule.stem == target && pattern != "%" {
		return nil
	}
	handsOn := false
	rule.prerequisites = slices.Clone(rule.prerequisites)
	for i, name := range rule.prerequisites {
		if !strings.Contains(name, "%") {
			continue
		}
		name = strings.Replace(name, "%", rule.stem, 1)
		if m.rules[name] == nil && !m.exists(m.resolve(name)) {
			return nil
		}
		rule.prerequisites[i], handsOn = name, m.rules[name] != nil
	}
	if pattern == "%" && !handsOn && !slices.Contains(m.goals, target) {
		return nil
	}
	return &rule
}

// splitNames returns the targets or prerequisites in a list. What a $(command) prints counts as one.
func splitNames(list string) (names []string) {
	for list += " "; list != ""; {
		end := indexOutside(list, " \t\n|")
		if end < 0 {
			return append(names, strings.Fields(list)...)
		}
		if end > 0 {
			names = append(names, list[:end])
		}
		list = list[end+1:]
	}
	return names
}

// namesSources reports whether a prerequisite with no rule stands for files that the project has.
func (m *makefile) namesSources(s scope, name string) bool {
	command, isOutput := strings.CutPrefix(name, "$(")
	if isOutput {
		return matchLength("find ls git+ls-files", strings.Fields(command)) > 0 && !strings.Contains(command, " sed ")
	}
	return strings.Contains(name, "*") || m.exists(s.resolve(name))
}
