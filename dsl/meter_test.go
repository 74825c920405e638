package dsl_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/verify/dsl"
)

func local(expr string) string { return "locals {\na = " + expr + "\n}\n" }

// chain defines l0, then n locals by a step in which PREV is the one before.
func chain(n int, first, step string) string {
	var text strings.Builder
	for i := n; i > 0; i-- {
		fmt.Fprintf(&text, "l%d = %s\n", i, strings.ReplaceAll(step, "PREV", fmt.Sprint("local.l", i-1)))
	}
	return "locals {\n" + text.String() + "l0 = " + first + "\n}\n"
}

func nest(n int, opening, inner, closing string) string {
	return strings.Repeat(opening, n) + inner + strings.Repeat(closing, n)
}

func TestDeepNestingIsRefused(t *testing.T) {
	const n = 200
	for name, text := range map[string]string{
		"blocks":       nest(n, "a {\n", "", "}\n"),
		"lists":        local(nest(n, "[", "", "]")),
		"mismatched":   local(nest(n, "(]", "", "")),
		"templates":    local(nest(n, `"${`, "1", `}"`)),
		"directives":   local(`"` + nest(n, "%{ if true }", "", "%{ endif }") + `"`),
		"unary":        local(nest(n, "!", "true", "")),
		"binary":       local("(" + nest(n, "1 +\n", "1", "") + ")"),
		"conditionals": local(nest(n, "true ? 1 : ", "1", "")),
		"splats":       local(nest(n, "", "x", "[*]")),
		"indexes":      local(nest(n, "", "x", "[x]")),
		"in a for":     local("{\nfor x in [] : x => " + nest(n, "-\n", "1", "") + "}"),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := dsl.Load(source(text), options())
			wantMistake(t, err, "Nested too deeply")
			_, err = dsl.Format(source(text)[0])
			wantMistake(t, err, "Nested too deeply")
		})
	}
}

func TestBlowUpsAreRefused(t *testing.T) {
	const kilo = `format("%9000s", "")`
	for name, test := range map[string]struct{ text, want string }{
		"doubled list":   {chain(22, "1", "[PREV, PREV]"), "value is too large"},
		"doubled string": {chain(26, `"x"`, `"${PREV}${PREV}"`), "value is too large"},
		"squared number": {chain(20, "10", "PREV * PREV"), "value is too large"},
		"deep value":     {chain(100, "1", "[PREV]"), "value is too large"},
		"long number":    {local(`"x${1e9999}"`), "value is too large"},
		"78 digits":      {local("-1" + strings.Repeat("0", 77)), "value is too large"},
		"33 deep":        {local(nest(33, "[", `"a"`, "]")), "value is too large"},
		"loops": {local(`[for s in [format("%999999s", ` +
			`"")] : [for a in range(30) : [for b in range(30) : s == ""]]]`), "elements in all"},
		"range":      {local("range(1000000)"), "more than 1024 values"},
		"setproduct": {local("setproduct(range(100), range(100), range(100))"), "would be too large"},
		"format":     {local(`format("%99999999s", "")`), "would be too large"},
		"formatlist": {local(`formatlist("%99999d", range(1000))`), "would be too large"},
		"indent":     {local(`indent(99999999, "\n")`), "would be too large"},
		"replace":    {local(`replace(` + kilo + `, " ", ` + kilo + `)`), "would be too large"},
		"join":       {local(`join(` + kilo + `, range(1000), range(1000))`), "would be too large"},
		"instances": {"stage \"a\" {\ncommand = [\"x\"]\nfor_each = flatten([for a in range(11) : " +
			"formatlist(\"${a}-%d\", range(1000))])\n}", "10000 stages"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := dsl.Load(source(test.text), options())
			wantMistake(t, err, test.want)
		})
	}
}

func TestLargeButHonestFilesLoad(t *testing.T) {
	load(t, local(strings.Repeat("9", 77)))
	load(t, local(nest(32, "[", "1", "]")))
	load(t, chain(5000, "0", "PREV + 1"))
	load(t, local("["+strings.Repeat("[1 + 1], ", 500)+"]"))
	load(t, local(`"`+strings.Repeat("%{ if true }x%{ endif }", 500)+`"`))
	load(t, local("true ? "+nest(28, "[", "1", "]")+" : "+nest(28, "[", `"a"`, "]")))
	load(t, local("true ? "+nest(28, "{a=", "1", "}")+" : "+nest(28, "{b=", `"a"`, "}")))

	opts := options()
	opts.Files = func() (files []string, _ error) {
		for i := range 50_000 {
			files = append(files, fmt.Sprintf("m%03d/f%02d.go", i/50, i%50))
		}
		return files, nil
	}
	cfg, err := dsl.Load(source(`stage "a" {
  for_each = distinct([for f in fileset("**/*.go") : dirname(f)])
  command  = concat(["vet"], fileset(each.key, "*.go"))
}`), opts)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, []int{len(cfg.Stages), len(cfg.Stages[999].Argv)}, []int{1000, 51})
}

func TestMistakesAreCapped(t *testing.T) {
	_, err := dsl.Load(source(strings.Repeat("oops {}\n", 2000)), options())
	got := problems(t, err)
	equal(t, len(got), 1001)
	equal(t, got[1000].Message, "Too many mistakes")
}

func TestLongTemplateLoops(t *testing.T) {
	cfg := load(t,
		`stage "a" { command = ["echo", "%{for a in range(300)}%{for b in range(300)}x%{endfor}%{endfor}"] }`)
	equal(t, cfg.Stages[0].Argv[1], strings.Repeat("x", 300*300))
}
