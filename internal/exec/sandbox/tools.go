package sandbox

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/internal/environ"
	"example.com/verify/internal/secretfile"
	"example.com/verify/internal/toolneeds"
)

// manifestDepth is how far below the root a project's manifests are sought.
const manifestDepth = 2

// collect joins one list of every tool.
func collect[T any](tools []toolneeds.Tool, list func(*toolneeds.Tool) []T) []T {
	var all []T
	for i := range tools {
		all = append(all, list(&tools[i])...)
	}
	return all
}

// runs reports whether the command runs the tool of this index, and so may have its credentials.
func (j *job) runs(tool int) bool {
	if j.ownTools == nil {
		j.ownTools = j.findOwnTools()
	}
	return j.ownTools[tool]
}

// findOwnTools goes by the best evidence that there is: the program, else the words
// of a script, else the project's manifests, as for make. To name a tool's settings
// in reads counts too.
func (j *job) findOwnTools() []bool {
	own := make([]bool, len(j.host.Tools))
	script := withoutComments(strings.Join(j.Argv, "\n"))
	// These commands start no program, whatever their arguments name.
	const inertCommands = `cd|pushd|echo|printf|mkdir|rm|cp|mv|ls|cat|test|\[`
	inert := regexp.MustCompile(`(?m)(^|[;&|(])\s*(?:` + inertCommands + `)[ \t][^;&|(\n]*`)
	endsWord := func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|()`'\"=", r) }
	words := strings.FieldsFunc(inert.ReplaceAllString(script, "$1"), endsWord)
	for _, evidence := range []func(toolneeds.Tool) bool{
		func(t toolneeds.Tool) bool { return len(j.Argv) > 0 && isProgramOf(t, j.Argv[0]) },
		func(t toolneeds.Tool) bool {
			return slices.ContainsFunc(words, func(word string) bool { return isProgramOf(t, word) })
		},
		func(t toolneeds.Tool) bool {
			isInScript := func(s toolneeds.Settings) bool { return strings.Contains(script, s.Path) }
			return slices.ContainsFunc(t.Settings, isInScript)
		},
		j.hasManifest(),
	} {
		for i, tool := range j.host.Tools {
			own[i] = evidence(tool)
		}
		if slices.Contains(own, true) {
			break
		}
	}
	for i, tool := range j.host.Tools {
		own[i] = own[i] || slices.ContainsFunc(tool.Settings, func(s toolneeds.Settings) bool {
			return slices.Contains(j.Reads, j.user().settings(tool, s).source)
		})
	}
	return own
}

func withoutComments(script string) string {
	lines := strings.Split(script, "\n")
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "#")
	}), "\n")
}

// isProgramOf reports whether a word names one of the tool's programs, as "./mvnw" and "python3.12" do.
// A path in the home folder, such as ~/go, does not.
func isProgramOf(t toolneeds.Tool, word string) bool {
	name := filepath.Base(word)
	if ext := filepath.Ext(name); listed(".exe .cmd .bat", ext) {
		name = strings.TrimSuffix(name, ext)
	}
	return word != "~/"+name && slices.Contains(t.Programs, strings.TrimRight(name, "0123456789."))
}

// hasManifest returns a test for the tools that have a manifest in the command's folder, or near the root.
func (j *job) hasManifest() func(toolneeds.Tool) bool {
	var names map[string]bool
	var list func(dir string, depth int)
	list = func(dir string, depth int) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := entry.Name()
			if !entry.IsDir() {
				names[name] = true
			} else if depth > 0 && name[0] != '.' && !secretfile.IsDependencyFolder(name) {
				list(filepath.Join(dir, name), depth-1)
			}
		}
	}
	return func(t toolneeds.Tool) bool {
		if names == nil {
			names = map[string]bool{}
			list(j.Dir, 0)
			list(j.Root, manifestDepth)
		}
		return slices.ContainsFunc(t.Manifests, func(name string) bool { return names[name] })
	}
}

// withholdPasswords takes the passwords out of the caller's mirror variables,
// for the tools that the command does not run.
func (j *job) withholdPasswords() {
	for n, entry := range j.env {
		name, _, _ := strings.Cut(entry, "=")
		public := string(toolneeds.WithoutUser([]byte(entry)))
		if public == entry || j.configured(name) || slices.Contains(j.PassEnv, name) {
			continue
		}
		for i, tool := range j.host.Tools {
			if slices.Contains(tool.Variables.Mirrors, strings.ToUpper(name)) && !j.runs(i) {
				j.env[n] = public
			}
		}
	}
}

// provideOptions adds flags to a variable of options. The last of two counts, so
// ours follow the caller's and precede the configuration's.
func (j *job) provideOptions(name, options string, vars toolneeds.Variables) {
	both := j.env.get(name) + " " + options
	inherited := networkOptions(environ.Get(j.host.Env, name), vars)
	if j.configured(name) && environ.Get(j.Env, name) != inherited {
		both = options + " " + j.env.get(name)
	}
	j.env.set(name, strings.TrimSpace(both))
}

// optionsOwner returns the variables of the tool that reads its options from name.
func optionsOwner(tools []toolneeds.Tool, name string) (toolneeds.Variables, bool) {
	for i := range tools {
		if slices.Contains(tools[i].Variables.Options, name) {
			return tools[i].Variables, true
		}
	}
	return toolneeds.Variables{}, false
}

// networkOptions returns the options that concern proxies and trust.
func networkOptions(options string, vars toolneeds.Variables) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(options), func(option string) bool {
		startsOption := func(start string) bool { return strings.HasPrefix(option, start) }
		return !slices.ContainsFunc(vars.NetworkOptions, startsOption)
	}), " ")
}
