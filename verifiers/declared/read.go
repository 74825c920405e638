package declared

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/verify/internal/textfile"
	"example.com/verify/result"
)

// The limits of what is read. Passing one is a problem that names the file.
const (
	maxFileBytes = 1 << 20
	// maxDepth bounds includes, actions, workflows and tasks within one another.
	maxDepth = 20
	// maxSteps bounds the commands, rules and YAML entries of all files together, once expanded.
	maxSteps = 200_000
)

// A Tree is the project whose files are read.
type Tree struct {
	// Files are its sorted paths.
	Files []string
	Read  func(path string) ([]byte, error)
	// OS is the machine's, as runtime.GOOS spells it. Jobs for Linux are taken on any.
	OS string
	// Base is the commit that the change starts from, or "" for the one that is checked out.
	Base string
}

// A Reader finds the checks of one tree. It reads each file once.
type Reader struct {
	tree     Tree
	parser   *syntax.Parser
	scripts  map[string]*syntax.File
	texts    map[string]string
	packages map[string]*nodePackage
	problems []result.Problem
	steps    int
	// artifacts are those of the workflow that is being read.
	artifacts []artifact
	// beforeDeploying are the commands of the jobs that deploy a change. None of them runs.
	beforeDeploying []*Check
	// ranHooks says that some command runs the hooks of PreCommitFile, and not only those that it names.
	ranHooks bool
	// hookTable is hooks.yaml, and types holds pre-commit's types of files. Both are filled on first use.
	hookTable node
	types     map[string]string
}

// NewReader returns a reader of a tree.
func NewReader(tree Tree) *Reader {
	return &Reader{
		tree:     tree,
		parser:   syntax.NewParser(),
		scripts:  map[string]*syntax.File{},
		texts:    map[string]string{},
		packages: map[string]*nodePackage{},
	}
}

// Read returns the checks of a project's CI and of its pre-commit hooks.
func Read(tree Tree) Checks {
	r := NewReader(tree)
	list := slices.Concat(r.github(), r.gitlab())
	hasCI := slices.ContainsFunc(list, isGate)
	if !r.ranHooks {
		list = append(list, r.hooksOutsideCI(hasCI)...)
	}
	return Checks{List: append(list, r.otherCI()...), HasCI: hasCI, Problems: r.problems}
}

// isGate leaves out what is not known to be a check, such as a bot, which says nothing of how the project is judged.
func isGate(c *Check) bool {
	return c.Role.IsCheck() && (c.Role != RoleOther || c.Obstacle == "")
}

// Command returns what a command would do in a folder, or nil if it only prints.
func (r *Reader) Command(dir string, source result.Location, argv ...string) *Check {
	return r.command(scope{dir: dir, source: source}, argv)
}

// otherCI names the files of CI systems that this package does not read.
func (r *Reader) otherCI() []*Check {
	var checks []*Check
	const systems = `.appveyor.yml .buildkite/pipeline.yml .builds .circleci/config.yml .cirrus.yml .drone.yml
		.semaphore .travis.yml .woodpecker .woodpecker.yml Jenkinsfile appveyor.yml
		azure-pipelines.yml bitbucket-pipelines.yml`
	for name := range strings.FieldsSeq(systems) {
		if r.exists(name) {
			s := scope{source: result.Location{Path: name}}
			checks = append(checks, s.leftOut("the jobs of "+name, "verify does not read that CI system"))
		}
	}
	return checks
}

func (r *Reader) has(name string) bool {
	_, found := slices.BinarySearch(r.tree.Files, name)
	return found
}

// exists reports whether the project has a file or a folder.
func (r *Reader) exists(name string) bool { return r.has(name) || len(r.below(name)) > 0 }

// below returns the files in a folder, at any depth.
func (r *Reader) below(dir string) []string {
	if dir == "." {
		return r.tree.Files
	}
	start, _ := slices.BinarySearch(r.tree.Files, dir+"/")
	end, _ := slices.BinarySearch(r.tree.Files, dir+"0") // 0 follows / in ASCII
	return r.tree.Files[start:end]
}

// first returns the path of the first of these files that a folder has, or "".
func (r *Reader) first(dir string, names ...string) string {
	for _, name := range names {
		if name = path.Join(dir, name); r.has(name) {
			return name
		}
	}
	return ""
}

// nearest is like first, and goes on to the folders above.
func (r *Reader) nearest(dir string, names ...string) string {
	for ; !isOutside(dir); dir = path.Join(dir, "..") {
		if name := r.first(dir, names...); name != "" {
			return name
		}
	}
	return ""
}

func isOutside(dir string) bool {
	return path.IsAbs(dir) || dir == ".." || strings.HasPrefix(dir, "../") || strings.HasPrefix(dir, "~")
}

// text returns a file with no byte order mark and no CR, or "" if it is missing or refused.
func (r *Reader) text(name string) string {
	text, known := r.texts[name]
	if known || !r.has(name) {
		return text
	}
	switch data, err := r.tree.Read(name); {
	case err != nil:
		r.refuse(result.Location{Path: name}, "it cannot be read: %v", err)
	case len(data) > maxFileBytes:
		r.refuse(result.Location{Path: name}, "it is larger than the limit of %d MiB", maxFileBytes>>20)
	default:
		text = string(textfile.Plain(data))
	}
	r.texts[name] = text
	return text
}

// refuse records why the checks of a file are unknown. A file has one problem at most.
func (r *Reader) refuse(at result.Location, format string, args ...any) {
	if !slices.ContainsFunc(r.problems, func(p result.Problem) bool { return p.Path == at.Path }) {
		r.problems = append(r.problems, Unreadable(at, fmt.Sprintf(format, args...)))
	}
}

// Unreadable is the problem of a workflow or manifest whose checks are unknown.
func Unreadable(at result.Location, cause string) result.Problem {
	return result.Problem{
		Kind: result.KindConfigError, Category: result.CategoryBuild, Severity: result.SeverityError, Location: at,
		Message: fmt.Sprintf("cannot tell what %s checks: %s", at.Path, cause),
	}
}

// step counts one piece of work at some depth, and reports whether it is within the limits.
func (r *Reader) step(at result.Location, depth int) bool {
	r.steps++
	switch {
	case depth > maxDepth:
		r.refuse(at, "it includes or calls more than %d levels deep; look for a cycle", maxDepth)
	case r.steps == maxSteps:
		r.refuse(at, "it expands to more than %d steps", maxSteps)
	}
	return depth <= maxDepth && r.steps < maxSteps
}
