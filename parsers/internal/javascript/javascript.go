// Package javascript reads the test runners, the type checkers and the linters of JavaScript and TypeScript.
package javascript

import (
	"example.com/verify/parsers/internal/kit"
)

// Tools returns the parsers of this family, in the order in which auto offers them a line.
func Tools() []kit.Tool {
	return []kit.Tool{
		{Name: "bun-test", Log: newBunTest},
		{Name: "ava", Log: newAVA},
		{Name: "tap", Log: newTAP},
		{Name: "uvu", Log: newUvu},
		{Name: "jasmine", Log: newJasmine},
		{Name: "vitest", Log: newVitest, Document: readVitest, Opens: opensVitest},
		{Name: "jest", Log: newJest, Document: readJest, Opens: opensJest},
		{Name: "node-test", Log: newNodeTest},
		{Name: "mocha", Log: newMocha, Document: readMocha, Opens: opensMocha},
		{Name: "tsc", Log: newTsc},
		{Name: "svelte-check", Log: newSvelteCheck},
		{Name: "eslint", Log: newESLint, Document: readESLint, Opens: opensESLint, Clean: eslintClean},
		{Name: "biome", Log: newBiome},
		{Name: "oxlint", Log: newOxlint},
		{Name: "knip", Log: newKnip},
	}
}
