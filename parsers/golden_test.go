package parsers

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"example.com/verify/parsers/internal/kit"
)

var update = flag.Bool("update", false, "rewrite the golden results")

// recordedRoot is where every recorded project stood.
const recordedRoot = "/home/dev/shop"

// A recording is a folder testdata/PARSER/CASE, which holds:
//
//	output.log     what the tool printed, or its report
//	project.txtar  the project's files, empty but for those that a parser reads.
//	               Its comment says what was run, and may hold "dir: D" or "root: R".
//	want.json      the findings; go test -run TestRecordings/PARSER -update writes it
type recording struct {
	parser, folder string
	output         []byte
	opts           Options
}

func recordings(t testing.TB) []recording {
	t.Helper()
	logs, err := filepath.Glob("testdata/*/*/output.log")
	if err != nil || len(logs) == 0 {
		t.Fatalf("no recordings: %v", err)
	}
	var all []recording
	for _, log := range logs {
		output, err := os.ReadFile(log)
		if err != nil {
			t.Fatal(err)
		}
		folder := filepath.Dir(log)
		all = append(all, recording{filepath.Base(filepath.Dir(folder)), folder, output, recordedProject(t, folder)})
	}
	return all
}

func recordedProject(t testing.TB, folder string) Options {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join(folder, "project.txtar"))
	if errors.Is(err, fs.ErrNotExist) {
		return Options{LogRoot: recordedRoot}
	} else if err != nil {
		t.Fatal(err)
	}
	files, tree := []string{}, fstest.MapFS{}
	for _, f := range archive.Files {
		files, tree[f.Name] = append(files, f.Name), &fstest.MapFile{Data: f.Data}
	}
	slices.Sort(files)
	opts := Options{LogRoot: recordedRoot, FS: tree, Files: func() []string { return files }}
	for line := range strings.Lines(string(archive.Comment)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); key {
		case "dir":
			opts.Dir = value
		case "root":
			opts.LogRoot = value
		}
	}
	return opts
}

func (r recording) parse(t *testing.T, parser string, input []byte) string {
	t.Helper()
	found, err := Parse(parser, bytes.NewReader(input), r.opts)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(found); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// resaved returns the output as it may also reach us.
func (r recording) resaved(t *testing.T) map[string][]byte {
	t.Helper()
	eachLine := func(before, after string) []byte {
		var out []byte
		for line := range bytes.Lines(r.output) {
			out = append(append(append(out, before...), bytes.TrimRight(line, "\r\n")...), after...)
		}
		return out
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(r.output)
	if err != nil {
		t.Fatal(err)
	}
	forms := map[string][]byte{"CRLF and a BOM": append([]byte("\uFEFF"), eachLine("", "\r\n")...), "UTF-16": utf16}
	if !slices.ContainsFunc(tools(), func(t kit.Tool) bool { return t.Opens != nil && t.Opens(string(r.output)) }) {
		forms["colour"] = eachLine("\x1b[1;31m", "\x1b(B\x1b[m\n")
		forms["trailing spaces"] = eachLine("", "   \n")
		forms["timestamps"] = eachLine("2026-01-02T03:04:05.6789012Z ", "\n")
	}
	return forms
}

func TestRecordings(t *testing.T) {
	for _, r := range recordings(t) {
		t.Run(r.parser+"/"+filepath.Base(r.folder), func(t *testing.T) {
			golden := filepath.Join(r.folder, "want.json")
			if *update {
				if err := os.WriteFile(golden, []byte(r.parse(t, r.parser, r.output)), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(golden)
			if err != nil {
				t.Fatal(err)
			}
			check := func(how, parser string, input []byte) {
				if diff := cmp.Diff(string(want), r.parse(t, parser, input)); diff != "" {
					t.Fatalf("%s (-want +got):\n%s", how, diff)
				}
			}
			check("as recorded", r.parser, r.output)
			check("under auto", auto, r.output)
			for how, input := range r.resaved(t) {
				check("with "+how, r.parser, input)
			}
		})
	}
}
