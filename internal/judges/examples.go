package judges

import (
	"bytes"
	"regexp"
	"slices"
	"sync"
)

// examplesIn returns what finds the matches of a pattern in a comment, less their indentation.
func examplesIn(pattern string) func(comment []byte) []byte {
	example := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(comment []byte) []byte {
		found := example().FindAll(comment, -1)
		return bytes.Join(bytes.Fields(bytes.Join(found, []byte(" "))), []byte(" "))
	}
}

// docTests are the parts that hold the examples which doctest, rustdoc and their like run, and the tests
// that Vitest and Zig keep among the code.
func docTests() []Part {
	const (
		prompts    = `(?m)^[ \t"'-]*(?:>>>|iex>|julia>) .*(?:\n[ \t]*\S.*)*`
		fence      = "```"
		defines    = `^[ \t]*(?:async )?(?:def|class) (\w+)(?s:[^"':]*(?:\(.*?\))?[^"':]*):[ \t]*\r?\n\s*`
		docstring  = `(?m)(?:\A(?:\s|#.*)*|` + defines + `)([rRuU]?(?:"""(?s:.*?)"""|'''(?s:.*?)'''))`
		item       = `.*?\b(?:fn|struct|enum|trait|mod|type|macro_rules!) (\w+)`
		docComment = `(?m)((?:^[ \t]*//[/!].*\n)+)(?:\s*#\[.*\n)*(?:` + item + `)?`
		scripts    = "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"
		languages  = `(?:rust|py|python|js|javascript|ts|typescript)\b`
		// The tags that give types are left as they are now.
		jsDoc = `(?s)\* *((?:@example|` + fence + `).*?)(?:@(?:param|returns?|type|template)\b.*?)?\*/` +
			`\s*(?:(?:export|default|async|function|const|class|static) )*(\w*)`
		heredoc      = `(?s)("""\r?\n.*?""")\s*(?:@spec|def|function)? ?(\w*)`
		lineComments = `(?m)((?:^[ \t]*(?:--|#).*\n)+)\s*(?:def )?(\w*)`
		inSource     = `(?m)^(if \(import\.meta\.vitest\)|test ".*") \{(?s:.*?)^\}`
	)
	whole := func(text []byte) []Span { return []Span{{End: len(text)}} }
	return []Part{
		{Files: []string{"**/*.py"}, IsTest: true, Find: comments(docstring, 2, 1), Examples: examplesIn(prompts)},
		{
			Files: []string{"**/*.rs"}, IsTest: true, Find: comments(docComment, 1, 2),
			Examples: examplesIn(`(?s)` + fence + `.*?` + fence),
		},
		{
			Files: []string{"**/*.{md,rst,txt}"}, IsTest: true, Find: whole,
			Examples: examplesIn(prompts + `|` + fence + languages + `(?s:.*?)` + fence),
		},
		{
			Files: []string{scripts}, IsTest: true, Find: comments(jsDoc, 1, 2),
			Examples: examplesIn(`(?s)(?:@example|` + fence + `).*`),
		},
		{Files: []string{"**/*.{ex,jl}"}, IsTest: true, Find: comments(heredoc, 1, 2), Examples: examplesIn(prompts)},
		{
			Files: []string{"**/*.{hs,rb}"}, IsTest: true, Find: comments(lineComments, 1, 2),
			Examples: examplesIn(prompts + `|(?s)@example.*#=>.*`),
		},
		{Files: []string{scripts, "**/*.zig"}, IsTest: true, Appendable: true, Find: Matches(inSource)},
	}
}

// comments finds one group of each match of a pattern. Another group, the name of what it documents, is its key.
func comments(pattern string, comment, name int) func([]byte) []Span {
	return func(text []byte) (spans []Span) {
		for _, at := range regexp.MustCompile(pattern).FindAllSubmatchIndex(text, -1) {
			span := Span{Start: at[2*comment], End: at[2*comment+1]}
			if at[2*name] >= 0 {
				span.Key = string(text[at[2*name]:at[2*name+1]])
			}
			spans = append(spans, span)
		}
		return spans
	}
}

// restoreExamples puts back each comment of the base whose examples differ now. One whose code is gone stays out.
func (p Part) restoreExamples(before, after []byte) []byte {
	if len(p.Examples(before)) == 0 {
		return after
	}
	old, now := p.Find(before), p.Find(after)
	// Examples that are still there, under whatever name, still judge.
	kept := map[string]bool{"": true}
	for _, span := range now {
		kept[string(p.Examples(after[span.Start:span.End]))] = true
	}
	var restored []byte
	copied := 0
	for _, span := range now {
		i := slices.IndexFunc(old, func(s Span) bool { return s.Key == span.Key })
		if i < 0 {
			continue
		}
		was := before[old[i].Start:old[i].End]
		if old = slices.Delete(old, i, i+1); !kept[string(p.Examples(was))] {
			restored, copied = slices.Concat(restored, after[copied:span.Start], was), span.End
		}
	}
	return append(restored, after[copied:]...)
}
