package jvm

import (
	"maps"
	"strconv"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
)

// Language returns how to tell the releases of Java.
func Language() *kit.Language {
	return &kit.Language{
		Name: "Java ", Setup: []string{"sdk", "install", "java"}, Tools: "mvn gradle",
		Program: "java", File: "../release", Pattern: `JAVA_VERSION="(?:1\.)?(\d+)`,
		Others: []string{
			"$JAVA_HOME/bin/javac", "/usr/lib/jvm/*/bin/javac", "$HOME/.sdkman/candidates/java/*/bin/javac",
			"$HOME/.jdks/*/bin/javac", "$HOME/.local/share/mise/installs/java/*/bin/javac",
			"$HOME/.asdf/installs/java/*/bin/javac", "/Library/Java/JavaVirtualMachines/*/Contents/Home/bin/javac",
			"$HOME/Library/Java/JavaVirtualMachines/*/Contents/Home/bin/javac",
		},
	}
}

// compilerVariable holds the javac of the JDK that a stage is to use.
const compilerVariable = "VERIFY_JAVAC"

// JDKLikeCI returns the variables that give a stage an installed JDK of CI's release, if the one on PATH has another.
func JDKLikeCI(f kit.Folder) map[string]string {
	if javac := f.Installation(*Language()); javac != "" {
		return map[string]string{compilerVariable: javac}
	}
	return map[string]string{}
}

// CheckOf is [kit.CheckOf], with an installed JDK of the job's release if [JDKLikeCI] has chosen another.
func CheckOf(f kit.Folder, c *declared.Check, dir string, command []string) kit.Check {
	check := kit.CheckOf(c, dir, command)
	if javac := f.InstallationOfJob(*Language(), c.Job); javac != "" {
		env := map[string]string{compilerVariable: javac}
		maps.Copy(env, check.Env)
		check.Env = env
	}
	return check
}

// lastOpenRelease is the last Java that lets libraries reflect on its own classes unasked. See JEP 396.
const lastOpenRelease = 15

// OpensLikeCI returns the options that give a newer Java the reflection which old versions of Mockito
// and its like need, if CI uses only releases that allow it. Otherwise it returns "".
// They are for JDK_JAVA_OPTIONS, which Java 8 does not read.
func OpensLikeCI(f kit.Folder) string {
	if f.Setups("sdk") == nil {
		return ""
	}
	usesOld := map[string]bool{}
	for _, c := range f.Outermost() {
		if c.Runs("mvn") && !usesOld[c.Job] {
			return "" // Its job has the machine's Java, which may be any.
		}
		if !c.Is("sdk", "install", "java") {
			continue
		}
		for _, version := range c.Tool[3:] {
			major, _, _ := strings.Cut(strings.TrimPrefix(version, "1."), ".")
			if release, err := strconv.Atoi(major); err != nil || release > lastOpenRelease {
				return ""
			}
			usesOld[c.Job] = true
		}
	}
	if len(usesOld) == 0 {
		return ""
	}
	const packages = `io lang lang.invoke lang.reflect math net nio nio.file security text time util
		util.concurrent util.concurrent.atomic util.regex util.stream`
	var options []string
	for name := range strings.FieldsSeq(packages) {
		options = append(options, "--add-opens=java.base/java."+name+"=ALL-UNNAMED")
	}
	return strings.Join(options, " ")
}
