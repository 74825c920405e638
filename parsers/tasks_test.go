package parsers

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/verify/result"
)

const (
	turboOpens = "cache miss, executing 0c907fd6e74c337c\n"
	typeFault  = "src/index.ts(3,1): error TS1005: ';' expected.\n"
)

func shopWorkspace() Options {
	return projectOf(map[string]string{
		"package.json":               `{"workspaces": ["packages/*"]}`,
		"nx.json":                    `{}`,
		"src/index.ts":               "",
		"packages/api/package.json":  `{"name": "api"}`,
		"packages/api/src/index.ts":  "",
		"packages/site/project.json": `{"name": "docs"}`,
		"packages/site/src/index.ts": "",
		"packages/web/package.json":  `{"name": "storefront", "scripts": {"check:types": "tsc"}}`,
		"packages/web/src/index.ts":  "",
	})
}

func prefixed(prefix, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(prefix + line)
	}
	return out.String()
}

func TestATaskStandsInItsMembersFolder(t *testing.T) {
	for _, c := range []struct{ name, log, dir string }{
		{"a name unlike the folder's", prefixed("storefront:build: ", turboOpens+typeFault), "packages/web/"},
		{"no opening line", "storefront:check:types: " + typeFault, "packages/web/"},
		{"a project of one package", prefixed("api: ", turboOpens+typeFault), ""},
		{"a shortened folder", ".../web build$ tsc\n.../web build: " + typeFault, "packages/web/"},
		{"a project of Nx's", "> nx run docs:build  [local cache]\n" + typeFault, "packages/site/"},
		{"after Nx", "> nx run docs:build\n NX   Successfully ran target build for project docs\n" + typeFault, ""},
		{
			"a runner within a task",
			prefixed("storefront:build: ", turboOpens+"> concurrently tsc eslint\n[0] "+typeFault), "packages/web/",
		},
		{
			"a runner within a block",
			"> nx run api:build\n$ concurrently -n types,lint tsc eslint\n[types] " + typeFault, "packages/api/",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantProblems(t, mustParse(t, auto, c.log, shopWorkspace()), "error "+c.dir+"src/index.ts:3 ';' expected.")
		})
	}
}

func TestAPrefixWithoutProofStaysOnItsLine(t *testing.T) {
	const totals = "      Tests  2 passed (2)\n"
	for _, lead := range []string{
		"[0] ", "[api] ", "note: ", "api test: ", "> concurrently a b\n[INFO] ", "laptop shop$ make\nlaptop shop: ",
		".../node_modules/api install$ make\n.../node_modules/api install: ",
	} {
		if found := mustParse(t, auto, lead+totals, shopWorkspace()); found.Counts != nil {
			t.Errorf("%q was taken for the prefix of a task", lead)
		}
	}
}

func TestMembersAddUpOverBothStreams(t *testing.T) {
	merged := Merge([]Findings{
		replay(t, "auto/nx-stream-stdout/output.log", nil), replay(t, "auto/nx-stream-stderr/output.log", nil),
	}, nil)
	wantCounts(t, merged, result.TestCounts{Passed: 2, Failed: 2})
	var places []string
	for _, p := range merged.Problems {
		places = append(places, fmt.Sprintf("%s:%d", p.Path, p.Line))
	}
	slices.Sort(places)
	want := []string{
		"packages/cart/src/a.test.js:4", "packages/cart/src/index.ts:1",
		"packages/till/src/a.test.js:4", "packages/till/src/index.ts:1",
	}
	if diff := cmp.Diff(want, places); diff != "" {
		t.Errorf("places (-want +got):\n%s", diff)
	}
}

func TestEveryRecordingReadsTheSameBehindAPrefix(t *testing.T) {
	for _, r := range recordings(t) {
		log := string(r.output)
		isRunners := r.opts.Files != nil && slices.Contains(r.opts.Files(), "packages/till/package.json")
		if isRunners || r.parser == "junit" || strings.ContainsAny(log, "\r\x1b") {
			continue // a report file keeps its trailing spaces, and a line that is drawn over loses its prefix
		}
		want := r.parse(t, auto, r.output)
		got := r.parse(t, auto, []byte(prefixed("test: ", turboOpens+log)))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", r.folder, diff)
		}
	}
}

func TestTasksPastTheLimitAreReadAsTheyStand(t *testing.T) {
	var log strings.Builder
	for i := range maxTasks + 10 {
		log.WriteString(prefixed(fmt.Sprintf("m%d:test: ", i), turboOpens+"      Tests  1 passed (1)\n"))
	}
	found := mustParse(t, auto, log.String()+"> nx run api:build\n"+typeFault, Options{})
	wantCounts(t, found, result.TestCounts{Passed: maxTasks})
	wantProblems(t, found, "error src/index.ts:3 ';' expected.")
}
