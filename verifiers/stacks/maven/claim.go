package maven

import (
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/verify/verifiers/declared"
	"example.com/verify/verifiers/kit"
	"example.com/verify/verifiers/stacks/jvm"
)

const (
	valued = `-D --define -P --activate-profiles -f --file -s --settings -gs -pl --projects -rf --resume-from
		-T --threads -t --toolchains -l --log-file --color`
	// presentation changes only what Maven prints, or what the stack decides for itself.
	presentation = `-B --batch-mode -V --show-version -e --errors -X --debug -q --quiet -ntp --no-transfer-progress -U
		--update-snapshots -o --offline --fail-at-end --fail-fast --fail-never -f --file -l --log-file
		--color -t --toolchains -gs`
	// ownProperties are the properties that only suit the machine or the JDK of one job.
	ownProperties = `maven.repo.local style.color maven.test.failure.ignore
		maven.compiler.source maven.compiler.target maven.compiler.release`
	// noChecks are the plugins whose goals only report, download or tidy up.
	noChecks = `clean gpg nexus-staging clover
		jacoco cobertura coveralls codecov help versions surefire-report source wrapper
		cyclonedx`
	// online are the plugins that call a service.
	online = `sonar dependency-check ossindex site jib docker dockerfile k8s snyk`
)

func parseArgs(words []string) kit.Args {
	words = slices.Clone(words)
	for i, word := range words {
		// These would be read as -f with a value joined to it.
		if kit.IsAmong("-fae -ff -fn", word) {
			words[i] = "--fail-at-end"
		}
	}
	return kit.ParseArgs(words, valued)
}

// folderOf returns the folder of the POM that a call names, or "".
func folderOf(args kit.Args) string {
	file := args.Value("-f --file")
	if strings.HasSuffix(file, ".xml") {
		return path.Dir(file)
	}
	return file
}

func (p *project) claim(c *declared.Check) bool {
	if !c.Is("mvn") {
		return false
	}
	words, more := c.Tool[1:], strings.Fields(c.Env["MAVEN_ARGS"])
	if !strings.Contains(strings.Join(words, " "), strings.Join(more, " ")) {
		words = append(more, words...) // Maven takes them unasked, from 3.9 on.
	}
	args := parseArgs(words)
	dir, ok := p.folder.Reach(c, folderOf(args))
	_, listed := p.modules[dir]
	switch profiles := strings.Join(args.Values("-P --activate-profiles"), ","); {
	case !ok || !listed && p.folder.Has(path.Join(dir, "pom.xml")):
		return false
	case !listed:
		p.broken[c.Job] = true
		return p.Skip(c, "it builds a project that CI makes or downloads")
	case p.broken[c.Job]:
		return p.Skip(c, "it follows a call of Maven that cannot run")
	case strings.Contains(profiles, "native") && !p.folder.Installed("native-image"):
		return p.Skip(c, "native-image is not installed")
	}
	goals := args.Operands()
	if len(goals) == 0 {
		goals = strings.Fields(p.modules[dir].DefaultGoal)
	}
	r := run{Check: jvm.CheckOf(p.folder, c, ".", nil), options: p.options(args, dir), installed: p.installedBefore(c)}
	maps.DeleteFunc(r.Env, func(name, _ string) bool {
		return kit.IsAmong("MAVEN_OPTS MAVEN_ARGS MAVEN_CLI_OPTS JAVA_HOME", name)
	})
	for _, word := range goals {
		switch name := pluginOf(word); {
		case slices.Contains(phases(), word):
			if !reaches(r.Phase, word) {
				r.Phase = word
			}
		case name == "wrapper" && strings.Contains(c.String(), "-Dmaven="):
			p.Note(c, "the calls after it run here with the project's own version of Maven")
		case kit.IsAmong(online, name) || kit.IsAmong("artifact:compare spring-boot:build-image", word):
			p.Skip(c, "its goal %s needs the network", word)
		case !kit.IsAmong(noChecks, name) && (name != "dependency" || strings.Contains(word, "analyze")),
			strings.HasSuffix(word, ":check"), strings.HasSuffix(word, ":prepare-agent"):
			if r.goals = append(r.goals, word); r.Phase == "" {
				r.earlyGoals++
			}
		}
	}
	if r.Phase == "" {
		r.earlyGoals = 0 // They follow any phase that the stage adds.
	}
	if r.Phase == "install" { // It would write to the person's repository.
		r.Phase, p.installs = "verify", true
	}
	if r.Phase != "" || len(r.goals) > 0 {
		p.claimed = append(p.claimed, r)
	}
	return true
}

// options returns those of a call that bear on its verdict, for a run from the top of the reactor.
func (p *project) options(args kit.Args, dir string) kit.Args {
	words := args.Options().Without(presentation).Drop(func(name, value string) bool {
		if name == "-s" || name == "--settings" {
			return dir != "." || !p.folder.Has(value)
		}
		property, setting, _ := strings.Cut(value, "=")
		if property == "maven.compiler.release" && kit.IsAmong("8 11", setting) {
			return false // Any JDK in use can compile for these, and then refuses later APIs.
		}
		return name == "-D" && (kit.IsAmong(ownProperties, property) ||
			strings.HasPrefix(property, "org.slf4j.") || strings.HasPrefix(property, "sonar."))
	}).Words()
	if dir != "." {
		words = append(words, "--projects", dir)
	}
	chosen := args.Value("-pl --projects")
	if (dir != "." || chosen != "" && chosen[0] != '!') && !args.Has("-am --also-make") {
		words = append(words, "--also-make")
	}
	return parseArgs(words)
}

// pluginOf returns "sonar" for sonar:sonar, and for org.example:sonar-maven-plugin:5.0:sonar.
func pluginOf(goal string) string {
	parts := strings.FieldsFunc(goal, func(r rune) bool { return r == ':' }) // Maven passes over an empty part.
	if len(parts) < 3 {
		return append(parts, "")[0]
	}
	return strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(parts[1], "-plugin"), "-maven"), "maven-")
}

// sets reports whether the call defines any of these properties, other than as false.
func (r run) sets(properties string) bool {
	return slices.ContainsFunc(r.options.Values("-D --define"), func(definition string) bool {
		name, value, _ := strings.Cut(definition, "=")
		return kit.IsAmong(properties, name) && value != "false"
	})
}

func (r run) runsTests() bool {
	return reaches(r.Phase, "test") && !r.sets("skipTests maven.test.skip")
}

// picksTests reports whether it runs only some tests, or some modules.
func (r run) picksTests() bool {
	modules := r.options.Value("--projects -pl")
	return r.sets("test") || modules != "" && !strings.Contains(modules, "!")
}

// repeats reports whether another call runs the same tests, and goes further.
func (r run) repeats(other run) bool {
	return r.goals == nil && r.Phase != other.Phase && reaches(other.Phase, r.Phase) && !other.Advisory &&
		slices.Equal(r.options.Words(), other.options.Words()) && maps.Equal(r.Env, other.Env)
}

// isCoveredBy reports whether another call does all that this one does. They must have the same options, since
// any may turn a plugin on or off, but for those with which only this one skips something.
func (r run) isCoveredBy(other run) bool {
	theirs := other.options.Values("-D")
	own := r.options.Drop(func(name, definition string) bool {
		property, value, _ := strings.Cut(strings.ToLower(definition), "=")
		return name == "-D" && strings.Contains(property, "skip") && value != "false" &&
			!slices.Contains(theirs, definition)
	})
	sorted := func(args kit.Args) []string { return slices.Sorted(slices.Values(args.Words())) }
	return reaches(other.Phase, r.Phase) && (r.Advisory || !other.Advisory) && maps.Equal(r.Env, other.Env) &&
		slices.Equal(sorted(own), sorted(other.options))
}
