package maven

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/verify/internal/toolneeds"
)

func TestQuickStartOptions(t *testing.T) {
	type texts = map[string]string
	const (
		quick   = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xss4m"
		reading = quick + " -XX:SharedArchiveFile=/cache/a -Xlog:cds*=off"
		writing = quick + " -XX:ArchiveClassesAtExit=/cache/a -Xlog:cds*=off"
	)
	for name, c := range map[string]struct {
		files, env      texts
		isMade, noShare bool
		want            string
	}{
		"a first build":         {want: quick},
		"a second build":        {files: texts{"target/a": ""}, want: writing},
		"a third build":         {isMade: true, want: reading},
		"a JDK with no archive": {files: texts{"target/a": ""}, noShare: true, want: quick},
		"Java 11":               {files: texts{"jdk/release": `JAVA_VERSION="11.0.2"`}, isMade: true, want: quick},
		"properties":            {files: texts{".mvn/jvm.config": "-Da=b\r\n--add-opens a/b=c"}, want: quick},
		"the user's collector":  {files: texts{".mvn/jvm.config": "-XX:+UseG1GC"}},
		"a collector for all":   {env: texts{"JAVA_TOOL_OPTIONS": "-XX:+UseZGC"}},
		"the user's stack":      {env: texts{"MAVEN_OPTS": "-Xss8m"}},
		"an agent":              {env: texts{"MAVEN_OPTS": "-javaagent:a.jar"}},
		"tests in Maven's JVM":  {files: texts{".mvn/maven.config": "-DforkCount=0"}},
		"a start-up script":     {files: texts{".mavenrc": ""}},
		"turned off":            {env: map[string]string{quickStartVariable: ""}},
	} {
		dir := t.TempDir()
		written := texts{"jdk/release": `JAVA_VERSION="17.0.1"`}
		maps.Copy(written, c.files)
		for file, text := range written {
			path := filepath.Join(dir, file)
			err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
			if err != nil {
				t.Fatal(err)
			}
		}
		env := map[string]string{quickStartVariable: "1", "HOME": dir, "JAVA_HOME": filepath.Join(dir, "jdk")}
		maps.Copy(env, c.env)
		options := quickStartOptions(toolneeds.Sandbox{
			Argv: []string{"mvn", "--offline", "test"}, Dir: dir,
			Getenv:       func(name string) string { return env[name] },
			IsConfigured: func(string) bool { return false },
			Cached:       func(string) (string, bool) { return "/cache/a", c.isMade },
			Probe:        func(string, ...string) bool { return !c.noShare },
		})
		if got := strings.Join(options, " "); got != c.want {
			t.Errorf("with %s, the options are %q, want %q", name, got, c.want)
		}
	}
}
