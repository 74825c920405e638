package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"example.com/verify/dsl"
	"example.com/verify/verifiers"
	"example.com/verify/verifiers/stacktest"
)

func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

func TestEveryHCLExampleOfTheManualLoads(t *testing.T) {
	survey, err := verifiers.Detect(stacktest.Files{"go.mod": "", "shop.go": "", "api/pom.xml": "<project/>"}.Project())
	if err != nil {
		t.Fatal(err)
	}
	opts := stacktest.Options(survey)
	// An example that starts with a comment that names a file is a module, for the examples after it.
	moduleHeader := regexp.MustCompile(`^# (\S+/\S+\.hcl)\r?\n`)
	var modules []dsl.Source
	examples := 0
	for path, text := range manual(t) {
		for _, block := range regexp.MustCompile("(?s)```hcl\r?\n(.*?)```").FindAllStringSubmatch(text, -1) {
			examples++
			if name := moduleHeader.FindStringSubmatch(block[1]); name != nil {
				modules = append(modules, dsl.Source{Name: name[1], Text: []byte(block[1]), InModule: true})
				continue
			}
			if _, err := dsl.Load(append([]dsl.Source{{Name: "verify.hcl", Text: []byte(block[1])}}, modules...), opts); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
	if examples == 0 {
		t.Error("no example was found")
	}
}

func TestEveryLinkOfTheManualLeadsToAFile(t *testing.T) {
	for path, text := range manual(t) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+\.\w+)[#)]`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
