package dsl_test

import (
	"fmt"
	"testing"

	"example.com/verify/dsl"
)

// asJSON evaluates an expression, with the given declarations before it.
func asJSON(declarations, expr string, opts dsl.Options) (string, error) {
	text := fmt.Sprintf("%s\nstage \"a\" { command = [jsonencode(%s)] }", declarations, expr)
	cfg, err := dsl.Load(source(text), opts)
	if err != nil {
		return "", err
	}
	return cfg.Stages[0].Argv[0], nil
}

func TestExpressions(t *testing.T) {
	for expr, want := range map[string]string{
		`[for f in fileset("**/go.mod") : dirname(f)]`:       `[".","svc-old","svc/api","svc/web shop"]`,
		`fileset("svc", "*/go.mod")`:                         `["api/go.mod","web shop/go.mod"]`,
		`fileset(".", "./*.mod")`:                            `["go.mod"]`,
		`fileset("svc/api")`:                                 `["svc/api/go.mod","svc/api/main.go"]`,
		`fileset("absent/**")`:                               `[]`,
		`basename("a/b.go")`:                                 `"b.go"`,
		`distinct(["b", "a", "b"])`:                          `["b","a"]`,
		`[length("né"), length({ a = 1 }), length([])]`:      `[2,1,0]`,
		`[startswith("ab", "a"), endswith("ab", "a")]`:       `[true,false]`,
		`[format("%03d%%", 7), formatlist("-%s", ["a"])]`:    `["007%",["-a"]]`,
		`join("+", split(",", replace("a b", " ", ",")))`:    `"a+b"`,
		`setproduct(["a"], [1, 2])`:                          `[["a",1],["a",2]]`,
		`try({ a = 1 }.b, "none")`:                           `"none"`,
		`[{ a = 1 }, { a = 2 }][*].a`:                        `[1,2]`,
		`{ (upper("a")) = 1, "b${1}" = 2, c = 3 }`:           `{"A":1,"b1":2,"c":3}`,
		`"%{ for x in ["a", "b"] }${x};%{ endfor }"`:         `"a;b;"`,
		`length(concat([for i in range(200) : i], ["end"]))`: `201`,
	} {
		if got, err := asJSON("", expr, options()); got != want {
			t.Errorf("%s = %s, %v; want %s", expr, got, err, want)
		}
	}
}

func TestFilesAreListedOnceAndOnlyOnDemand(t *testing.T) {
	for expr, want := range map[string]int{`"no files"`: 0, `[fileset("a"), fileset("b")]`: 1} {
		calls, opts := 0, options()
		opts.Files = func() ([]string, error) { calls++; return nil, nil }
		if _, err := asJSON("", expr, opts); err != nil || calls != want {
			t.Errorf("%s listed the files %d times, and gave %v", expr, calls, err)
		}
	}
}

func TestFilesetNeverAltersAName(t *testing.T) {
	opts := options()
	opts.Files = func() ([]string, error) { return []string{"cafe\u0301.go"}, nil }
	_, err := asJSON("", `fileset("*.go")`, opts)
	wantMistake(t, err, "rename the file")
}

func TestVariables(t *testing.T) {
	for _, test := range []struct{ declared, given, want string }{
		{``, `21`, `"21"`},
		{`default = null`, `true`, `"true"`},
		{`default = "17"`, `[${x}`, `"[${x}"`},
		{`default = false`, `true`, `true`},
		{`default = 1`, `2.5`, `2.5`},
		{`default = []`, `["a", "b"]`, `["a","b"]`},
		{`default = { a = 1 }`, `{ b = 2 }`, `{"b":2}`},
		{`default = false`, `yes`, ""},
		{`default = 1`, `many`, ""},
		{`default = []`, `a,b`, ""},
		{`default = []`, `[a]`, ""},
		{`default = []`, `[f()]`, ""},
		{`default = []`, `"a"`, ""},
	} {
		opts := options()
		opts.Vars = map[string]string{"v": test.given}
		got, err := asJSON(`variable "v" { `+test.declared+` }`, "var.v", opts)
		if test.want == "" {
			wantMistake(t, err, "Invalid value for a variable")
		} else if got != test.want {
			t.Errorf("%+v: got %s, %v", test, got, err)
		}
	}
}
