package declared

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.com/verify/internal/glob"
)

// A gitCall is a command of git's that can see a changed file. It is read from text, which may be a whole workflow.
type gitCall struct {
	verb           string
	options, paths []string
}

var gitCallPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("git (?:-[-\\w]+ )*(status|ls-files|add|diff)[-\\w]*(.*?)( [0-9]>|[)|;&>`#\n]|$)")
})

func gitCalls(text string) (calls []gitCall) {
	for _, match := range gitCallPattern().FindAllStringSubmatch(strings.ReplaceAll(text, ":(exclude)", ":!"), -1) {
		call := gitCall{verb: match[1]}
		for word := range strings.FieldsSeq(match[2]) {
			switch word = strings.Trim(word, `"',\`); {
			case word == "--": // What came before it are revisions.
				call.paths = nil
			case strings.HasPrefix(word, "-"):
				call.options = append(call.options, word)
			case word != "" && word != "HEAD":
				call.paths = append(call.paths, word)
			}
		}
		calls = append(calls, call)
	}
	return calls
}

func (g gitCall) listsNewFiles() bool {
	return slices.ContainsFunc(g.options, func(option string) bool {
		return strings.HasPrefix(option, "--other") || !strings.HasPrefix(option, "--") && strings.Contains(option, "o")
	})
}

// globs turns the call's pathspecs into globs from the root, and reports whether it could.
func (g gitCall) globs(dir string) (globs []string, isKnown bool) {
	var excluded []string
	for _, spec := range g.paths {
		name := strings.TrimLeft(spec, ":!^")
		if strings.ContainsAny(name, "$<({") || name == "" || glob.Check(path.Join(dir, name)) != nil {
			return nil, false
		}
		pattern := path.Join(glob.Escape(dir), name)
		if strings.HasPrefix(name, "*") { // To git, it takes in folders too.
			pattern = path.Join(glob.Escape(dir), "**", name)
		}
		if pattern = glob.Clean(pattern); name == spec {
			globs = append(globs, pattern)
		} else {
			excluded = append(excluded, "!"+pattern)
		}
	}
	switch {
	case globs != nil:
	case g.verb == "ls-files":
		globs = []string{path.Join(glob.Escape(dir), "**")}
	default:
		globs = []string{"**"}
	}
	return append(globs, excluded...), true
}
