package declared

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/internal/glob"
)

// severalScripts follows npm-run-all, concurrently and "bun run --parallel".
func (r *Reader) severalScripts(s scope, c *Check, program string, args []string) bool {
	pkg := r.nodePackage(s.dir)
	if pkg == nil {
		return false
	}
	valued := "--max-parallel --npm-path"
	if program == "concurrently" {
		valued = `-n --names --name-separator -p --prefix -c --prefix-colors -l --prefix-length -m --max-processes
			-s --success -t --timestamp-format --hide --kill-signal --kill-timeout --restart-tries --restart-after`
	}
	for args = operands(args, valued); len(args) > 0; args = operands(args[1:], valued) {
		pattern, extra := cutWord(args[0])
		matches := matchesScriptPath
		if program == "concurrently" {
			if pattern, extra = scriptOfConcurrently(args[0]); pattern == "" {
				c.Calls = append(c.Calls, r.script(s, args[0])...)
				continue
			}
			matches = matchesScriptWildcard
		}
		if _, defined := pkg.Scripts[pattern]; !defined && program != "bun" && glob.IsLiteral(pattern) {
			c.Calls = append(c.Calls, r.script(s, ShellLine([]string{"npm", "run", pattern}))...) // It fails in CI.
		}
		for _, name := range slices.Sorted(maps.Keys(pkg.Scripts)) {
			if matches(pattern, name) {
				c.Calls = append(c.Calls, r.runScript(s, pkg, name, splitWords(strings.TrimPrefix(extra, "-- ")))...)
			}
		}
	}
	return true
}

// matchesScriptPath matches as npm-run-all does: a * stops at a colon, and a final ** does not.
func matchesScriptPath(pattern, name string) bool {
	pattern, name = strings.ReplaceAll(pattern, ":", "/"), strings.ReplaceAll(name, ":", "/")
	prefix, anyDepth := strings.CutSuffix(pattern, "**")
	matched, _ := path.Match(pattern, name)
	return matched || anyDepth && strings.HasPrefix(name, prefix)
}

// scriptOfConcurrently returns the pattern in "npm:lint" or "npm run lint:*", and what follows it.
// For any other command it returns "".
func scriptOfConcurrently(command string) (pattern, extra string) {
	first, extra, _ := strings.Cut(command, " ")
	manager, pattern, isShort := strings.Cut(first, ":")
	if verb, rest := cutWord(extra); !isShort && isAmong("run --run", verb) {
		pattern, extra, _ = strings.Cut(rest, " ")
	}
	if !isAmong("npm pnpm yarn bun node", manager) || !isShort && !strings.Contains(pattern, "*") {
		return "", ""
	}
	return pattern, extra
}

// matchesScriptWildcard matches as concurrently does: the first * takes any text, and "(!fix)" omits what it finds.
func matchesScriptWildcard(pattern, name string) bool {
	pattern, rest, omits := strings.Cut(pattern, "(!")
	omitted, after, _ := strings.Cut(rest, ")")
	if isOmitted, _ := regexp.MatchString(omitted, name); omits && isOmitted {
		return false
	}
	return matchesWildcard(pattern+after, name)
}
