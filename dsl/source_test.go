package dsl_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/verify/dsl"
)

func asOnWindows(text string) string {
	return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
}

func TestIsConfigFile(t *testing.T) {
	for name, want := range map[string]bool{
		"verify.hcl": true, "app/verify.profiles.hcl": true, "VERIFY.Hcl": true, "verify.a.b.hcl": true,
		"verifyx.hcl": false, "my.verify.hcl": false, "verify.hcl.bak": false, "verify.hcl/x": false, "": false,
	} {
		if got := dsl.IsConfigFile(name); got != want {
			t.Errorf("IsConfigFile(%q) = %v", name, got)
		}
	}
}

func TestRead(t *testing.T) {
	sources, err := dsl.Read(fstest.MapFS{
		"verify.z.hcl": {}, "verify.CI.hcl": {}, "verify.hcl": {Data: []byte("# main")},
		"other.hcl": {}, "sub/verify.hcl": {}, "verify.folder.hcl/x": {},
	})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, sources, []dsl.Source{
		{Name: "verify.hcl", Text: []byte("# main")}, {Name: "verify.CI.hcl", Text: []byte{}},
		{Name: "verify.z.hcl", Text: []byte{}},
	})
	if sources, err := dsl.Read(fstest.MapFS{}); sources != nil || err != nil {
		t.Errorf("an empty folder gave %v, %v", sources, err)
	}
}

func TestReadRefuses(t *testing.T) {
	_, err := dsl.Read(fstest.MapFS{"Verify.HCL": {}})
	wantMistake(t, err, `Rename it to "verify.hcl"`)
	_, err = dsl.Read(fstest.MapFS{"verify.hcl": {Data: make([]byte, 1<<20+1)}})
	wantMistake(t, err, "may hold 1.0 MiB")
	if _, err = dsl.Read(fstest.MapFS{"verify.hcl": {Mode: fs.ModeNamedPipe}}); err == nil {
		t.Error("a named pipe was read")
	}
}

func TestLineEndsAndBOMChangeNothing(t *testing.T) {
	const text = "stage \"a\" {\n  command = [\"sh\", \"-c\", <<-EOT\n    one\n    two\n  EOT\n  ]\n}\n"
	clean := load(t, text)
	equal(t, clean.Stages[0].Argv[2], "one\ntwo\n")
	equal(t, load(t, asOnWindows(text)), clean)
}

func TestOtherEncodingsAreNamed(t *testing.T) {
	for _, text := range []string{"\xff\xfe#\x00", "#\x00a\x00", "# caf\xe9"} {
		_, err := dsl.Load(source(text), options())
		wantMistake(t, err, "Save it as UTF-8")
	}
}

func TestDigestFollowsTextAndVariables(t *testing.T) {
	const text = `variable "a" { default = "" }`
	opts := options()
	opts.Vars = map[string]string{"a": "1"}
	given, err := dsl.Load(source(text), opts)
	if err != nil {
		t.Fatal(err)
	}
	if plain := load(t, text).Digest; plain == given.Digest || plain == load(t, text+"\n").Digest {
		t.Error("different configurations share a digest")
	}
}

func TestFormat(t *testing.T) {
	const messy = "budget {\ntimeout=\"1m\" # short\n    parallel =2\n}\n"
	const tidy = "budget {\n  timeout  = \"1m\" # short\n  parallel = 2\n}\n"
	cases := map[string]string{messy: tidy, asOnWindows(messy): asOnWindows(tidy), asOnWindows(tidy): asOnWindows(tidy)}
	for text, want := range cases {
		got, err := dsl.Format(source(text)[0])
		if err != nil {
			t.Fatal(err)
		}
		equal(t, string(got), want)
	}
	_, err := dsl.Format(source("budget {")[0])
	wantMistake(t, err, "Unclosed configuration block")
}

func TestALoneCarriageReturnIsRefused(t *testing.T) {
	_, err := dsl.Load(source("\r\n# c\rstage \"x\" { command = [\"false\"] }\r"), options())
	wantMistake(t, err, "Line 2 has a lone CR")
}

func TestFilesAreBoundedTogether(t *testing.T) {
	text := []byte("#" + strings.Repeat("x", 400<<10))
	_, err := dsl.Load([]dsl.Source{{Name: "verify.hcl", Text: text}, {Name: "verify.a.hcl", Text: text},
		{Name: "verify.b.hcl", Text: text}}, options())
	wantMistake(t, err, "1 MiB together")
}
