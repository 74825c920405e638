package declared

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// forEveryMember rewrites a command that picks a workspace's members by what differs from some branch, so that
// it takes them all. That branch may be absent here, or the same as the change, and then nothing would be checked.
// It returns nil for any other command.
func forEveryMember(tool []string) []string {
	namesCommit := func(filter string) bool { return strings.Contains(filter, "[") }
	anyValue := func(string) bool { return true }
	var all []string
	switch first := append(tool[1:len(tool):len(tool)], "")[0]; {
	case tool[0] == "nx" && strings.HasPrefix(first, "affected"):
		all = []string{"nx", "run-many"}
		if _, target, named := strings.Cut(first, ":"); named {
			all = append(all, "--target="+target)
		}
		return append(all, withoutOptions(tool[2:], "--base --head", anyValue)...)
	case tool[0] == "nx" && first == "format:check":
		return []string{"nx", first, "--all"}
	case tool[0] == "turbo":
		all = withoutOptions(withoutOptions(tool, "--filter -F", namesCommit), "--affected", nil)
	case tool[0] == "lerna":
		all = withoutOptions(tool, "--since", anyValue)
	case tool[0] == "pnpm" && slices.ContainsFunc(OptionValues(tool, "--filter", "-F"), namesCommit):
		return slices.Insert(withoutOptions(tool, "--filter -F", namesCommit), 1, "--recursive")
	case tool[0] == "yarn" && first == "workspaces" && hasAny(tool, "--since"):
		all = withoutOptions(tool, "--since --recursive -R", nil)
		return slices.Insert(all, min(3, len(all)), "--all")
	}
	if len(all) == len(tool) {
		return nil
	}
	return all
}

// withoutOptions drops the options of these names whose value is picked. If picks is nil, they take no further word.
func withoutOptions(args []string, names string, picks func(value string) bool) []string {
	var kept []string
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		takesNext := picks != nil && !joined && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-")
		if takesNext {
			value = args[i+1]
		}
		switch {
		case !isAmong(names, name) || picks != nil && !picks(value):
			kept = append(kept, args[i])
		case takesNext:
			i++
		}
	}
	return kept
}

// A taskRun is a command line of Turborepo, Lerna or Nx, taken apart.
type taskRun struct {
	tasks, members []string
	// only returns the arguments that run one of the tasks.
	only func(task string) []string
}

func parseTurbo(args []string) (run taskRun) {
	const valued = `--filter -F --scope --ignore --concurrency --cache --cache-dir --output-logs --log-order
		--log-prefix --env-mode --root-turbo-json --ui`
	var options []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			options, i = append(options, args[i:]...), len(args)
		case isAmong(valued, arg) && i+1 < len(args):
			options, i = append(options, arg, args[i+1]), i+1
		case strings.HasPrefix(arg, "-"):
			options = append(options, arg)
		case arg != "run":
			run.tasks = append(run.tasks, arg)
		}
	}
	run.members = OptionValues(args, "--filter", "-F", "--scope")
	run.only = func(task string) []string { return append([]string{"run", task}, options...) }
	return run
}

func parseNx(args []string) (run taskRun) {
	switch {
	case len(args) < 2:
	case args[0] == "run":
		member, task, _ := strings.Cut(args[1], ":")
		run.tasks, run.members = []string{task}, []string{member}
	case args[0] == "run-many":
		var others []string
		run.tasks, others = cutList(args, "-t --target --targets")
		run.members, _ = cutList(args, "-p --projects")
		run.only = func(task string) []string { return slices.Insert(slices.Clone(others), 1, "-t", task) }
	case roleOfName(args[0]).IsCheck() && !strings.HasPrefix(args[1], "-"):
		run.tasks, run.members = args[:1], args[1:2]
	}
	return run
}

// cutList takes out an option of Nx's, whose values are parted by spaces or commas.
func cutList(args []string, names string) (values, others []string) {
	inList := false
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		if strings.HasPrefix(arg, "-") {
			inList = isAmong(names, name)
		} else {
			value = arg
		}
		if inList {
			values = append(values, strings.FieldsFunc(value, func(r rune) bool { return r == ',' })...)
		} else {
			others = append(others, arg)
		}
	}
	return values, others
}

// tasksOfMembers follows "turbo run A B", "lerna run A" and "nx run-many -t A B".
func (r *Reader) tasksOfMembers(s scope, c *Check, program string, args []string) bool {
	parse := parseTurbo
	if program == "nx" {
		parse = parseNx
	}
	pkg, run := r.nodePackage(s.dir), parse(args)
	switch {
	case pkg == nil || run.tasks == nil || program == "lerna" && !c.Is("lerna", "run"):
		return false
	case len(run.tasks) > 1: // The others can run without one that cannot.
		launcher := c.Argv[:len(c.Argv)-len(args)]
		s.depth++
		for _, task := range run.tasks {
			if call := r.command(s, slices.Concat(launcher, run.only(task))); call != nil {
				c.Calls = append(c.Calls, call)
			}
		}
		return true
	}
	task := run.tasks[0]
	for _, member := range r.members(pkg, run.members) {
		c.Calls = append(c.Calls, r.runScript(s, member, task, nil)...)
	}
	c.Partial, c.HasHiddenSteps = true, program == "turbo" && r.turboRunsMore(pkg, task)
	if c.Calls == nil { // The runner's own settings or plugins say what the task is.
		c.Role = roleOfName(task)
		if strings.Contains(task, "e2e") && (pkg.DependsOn("@playwright/test") || pkg.DependsOn("cypress")) {
			c.Obstacle = cmp.Or(c.Obstacle, NeedsBrowser)
		}
	}
	return c.Calls != nil || c.Role != ""
}

// turboRunsMore reports whether turbo.json gives a task a part in the root package, or has it wait for another check.
func (r *Reader) turboRunsMore(root *nodePackage, task string) bool {
	var settings struct {
		Tasks, Pipeline map[string]struct{ DependsOn []string }
	}
	text, _ := hujson.Standardize([]byte(r.text(r.first(root.dir, "turbo.json", "turbo.jsonc"))))
	_ = json.Unmarshal(text, &settings) // Turborepo names what is wrong.
	tasks := settings.Tasks
	if tasks == nil {
		tasks = settings.Pipeline
	}
	_, hasRootPart := tasks["//#"+task]
	return hasRootPart || slices.ContainsFunc(tasks[task].DependsOn, func(other string) bool {
		role := roleOfName(other)
		return other != "^"+task && role.IsCheck() && role != RoleBuild
	})
}
