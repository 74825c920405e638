package gradle

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"example.com/verify/internal/toolneeds"
	"example.com/verify/verifiers/stacks/jvm"
)

//go:embed exit.gradle
var exitCheck string

func sandboxNeeds() toolneeds.Tool {
	needs := toolneeds.Tool{
		Programs:  []string{"gradle", "gradlew"},
		Variables: jvm.WithOptions("GRADLE_OPTS", toolneeds.Variables{Toolchains: []string{"GRADLE_HOME"}}),
		// To share the user's folder would break the user's own daemon.
		Folders: []toolneeds.Folder{
			{Usual: ".gradle", Variable: "GRADLE_USER_HOME", Private: "gradle", Seed: seedHome, Downloads: true},
		},
		Files: map[string]string{".gradle/init.d/verify-exit.gradle": exitCheck},
		TooOld: []string{
			"minimum supported gradle version",
			// A Gradle that is older than the JDK says these.
			"unsupported class file major version", "could not determine java version", "failed to read class file",
		},
		Absent:   []string{"sdk location not found"},
		NotFound: []string{"> could not find …:", "was not found in any of the following sources"},
		Offline: []string{
			"available for offline mode", " in offline mode.", "you need to add a repository containing",
			// Gradle's error has only the exit code of a program that a task starts. These blame the network.
			"'curl'' finished with non-zero exit value 6\n", "'wget'' finished with non-zero exit value 4\n",
		},
	}
	for _, name := range []string{"gradle.properties", "init.gradle", "init.gradle.kts", "init.d"} {
		settings := toolneeds.Settings{Path: ".gradle/" + name, Scrub: toolneeds.OnlyIfPublic}
		needs.Settings = append(needs.Settings, settings)
	}
	return needs
}

// seedHome chooses what the user's Gradle has downloaded, and nothing that it has built. Gradle supports a copy of
// the dependencies without their locks: https://docs.gradle.org/current/userguide/dependency_caching.html
func seedHome(m toolneeds.Missing) []string {
	isLock := strings.HasSuffix(m.Name, ".lock") || path.Base(m.Name) == "gc.properties"
	switch isUnpacked, _ := path.Match("wrapper/dists/*/*/*.zip.ok", m.Name); {
	case strings.HasPrefix(m.Name, "caches/modules-2/") && !isLock:
		return m.IfPresent(m.Name)
	case isUnpacked && len(m.IfPresent(m.Name)) > 0:
		// The mark that says that the distribution is whole comes last.
		others := slices.DeleteFunc(m.Below(path.Dir(m.Name)), func(name string) bool {
			return path.Dir(name) == path.Dir(m.Name)
		})
		if len(others) > 0 {
			return append(others, m.Name)
		}
	}
	return nil
}
