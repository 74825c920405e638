package declared

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"example.com/verify/internal/wordlist"
	"example.com/verify/result"
)

// Text may hold these marks until a Check is made of it. They are characters for private use.
const (
	// rootMark stands for the absolute path of the project.
	rootMark = "\ue000"
	// unknownMark stands on each side of the name of a value that only CI has.
	unknownMark = "\ue001"
	// unreadMark stands for a value that a task runner computes and this package cannot.
	unreadMark = "\ue002"
)

// unknown returns the text that stands for a value which only CI has. It is one word to a shell.
// A count of processors is known.
func unknown(name string) string {
	if strings.HasPrefix(name, "steps.") && hasAny(splitName(name), "cores cpus nproc") {
		return processors
	}
	return unknownMark + strings.Join(strings.FieldsFunc(name, needsQuotes), "_") + unknownMark
}

// unknownIn returns the name of the first value in a text that only CI has, or "".
func unknownIn(text string) string {
	_, rest, _ := strings.Cut(text, unknownMark)
	name, _, _ := strings.Cut(rest, unknownMark)
	return name
}

// A scope is what a command inherits from the job, step or task around it.
type scope struct {
	dir string
	// env is shared between scopes, so change it only through withEnv.
	env    map[string]string
	source result.Location
	job    string
	// hint is the role that the name of the step or task suggests.
	hint Role
	// obstacle holds for every command, and testObstacle for tests and unknown scripts.
	obstacle, testObstacle string
	// advisory says that a failure here does not show one in CI.
	advisory bool
	// condition is what decides whether CI gets here, if the project's files do not settle that.
	condition string
	// mayInherit is [Check.MayInherit].
	mayInherit bool
	// setsAnyVariable says that a program has given variables to the later steps of the job.
	setsAnyVariable bool
	// options are those of the shell, which no program that it starts inherits.
	options shellOptions
	// functions are those of the files that the script has sourced, by name.
	functions map[string]function
	// openScripts are the script files, and the scripts of packages, that have called this command.
	openScripts []string
	depth       int
}

func (s scope) withEnv(name, value string) scope {
	s.env = withEntry(maps.Clone(s.env), name, value)
	return s
}

// in returns the scope after a change of folder.
func (s scope) in(dir string) scope {
	s.dir = s.resolve(dir)
	return s
}

// resolve returns the path from the root of a name that a command was given.
func (s scope) resolve(name string) string {
	if rest, fromRoot := strings.CutPrefix(name, rootMark); fromRoot {
		return path.Join(".", rest)
	}
	if path.IsAbs(name) || strings.HasPrefix(name, "~") {
		return name
	}
	return path.Join(s.dir, name)
}

// absolute returns the working directory as $PWD holds it.
func (s scope) absolute() string { return path.Join(rootMark, s.dir) }

// task returns the scope of a task, defined in a file, that a command of this scope calls.
func (s scope) task(name, file string, line int) scope {
	s.source = result.Location{Path: file, Line: line}
	s.depth++
	return s.named(name)
}

// named takes the hint that a name gives, if it gives one.
func (s scope) named(name string) scope {
	if role := roleOfName(name); role != "" && s.hint != RolePublish {
		s.hint = role
	}
	return s
}

func (s scope) at(line int) scope {
	s.source.Line = line
	return s
}

// relative spells the root as seen from the working directory, and unknown values as CI does.
func (s scope) relative(text string) string {
	if !strings.ContainsAny(text, rootMark+unknownMark+unreadMark) {
		return text
	}
	root := "."
	if s.dir != "." {
		root = strings.TrimSuffix(strings.Repeat("../", strings.Count(s.dir, "/")+1), "/")
	}
	for name := unknownIn(text); name != ""; name = unknownIn(text) {
		text = strings.Replace(strings.Replace(text, unknownMark, "<", 1), unknownMark, ">", 1)
	}
	return strings.NewReplacer(rootMark, root, unreadMark, "...").Replace(text)
}

// check makes a Check of a command or a script. The caller gives it a role.
func (s scope) check(argv []string, script string) *Check {
	c := &Check{Script: s.relative(script), Dir: s.dir, Source: s.source, Job: s.job, Obstacle: s.obstacle}
	c.Generates, c.Advisory, c.MayInherit, c.options = s.hint == RolePrepare, s.advisory, s.mayInherit, s.options
	for _, word := range argv {
		c.Argv = append(c.Argv, s.relative(word))
	}
	c.Env, c.Rooted = s.variables()
	needed := slices.DeleteFunc(slices.Clone(argv), func(arg string) bool { return isLabel(arg) || isStamp(arg) })
	switch text := s.dir + script + strings.Join(needed, " "); {
	case c.Obstacle != "":
	case unknownIn(text) != "":
		c.Obstacle = "it uses " + unknownIn(text) + ", which only CI knows"
		c.UsesScratch = onlyScratchIsUnknown(text)
	case strings.Contains(text, unreadMark):
		c.Obstacle, c.unread = "verify cannot work out its arguments", true
	case isOutside(s.dir):
		c.Obstacle = "it runs outside the project"
	}
	return c
}

// variables returns [Check.Env] and [Check.Rooted].
func (s scope) variables() (env map[string]string, rooted map[string][]string) {
	for name, value := range s.env {
		if strings.ContainsAny(value, unknownMark+unreadMark) || !isPassedOn(name) {
			continue
		}
		if env = withEntry(env, name, s.relative(value)); strings.Contains(value, rootMark) {
			rooted = withEntry(rooted, name, strings.Split(value, rootMark))
		}
	}
	return env, rooted
}

// withEntry adds to a map that may be nil.
func withEntry[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}

// isLabel reports whether an argument is words for people that name the commit, as in "Coverage for <github.sha>".
func isLabel(arg string) bool {
	words, found := strings.CutSuffix(arg, " "+unknown("github.sha"))
	isOdd := func(r rune) bool { return r != ' ' && !unicode.IsLetter(r) }
	return found && words != "" && unicode.IsUpper(rune(words[0])) && !strings.ContainsFunc(words, isOdd)
}

// leftOut makes a Check of something that is no command, and can only be named.
func (s scope) leftOut(what, obstacle string) *Check {
	return &Check{Script: what, Dir: ".", Source: s.source, Job: s.job, Role: RoleOther, Obstacle: obstacle}
}

// requirement makes a Check that stands for a program which its script cannot do without.
func (s scope) requirement(program string) *Check {
	c := s.check([]string{program}, "")
	c.Tool, c.Role = c.Argv, RoleRequire
	return c
}

// jobNote is like leftOut, for what is left out of a job if its commands run.
func (s scope) jobNote(what, obstacle string) *Check {
	c := s.leftOut(what, obstacle)
	c.IsJobNote = true
	return c
}

func onlyScratchIsUnknown(text string) bool {
	for _, name := range []string{"runner.temp", "runner.workspace", "RUNNER_TEMP", "RUNNER_WORKSPACE"} {
		text = strings.ReplaceAll(text, unknown(name), "")
	}
	return !strings.ContainsAny(text, unknownMark+unreadMark)
}

// Resolve returns the path from the root that a command means by a name. One in a folder
// that only CI knows starts with that folder's name, as in "<runner.temp>/build".
func (c *Check) Resolve(name string) string {
	if path.IsAbs(name) || strings.HasPrefix(name, "<") {
		return path.Clean(name)
	}
	return path.Join(scope{dir: "."}.relative(c.Dir), name)
}

// isPassedOn leaves out the variables that say where things are on CI's machine, and names that no shell sets.
func isPassedOn(name string) bool {
	isPlace := strings.HasSuffix(name, "_HOME") || strings.Contains(name, "CACHE") || isAmong(
		"PATH HOME TMPDIR GOPATH GOBIN VIRTUAL_ENV UV_PROJECT_ENVIRONMENT BUNDLE_PATH RUSTC_WRAPPER", name)
	return !isPlace && isIdentifier(name)
}

func isIdentifier(name string) bool {
	isOdd := func(r rune) bool { return needsQuotes(r) || strings.ContainsRune("-+=:,./@%", r) }
	return name != "" && !strings.ContainsFunc(name, isOdd) && (name[0] < '0' || name[0] > '9')
}

func isAmong(words, word string) bool { return wordlist.Has(words, word) }
