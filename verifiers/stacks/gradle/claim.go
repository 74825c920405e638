package gradle

import (
	"maps"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/jvm"
)

const (
	valued = `-P -D -x --exclude-task -p --project-dir --tests --console --warning-mode --max-workers --configuration
		--configuration-cache-problems --priority -I --init-script -g --gradle-user-home`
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
		if name == "" && containsAny(task, "nativecompile nativetest") && !p.folder.Installed("native-image") {
			return p.Skip(c, "its task %s needs native-image, which is not installed", task)
		}
		return name == "" && isNoCheck(task)
	})
	tasks := args.Operands()
	if len(tasks) == 0 {
		return true
	}
	check := jvm.CheckOf(p.folder, c, dir, args.Words())
	maps.DeleteFunc(check.Env, func(name, _ string) bool {
		return kit.IsAmong("GRADLE_USER_HOME GRADLE_OPTS JAVA_HOME", name)
	})
	p.Properties = kit.Union(p.Properties, prefixed("-P", args.Values("-P")))
	if dir == "." && !args.Has("-I --init-script") {
		p.Tasks = kit.Union(p.Tasks, certainTasks(args))
	}

	excluded := args.Values("-x --exclude-task")
	runs := func(names string) bool {
		return slices.ContainsFunc(tasks, func(task string) bool { return kit.IsAmong(names, task) })
	}
	p.checked = p.checked || runs("check build") && !slices.Contains(excluded, "check")
	switch skipsTests := slices.Contains(excluded, "test") || slices.Contains(excluded, "check"); {
	case !skipsTests && slices.ContainsFunc(tasks, isTest):
		whole := dir == "." && runs("test check build") && !args.Has("--tests")
		p.tested = p.tested || whole
		if !slices.ContainsFunc(p.Tests, func(earlier test) bool { return isCoveredBy(check, earlier.Check) }) {
			kit.AddCheck(&p.Tests, test{Check: check, Reports: whole && p.hasTests})
		}
	case slices.ContainsFunc(tasks, isLint):
		kit.AddCheck(&p.Lints, check)
	default:
		kit.AddCheck(&p.Builds, check)
	}
	return true
}

// certainTasks leaves out the operands that may be the value of a task's own option, as in "run --args x".
func certainTasks(args kit.Args) []string {
	var tasks []string
	words := args.Words()
	for _, operand := range args.Operands() {
		i := slices.Index(words, operand)
		if tasks == nil || !strings.HasPrefix(words[max(0, i-1)], "--") {
			tasks = append(tasks, operand)
		}
	}
	return tasks
}

// isCoveredBy reports whether a call runs test or check, and another runs that and more, with the same options.
func isCoveredBy(c, other kit.Check) bool {
	args, others := kit.ParseArgs(c.Command, valued), kit.ParseArgs(other.Command, valued)
	options := func(a kit.Args) []string { return a.Options().Without("--warning-mode").Words() }
	larger := map[string]string{"test": "check build", "check": "build"}[strings.Join(args.Operands(), " ")]
	return c.Dir == other.Dir && maps.Equal(c.Env, other.Env) && !other.Advisory &&
		slices.Equal(options(args), options(others)) &&
		slices.ContainsFunc(others.Operands(), func(task string) bool { return kit.IsAmong(larger, task) })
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
	return kit.IsAmong("clean wrapper dependencies tasks properties help projects bootrun", nameOf(task)) ||
		containsAny(task, "coveralls codecov mavenlocal")
}

func needsService(task string) bool {
	return containsAny(task, "sonar dependencycheck dependencyupdates connected docker jib buildimage")
}
