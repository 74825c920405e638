package gradle

import (
	"maps"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

const (
	valued = `-P -D -x --exclude-task -p --project-dir --tests --console --warning-mode --max-workers
		-I --init-script -g --gradle-user-home`
	// presentation changes only what Gradle prints, or what the stack decides for itself.
	presentation = `--scan --no-scan --daemon --no-daemon --console --build-cache --no-build-cache --stacktrace -s -S
		--full-stacktrace --info -i --debug -d --quiet -q --refresh-dependencies --offline --continue --rerun-tasks
		-p --project-dir -g --gradle-user-home --profile`
)

func (p *project) claim(c *declared.Check) bool {
	if !c.Is("gradle") {
		return false
	}
	args := kit.ParseArgs(c.Tool[1:], valued)
	dir, ok := p.folder.Reach(c, args.Value("-p --project-dir"))
	if !ok || dir != "." && !p.includes(dir) {
		return false
	}
	args = args.Without(presentation).Drop(func(name, task string) bool {
		if name == "" && needsService(task) {
			return p.Skip(c, "its task %s needs the network or a device", task)
		}
		return name == "" && isNoCheck(task)
	})
	tasks := args.Operands()
	if len(tasks) == 0 {
		return true
	}
	check := kit.CheckOf(c, dir, args.Words())
	maps.DeleteFunc(check.Env, func(name, _ string) bool {
		return kit.IsAmong("GRADLE_USER_HOME GRADLE_OPTS JAVA_HOME", name)
	})
	p.Properties = kit.Union(p.Properties, prefixed("-P", args.Values("-P")))

	excluded := args.Values("-x --exclude-task")
	runs := func(names string) bool {
		return slices.ContainsFunc(tasks, func(task string) bool { return kit.IsAmong(names, task) })
	}
	p.checked = p.checked || runs("check build") && !slices.Contains(excluded, "check")
	switch skipsTests := slices.Contains(excluded, "test") || slices.Contains(excluded, "check"); {
	case !skipsTests && slices.ContainsFunc(tasks, isTest):
		whole := dir == "." && runs("test check build") && !args.Has("--tests")
		p.tested = p.tested || whole
		kit.AddCheck(&p.Tests, test{Check: check, Reports: whole && p.hasTests})
	case slices.ContainsFunc(tasks, isLint):
		kit.AddCheck(&p.Lints, check)
	default:
		kit.AddCheck(&p.Builds, check)
	}
	return true
}

func prefixed(prefix string, words []string) []string {
	for i, word := range words {
		words[i] = prefix + word
	}
	return words
}

// nameOf returns a task's name in lower case, less the path of its project.
func nameOf(task string) string {
	return strings.ToLower(task[strings.LastIndex(task, ":")+1:])
}

func containsAny(task, parts string) bool {
	return slices.ContainsFunc(strings.Fields(parts), func(part string) bool {
		return strings.Contains(nameOf(task), part)
	})
}

func isTest(task string) bool {
	return kit.IsAmong("check build", nameOf(task)) ||
		containsAny(task, "test") && !containsAny(task, "classes compile") && !isLint(task)
}

func isLint(task string) bool { return containsAny(task, "check lint detekt pmd spotbugs") }

func isNoCheck(task string) bool {
	return kit.IsAmong("clean wrapper dependencies tasks properties help projects", nameOf(task)) ||
		containsAny(task, "coveralls codecov mavenlocal")
}

func needsService(task string) bool {
	return containsAny(task, "sonar dependencycheck connected docker")
}
