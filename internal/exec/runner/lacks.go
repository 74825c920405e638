package runner

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/verify/internal/toolneeds"
	"example.com/verify/result"
)

const needsSomething = "the project needs something that this machine does not have: %q"

// lacks returns what the command may have lacked, the surest cause first.
func (v *verdict) lacks(failures []result.Problem) []lack {
	printed, messages := v.output.previews(), strings.Join(errorMessages(v.found.Problems), "\n")
	// A tool may wrap its message, which a parser makes one line again.
	all := messages + "\n" + printed
	unlessFailed, unlessJudged := all, printed
	if len(failures) > 0 {
		unlessFailed = ""
	}
	if slices.ContainsFunc(failures, judgesCode) {
		unlessJudged, messages = "", ""
	}
	lacks := slices.Concat(fullDisk(unlessFailed), v.missingSubmodules(all), v.missingPackages(all),
		v.missingPrograms(all, unlessFailed), v.deniedNetwork(unlessFailed), v.limitOfTmp(unlessFailed))
	if v.job.Network.Open { // An installer's output is no test's.
		messages += "\n" + unlessJudged
	}
	lacks = append(lacks, lack{
		code: result.CodeToolchainTooOld, output: unlessJudged,
		advice: "the project needs a tool, or a version of one, that this machine lacks: %q; install it",
		find:   func(text string) string { return toolneeds.TooOld(v.Tools, text) },
	}, lack{
		code: result.CodeExecutableNotFound, output: messages, advice: needsSomething + "; install it",
		find: func(text string) string { return toolneeds.Absent(v.Tools, text) },
	})
	if !v.job.Network.Open || unlessJudged == "" {
		return lacks
	}
	return append(append(lacks, lack{
		code: result.CodeRegistryUnreachable, output: printed,
		advice: "a download failed: %q; check the network or the mirror, since editing the code will not help",
		find:   func(text string) string { return toolneeds.Unreachable(v.Tools, text) },
	}), v.failedInstall(printed)...)
}

// fullDisk is the lack of space. A test may tell of it on purpose, so no failure's own text counts.
func fullDisk(output string) []lack {
	find := regexp.MustCompile(`(?i).*no space left on device.*`).FindString
	if find(output) == "" {
		return nil
	}
	const advice = "the disk is full: %q; `verify clean` frees what verify keeps for this project"
	return []lack{{code: result.CodeInternalError, advice: advice, find: find, output: output}}
}

// failedInstall is what an install may lack, though its words could as well tell of a mistake in a manifest.
// They count if the work that is being verified cannot have made that mistake.
func (v *verdict) failedInstall(printed string) []lack {
	if v.job.Change == nil {
		return nil
	}
	lacks := []lack{{
		code: result.CodeRegistryUnreachable, output: printed,
		advice: "the registry lacks a package that the project has used before: %q; " +
			"check the mirror and its credentials, or whether the package was withdrawn",
		find: func(text string) string {
			if line := toolneeds.NotFound(v.Tools, text); line != "" && !v.job.Change.MayConcern(line) {
				return line
			}
			return ""
		},
	}}
	if v.usage == nil || v.usage.Project == nil || slices.ContainsFunc(v.found.Problems, isError) ||
		v.job.Change.MayEdit(slices.Collect(maps.Keys(v.usage.Project))) {
		return lacks
	}
	// Any line may be quoted, and one line of a secret would not be recognised alone.
	redacted := v.output.stdout.preview.String() + "\n" + v.output.stderr.preview.String()
	return append(lacks, lack{
		code: result.CodeExecutableNotFound, output: redacted, find: lastError,
		advice: "the install failed, and the change touches nothing that it reads: %q; " +
			"a dependency may need something that this machine lacks",
	})
}

// lastError returns the last line of a text that names an exception, or else its last line.
func lastError(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for _, line := range slices.Backward(lines) {
		if strings.Contains(line, "Error: ") {
			return strings.TrimSpace(line)
		}
	}
	return strings.TrimSpace(lines[len(lines)-1])
}

// judgesCode reports whether a failure is at a line of the code, and not of a manifest or a build's script.
func judgesCode(p result.Problem) bool {
	ofCode := []result.Category{result.CategoryTest, result.CategoryLint, result.CategoryCompile}
	return p.Line > 0 && slices.Contains(ofCode, p.Category)
}

func errorMessages(problems []result.Problem) []string {
	var messages []string
	for _, p := range problems {
		if isError(p) {
			messages = append(messages, p.Message)
		}
	}
	return messages
}

// deniedNetwork is the lack of a command that the sandbox keeps off the network.
func (v *verdict) deniedNetwork(output string) []lack {
	if v.job.Network.IsUsed() || v.exit.Sandbox.Level == result.LevelNone {
		return nil
	}
	download := ""
	if v.exit.TriedNetwork {
		download = v.startedDownload()
	}
	if output != "" && v.exit.TriedNetwork { // A script may hide what a download prints.
		output += "\n" + download
	}
	find := func(text string) string {
		line := toolneeds.Denied(v.Tools, text)
		if line == "" && v.exit.TriedNetwork {
			line = toolneeds.Download(text)
		}
		if line == "" && (strings.HasSuffix(text, download) || download != "" && tellsOfTimeout(text)) {
			line = download
		}
		return line
	}
	const advice = "it needs the network, which the presets give only to downloads: %q; " +
		"run `verify init`, and give this stage `network = true` or turn it off"
	return []lack{{code: result.CodeNetworkNeeded, advice: advice, find: find, output: output}}
}

// limitOfTmp is the lack of a /tmp like that of CI's machine.
func (v *verdict) limitOfTmp(output string) []lack {
	advice := "at this level of the sandbox, /tmp is another file system: %q; `--sandbox landlock` would allow it"
	if v.exit.Sandbox.Level == result.LevelLandlock {
		advice = "at this level of the sandbox, /tmp is closed: %q; `verify doctor` tells how to get a private one"
	}
	find := func(text string) string { return v.Sandbox.LimitOfTmp(v.process.spec, *v.exit, text) }
	return []lack{{code: result.CodeSandboxUnavailable, advice: advice, find: find, output: output}}
}

// tellsOfTimeout reports whether a failure's first line says that a test ran out of time, as one does that waits
// for a download which is tried again and again.
func tellsOfTimeout(text string) bool {
	message, _, _ := strings.Cut(strings.ToLower(text), "\n")
	return regexp.MustCompile(`timed out|timeout of \d|\dms timeout`).MatchString(message)
}

// startedDownload describes the first program that the command has started and that needs the network, or returns "".
func (v *verdict) startedDownload() string {
	for _, start := range v.exit.Trace.Started {
		if download := toolneeds.DescribeDownload(v.Tools, start.Argv); download != "" {
			return download
		}
	}
	return ""
}

// missingSubmodules is the lack of something in a submodule that is not checked out.
func (v *verdict) missingSubmodules(output string) []lack {
	if len(v.job.MissingSubmodules) == 0 {
		return nil
	}
	const absence = `(?i)no such file|not found|no rule|` +
		`does not (exist|contain)|cannot (find|open)|failed to (read|load)`
	saysAbsent := regexp.MustCompile(absence).MatchString
	find := func(text string) string {
		for line := range strings.Lines(text) {
			isNamed := func(dir string) bool { return strings.Contains(line, path.Base(dir)) }
			if slices.ContainsFunc(v.job.MissingSubmodules, isNamed) && saysAbsent(line) {
				return strings.TrimSpace(line)
			}
		}
		return ""
	}
	const advice = "it needs a submodule that is not checked out: %q; run `git submodule update --init --recursive`"
	return []lack{{code: result.CodeExecutableNotFound, advice: advice, find: find, output: output}}
}
