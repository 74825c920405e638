package declared

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// temporaryFolder matches a temporary folder of CI's machine, as its first group.
var temporaryFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s='">])((?:/var)?/tmp|<runner\.temp>|<RUNNER_TEMP>)(?:$|[/'"\s])`)
})

func namesTemporary(c *Check) bool {
	isLikely := func(text string) bool { return strings.Contains(text, "/tmp") }
	return (c.UsesScratch || isLikely(c.Script) || slices.ContainsFunc(c.Argv, isLikely)) &&
		temporaryFolder().MatchString(c.String())
}

// joinTemporary makes one script of the first commands of a job that name a temporary folder, if they stand in a row,
// since no stage sees that folder of another. It also reports whether any command names one.
func joinTemporary(checks []*Check) (joined []*Check, found bool) {
	for i, c := range checks {
		if c.Calls, found = joinTemporary(c.Calls); found {
			return checks, true
		}
		if !namesTemporary(c) {
			continue
		}
		end := i
		for end < len(checks) && mayJoin(checks[end], checks[i:end]) {
			end++
		}
		if row := checks[i:end]; (len(row) > 1 || c.UsesScratch) && roleAmong(row, checkRoles()) != "" {
			return slices.Concat(checks[:i], []*Check{inTemporaryFolder(row)}, checks[end:]), true
		}
		return checks, true
	}
	return checks, false
}

// mayJoin reports whether a command can run in one script with those before it.
// Tests, linters and build tools are left to their stacks, and a copy may be of a file that is not made here.
func mayJoin(c *Check, before []*Check) bool {
	hasOwnQuoting := strings.Contains(c.Script, "<<") || strings.Contains(c.String(), "$'")
	isPlain := func(leaf *Check) bool {
		canRun := leaf.Obstacle == "" || leaf.UsesScratch || leaf.IsUnknown() && leaf.otherObstacle == ""
		return canRun && leaf.Calls == nil && leaf.Fetch.Manager == "" && !leaf.Edits &&
			slices.Contains([]Role{RoleOther, RoleBuild, RolePrepare}, leaf.Role) &&
			matchLength("cmake ctest meson ninja make mvn gradle unzip", leaf.Tool) == 0 && !leaf.Packs() &&
			(!startsTemporary(leaf) || slices.ContainsFunc(before, isBuild))
	}
	if !namesTemporary(c) || hasOwnQuoting || !all(c.WithLeaves(), isPlain) || mayChangeMachine(c) {
		return false
	}
	if len(before) == 0 { // An action may have put files in the runner's folder.
		return !c.UsesScratch || c.Is("mkdir") || writtenAmong(c.Words()) != nil
	}
	first := before[0]
	return c.Dir == first.Dir && maps.Equal(c.Env, first.Env) && c.options.equal(first.options)
}

// mayChangeMachine reports whether a command makes files, and names a path outside the project that is not temporary.
func mayChangeMachine(c *Check) bool {
	rest := &Check{Script: temporaryFolder().ReplaceAllString(c.String(), " temporary/")}
	return c.Role == RolePrepare && slices.ContainsFunc(rest.Words(), func(word string) bool {
		return isInHome(word) || isOutside(c.Resolve(word))
	})
}

func isBuild(c *Check) bool { return c.Role == RoleBuild }

// startsTemporary reports whether the program of a command lies in a temporary folder.
func startsTemporary(c *Check) bool {
	return len(c.Argv) > 0 && temporaryFolder().MatchString(c.Argv[0])
}

// inTemporaryFolder returns a script that runs some commands in turn, with the sandbox's temporary folder for CI's.
func inTemporaryFolder(row []*Check) *Check {
	whole := *row[0]
	whole.Argv, whole.Tool, whole.parts, whole.UsesScratch = nil, nil, nil, false
	whole.Role, whole.Obstacle, whole.Generates, whole.rewritten = RoleOther, "", false, true
	var lines []string
	for _, c := range row {
		if c.Argv == nil {
			lines = append(lines, "( "+c.Script+"\n)")
		} else {
			lines = append(lines, c.String())
		}
		for _, part := range c.Leaves() {
			if part.UsesScratch || startsTemporary(part) {
				part.Obstacle, part.UsesScratch = "", false
			}
			part.MayBeAbsent = part.MayBeAbsent || startsTemporary(part)
			whole.parts = append(whole.parts, part)
		}
	}
	separator := "\n"
	if !whole.options.errexit {
		separator = " &&\n"
	}
	whole.Script = withTMPDIR(strings.Join(lines, separator))
	return settle(&whole)
}

// withTMPDIR puts $TMPDIR for each temporary folder in a script, since not every level of the sandbox has /tmp.
func withTMPDIR(script string) string {
	var text strings.Builder
	for quote := byte(0); ; {
		at := temporaryFolder().FindStringSubmatchIndex(script)
		if at == nil {
			return text.String() + script
		}
		before := script[:at[2]]
		switch quote = quoteAfter(before, quote); {
		case quote == '\'' && strings.HasSuffix(before, "'"):
			text.WriteString(strings.TrimSuffix(before, "'") + `"$TMPDIR"'`)
		case quote == '\'':
			text.WriteString(before + `'"$TMPDIR"'`)
		case quote == '"':
			text.WriteString(before + `${TMPDIR}`)
		default:
			text.WriteString(before + `"$TMPDIR"`)
		}
		script = script[at[3]:]
	}
}
