package maven

import (
	"cmp"
	"encoding/xml"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/verify/verifiers/kit"
)

var (
	junit3         = kit.LazyRegexp(`>junit</artifactId>\s*<version>3`)
	pinnedCompiler = kit.LazyRegexp(`compiler-plugin</artifactId>\s*(<groupId>.*</groupId>\s*)?<version>`)
	// oldCompiler matches such a version, or a property for one.
	oldCompiler = kit.LazyRegexp(
		`(?i)(compiler-plugin</artifactId>\s*<version|compiler[\w.-]*(version|plugin))>\s*(2\.|3\.[0-7]\b)`)
	failsWithoutTests = kit.LazyRegexp(`<failIfNo(Specified)?Tests>\s*(true|\$)`)
)

// A pom is the part of a pom.xml that detection needs.
type pom struct {
	ModelVersion   string   `xml:"modelVersion"`
	Name           string   `xml:"artifactId"`
	Parent         string   `xml:"parent>relativePath"`
	ParentName     string   `xml:"parent>artifactId"`
	ParentVersion  string   `xml:"parent>version"`
	Packaging      string   `xml:"packaging"`
	Modules        []string `xml:"modules>module"`
	Subprojects    []string `xml:"subprojects>subproject"`
	ProfileModules []string `xml:"profiles>profile>modules>module"`
	DefaultGoal    string   `xml:"build>defaultGoal"`
	Plugins        []plugin `xml:"build>plugins>plugin"`

	text string
	// built means that it is part of the reactor with no profile chosen.
	built bool
}

type plugin struct {
	Name       string      `xml:"artifactId"`
	Inherited  string      `xml:"inherited"`
	Executions []execution `xml:"executions>execution"`
}

type execution struct {
	ID    string   `xml:"id"`
	Phase string   `xml:"phase"`
	Goals []string `xml:"goals>goal"`
}

// readPOM gives what it could read of a malformed file. Maven itself will say what is wrong.
func readPOM(f kit.Folder) pom {
	p := pom{text: f.Read("pom.xml")}
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(p.text, "?")))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	_ = decoder.Decode(&p)
	return p
}

// A reactor maps the folder of each module, at any depth, to its POM.
type reactor map[string]pom

func (r reactor) add(top kit.Folder, dir string, built bool) {
	if old, seen := r[dir]; seen && (old.built || !built) {
		return
	}
	f := top.Sub(dir)
	p := readPOM(f)
	p.built = built
	r[dir] = p
	add := func(names []string, built bool) {
		for _, name := range names {
			name = strings.TrimSpace(strings.ReplaceAll(name, `\`, "/"))
			r.add(top, path.Join(dir, strings.TrimSuffix(name, "pom.xml")), built)
		}
	}
	add(slices.Concat(p.Modules, p.Subprojects), built)
	add(p.ProfileModules, false)
	if p.discoversSubprojects() {
		add(f.Matching("*/pom.xml"), built)
	}
}

// lacksItsParent reports whether the POM in a folder has a parent that is neither released nor where it says.
func (p pom) lacksItsParent(f kit.Folder) bool {
	file := path.Join(strings.TrimSuffix(cmp.Or(p.Parent, ".."), "pom.xml"), "pom.xml")
	return strings.HasSuffix(p.ParentVersion, "-SNAPSHOT") && !strings.Contains(f.Read(file), ">"+p.ParentName+"<")
}

// discoversSubprojects reports whether Maven 4 takes each folder with a POM below this one for a subproject.
func (p pom) discoversSubprojects() bool {
	isNew := p.ModelVersion > "4.0.0" || strings.Contains(p.text, "/POM/4.1")
	return isNew && p.Packaging == "pom" && !strings.Contains(p.text, "<modules") &&
		!strings.Contains(p.text, "<subprojects")
}

func (r reactor) has(wanted func(pom) bool) bool {
	for _, p := range r {
		if p.built && wanted(p) {
			return true
		}
	}
	return false
}

func (r reactor) mentions(texts ...string) bool {
	return r.has(func(p pom) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(p.text, text) })
	})
}

// checksAfterTests reports whether a POM has integration tests, or binds a check
// to a phase that mvn test does not reach. Checkstyle has a stage of its own.
func (p pom) checksAfterTests() bool {
	return slices.ContainsFunc(p.Plugins, func(pl plugin) bool {
		if kit.IsAmong("maven-checkstyle-plugin dependency-check-maven", pl.Name) {
			return false
		}
		return pl.Name == "maven-failsafe-plugin" || slices.ContainsFunc(pl.Executions, func(e execution) bool {
			return e.isAfterTests() && slices.ContainsFunc(e.Goals, func(goal string) bool {
				return strings.Contains(strings.ToLower(goal), "check") || kit.IsAmong("verify analyze-only cmp", goal)
			})
		})
	})
}

// insistsOnTests reports whether a POM fails a run of no tests, in a way that the command line may not override.
func (p pom) insistsOnTests() bool {
	return strings.Contains(p.text, "<failIfNo") && failsWithoutTests().MatchString(p.text)
}

// installsForInvoker reports whether a POM has builds as tests, which find the project in a local repository.
func (p pom) installsForInvoker() bool {
	return p.givesPlugin("maven-invoker-plugin", "<goal>install</goal>")
}

// givesPlugin reports whether an element for a plugin holds some text.
func (p pom) givesPlugin(name, text string) bool {
	return slices.ContainsFunc(strings.Split(p.text, "</plugin>"), func(upToEnd string) bool {
		_, plugin, _ := strings.Cut(upToEnd, "<plugin>")
		return strings.Contains(plugin, name) && strings.Contains(plugin, text)
	})
}

// hasUnknownParent reports whether the top POM inherits settings that may be any, such as failIfNoTests.
func (p pom) hasUnknownParent() bool {
	return p.ParentName != "" && !kit.IsAmong("spring-boot-starter-parent oss-parent apache", p.ParentName)
}

// setsTest reports whether a POM gives Surefire or Failsafe the parameter test.
func (p pom) setsTest() bool {
	return p.givesPlugin("maven-surefire-plugin", "<test>") || p.givesPlugin("maven-failsafe-plugin", "<test>")
}

// pomsWithTest returns the files of the modules, and of the parents that they name, for which setsTest holds.
func (r reactor) pomsWithTest(top kit.Folder) []string {
	var files []string
	seen := map[string]bool{}
	for dir, p := range r {
		for !seen[dir] {
			seen[dir] = true
			if p.setsTest() {
				files = append(files, path.Join(dir, "pom.xml"))
			}
			if !strings.Contains(p.text, "<parent>") {
				break
			}
			dir = path.Join(dir, strings.TrimSuffix(cmp.Or(strings.TrimSpace(p.Parent), ".."), "pom.xml"))
			p = readPOM(top.Sub(dir))
		}
	}
	slices.Sort(files)
	return files
}

// isAfterTests supposes that an execution with no phase is bound to verify, as most checks are.
func (e execution) isAfterTests() bool {
	return slices.Index(phases(), cmp.Or(e.Phase, "verify")) > slices.Index(phases(), "test")
}

// needsPackage reports whether a module may use the archive of another, and not just its classes.
func (r reactor) needsPackage() bool {
	return len(r) > 1 && r.mentions("<goal>unpack", "<goal>copy-dependencies<", "<goal>copy<", "<goal>shade<",
		"<goal>test-jar<", "<type>war<", "<type>zip<", "<packaging>maven-plugin<",
		"<annotationProcessorPaths>", "moditect")
}

// oldProvider serves a project that leaves Surefire's version to Maven. Up to
// Maven 3.8 that is 2.12.4, which fetches its provider only if it has a test to run.
func (r reactor) oldProvider() string {
	top := r["."].text
	switch {
	case strings.Contains(top, "<parent>") ||
		strings.Contains(top, "maven-surefire-plugin") && !strings.Contains(top, ">2.12.4<"):
		return ""
	case r.mentions(">org.testng<"):
		return "testng"
	case !r.mentions(">junit<"),
		r.has(func(p pom) bool { return junit3().MatchString(p.text) }):
		return "junit3"
	}
	return "junit4"
}

// checkstyle returns the goal that runs Checkstyle as the POM has set it up, and
// the phase that runs it anyway. Either may be "".
func (p pom) checkstyle() (goal, phase string) {
	for _, pl := range p.Plugins {
		if pl.Name != "maven-checkstyle-plugin" || pl.Inherited == "false" {
			continue
		}
		for _, e := range pl.Executions {
			if slices.Contains(e.Goals, "check") {
				return "checkstyle:check@" + cmp.Or(e.ID, "default"), cmp.Or(e.Phase, "verify")
			}
		}
		for _, rules := range []string{"<configLocation>", "<checkstyleRules>", "<checkstyle.config.location>"} {
			if strings.Contains(p.text, rules) {
				return "checkstyle:check", ""
			}
		}
	}
	return "", ""
}

// phases are those of Maven's default lifecycle, in order.
var phases = sync.OnceValue(func() []string {
	return strings.Fields(`validate initialize generate-sources process-sources generate-resources process-resources
		compile process-classes generate-test-sources process-test-sources generate-test-resources
		process-test-resources test-compile process-test-classes test prepare-package package
		pre-integration-test integration-test post-integration-test verify install`)
})

// reaches reports whether a build up to one phase runs another.
func reaches(last, phase string) bool {
	i := slices.Index(phases(), phase)
	return i >= 0 && i <= slices.Index(phases(), last)
}
