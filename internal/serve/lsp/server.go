// Package lsp is the language server for verify's HCL. Start at [Serve].
//
// It reads the text in two ways. Diagnostics come from loading it as verify check does (project.go). All else
// comes from an outline of its tokens, which survives half-typed text (outline.go), and from the
// description of the language in package dsl. It runs none of the project's commands, and writes no file of it.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/sourcegraph/conc/panics"

	"example.com/verify/internal/version"
	"example.com/verify/project"
)

// ErrNoShutdown says that the editor told the server to exit without shutting it down first.
var ErrNoShutdown = errors.New("the editor sent exit before shutdown")

type phase int

const (
	starting phase = iota
	serving
	shutDown
)

// A server handles one message at a time, so nothing in it needs a lock.
type server struct {
	settings project.Settings
	conn     *connection
	phase    phase
	client   clientCapabilities
	files    files
	// configs holds the configurations of the open documents, by their folders.
	configs map[string]*configuration
	// stale says that something has changed since the diagnostics were last published.
	stale bool
	// published holds the URIs for which the editor shows diagnostics.
	published map[string]bool
}

// Serve speaks the Language Server Protocol until the editor ends the session or closes in.
// The Dir of the settings is not used: each file's own folder says which project it belongs to.
func Serve(ctx context.Context, settings project.Settings, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &server{settings: settings, conn: connect(ctx, in, out), files: files{}}
	for s.conn.writeErr == nil {
		// Edits that arrive together are checked once.
		if len(s.conn.incoming) == 0 {
			s.refresh(ctx)
		}
		request, err := s.conn.receive(ctx)
		switch {
		case errors.Is(err, io.EOF):
			s.refresh(ctx)
			return nil
		case err != nil:
			return err
		case request == nil:
		case request.Method != "exit":
			s.handle(ctx, request)
		case s.phase == shutDown:
			return nil
		default:
			return ErrNoShutdown
		}
	}
	return fmt.Errorf("write to the editor: %w", s.conn.writeErr)
}

func (s *server) handle(ctx context.Context, request *jsonrpc.Request) {
	if !request.IsCall() {
		if s.phase == serving {
			s.guard(request.Method, func() error { return s.notified(request) })
		}
		return
	}
	s.refresh(ctx)
	var result any
	var err error
	if recovered := panics.Try(func() { result, err = s.answer(ctx, request) }); recovered != nil {
		err = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: recovered.String()}
	}
	s.conn.reply(request.ID, result, err)
}

// guard does work that has no reply, and logs its failure. A bug of ours must not end the session.
func (s *server) guard(name string, work func() error) {
	var err error
	if recovered := panics.Try(func() { err = work() }); recovered != nil {
		err = recovered.AsError()
	}
	if err != nil {
		s.conn.notify("window/logMessage", logMessageParams{Type: messageError, Message: name + ": " + err.Error()})
	}
}

func (s *server) answer(ctx context.Context, request *jsonrpc.Request) (any, error) {
	switch {
	case s.phase == starting && request.Method == "initialize":
		return withParams(request, s.initialize)
	case s.phase == starting:
		return nil, &jsonrpc.Error{Code: codeNotInitialized, Message: "send initialize first"}
	case s.phase == shutDown:
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the server has been shut down"}
	}
	switch request.Method {
	case "initialize":
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the server has been initialized before"}
	case "shutdown":
		s.phase = shutDown
		return nil, nil
	case "textDocument/completion":
		return atCursor(ctx, s, request, cursor.complete)
	case "textDocument/hover":
		return atCursor(ctx, s, request, cursor.hover)
	case "textDocument/definition":
		return atCursor(ctx, s, request, cursor.definition)
	case "textDocument/formatting":
		return withParams(request, s.format)
	case "textDocument/documentSymbol":
		if s.client.TextDocument.DocumentSymbol.Hierarchical {
			return withParams(request, s.symbolTree)
		}
		return withParams(request, s.symbolList)
	case "workspace/symbol":
		return withParams(request, s.findSymbols)
	}
	return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "there is no method " + request.Method}
}

// notified ignores what it does not know, as the protocol asks. That includes $/cancelRequest: answers are quick.
func (s *server) notified(request *jsonrpc.Request) error {
	switch request.Method {
	case "initialized":
		s.watchFiles()
		return nil
	case "textDocument/didChange":
		s.stale = true
		return notify(request, s.files.change)
	case "textDocument/didOpen":
		s.filesChanged()
		return notify(request, s.files.open)
	case "textDocument/didClose":
		s.stale = true
		return notify(request, s.files.close)
	case "textDocument/didSave", "workspace/didChangeWatchedFiles":
		s.filesChanged()
	}
	return nil
}

// filesChanged has the projects' stacks detected again at the next check.
func (s *server) filesChanged() {
	s.stale = true
	for _, c := range s.configs {
		c.forgetProject()
	}
}

func withParams[P, R any](request *jsonrpc.Request, handler func(P) R) (any, error) {
	var params P
	if err := json.Unmarshal(request.Params, &params); err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "read the parameters: " + err.Error()}
	}
	return handler(params), nil
}

func notify[P any](request *jsonrpc.Request, handler func(P)) error {
	_, err := withParams(request, func(params P) any {
		handler(params)
		return nil
	})
	return err
}

// atCursor answers a request about a position. The answer is null in a file that is not ours.
func atCursor[R any](ctx context.Context, s *server, request *jsonrpc.Request, handler func(cursor) R) (any, error) {
	return withParams(request, func(params positionParams) (result R) {
		if scope, ok := s.scopeOf(params.TextDocument.URI); ok {
			result = handler(newCursor(ctx, scope, params.Position, s.client))
		}
		return result
	})
}

func (s *server) initialize(params initializeParams) initializeResult {
	s.phase, s.client = serving, params.Capabilities
	return initializeResult{
		ServerInfo: serverInfo{Name: "verify", Version: version.String()},
		Capabilities: serverCapabilities{
			PositionEncoding: "utf-16",
			// With the whole text in each change, our copy cannot drift from the editor's.
			TextDocumentSync: syncOptions{OpenClose: true, Change: syncWholeText, Save: true},
			Completion:       completionOptions{TriggerCharacters: []string{".", `"`, "[", "/"}},
			Hover:            true, Definition: true, Formatting: true, DocumentSymbol: true, WorkspaceSymbol: true,
		},
	}
}

// watchFiles asks the editor to say when HCL changes on disk, as it does at a git checkout.
func (s *server) watchFiles() {
	if s.client.Workspace.DidChangeWatchedFiles.DynamicRegistration {
		watch := registration{ID: "hcl", Method: "workspace/didChangeWatchedFiles"}
		watch.Options.Watchers = []fileWatcher{{GlobPattern: "**/*.hcl"}}
		s.conn.request("client/registerCapability", registrationParams{[]registration{watch}})
	}
}
