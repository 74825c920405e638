package lsp

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"example.com/verify/project"
)

func (e *editor) errorCode(method, params string) int64 {
	if failure, ok := errors.AsType[*jsonrpc.Error](e.call(method, json.RawMessage(params)).Error); ok {
		return failure.Code
	}
	return 0
}

func TestTheLifeOfASession(t *testing.T) {
	e := startEditor(t, newProject(t, ""))
	e.edit("verify.hcl", "dropped")
	equal(t, e.errorCode("textDocument/hover", "{}"), codeNotInitialized)

	e.initialize(`{"capabilities": {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}}}`)
	e.conn.notify("$/cancelRequest", json.RawMessage(`{"id": 1}`))
	equal(t, e.errorCode("initialize", "{}"), jsonrpc.CodeInvalidRequest)
	equal(t, e.errorCode("textDocument/rename", "{}"), jsonrpc.CodeMethodNotFound)
	equal(t, e.errorCode("textDocument/hover", `{"position": "x"}`), jsonrpc.CodeInvalidParams)
	equal(t, string(e.call("textDocument/hover", e.document("verify.hcl")).Result), "null")
	equal(t, e.requests, []string{"client/registerCapability"})
	equal(t, len(e.shown), 0)

	equal(t, string(e.call("shutdown", nil).Result), "null")
	equal(t, e.errorCode("textDocument/hover", "{}"), jsonrpc.CodeInvalidRequest)
	e.conn.notify("exit", nil)
	equal(t, <-e.ended, nil)
}

func TestFraming(t *testing.T) {
	frame := func(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }
	const initialize = `{"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {"locale": "é"}} `
	for _, tc := range []struct{ in, out, err string }{
		{"", "", "<nil>"},
		{"Content-Type: application/vscode-jsonrpc\r\n" + strings.ToLower(frame(initialize)), `"id":0,"result"`,
			"<nil>"},
		{frame("{") + frame(initialize), `"id":null,"error":{"code":-32700`, "<nil>"},
		{frame("[]") + frame(initialize), `"capabilities"`, "<nil>"},
		{frame(`{"jsonrpc": "2.0", "method": "exit"}`), "", ErrNoShutdown.Error()},
		{"hello\n\n", "", "no Content-Length"},
		{"Content-Length: 99999999999\r\n\r\n", "", "past the limit"},
		{frame(initialize)[:30], "", "the input ends"},
	} {
		var out strings.Builder
		err := Serve(t.Context(), project.Settings{}, strings.NewReader(tc.in), &out)
		if !strings.Contains(out.String(), tc.out) || !strings.Contains(fmt.Sprint(err), tc.err) {
			t.Errorf("%q\ngot %q and %v", tc.in, &out, err)
		}
	}
}

func TestURIs(t *testing.T) {
	paths := map[string]string{
		"file:///a%20b/caf%C3%A9/verify.hcl": "/a b/café/verify.hcl",
		"file:///a%20b/caf%c3%a9/verify.hcl": "/a b/café/verify.hcl",
		"file:///a b/café#1/100%/verify.hcl": "/a b/café#1/100%/verify.hcl",
		"file://localhost/c++/%25/x.hcl":     "/c++/%/x.hcl",
		"file:/a/verify.hcl":                 "/a/verify.hcl",
	}
	if runtime.GOOS == "windows" {
		paths = map[string]string{"file:///c%3A/a%20b/x": `C:\a b\x`, "file://host/share/x": `\\host\share\x`}
	}
	for uri, path := range paths {
		equal(t, pathOf(uri), path)
		equal(t, pathOf(uriOf(path)), path)
	}
	equal(t, pathOf("untitled:Untitled-1"), "")
}

func TestTextThatIsNoFileIsCompleted(t *testing.T) {
	e := newEditor(t, "")
	var params positionParams
	params.TextDocument.URI, params.TextDocument.Text = "untitled:1", "locals { a = local. }"
	params.Position.Character = len("locals { a = local.")
	e.conn.notify("textDocument/didOpen", params)
	equal(t, labelsOf(ask[[]completionItem](e, "textDocument/completion", params)), []string{"a"})
}
