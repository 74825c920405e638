package maven

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/verify/internal/files"
	"example.com/verify/internal/toolneeds"
	"example.com/verify/verifiers/kit"
)

// quickStartVariable is set for a stage whose Maven may be tuned to start quickly.
const quickStartVariable = "VERIFY_MAVEN_QUICK_START"

// maxQuickSources is the size past which a build may run long enough to want the JVM's optimising compiler.
const maxQuickSources = 2000

var (
	// These run tests or other builds in Maven's own JVM, or hand its options on.
	sharesJVM = kit.LazyRegexp(
		`forkCount(>|=)\s*[0$]|forkMode(>|=)\s*(never|none)|maven-invoker|maven-verifier|maven-executor|itf-jupiter`)
	// These options of the user's cannot clash with ours.
	plainOption  = kit.LazyRegexp(`^(-D|-Xm[sx]|--add-opens|--add-exports|[\w.]+/[\w.]+=)`)
	majorVersion = kit.LazyRegexp(`(?m)^JAVA_VERSION="(\d+)`)
)

// mayStartQuickly reports whether Maven's own JVM only builds, and not for long.
func (p *project) mayStartQuickly() bool {
	for _, module := range p.modules {
		if sharesJVM().MatchString(module.text) {
			return false
		}
	}
	sources := 0
	for name := range p.folder.Files() {
		if kit.IsAmong(".java .kt .scala .groovy", filepath.Ext(name)) {
			sources++
		}
	}
	return sources <= maxQuickSources
}

// quickStartOptions returns options for Maven's own JVM, which ends before the optimising compiler and the
// parallel collector pay off. It gives none if the user has tuned that JVM: two collectors are a fatal error.
func quickStartOptions(s toolneeds.Sandbox) []string {
	if s.Getenv(quickStartVariable) == "" {
		return nil
	}
	mavenConfig := readNearest(s.Dir, ".mvn/maven.config")
	own := strings.Fields(strings.Join([]string{
		s.Getenv("MAVEN_OPTS"), s.Getenv("MAVEN_DEBUG_OPTS"), readNearest(s.Dir, ".mvn/jvm.config"),
		s.Getenv("JAVA_TOOL_OPTIONS"), s.Getenv("JDK_JAVA_OPTIONS"), s.Getenv("_JAVA_OPTIONS"),
	}, " "))
	isTuning := func(option string) bool { return !plainOption().MatchString(option) }
	arguments := strings.Join(s.Argv, " ") + " " + mavenConfig + " " + s.Getenv("MAVEN_ARGS")
	sharesItsJVM := sharesJVM().MatchString(arguments)
	if slices.ContainsFunc(own, isTuning) || sharesItsJVM || hasStartupScript(s) {
		return nil
	}
	setsHeap := slices.ContainsFunc(own, func(option string) bool { return strings.HasPrefix(option, "-Xm") })
	// The quick compiler's frames are larger, and javac recurses once for each term of a long expression.
	return append([]string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xss4m"}, archiveOptions(s, setsHeap)...)
}

// hasStartupScript reports whether mvn would run a script that may choose the JDK and its options.
func hasStartupScript(s toolneeds.Sandbox) bool {
	scripts := []string{"/etc/mavenrc", "/usr/local/etc/mavenrc", filepath.Join(s.Getenv("HOME"), ".mavenrc")}
	return slices.ContainsFunc(scripts, exists)
}

// archiveOptions have the JVM map the classes that it loaded last time, or write that archive.
func archiveOptions(s toolneeds.Sandbox, setsHeap bool) []string {
	home := javaHome(s)
	release, _ := files.ReadRegular(filepath.Join(home, "release"))
	match := majorVersion().FindSubmatch(release)
	if home == "" || match == nil {
		return nil
	}
	const firstWithArchives = 13
	major, _ := strconv.Atoi(string(match[1]))
	// A heap of 32 GiB needs another of the JDK's own archives, on which ours builds.
	if major < firstWithArchives || setsHeap && !exists(filepath.Join(home, "lib/server/classes_nocoops.jsa")) {
		return nil
	}
	goals := slices.DeleteFunc(slices.Clone(s.Argv), func(word string) bool { return strings.HasPrefix(word, "-") })
	wrapper := readNearest(s.Dir, ".mvn/wrapper/maven-wrapper.properties")
	installed := modified(filepath.Join(home, "lib/modules"))
	identity := fmt.Sprint(home, string(release), wrapper, modified(s.Program), installed, goals)
	archive, isMade := s.Cached(fmt.Sprintf("maven-classes/%.8x.jsa", sha256.Sum256([]byte(identity))))
	switch {
	case archive == "" || strings.ContainsAny(archive, " \t\n*?["): // mvn splits and expands its options
		return nil
	case isMade:
		return []string{"-XX:SharedArchiveFile=" + archive, "-Xlog:cds*=off"}
	case isBuiltOften(s) && s.Probe(filepath.Join(home, "bin/java"), "-Xshare:on", "-version"):
		return []string{"-XX:ArchiveClassesAtExit=" + archive, "-Xlog:cds*=off"}
	}
	return nil
}

// isBuiltOften is false for a fetch and for a first build, which would not get back the second or two
// that it takes to write an archive.
func isBuiltOften(s toolneeds.Sandbox) bool {
	isOffline := slices.Contains(s.Argv, "--offline") || slices.Contains(s.Argv, "-o")
	return isOffline && exists(filepath.Join(s.Dir, "target"))
}

// javaHome returns the JDK that mvn will choose, or "" if the project chooses it.
func javaHome(s toolneeds.Sandbox) string {
	if s.IsConfigured("JAVA_HOME") || s.IsConfigured("PATH") {
		return ""
	}
	onPath := ""
	for _, dir := range filepath.SplitList(s.Getenv("PATH")) {
		if java := filepath.Join(dir, "java"); onPath == "" && exists(java) {
			onPath = filepath.Dir(filepath.Dir(files.RealPath(java)))
		}
	}
	return cmp.Or(s.Getenv("JAVA_HOME"), onPath)
}

// readNearest reads a file of the nearest .mvn at or above a folder, as mvn does.
func readNearest(dir, name string) string {
	for !exists(filepath.Join(dir, ".mvn")) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	text, _ := files.ReadRegular(filepath.Join(dir, name))
	return string(text)
}

func exists(path string) bool { return modified(path) != "" }

func modified(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return info.ModTime().UTC().String()
}
