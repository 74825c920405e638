//go:build linux

package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// An editor has verify.hcl open in verify lsp.
type editor struct {
	field
	in  io.Writer
	out *textproto.Reader
}

func (f field) startEditor() editor {
	cmd := exec.Command(f.verify, "lsp")
	cmd.Env = f.env
	in, err := cmd.StdinPipe()
	f.check(err)
	out, err := cmd.StdoutPipe()
	f.check(err)
	f.check(cmd.Start())
	f.Cleanup(func() {
		in.Close()
		f.check(cmd.Wait())
	})
	e := editor{f, in, textproto.NewReader(bufio.NewReader(out))}
	e.exchange(`"id": 1, "method": "initialize", "params": {}`)
	e.exchange(fmt.Sprintf(`"method": "textDocument/didOpen", "params": {%s}`, e.document()))
	return e
}

func (e editor) document() string {
	return fmt.Sprintf(`"textDocument": {"uri": %q, "version": 1}`, "file://"+e.root+"/verify.hcl")
}

// exchange sends a message, and returns the server's next.
func (e editor) exchange(members string) string {
	message := `{"jsonrpc": "2.0", ` + members + "}"
	_, err := fmt.Fprintf(e.in, "Content-Length: %d\r\n\r\n%s", len(message), message)
	e.check(err)
	header, err := e.out.ReadMIMEHeader()
	e.check(err)
	size, _ := strconv.Atoi(header.Get("Content-Length"))
	body := make([]byte, size)
	_, err = io.ReadFull(e.out.R, body)
	e.check(err)
	return string(body)
}

// edit returns the time from a change to its diagnostics, which must hold these words.
func (e editor) edit(text, want string) time.Duration {
	quoted, err := json.Marshal(text)
	e.check(err)
	const change = `"method": "textDocument/didChange", "params": {%s, "contentChanges": [{"text": %s}]}`
	members := fmt.Sprintf(change, e.document(), quoted)
	began := time.Now()
	diagnostics := e.exchange(members)
	took := time.Since(began)
	if !strings.Contains(diagnostics, want) {
		e.Fatalf("got %.500s, want %s", diagnostics, want)
	}
	return took
}

// BenchmarkEditor1000Stages times diagnostics after an edit to the first of 1,000 stages that are
// written out in one file, beside verify check.
func BenchmarkEditor1000Stages(b *testing.B) {
	var stages strings.Builder
	for i := 1; i < 1000; i++ {
		fmt.Fprintf(&stages, `
stage "s%d" {
  needs   = [stage.s%d]
  command = ["make", "-C", "dir%[1]d", "test"]
  inputs  = ["dir%[1]d/**"]
  timeout = "5m"
}
`, i, i/2)
	}
	const first, valid = "stage \"s0\" {\n  command = [\"make\", \"%d\"]\n  %s\n}\n", `"diagnostics":[]`
	edits := []struct{ name, line, uses, want string }{
		{"valid", "", "", valid},
		{"mistake", "needs = [stage.biuld]", "", "Unknown stage"},
		{"half-typed", "needs = [stage.", "", "Invalid attribute name"},
		{"modules", "", "use \"go\" {}\nuse \"./proto\" {}\n", valid},
	}
	f := newField(b, 200)
	f.write("go.mod", "module shop\n")
	f.write("shop.go", "package shop\n")
	f.write("proto/main.hcl", `stage "lint" { command = ["buf", "lint"] }`)
	f.write("verify.hcl", fmt.Sprintf(first, 0, "")+stages.String())
	e, check := f.commit().startEditor(), f.command("verify check")

	times := map[string][]time.Duration{}
	for round := 0; b.Loop(); round++ {
		for _, edit := range edits {
			time.Sleep(50 * time.Millisecond)
			text := fmt.Sprintf(first, round, edit.line) + stages.String() + edit.uses
			times[edit.name] = append(times[edit.name], e.edit(text, edit.want))
		}
		took, _ := check.run()
		times["check"] = append(times["check"], took)
	}
	median := func(name string) float64 {
		return slices.Sorted(slices.Values(times[name]))[len(times[name])/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	for name := range times {
		b.ReportMetric(median(name), name+"-ms")
	}
	b.ReportMetric(median("valid")/median("check"), "x-check")
}

// BenchmarkStartUp runs verify --version beside an earlier build, which VERIFY_BENCH_BEFORE names.
func BenchmarkStartUp(b *testing.B) {
	before := os.Getenv("VERIFY_BENCH_BEFORE")
	if before == "" {
		b.Skip("VERIFY_BENCH_BEFORE names no earlier build")
	}
	f := newField(b, 0)
	race(f.command("verify --version"), runner{field: f, name: "before", argv: []string{before, "--version"}})
}
