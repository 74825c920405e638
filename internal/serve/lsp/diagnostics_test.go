package lsp

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mistakes returns "file «text» Summary" for each diagnostic that the editor shows.
func (e *editor) mistakes() []string {
	e.wait()
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(e.shown)) {
		for _, d := range e.shown[name] {
			summary, _, _ := strings.Cut(d.Message, ". ")
			lines = append(lines, e.quote(name, d.Range)+" "+summary)
		}
	}
	return lines
}

func (e *editor) wantMistakes(want ...string) {
	e.t.Helper()
	equal(e.t, e.mistakes(), want)
}

func TestDiagnosticsFollowUnsavedTextAcrossFiles(t *testing.T) {
	e := newEditor(t, shop)
	e.edit("verify.hcl", "stage \"a\" {\n  needs = [stage.biuld]\n  command = local.flags\n}\n")
	e.wantMistakes("verify.hcl «biuld» Unknown stage")

	e.edit("verify.new.hcl", `stage "biuld" { command = ["make"] }`) // It has never been saved.
	e.wantMistakes()

	e.edit("verify.shared.hcl", "")
	e.wantMistakes("verify.hcl «flags» Unknown local")

	e.close("verify.shared.hcl")
	e.close("verify.new.hcl")
	e.wantMistakes("verify.hcl «biuld» Unknown stage")

	e.close("verify.hcl")
	e.wantMistakes()
}

func TestDiagnosticsReachFilesThatAreNotOpen(t *testing.T) {
	e := newEditor(t, shop)
	e.edit("checks/proto/variables.hcl", `variable "against" {}`)
	e.wantMistakes(`verify.hcl «use "./checks/proto"» Missing against`)
	e.edit("checks/proto/variables.hcl", `variable "other" { default = 1 }`)
	e.wantMistakes("checks/proto/main.hcl «against» Unknown variable")
	e.close("checks/proto/variables.hcl")
	e.wantMistakes()
}

func TestAnOverrideOfNothingIsAWarning(t *testing.T) {
	e := newEditor(t, shop)
	e.edit("verify.hcl", "use \"go\" {\n  stage \"test\" {}\n  stage \"lint\" {}\n}")
	e.wantMistakes(`verify.hcl «"lint"» No such stage here`)
	equal(t, e.shown["verify.hcl"][0].Severity, severityWarning)
}

func TestPositionsCountUTF16(t *testing.T) {
	e := newEditor(t, "")
	const line = `stage "a" { command = ["𐐀é", local.x] }`
	for text, want := range map[string]textRange{
		line:                          {position{0, 36}, position{0, 37}},
		byteOrderMark + line:          {position{0, 37}, position{0, 38}},
		byteOrderMark + "\r\n" + line: {position{1, 36}, position{1, 37}},
	} {
		e.edit("verify.hcl", text)
		e.wait()
		equal(t, e.shown["verify.hcl"][0].Range, want)
	}
}

func TestAnEditorHidesTheByteOrderMarkOfAFileThatItOpensLater(t *testing.T) {
	e := newEditor(t, "-- verify.b.hcl --\n"+byteOrderMark+"stag \"a\" {}\r\n")
	e.edit("verify.hcl", "")
	e.wait()
	equal(t, e.shown["verify.b.hcl"][0].Range, textRange{position{0, 0}, position{0, 4}})
}

func TestAChangeMayHaveARange(t *testing.T) {
	e := newEditor(t, "")
	e.edit("verify.hcl", "# 𐐀\r\nstage \"𐐀\" { command = [] }")
	e.conn.notify("textDocument/didChange", changeParams{e.document("verify.hcl"), []textChange{
		{&textRange{position{1, 7}, position{1, 9}}, "a"},
		{&textRange{position{1, 23}, position{1, 999}}, `"make"] }`},
	}})
	e.wantMistakes()
}

func TestExamplesOfAProfileAreTried(t *testing.T) {
	e := newEditor(t, "")
	profile := func(flags string) string {
		return "profile \"ls\" {\ncommand = [\"ls\"]\nflags = " + flags + "\naccepts = [[\"-l\"]]\nrejects = " +
			"[[\"-R\"]]\n}"
	}
	e.edit("verify.profiles.hcl", profile(`["-R"]`))
	e.wantMistakes(`verify.profiles.hcl «["-l"]» Example is rejected`,
		`verify.profiles.hcl «["-R"]» Example is accepted`)
	e.edit("verify.profiles.hcl", profile(`["-l"]`))
	e.wantMistakes()
	e.edit("verify.profiles.hcl", `profile "root" { command = ["sudo"] }`)
	e.wantMistakes(`verify.profiles.hcl «profile "root"» Profile can never run`)
	equal(t, e.shown["verify.profiles.hcl"][0].Severity, severityWarning)
}

func TestStacksAreDetectedAgainAfterASave(t *testing.T) {
	e := newEditor(t, "")
	e.edit("verify.hcl", `use "go" {}`)
	e.wantMistakes(`verify.hcl «use "go"» Nothing to check`)
	for name, text := range map[string]string{"go.mod": "module shop\n", "shop.go": "package shop\n"} {
		if err := os.WriteFile(filepath.Join(e.root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	e.conn.notify("textDocument/didSave", e.document("verify.hcl"))
	e.wantMistakes()
}

func TestProjectsAreCheckedApart(t *testing.T) {
	e := newEditor(t, shop)
	e.edit("verify.hcl", "locals { a = local.flags }")
	e.edit("inner/verify.hcl", "")
	e.wantMistakes("inner/verify.hcl «» Not checked") // Its folder is not there yet.
	e.edit("checks/verify.hcl", "locals { a = local.flags }")
	e.close("inner/verify.hcl")
	e.wantMistakes("checks/verify.hcl «flags» Unknown local")
}

func TestAMistakeWithNoFileIsShown(t *testing.T) {
	settings := newProject(t, shop)
	settings.Vars = map[string]string{"jkd": "21"}
	e := startEditor(t, settings).initialize("{}")
	e.edit("verify.hcl", "")
	e.wantMistakes("verify.hcl «» Unknown variable")
}

func TestAFilePastALimitIsRefused(t *testing.T) {
	e := newEditor(t, "")
	for text, want := range map[string]string{
		strings.Repeat("# comment\n", 200_000):          "File too large",
		"locals { a = " + strings.Repeat("[", 100_000):  "Nested too deeply",
		strings.Repeat("a {\n", 20_000):                 "Nested too deeply",
		strings.Repeat("locals {\n  a = \"\n}\n", 1000): "Invalid multi-line string",
		"locals {}\rlocals {}":                          "Carriage return",
	} {
		at := e.edit("verify.hcl", text+caret)
		ask[[]completionItem](e, "textDocument/completion", at)
		ask[[]documentSymbol](e, "textDocument/documentSymbol", at)
		if got := e.mistakes(); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %.200q, want %s", got, want)
		}
	}
}

func TestAnotherToolsHCLIsLeftAlone(t *testing.T) {
	e := newEditor(t, shop)
	at := e.edit("deploy/web.hcl", "job \"web\" {\ncount=1\n}\n"+caret)
	e.wantMistakes()
	equal(t, ask[[]completionItem](e, "textDocument/completion", at), nil)
	equal(t, ask[[]textEdit](e, "textDocument/formatting", at), nil)
}
