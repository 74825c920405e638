package lsp

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"golang.org/x/tools/txtar"

	"example.com/verify/internal/testenv"
	"example.com/verify/project"
)

// caret marks the cursor in a text.
const caret = "‸"

const fullCapabilities = `{"capabilities": {"textDocument": {
	"completion": {"completionItem": {"snippetSupport": true, "documentationFormat": ["markdown"]}},
	"hover": {"contentFormat": ["markdown"]}, "documentSymbol": {"hierarchicalDocumentSymbolSupport": true}}}}`

// A failer is a test, or one case of a property.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// An editor is a client of a real server, in a project whose path has a space and an accent.
type editor struct {
	t       failer
	root    string
	conn    *connection
	replies *bufio.Reader
	ended   chan error
	version int
	// shown holds the diagnostics by the name of their file, and texts the open files.
	shown map[string][]diagnostic
	texts map[string]string
	// requests holds the methods that the server has called.
	requests []string
}

// newProject writes the files of a txtar archive.
func newProject(t testing.TB, archive string) project.Settings {
	testenv.NeedPrograms(t, "git")
	root := filepath.Join(t.TempDir(), "mon café #1")
	for _, file := range append(txtar.Parse([]byte(archive)).Files, txtar.File{Name: "README"}) {
		path := filepath.Join(root, file.Name)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, file.Data, 0o644))
		if err != nil {
			t.Fatal(err)
		}
	}
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	return project.Settings{Dir: root, StateDir: t.TempDir(), BuildDir: t.TempDir(), Env: env}
}

func startEditor(t testing.TB, settings project.Settings) *editor {
	// Unlike io.Pipe, these hold what has not been read yet.
	serverIn, toServer, err1 := os.Pipe()
	fromServer, serverOut, err2 := os.Pipe()
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	e := &editor{
		t: t, root: settings.Dir, conn: &connection{out: toServer}, replies: bufio.NewReader(fromServer),
		ended: make(chan error, 1), shown: map[string][]diagnostic{}, texts: map[string]string{},
	}
	go func() {
		defer close(e.ended)
		e.ended <- Serve(t.Context(), settings, serverIn, serverOut)
		serverOut.Close()
	}()
	t.Cleanup(func() {
		toServer.Close()
		_, _ = io.Copy(io.Discard, fromServer)
		<-e.ended
		serverIn.Close()
		fromServer.Close()
	})
	return e
}

func newEditor(t testing.TB, archive string) *editor {
	return startEditor(t, newProject(t, archive)).initialize(fullCapabilities)
}

func (e *editor) initialize(params string) *editor {
	ask[initializeResult](e, "initialize", json.RawMessage(params))
	e.conn.notify("initialized", struct{}{})
	return e
}

// call returns the reply, and takes in what comes before it. Anything that the server logs is a failure.
func (e *editor) call(method string, params any) *jsonrpc.Response {
	e.t.Helper()
	e.conn.request(method, params)
	for {
		body, err := readMessage(e.replies)
		if err != nil {
			e.t.Fatalf("%s: the server ended with %v", method, <-e.ended)
		}
		message, _ := jsonrpc.DecodeMessage(body)
		switch m := message.(type) {
		case *jsonrpc.Response:
			return m
		case *jsonrpc.Request:
			e.receive(m)
		}
	}
}

func (e *editor) receive(m *jsonrpc.Request) {
	var params diagnosticsParams
	switch {
	case m.IsCall():
		e.requests = append(e.requests, m.Method)
		e.conn.reply(m.ID, nil, nil)
	case m.Method != "textDocument/publishDiagnostics" || json.Unmarshal(m.Params, &params) != nil:
		e.t.Fatalf("%s: %s", m.Method, m.Params)
	case params.Diagnostics == nil:
		e.t.Fatalf("the diagnostics are not a list: %s", m.Params)
	default:
		e.shown[e.nameOf(params.URI)] = params.Diagnostics
	}
}

func ask[R any](e *editor, method string, params any) (result R) {
	e.t.Helper()
	response := e.call(method, params)
	if err := errors.Join(response.Error, json.Unmarshal(response.Result, &result)); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
	return result
}

func (e *editor) nameOf(uri string) string {
	name, _ := relative(e.root, pathOf(uri))
	return name
}

func (e *editor) document(name string) (params documentParams) {
	params.TextDocument.URI = uriOf(filepath.Join(e.root, name))
	return params
}

// edit gives a file a text that is not saved, and returns the place of the caret in it.
func (e *editor) edit(name, marked string) positionParams {
	before, after, _ := strings.Cut(marked, caret)
	params := e.document(name)
	e.version++
	params.TextDocument.Version = e.version
	if _, open := e.texts[name]; open {
		e.conn.notify("textDocument/didChange", changeParams{params, []textChange{{Text: before + after}}})
	} else {
		params.TextDocument.Text = before + after
		e.conn.notify("textDocument/didOpen", params)
	}
	e.texts[name] = before + after
	return positionParams{e.document(name), newDocument("", before+after).position(len(before))}
}

func (e *editor) close(name string) {
	delete(e.texts, name)
	e.conn.notify("textDocument/didClose", e.document(name))
}

// wait returns once the server has dealt with all that was sent.
func (e *editor) wait() { e.call("test/wait", nil) }

func (e *editor) text(name string) *document {
	if text, open := e.texts[name]; open {
		return newDocument("", text)
	}
	return files{}.read(filepath.Join(e.root, name))
}

// quote returns "name «text»" for a range of a file.
func (e *editor) quote(name string, r textRange) string {
	doc := e.text(name)
	return name + " «" + doc.slice(span{doc.offset(r.Start), doc.offset(r.End)}) + "»"
}

func apply(text string, edits ...textEdit) string {
	doc := newDocument("", text)
	for i := len(edits) - 1; i >= 0; i-- {
		text = text[:doc.offset(edits[i].Range.Start)] + edits[i].NewText + text[doc.offset(edits[i].Range.End):]
	}
	return text
}

func equal[T any](t failer, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

// asSaved returns a text as it is, and as an editor on Windows would hold it.
func asSaved(text string) []string {
	return []string{text, byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n")}
}

// shop is a project with a second file, a module and a stack.
const shop = `
-- verify.shared.hcl --
variable "jdk" { default = "17" }
locals { flags = ["-v"] }
secret "npm" { env = "NPM_TOKEN" }
parser "spelling" { patterns = ["^(?P<message>x.+)"] }
defaults { timeout = "5m" }
stage "compile" { command = ["make"] }
stage "test:unit" { command = ["make"] }
stage "shard" {
  for_each = ["api", "web"]
  command  = ["make"]
}
-- verify.hcl --
use "./checks/proto" {}
-- checks/proto/main.hcl --
stage "lint" { command = ["sh", "-c", file("lint.sh"), var.against] }
-- checks/proto/variables.hcl --
variable "against" {
  description = "the branch to compare with"
  default     = "main"
}
-- checks/proto/lint.sh --
buf lint
-- go.mod --
module shop
-- shop_test.go --
package shop
`
