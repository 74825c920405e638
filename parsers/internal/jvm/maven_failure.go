package jvm

import (
	"cmp"
	"strings"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const (
	kindPOM        result.Kind = "POM_ERROR"
	kindDependency result.Kind = "DEPENDENCY_ERROR"
)

var (
	mavenGoal       = kit.LazyRegexp(`^Failed to execute goal (?:(\S+) (?:\(.*?\) )?)?on project ([^:]+):\s*`)
	mavenArtifact   = kit.LazyRegexp(`[\w.-]+:([\w.-]+):(?:jar|pom|war|test-jar|zip):`)
	mavenProject    = kit.LazyRegexp(`^\s*The project .*\((.+)\) has \d+ errors?$`)
	mavenModelOf    = kit.LazyRegexp(`encountered while building the effective model for '?[^:]+:([^:]+):`)
	mavenModelFault = kit.LazyRegexp(`^\s*(.*?)\s+@ (?:[^,]*:[^,]*, )?(?:(.+\.(?:xml|` +
		`pom)), )?line (\d+), column (\d+)(?:$|: )`)
)

// A mavenFailure is what Maven says of a failed goal as it stops.
type mavenFailure struct {
	words kit.Excerpt
	// explained means that it repeated the compiler's errors, which are the problems.
	explained bool
}

func (f *mavenFailure) report(out *kit.Collector) {
	if f.explained {
		return
	}
	words, goal, module := f.words.String(), "", ""
	if m := mavenGoal().FindStringSubmatch(words); m != nil {
		words, goal, module = words[len(m[0]):], m[1], m[2]
	}
	for _, reason := range []string{"The forked VM terminated", "There was a timeout",
		"There was an error in the forked process"} {
		if i := strings.Index(words, reason); i >= 0 {
			reportFork(words[i:], module, out)
			return
		}
	}
	p := result.Problem{Kind: kindJVMBuild, Category: result.CategoryBuild, Message: kit.Squeeze(words)}
	switch {
	case kit.HasAnyPrefix(words, "There are test failures", "There were test failures"),
		strings.Contains(words, "-reports for the individual test results") &&
			kit.HasAnyPrefix(words, "See ", "Please refer"):
		p.Kind, p.Category = kit.KindStepFailed, result.CategoryTest
	case strings.Contains(words, "Checkstyle violation"), strings.Contains(words, "reported by Checkstyle"),
		strings.Contains(goal, "spotbugs") && strings.HasPrefix(words, "failed with "):
		p.Kind, p.Category = kit.KindStepFailed, result.CategoryLint
	case strings.HasPrefix(words, spotlessHeading):
		p.Kind, p.Category = kit.KindStepFailed, result.CategoryFormat
	case strings.Contains(words, "not resolve dependencies"), strings.Contains(words, "not collect dependencies"),
		strings.Contains(words, "could not be resolved"):
		p.Kind, p.Location = kindDependency, declaredDependency(out.Project, words, module)
	case goal != "":
		_, plugin, _ := strings.Cut(goal, ":")
		p.Message = plugin + ": " + p.Message
	}
	out.Add(kit.Finding{Problem: p})
}

// reportFork reports a test JVM that died, against the classes that it was running.
func reportFork(words, module string, out *kit.Collector) {
	reason, rest, _ := strings.Cut(words, "\n")
	var crashed []string
	listing := false
	for line := range strings.SplitSeq(rest, "\n") {
		switch {
		case strings.Contains(line, "SurefireBooterForkException"): // it all comes again
			listing = false
		case line == "Crashed tests:":
			listing = crashed == nil
		case listing && line != "" && !strings.ContainsAny(line, " \t"):
			crashed = append(crashed, line)
		}
	}
	if strings.HasPrefix(reason, "There was an error") {
		reason += ": " + kit.FirstLine(rest)
	} else if _, code, ok := strings.Cut(rest, "Process Exit Code: "); ok {
		reason += " (exit code " + kit.FirstLine(code) + ")"
	}
	if crashed == nil {
		crashed = []string{""}
	}
	for _, class := range crashed {
		f := kit.TestFailure(class, "")
		f.Message, f.Path = reason, out.Project.ClassFile(class, module)
		out.Add(f)
	}
}

// pomOf returns the POM of a module that is named like its folder, and else that of the working folder.
func pomOf(project *kit.Locator, module string) string {
	file, _ := project.EndingIn(module+"/pom.xml", "")
	return cmp.Or(file, "pom.xml")
}

// declaredDependency finds where a module's POM names an artifact that words mention.
func declaredDependency(project *kit.Locator, words, module string) result.Location {
	pom, _ := project.Find(kit.Place{Location: result.Location{Path: pomOf(project, module)}}, "")
	source := project.Source(pom)
	for _, m := range mavenArtifact().FindAllStringSubmatch(words, 20) {
		if line := kit.LineOf(source, "<artifactId>"+m[1]+"<"); line > 0 && m[1] != module {
			return result.Location{Path: pom, Line: line}
		}
	}
	return result.Location{}
}

// mavenModel reads what Maven finds wrong with the POMs.
type mavenModel struct {
	out *kit.Collector
	// artifact is the module whose warnings are being listed.
	artifact string
	// broken is the POM whose errors are being listed.
	broken string
}

func (m *mavenModel) line(severity result.Severity, text string) bool {
	if strings.Contains(text, "effective model for") {
		if of := mavenModelOf().FindStringSubmatch(text); of != nil {
			m.artifact = of[1]
			return true
		}
	}
	if strings.HasPrefix(text, "  The project ") {
		if project := mavenProject().FindStringSubmatch(text); project != nil {
			m.broken = project[1]
			return true
		}
	}
	switch {
	case strings.HasPrefix(text, "The build could not read "):
	case m.broken != "" && strings.HasPrefix(text, "    "):
		m.report(severity, text, m.broken)
	case severity == result.SeverityWarning && strings.Contains(text, " @ ") && strings.Contains(text, ", column "):
		m.report(severity, text, pomOf(m.out.Project, m.artifact))
	default: // the errors are listed twice, and only the second list names their files
		m.broken = ""
		return false
	}
	return true
}

func (m *mavenModel) report(severity result.Severity, text, pom string) {
	p := result.Problem{
		Kind: kindPOM, Category: result.CategoryBuild, Severity: severity, Location: result.Location{Path: pom},
		Message: text,
	}
	if at := mavenModelFault().FindStringSubmatch(text); at != nil {
		p.Message, p.Location = at[1],
			result.Location{Path: cmp.Or(at[2], pom), Line: kit.Number(at[3]), Column: kit.Number(at[4])}
	}
	m.out.Add(kit.Finding{Problem: p})
}
