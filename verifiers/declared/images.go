package declared

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// An image is the name of the container image in which a job runs, such as "golang:1.24-alpine", or "".
type image string

// imageTag matches the release at the start of a tag, and imageJDK that of Java anywhere in an image's name.
var (
	imageTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v?(\d+(?:\.\d+)*)(?:-|$)`) })
	imageJDK = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:jdk|temurin|corretto)[-:]?(\d+)`)
	})
)

// program returns the last part of the image's name, and the release in its tag or "".
func (i image) program() (name, release string) {
	reference, _, _ := strings.Cut(string(i), "@")
	name, tag, _ := strings.Cut(path.Base(reference), ":")
	if match := imageTag().FindStringSubmatch(tag); match != nil {
		release = match[1]
	}
	return name, release
}

// setUp returns the command that installs the language or the linter which the image is there for, or nil.
func (i image) setUp() []string {
	name, release := i.program()
	switch jdk := imageJDK().FindStringSubmatch(string(i)); {
	case jdk != nil:
		return []string{"sdk", "install", "java", jdk[1]}
	case name == "node" && release != "":
		return []string{"nvm", "install", release}
	case name == "python" && strings.Contains(release, "."):
		return []string{"pyenv", "install", release}
	case name == "golang" && strings.Contains(release, "."):
		return []string{"goenv", "install", release}
	}
	return i.linterInstall()
}

func (i image) linterInstall() []string {
	name, release := i.program()
	return installOf(name, cmp.Or(release, "latest"))
}

// enter returns the scope of a job that runs in the image.
func (i image) enter(s scope) scope {
	if name, release := i.program(); name == "rust" && strings.Contains(release, ".") {
		return s.withEnv("RUSTUP_TOOLCHAIN", release)
	}
	return s
}

// finishJobIn is [Reader.finishJob] for a job that may run in an image. It adds an entry
// if that is another system than the usual one, and not only a toolchain or a linter.
func (r *Reader) finishJobIn(s scope, i image, job []*Check) []*Check {
	if setUp := r.command(s, i.setUp()); setUp != nil {
		choosesOwn := func(c *Check) bool { return c.choosesVersion() && c.Is(setUp.Tool[0]) }
		if !slices.ContainsFunc(job, choosesOwn) {
			job = slices.Insert(job, 0, setUp)
		}
	}
	job = r.finishJob(job)
	const usual = `ubuntu debian node python golang rust ruby php composer maven gradle openjdk temurin gcc uv bun`
	words := splitName(string(i))
	isUsual := i == "" || i.linterInstall() != nil || hasAny(words, usual) && !hasAny(words, "alpine musl")
	if isUsual || !slices.ContainsFunc(job, isRunnableCheck) {
		return job
	}
	obstacle := "its commands run on this machine, and not in the image " + s.relative(string(i))
	return append(job, s.jobNote(DescribeJob(s.job), obstacle))
}
