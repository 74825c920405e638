package lsp

// These are the parts of version 3.17 of the protocol that we use:
// https://microsoft.github.io/language-server-protocol/specifications/lsp/3.17/specification/

const (
	codeNotInitialized = -32002
	syncWholeText      = 1
	messageError       = 1
	insertSnippet      = 2
)

// A position counts lines and UTF-16 code units, from zero.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string    `json:"uri"`
	Range textRange `json:"range"`
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

type initializeParams struct {
	Capabilities clientCapabilities `json:"capabilities"`
}

type clientCapabilities struct {
	Workspace struct {
		DidChangeWatchedFiles struct {
			DynamicRegistration bool `json:"dynamicRegistration"`
		} `json:"didChangeWatchedFiles"`
	} `json:"workspace"`
	TextDocument struct {
		Completion struct {
			Item struct {
				SnippetSupport      bool     `json:"snippetSupport"`
				DocumentationFormat []string `json:"documentationFormat"`
			} `json:"completionItem"`
		} `json:"completion"`
		Hover struct {
			ContentFormat []string `json:"contentFormat"`
		} `json:"hover"`
		DocumentSymbol struct {
			Hierarchical bool `json:"hierarchicalDocumentSymbolSupport"`
		} `json:"documentSymbol"`
	} `json:"textDocument"`
}

type initializeResult struct {
	Capabilities serverCapabilities `json:"capabilities"`
	ServerInfo   serverInfo         `json:"serverInfo"`
}

type serverInfo struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type serverCapabilities struct {
	PositionEncoding string            `json:"positionEncoding"`
	TextDocumentSync syncOptions       `json:"textDocumentSync"`
	Completion       completionOptions `json:"completionProvider"`
	Hover            bool              `json:"hoverProvider"`
	Definition       bool              `json:"definitionProvider"`
	Formatting       bool              `json:"documentFormattingProvider"`
	DocumentSymbol   bool              `json:"documentSymbolProvider"`
	WorkspaceSymbol  bool              `json:"workspaceSymbolProvider"`
}

type syncOptions struct {
	OpenClose bool `json:"openClose"`
	Change    int  `json:"change"`
	Save      bool `json:"save"`
}

type completionOptions struct {
	TriggerCharacters []string `json:"triggerCharacters"`
}

type registrationParams struct {
	Registrations []registration `json:"registrations"`
}

type registration struct {
	ID      string `json:"id"`
	Method  string `json:"method"`
	Options struct {
		Watchers []fileWatcher `json:"watchers"`
	} `json:"registerOptions"`
}

type fileWatcher struct {
	GlobPattern string `json:"globPattern"`
}

type logMessageParams struct {
	Type    int    `json:"type"`
	Message string `json:"message"`
}

// documentParams name a document. It has a version when it is opened or changed, and text when it is opened.
type documentParams struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Version int    `json:"version"`
		Text    string `json:"text"`
	} `json:"textDocument"`
}

type changeParams struct {
	documentParams
	Changes []textChange `json:"contentChanges"`
}

// A textChange with no range replaces the whole text.
type textChange struct {
	Range *textRange `json:"range,omitempty"`
	Text  string     `json:"text"`
}

type positionParams struct {
	documentParams
	Position position `json:"position"`
}

type diagnosticsParams struct {
	URI         string       `json:"uri"`
	Version     *int         `json:"version,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type diagnostic struct {
	Range    textRange `json:"range"`
	Severity severity  `json:"severity"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
}

type severity int

const (
	severityError   severity = 1
	severityWarning severity = 2
)

type completionItem struct {
	Label            string         `json:"label"`
	Kind             completionKind `json:"kind"`
	Detail           string         `json:"detail,omitempty"`
	Documentation    *markup        `json:"documentation,omitempty"`
	FilterText       string         `json:"filterText,omitempty"`
	SortText         string         `json:"sortText"`
	InsertTextFormat int            `json:"insertTextFormat,omitempty"`
	TextEdit         textEdit       `json:"textEdit"`
}

type completionKind int

const (
	completeFunction  completionKind = 3
	completeVariable  completionKind = 6
	completeBlock     completionKind = 7
	completeModule    completionKind = 9
	completeAttribute completionKind = 10
	completeValue     completionKind = 12
	completeReference completionKind = 18
)

type hover struct {
	Contents markup    `json:"contents"`
	Range    textRange `json:"range"`
}

type documentSymbol struct {
	Name           string           `json:"name"`
	Kind           symbolKind       `json:"kind"`
	Range          textRange        `json:"range"`
	SelectionRange textRange        `json:"selectionRange"`
	Children       []documentSymbol `json:"children,omitempty"`
}

type symbolInformation struct {
	Name     string     `json:"name"`
	Kind     symbolKind `json:"kind"`
	Location location   `json:"location"`
}

type symbolKind int

const (
	symbolModule   symbolKind = 2
	symbolClass    symbolKind = 5
	symbolFunction symbolKind = 12
	symbolVariable symbolKind = 13
	symbolConstant symbolKind = 14
)

type symbolQuery struct {
	Query string `json:"query"`
}
