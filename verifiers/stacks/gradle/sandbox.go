package gradle

import (
	"example.com/verify/internal/toolneeds"
	"example.com/verify/verifiers/stacks/jvm"
)

func sandboxNeeds() toolneeds.Tool {
	needs := toolneeds.Tool{
		Programs:  []string{"gradle", "gradlew"},
		Variables: jvm.WithOptions("GRADLE_OPTS", toolneeds.Variables{Toolchains: []string{"GRADLE_HOME"}}),
		// To share the user's folder would break the user's own daemon.
		Folders: []toolneeds.Folder{{Usual: ".gradle", Variable: "GRADLE_USER_HOME", Private: "gradle"}},
		TooOld: []string{
			"minimum supported gradle version",
			// A Gradle that is older than the JDK says these.
			"unsupported class file major version", "could not determine java version", "failed to read class file",
		},
		Absent: []string{"sdk location not found"},
	}
	for _, name := range []string{"gradle.properties", "init.gradle", "init.gradle.kts", "init.d"} {
		needs.Settings = append(needs.Settings, toolneeds.Settings{Path: ".gradle/" + name, Scrub: toolneeds.OnlyIfPublic})
	}
	return needs
}
