package javascript

import (
	"path"
	"slices"
	"strings"
	"sync"

	"example.com/verify/parsers/internal/kit"
	"example.com/verify/result"
)

const avaSeparator = " › "

var (
	avaDeclaration = kit.LazyRegexp(`\b(?:test|it|serial|failing|only)\(\s*["'\x60](.+?)["'\x60]\s*,`)
	avaImport      = kit.LazyRegexp(`["']ava["']`)
)

// avaTitles takes apart titles such as "api › cart › adds". AVA puts the file first only in a run of several,
// and less the folders that they share. Without that part, a test keeps its name when another file is added.
type avaTitles struct {
	// fileOf returns the test file that a prefix stands for, or "".
	fileOf   func(prefix string) string
	declared func(name string) []kit.Place
}

func newAVATitles(project *kit.Locator) avaTitles {
	scripts := sync.OnceValue(func() map[string][]string { return scriptsByAVAPrefix(project) })
	known := map[string]string{}
	fileOf := func(prefix string) string {
		file, ok := known[prefix]
		if candidates := scripts()[prefix]; !ok && candidates != nil {
			file = likeliestAVAFile(project, candidates)
			known[prefix] = file
		}
		return file
	}
	return avaTitles{fileOf, kit.DeclaredTests(project, avaDeclaration, ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")}
}

func (a avaTitles) testCase(title string, outcome result.TestOutcome) result.TestCase {
	for end := strings.LastIndex(title, avaSeparator); end > 0; end = strings.LastIndex(title[:end], avaSeparator) {
		if file := a.fileOf(title[:end]); file != "" {
			return result.TestCase{Name: title[end+len(avaSeparator):], Path: file, Outcome: outcome}
		}
	}
	return result.TestCase{Name: title, Outcome: outcome}
}

// scriptsByAVAPrefix lists the scripts below the tool's folder under each prefix that AVA might give them.
func scriptsByAVAPrefix(project *kit.Locator) map[string][]string {
	scripts := map[string][]string{}
	for _, file := range project.Files() {
		isBelow := project.Dir == "" || project.Dir == "." || strings.HasPrefix(file, project.Dir+"/")
		if !isBelow || !IsScript(file) || kit.IsDependency(file) {
			continue
		}
		parts := slices.DeleteFunc(strings.Split(file, "/"), func(part string) bool { return part == "__tests__" })
		name := strings.Replace(strings.Replace(path.Base(file), ".spec.", ".", 1), ".test.", ".", 1)
		parts[len(parts)-1] = strings.TrimSuffix(strings.Replace(name, "test-", "", 1), path.Ext(name))
		for i := range parts {
			prefix := strings.Join(parts[i:], avaSeparator)
			scripts[prefix] = append(scripts[prefix], file)
		}
	}
	return scripts
}

// likeliestAVAFile prefers a file that imports AVA to one that is only named like a test, and then a short path.
func likeliestAVAFile(project *kit.Locator, files []string) string {
	slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	for _, file := range files {
		if avaImport().MatchString(project.Source(file)) {
			return file
		}
	}
	for _, file := range files {
		if strings.Contains(file, "test") || strings.Contains(file, "spec") {
			return file
		}
	}
	return ""
}
