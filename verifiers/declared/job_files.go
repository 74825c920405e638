package declared

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// JobFiles follows the files that the commands of one job make, to tell when a command needs one that
// is not made here. It knows only the paths that the commands name.
type JobFiles struct {
	exists func(name string) bool
	// unmade holds the paths that only a command which is left out would write.
	unmade map[string]bool
	// unfilled says of each folder that commands write in whether it is new, and only left-out ones would.
	unfilled map[string]bool
	// mentioned holds the paths that such a command names, and so may write.
	mentioned map[string]bool
	// downloaded and used hold the parts of the names in downloads and in commands that run.
	downloaded, used map[string]bool
	// temporary holds the paths in /tmp. No stage sees those of another.
	temporary map[string]bool
	// mayLackAny says that a command is left out which may make what it does not name.
	mayLackAny bool
	// mayLackLatest says so of a command after the last build that runs.
	mayLackLatest bool
}

// NewJobFiles returns the files of a job that has run nothing.
// The function exists reports whether the project has a file or a folder, given from its root.
func NewJobFiles(exists func(name string) bool) *JobFiles {
	return &JobFiles{
		exists: exists, unmade: map[string]bool{}, unfilled: map[string]bool{}, mentioned: map[string]bool{},
		downloaded: map[string]bool{}, used: map[string]bool{}, temporary: map[string]bool{},
	}
}

// Add takes in the next command, which a stage runs or which is left out.
func (f *JobFiles) Add(c *Check, runs bool) {
	if c.removes() || c.Is("chmod") {
		return
	}
	f.mayLackAny = f.mayLackAny || !runs && c.Role != RoleInstall
	f.mayLackLatest = f.mayLackLatest && c.Role != RoleBuild || !runs && c.Role != RoleInstall
	if c.log != "" {
		f.unmade[c.Resolve(c.log)] = true
	}
	for _, inner := range c.WithLeaves() {
		words := inner.Words()
		for _, word := range words {
			f.note(inner, word, runs)
		}
		for _, word := range writtenAmong(words) {
			f.unmade[inner.Resolve(word)] = !runs
			dir := path.Dir(inner.Resolve(word))
			if _, isKnown := f.unfilled[dir]; runs || !isKnown && c.Role != RoleInstall {
				f.unfilled[dir] = !runs && !f.exists(dir)
			}
		}
	}
}

// MayLackAny reports whether a command has been left out that may make files which it does not name.
func (f *JobFiles) MayLackAny() bool { return f.mayLackAny }

func (f *JobFiles) note(c *Check, word string, runs bool) {
	if name := temporaryIn(word); name != "" {
		f.temporary[name] = true
	}
	switch {
	case c.Role == RoleInstall:
		for _, part := range append(splitName(word), strings.TrimSuffix(path.Base(word), path.Ext(word))) {
			f.downloaded[part] = true
		}
		fallthrough
	case !runs && c.Role != RoleTest && c.Resolve(word) != c.OwnProgram():
		f.mentioned[c.Resolve(word)] = true
	}
	if runs {
		for _, part := range strings.FieldsFunc(word, func(r rune) bool { return r == '/' || r == '=' }) {
			f.used[part] = true
		}
	}
}

// Obstacle says what a command needs that is not made here, or returns "".
func (f *JobFiles) Obstacle(c *Check) string {
	if name := f.lacks(c); name != "" {
		return "it needs " + name + ", which is not made here"
	}
	return ""
}

func (f *JobFiles) lacks(c *Check) string {
	if dir := f.absentFolder(c.Dir); dir != "" && (f.mayLackAny || f.mayLack(dir)) && !f.used[path.Base(dir)] {
		return "the folder " + dir
	}
	if !c.Role.IsCheck() && c.Role != RolePrepare {
		return ""
	}
	if name := c.OwnProgram(); name != "" && f.mayLack(name) && !f.exists(name) {
		return name
	}
	words := c.Words()
	mayLookForAny := f.mayLackLatest && c.onlyAsserts()
	for i, word := range words {
		isTested := i > 1 && isAmong("-f -e -d -s -x", words[i-1]) && isAmong("test [ [[ ! -a -o", words[i-2])
		if mayLookForAny && isTested && word != "]" && !f.exists(c.Resolve(word)) && !f.used[path.Base(word)] {
			return word
		}
		if f.isUnmade(c.Resolve(word)) && !slices.Contains(writtenAmong(words), word) {
			return word
		}
		// A tool of any other role is mostly given a place there for its own work.
		for name := temporaryIn(word); name != "" && (c.Role == RoleOther || c.Role == RolePrepare); {
			if f.temporary[name] {
				return name
			}
			name = temporaryIn(path.Dir(name))
		}
	}
	return cmp.Or(f.absentInput(c, words[min(2, len(words)):]), f.unbuiltFolder(c, words))
}

// unbuiltFolder names the usual folder of a build, if a check reads there and only a command that is left out
// may have made it. Otherwise it returns "".
func (f *JobFiles) unbuiltFolder(c *Check, words []string) string {
	if !f.mayLackLatest || c.Role != RoleOther {
		return ""
	}
	for _, word := range words {
		dir, _, isPath := strings.Cut(word, "/")
		if isPath && isAmong("dist build out", dir) && !f.used[dir] && !f.exists(c.Resolve(dir)) &&
			!slices.Contains(writtenAmong(words), word) {
			return "the folder " + c.Resolve(dir)
		}
	}
	return ""
}

func (f *JobFiles) isUnmade(name string) bool { return f.unmade[name] && !f.exists(name) }

// onlyAsserts reports whether all that a command does is to fail if something is not so.
func (c *Check) onlyAsserts() bool {
	return c.Role == RoleOther && all(c.Leaves(), func(leaf *Check) bool {
		return leaf.Tool == nil || leaf.Is("test") || leaf.Is("[")
	})
}

// absentInput returns an argument that is a path which the project lacks and only a left-out command names or fills,
// or "".
func (f *JobFiles) absentInput(c *Check, args []string) string {
	for _, arg := range args {
		name := c.Resolve(arg)
		isNamed := strings.Contains(arg, "/") && f.mentioned[name] && !f.used[path.Base(arg)]
		isEmpty := f.unfilled[name] || strings.Contains(arg, "*") && f.unfilled[path.Dir(name)]
		if c.Role == RoleOther && (isNamed || isEmpty) && !f.exists(name) && !isOutside(name) {
			return arg
		}
		_, value, _ := strings.Cut(strings.TrimRight(arg, ")"), "=")
		if c.Role == RoleOther && f.isUnmade(c.Resolve(value)) {
			return value
		}
	}
	return ""
}

// mayLack reports whether a command that is left out may be what makes a file or folder.
func (f *JobFiles) mayLack(name string) bool {
	return f.mentioned[name] || f.downloaded[path.Base(name)]
}

// absentFolder returns the outermost of a folder and those above it that the project lacks, or "".
func (f *JobFiles) absentFolder(dir string) (absent string) {
	for ; dir != path.Dir(dir) && !f.exists(dir); dir = path.Dir(dir) {
		absent = dir
	}
	return absent
}

// OwnProgram returns the path from the root of the program or script that a command runs, if that is in the project.
func (c *Check) OwnProgram() string {
	words := c.Tool
	if len(words) > 1 && isInterpreter(words[0]) {
		words = words[1:]
	}
	if len(words) == 0 || !strings.Contains(words[0], "/") || strings.ContainsFunc(words[0], needsQuotes) ||
		isOutside(c.Resolve(words[0])) {
		return ""
	}
	return c.Resolve(words[0])
}

// Words returns the words of a command or a script, roughly split, and each as a clean path.
func (c *Check) Words() []string {
	text := c.Script
	if c.Argv != nil {
		text = strings.Join(c.Argv, " ")
	}
	words := strings.FieldsFunc(strings.ReplaceAll(text, ">", " > "), func(r rune) bool {
		return strings.ContainsRune(" \t\n;'\"", r)
	})
	for i, word := range words {
		words[i] = path.Clean(word)
	}
	return words
}

// writtenAmong returns the files that a command plainly writes, as in "cc -o probe" and "| tee log".
func writtenAmong(words []string) []string {
	var names []string
	for i := 1; i < len(words); i++ {
		isOfCI := words[i-1] == ">" && i > 1 && strings.Contains(words[i-2], "<") // as in <runner.temp>
		if isAmong("-o --output tee >", words[i-1]) && !strings.ContainsAny(words[i][:1], "-&/>.$=") && !isOfCI {
			names = append(names, words[i])
		}
	}
	return names
}

// temporaryIn returns the path in /tmp that a word such as --out=/tmp/a names, or "".
func temporaryIn(word string) string {
	name := word[strings.LastIndex(word, "=")+1:]
	if strings.HasPrefix(strings.TrimPrefix(name, "/var"), "/tmp/") {
		return name
	}
	return ""
}
