package maven

import (
	"strings"
	"testing"

	"example.com/verify/internal/toolneeds"
)

func TestNoFileLocksInARepositoryThatIsReadOnly(t *testing.T) {
	for _, writable := range []bool{true, false} {
		vars := adapt(
			toolneeds.Sandbox{
				Getenv:   func(string) string { return "" },
				MayWrite: func(string) bool { return writable },
			},
		)
		if local := len(vars) == 1 && strings.Contains(vars[0].Value, "rwlock-local"); local == writable {
			t.Errorf("writable is %t, and the variables are %v", writable, vars)
		}
	}
}

func TestADownloadThatATestBeginsNeedsTheNetwork(t *testing.T) {
	const line = "Could not transfer artifact a:b:jar:1: a/b/1/b-1.jar.part.lock (No such file or directory)"
	if toolneeds.Denied([]toolneeds.Tool{sandboxNeeds()}, line) == "" {
		t.Error("it is taken for a fault of the code")
	}
}

func TestAGoalThatIsSkippedOfflineIsNoCauseOfFailure(t *testing.T) {
	const rest = " requires online mode for execution but Maven is currently offline"
	tools := []toolneeds.Tool{sandboxNeeds()}
	if toolneeds.Denied(tools, "[WARNING] Goal makeBom"+rest+", skipping") != "" {
		t.Error("a warning is taken for the cause")
	}
	if toolneeds.Denied(tools, "[ERROR] Failed to execute goal a:b:1:c on project shop: Goal"+rest+".") == "" {
		t.Error("the error is not")
	}
}

func TestAMissingProviderOfTheOldSurefireBlamesMavensVersion(t *testing.T) {
	for output, want := range map[string]bool{
		"[ERROR] 1) org.apache.maven.surefire:surefire-junit3:jar:2.12.4":  true,
		"[ERROR] 1) org.apache.maven.surefire:surefire-junit4:jar:3.5.2":   false,
		"[INFO] --- maven-surefire-plugin:2.12.4:test (default-test) @ a ": false,
	} {
		if got := toolneeds.TooOld([]toolneeds.Tool{sandboxNeeds()}, output) != ""; got != want {
			t.Errorf("%q blames the toolchain: %v, want %v", output, got, want)
		}
	}
}
