package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/verify/dsl"
	"example.com/verify/internal/textfile"
	"example.com/verify/verifiers"
	"example.com/verify/verifiers/stacktest"
)

const repoRoot = "../.."

// A page is a Markdown file of the manual.
type page struct {
	path   string
	prose  []string // the lines outside code blocks
	blocks []codeBlock
}

// A codeBlock is a fenced block of a page.
type codeBlock struct {
	place, language, text string
	// notRun says that the line before it is "<!-- not run: REASON -->".
	notRun bool
}

// fileName returns the name in a first line such as "# verify.hcl", or "" if there is none.
func (b codeBlock) fileName() string {
	if match := regexp.MustCompile(`^# (\S+\.hcl)\n`).FindStringSubmatch(b.text); match != nil {
		return match[1]
	}
	return ""
}

func readManual(t *testing.T) []page {
	t.Helper()
	paths, _ := filepath.Glob(repoRoot + "/docs/*.md")
	var pages []page
	for _, path := range append(paths, repoRoot+"/README.md", repoRoot+"/CHANGELOG.md") {
		pages = append(pages, readPage(t, path))
	}
	return pages
}

func readPage(t *testing.T, path string) page {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p := page{path: path}
	opening := regexp.MustCompile("^(```+)(\\w*)$")
	lines := strings.Split(string(textfile.Plain(text)), "\n")
	for i := 0; i < len(lines); i++ {
		fence := opening.FindStringSubmatch(lines[i])
		if fence == nil {
			p.prose = append(p.prose, lines[i])
			continue
		}
		length := slices.Index(lines[i+1:], fence[1])
		if length < 0 {
			t.Fatalf("%s:%d: the code block has no end", path, i+1)
		}
		p.blocks = append(p.blocks, codeBlock{
			place:    fmt.Sprintf("%s:%d", path, i+1),
			language: fence[2],
			text:     strings.Join(lines[i+1:i+1+length], "\n") + "\n",
			notRun:   i > 0 && strings.HasPrefix(lines[i-1], "<!-- not run: "),
		})
		i += length + 1
	}
	return p
}

// anchors returns the names that GitHub gives to the page's headings.
func (p page) anchors() []string {
	punctuation := regexp.MustCompile(`^#+ |[^\w -]`)
	var names []string
	for _, line := range p.prose {
		if strings.HasPrefix(line, "#") {
			words := punctuation.ReplaceAllString(strings.ToLower(line), "")
			names = append(names, strings.ReplaceAll(words, " ", "-"))
		}
	}
	return names
}

func TestManualHCLLoads(t *testing.T) {
	files := stacktest.Files{"go.mod": "", "shop.go": "", "api/pom.xml": "<project/>"}
	files["pyproject.toml"], files["test_cart.py"] = "", ""
	survey, err := verifiers.Detect(files.Project())
	if err != nil {
		t.Fatal(err)
	}
	examples := 0
	for _, p := range readManual(t) {
		// An example whose file is in a folder is a module, for the examples after it.
		var modules []dsl.Source
		for _, block := range p.blocks {
			if block.language != "hcl" {
				continue
			}
			examples++
			source := dsl.Source{Name: "verify.hcl", Text: []byte(block.text)}
			if name := block.fileName(); strings.Contains(name, "/") {
				source.Name, source.InModule = name, true
				modules = append(modules, source)
				continue
			}
			if _, err := dsl.Load(append([]dsl.Source{source}, modules...), stacktest.Options(survey)); err != nil {
				t.Errorf("%s: %v", block.place, err)
			}
		}
	}
	if examples == 0 {
		t.Error("no example was found")
	}
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	localLink := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	for _, p := range readManual(t) {
		for _, link := range localLink.FindAllStringSubmatch(strings.Join(p.prose, "\n"), -1) {
			target, anchor := p.path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(p.path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", p.path, err)
			} else if anchor != "" && !slices.Contains(readPage(t, target).anchors(), anchor) {
				t.Errorf("%s: %s has no heading for #%s", p.path, target, anchor)
			}
		}
	}
}
