package jvm

import (
	"os"
	"path/filepath"
	"strings"

	"example.com/verify/internal/files"
	"example.com/verify/internal/toolneeds"
	"example.com/verify/result"
)

// optionsVariable is read by every JVM.
const optionsVariable = "JAVA_TOOL_OPTIONS"

// SandboxNeeds returns what any JVM needs, whichever tool starts it.
func SandboxNeeds() toolneeds.Tool {
	return toolneeds.Tool{
		Toolchains:   []string{".jenv", ".sdkman", ".jdks", "Library/Java/JavaVirtualMachines"},
		InstallMarks: []string{"lib/modules", "lib/tools.jar"},
		Variables: WithOptions(optionsVariable, toolneeds.Variables{
			Toolchains: []string{"JAVA_HOME", "GRAALVM_HOME", "SDKMAN_DIR", "ANDROID_HOME", "ANDROID_SDK_ROOT"},
		}),
		Adapt:          adapt,
		OptionalWrites: []string{"/tmp/hsperfdata_", "/tmp/.java_pid"},
		Hints: []toolneeds.Hint{{
			Level: result.LevelLandlock,
			Words: []string{"could not self-attach", "attachnotsupportedexception"}, Cache: "/tmp",
			Advice: "A JVM attaches an agent through /tmp, which level landlock shuts; " +
				"`caches = [\"/tmp\"]` with `loopback = true` would allow it.",
		}},
		Unreachable: []string{
			"unknownhostexception", "unknown host ", "connect timed out", "unable to tunnel through proxy",
			"status code: 403", "status code 403", "status: 403",
		},
		TooOld: []string{
			"invalid target release", "invalid source release", "error: release version",
			"unsupportedclassversionerror", "class file has wrong version", "cannot find a java installation",
			"no matching toolchains", "requires at least jvm runtime version", "is no longer supported. use ",
			"compiled by a more recent version of the java", "only compatible with jvm runtime version",
			"cannot find matching toolchain", "no toolchain found for type",
			"object java.lang.object in compiler mirror not found", // A Scala that is older than the JDK says this.
		},
		// Spring gives the cause for the first test that fails to start an application, and then only this.
		Offline: []string{"skipping repeated attempt to load context"},
		Absent:  []string{"java_home is not correctly set"},
	}
}

// WithOptions adds a variable of JVM options to vars. Only its settings for proxies and trust are passed on.
func WithOptions(name string, vars toolneeds.Variables) toolneeds.Variables {
	vars.Options = []string{name}
	vars.NetworkOptions = []string{"-Dhttp", "-Djavax.net.ssl."}
	vars.FileOptions = []string{"-Djavax.net.ssl.trustStore="}
	return vars
}

// Options returns the variable that gives options to every JVM.
func Options(options ...string) []toolneeds.Variable {
	if len(options) == 0 {
		return nil // a JVM prints a line if the variable is set at all
	}
	return []toolneeds.Variable{{Name: optionsVariable, Value: strings.Join(options, " ")}}
}

// adapt passes on what a JVM does not take from the environment.
func adapt(s toolneeds.Sandbox) []toolneeds.Variable {
	var options []string
	if s.Home != "" {
		options = append(options, property("user.home", s.Home), property("java.io.tmpdir", s.Temp))
	}
	if s.Level == result.LevelSeatbelt {
		// A dual-stack socket reaches loopback as ::ffff:127.0.0.1, which no rule for localhost
		// can match: https://github.com/navikt/cplt/pull/223
		options = append(options, "-Djava.net.preferIPv4Stack=true")
	}
	if s.ProxyHost != "" {
		options = append(options,
			"-Dhttp.proxyHost="+s.ProxyHost, "-Dhttp.proxyPort="+s.ProxyPort,
			"-Dhttps.proxyHost="+s.ProxyHost, "-Dhttps.proxyPort="+s.ProxyPort,
			"-Dhttp.nonProxyHosts=localhost|127.*|[::1]")
	}
	return append(Options(options...), chosenJDK(s)...)
}

// chosenJDK puts first the JDK of [JDKLikeCI]. An expanded verify.hcl may name one that only another machine has.
func chosenJDK(s toolneeds.Sandbox) []toolneeds.Variable {
	javac := s.Getenv(compilerVariable)
	if _, err := os.Stat(javac); err != nil {
		return nil
	}
	bin := filepath.Dir(files.RealPath(javac))
	return []toolneeds.Variable{
		{Name: "JAVA_HOME", Value: filepath.Dir(bin)},
		{Name: "PATH", Value: bin + string(filepath.ListSeparator) + s.Getenv("PATH")},
	}
}

func property(name, value string) string {
	switch {
	case strings.Contains(value, `"`):
		value = "'" + value + "'"
	case strings.ContainsAny(value, " \t'"):
		value = `"` + value + `"`
	}
	return "-D" + name + "=" + value
}
