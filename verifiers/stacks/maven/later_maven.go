package maven

import (
	_ "embed" // for the script
	"regexp"
	"strings"

	"example.com/verify/verifiers/kit"
)

// laterMaven is a release of the series that CI's machines have.
const laterMaven = "3.9.16"

//go:embed get-maven.sh
var getMavenScript string

var (
	pinnedSurefire = kit.LazyRegexp(`surefire-plugin</artifactId>\s*(<groupId>.*</groupId>\s*)?<version>`)
	requiresLater  = kit.LazyRegexp(`<requireMavenVersion>\s*(<message>.*\s*)?<version>\[?3\.9`)
)

// chooseLaterMaven has a later Maven fetched if the project needs one, and this machine's is before 3.9.
func (p *project) chooseLaterMaven() {
	if p.Wrapper || !p.needsLaterMaven() {
		return
	}
	// Its script takes MAVEN_ARGS from 3.9 on. A version manager's script tells nothing.
	script := p.folder.ReadInstalled("mvn", "mvn")
	if strings.Contains(script, "plexus-classworlds") && !strings.Contains(script, "MAVEN_ARGS") {
		const folder = ".cache/verify-tools/maven-" + laterMaven
		p.GetMaven = []string{"sh", "-ec", getMavenScript, "mvn", folder, laterMaven}
		p.Mvn, p.OldProvider = kit.WithPath(".", []string{"~/" + folder + "/bin"}, p.Mvn), ""
	}
}

// needsLaterMaven reports whether the project asks for Maven 3.9, or relies on the plugins that it chooses.
// Those of 3.8 pass over the tests of JUnit 5 without a word, and ignore the compiler's release.
func (p *project) needsLaterMaven() bool {
	r := p.modules
	matches := func(pattern func() *regexp.Regexp) bool {
		return r.has(func(m pom) bool { return pattern().MatchString(m.text) })
	}
	reliesOnPlugins := r.mentions(">org.junit.jupiter<", ">spock-core<") && !matches(pinnedSurefire) ||
		r.mentions("<maven.compiler.release>", "<release>") && !matches(pinnedCompiler)
	return matches(requiresLater) || reliesOnPlugins && !strings.Contains(r["."].text, "<parent>")
}
