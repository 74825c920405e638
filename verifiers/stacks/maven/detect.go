package maven

import (
	"slices"
	"strings"

	"example.com/verify/result"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/jvm"
)

// facts are the variables of stack.hcl.
type facts struct {
	Mvn     []string
	Wrapper bool
	// GetMaven downloads the Maven that Mvn starts, if this machine's is too old.
	GetMaven []string
	// LacksWrapperJar means that the wrapper downloads its own jar into the project when it first starts.
	LacksWrapperJar bool
	// Modules is what a glob starts with, to reach into every module.
	Modules string
	// OldProvider is what runs the tests in Surefire 2.12.4, if the project may be using that.
	OldProvider string
	// JavadocDownloads means that Javadoc's plugin fetches more when it runs.
	JavadocDownloads bool
	// PomsWithTest are the POMs that set the parameter test of Surefire or Failsafe, which -Dtest cannot override.
	PomsWithTest []string
	// MayReformat means that CI lets a plugin, which may be a parent POM's, format the sources in each build.
	MayReformat bool
	// QuickStart means that Maven's own JVM may be tuned for a short life.
	QuickStart bool
	// Opens are the options of [jvm.OpensLikeCI].
	Opens string
	// Jdk holds the variables of [jvm.JDKLikeCI].
	Jdk map[string]string

	// The Command of each of these lacks the program and the options that stack.hcl gives.
	Fetches, Tests, Builds, Lints []run
}

// A run is one call of Maven.
type run struct {
	kit.Check
	// Phase is the last phase that it reaches, or "" if it has only goals.
	Phase string
	// Reports means that it runs tests which exist, and so must write reports.
	Reports bool
	// Linters are its goals, if it has no phase and they only check the sources. Another call may then run them.
	Linters []string
	// Start is a script that starts Maven, in a checkout of its own, or is empty.
	Start []string

	// installed are the folders of the projects that it needs installed.
	installed []string
	// goals are those of plugins, of which the first earlyGoals come before its phase.
	goals      []string
	earlyGoals int
	options    kit.Args
}

// A project is a reactor.
type project struct {
	kit.Build
	facts
	folder  kit.Folder
	modules reactor
	// claimed are the calls in the project's own files, and installs says that one of them installs.
	claimed  []run
	installs bool
	// broken holds the jobs in which a call was left out, on which later ones may depend.
	broken map[string]bool
}

const wrapperJar = ".mvn/wrapper/maven-wrapper.jar"

func detect(f kit.Folder) *kit.Build {
	p := &project{folder: f, modules: reactor{}, broken: map[string]bool{}}
	p.modules.add(f, ".", true)
	if f.Dir != "." && p.modules["."].lacksItsParent(f) && !p.hasTests() && len(f.Commands()) == 0 {
		return nil // It is left over from a reactor that is gone.
	}
	if _, listsRoot := p.modules[".."]; listsRoot && f.HasCI() && len(f.Commands()) == 0 {
		return nil // It only gathers the project above, which has stages of its own.
	}
	p.Mvn = jvm.WrapperOr(f, "mvnw", ".mvn/wrapper/maven-wrapper.properties", "mvn")
	p.Wrapper, p.OldProvider = p.Mvn[0] != "mvn", p.modules.oldProvider()
	p.chooseLaterMaven()
	p.LacksWrapperJar = p.Wrapper && !f.Has(wrapperJar) && strings.Contains(f.Read("mvnw"), wrapperJar)
	p.JavadocDownloads = p.modules.mentions("<docletArtifact", "<tagletArtifact", "<resourcesArtifact",
		"<additionalDependencies>", "<includeDependencySources>")
	p.PomsWithTest, p.Opens, p.Jdk = p.modules.pomsWithTest(f), jvm.OpensLikeCI(f), jvm.JDKLikeCI(f)
	p.MayReformat = p.modules.mentions(">apply<", ">format<", ">sort<", ">write<", "<parent>") && f.AllowsEdits()
	if len(p.modules) > 1 {
		p.Modules = "**/"
	}
	p.Build = kit.Build{
		Includes:  func(dir string) bool { _, listed := p.modules[dir]; return listed },
		Claim:     p.ClaimingScripts(f, "mvn", p.claim),
		Variables: p.variables,
		Rivals:    []string{"gradle"},
		Optional:  !p.hasTests(),
		Shared: kit.Shared{
			Tools:   []string{"mvn", "java"},
			Needs:   []string{"test"},
			Env:     p.Jdk,
			Reads:   []string{"~/.m2/repository", "~/.m2/wrapper"},
			Outputs: []string{p.Modules + "target/**"},
		},
	}
	return &p.Build
}

// variables sorts the claimed calls, and adds the checks that they lack.
func (p *project) variables() any {
	for _, r := range p.claimed {
		if r.runsTests() && !slices.ContainsFunc(p.claimed, r.repeats) {
			p.add(&p.Tests, r)
		}
	}
	if !slices.ContainsFunc(p.Tests, func(r run) bool { return !r.picksTests() }) {
		p.add(&p.Tests, p.defaultTest())
	}
	for _, r := range p.claimed {
		switch {
		case r.runsTests():
		case len(r.goals) > 0:
			p.add(&p.Lints, r)
		case !slices.ContainsFunc(p.Tests, r.isCoveredBy):
			p.add(&p.Builds, r)
		}
	}
	goal, phase := p.modules["."].checkstyle()
	runsCheckstyle := func(r run) bool {
		return reaches(r.Phase, phase) || slices.ContainsFunc(r.goals, func(g string) bool {
			return strings.Contains(g, "checkstyle")
		})
	}
	if goal != "" && !slices.ContainsFunc(slices.Concat(p.Tests, p.Builds, p.Lints), runsCheckstyle) {
		p.add(&p.Lints, run{Check: kit.Check{Advisory: p.folder.HasCI()}, goals: []string{goal}})
	}
	p.QuickStart = p.mayStartQuickly()
	return p.facts
}

// defaultTest goes as far as there is something to check, and makes nothing that only a release needs.
func (p *project) defaultTest() run {
	r := run{Phase: "test"}
	for _, claimed := range p.claimed {
		r.installed = kit.Union(r.installed, claimed.installed)
	}
	switch {
	case p.modules.has(pom.checksAfterTests):
		r.Phase = "verify"
	case p.modules.needsPackage():
		r.Phase = "package"
	default:
		return r
	}
	r.options = parseArgs([]string{"-Dgpg.skip", "-Dmaven.javadoc.skip", "-Ddependency-check.skip"})
	return r
}

// add makes a stage of a call, and another that fetches what it needs.
func (p *project) add(runs *[]run, r run) {
	// With no install, a module finds the others only in the reactor, and only if they are built there.
	switch isReactor := len(p.modules) > 1; {
	case isReactor && r.Phase == "" && p.installs, isReactor && r.Phase == "test" && p.installs:
		if r.Phase == "" {
			r.options = parseArgs(append(r.options.Words(), "-DskipTests"))
		} else if len(r.goals) == 0 { // CI's call stops before Javadoc.
			r.options = parseArgs(kit.Union(r.options.Words(), []string{"-Dmaven.javadoc.skip"}))
		}
		r.Phase = "package"
	case isReactor && r.Phase == "" && slices.ContainsFunc(r.goals, needsClasses):
		r.Phase = "test-compile"
	}
	r.Dir, r.Reports = ".", r.runsTests() && !r.picksTests() && p.hasTests()
	r = p.withInstalled(r)
	if reaches(r.Phase, "pre-integration-test") && p.modules.has(pom.installsForInvoker) && !r.sets("invoker.skip") {
		r.options = parseArgs(append(r.options.Words(), "-Dinvoker.skip"))
		p.NotChecked = kit.Union(p.NotChecked, []result.NotChecked{{
			Command: "the tests of maven-invoker-plugin", Source: p.folder.Path("pom.xml"),
			Reason: "they install the project, and download as they run",
		}})
	}
	r.Command = r.options.Words()
	// Plugins that repack or unpack an archive trust, or refuse, what an earlier build left.
	if reaches(r.Phase, "package") || reaches(r.Phase, "compile") && p.mayKeepStaleClasses() {
		r.Command = append(r.Command, "clean")
	}
	r.Command = slices.Concat(r.Command, r.goals[:r.earlyGoals], strings.Fields(r.Phase), r.goals[r.earlyGoals:])
	if r.Phase == "" && !slices.ContainsFunc(r.goals, isNoSourceCheck) {
		r.Linters = r.goals
	}
	kit.AddCheck(runs, r)
	r.Advisory = r.Advisory && len(p.Fetches) > 0
	if r.runsTests() && (p.modules.has(pom.insistsOnTests) || p.modules["."].hasUnknownParent()) {
		// The rehearsal that fetches Surefire's provider then fails, so another gets all the rest.
		provider := r
		provider.Command = slices.Concat(r.options.Words(), []string{"--fail-never", "test"})
		provider.Variant = "provider"
		kit.AddCheck(&p.Fetches, provider)
		r.Command = append(slices.Clone(r.Command), "-DskipTests")
	}
	kit.AddCheck(&p.Fetches, r)
}

// isNoSourceCheck is false for the goals that leave nothing behind which could sway the goals after them.
func isNoSourceCheck(goal string) bool {
	goal, _, _ = strings.Cut(goal, "@")
	return !kit.IsAmong(`checkstyle:check spotless:check fmt:check formatter:validate sortpom:verify license:check
		apache-rat:check spring-javaformat:validate editorconfig:check`, goal)
}

// needsClasses reports whether a goal looks up a module's dependencies, as the formatters do not.
func needsClasses(goal string) bool {
	prefix, _, _ := strings.Cut(goal, ":")
	return !kit.IsAmong("spotless fmt formatter sortpom license apache-rat spring-javaformat editorconfig", prefix)
}

func (p *project) hasTests() bool {
	for dir, module := range p.modules {
		if module.built && p.folder.Sub(dir).Holds(jvm.IsTest) {
			return true
		}
	}
	return false
}

// mayKeepStaleClasses reports whether the compiler's plugin may be older than 3.8. That does not compile a class again
// when only one that it uses has changed, in the main code or another module. Up to Maven 3.8, the default is 3.1.
func (p *project) mayKeepStaleClasses() bool {
	isOld := p.modules.has(func(m pom) bool { return oldCompiler().MatchString(m.text) })
	isDefault := !strings.Contains(p.modules["."].text, "<parent>") &&
		!p.modules.has(func(m pom) bool { return pinnedCompiler().MatchString(m.text) })
	return (isOld || isDefault) && p.folder.Holds(func(name string) bool { return strings.HasSuffix(name, ".java") })
}
