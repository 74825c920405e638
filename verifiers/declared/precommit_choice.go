package declared

import (
	"cmp"
	"slices"
	"strings"
)

// A hookChoice says which hooks a command of pre-commit or prek runs. The zero value is that of a commit.
type hookChoice struct {
	// only and skipped hold ids and aliases.
	only, skipped []string
	stage         string
	// A hook is in one of anyGroup if there are some, in each of allGroups, and in none of noGroup.
	anyGroup, allGroups, noGroup []string
}

// parseHookChoice reads the arguments of either program, and reports whether they run hooks.
func parseHookChoice(args []string) (choice hookChoice, runs bool) {
	const valued = `--hook-stage --stage --from-ref --to-ref -s -o --source --origin --color --config -c --skip
		--group --require-group --no-group --glob -d --directory -C --cd --files0-from --hide-status --log-file`
	_, rest := cutList(args, "--files")
	var words []string
	for rest = operands(rest, valued); len(rest) > 0; rest = operands(rest[1:], valued) {
		words = append(words, rest[0])
	}
	if len(words) > 0 && words[0] != "run" || hasAny(args, "--dry-run --version -V --help -h") {
		return choice, false
	}
	return hookChoice{
		only:     slices.DeleteFunc(words[min(1, len(words)):], func(name string) bool { return name == "" }),
		skipped:  OptionValues(args, "--skip"),
		stage:    cmp.Or(OptionValues(args, "--hook-stage", "--stage")...),
		anyGroup: OptionValues(args, "--group"), allGroups: OptionValues(args, "--require-group"),
		noGroup: OptionValues(args, "--no-group"),
	}, true
}

func (c hookChoice) takes(h hook, config node) bool {
	stages := h.get("stages").texts()
	if stages == nil {
		stages = config.get("default_stages").texts()
	}
	stage := strings.TrimPrefix(cmp.Or(c.stage, "commit"), "pre-") // Three stages have an older name without that.
	inStage := stages == nil || hasAny(stages, stage+" pre-"+stage)
	inGroup := func(group string) bool { return slices.Contains(h.get("groups").texts(), group) }
	inGroups := (c.anyGroup == nil || slices.ContainsFunc(c.anyGroup, inGroup)) && all(c.allGroups, inGroup) &&
		!slices.ContainsFunc(c.noGroup, inGroup)
	return inStage && inGroups && (len(c.only) == 0 || slices.ContainsFunc(c.only, h.isCalled)) &&
		!slices.ContainsFunc(c.skipped, h.isCalled)
}

// findsAllIn reports whether a configuration has each hook that is asked for by name.
func (c hookChoice) findsAllIn(config node) bool {
	return all(c.only, func(name string) bool {
		return slices.ContainsFunc(config.get("repos").list(), func(repo node) bool {
			isIt := func(entry node) bool { return hook{node: entry}.isCalled(name) }
			return slices.ContainsFunc(repo.get("hooks").list(), isIt)
		})
	})
}
