//go:build unix

package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/verify/internal/serve/mcp"
	"example.com/verify/internal/testenv"
	"example.com/verify/project"
	"example.com/verify/result"
	"example.com/verify/schemas"
)

const (
	newest = "2026-07-28"
	older  = "2025-06-18"
)

// shop fails while errors.txt has lines. While hold exists, it waits in a child whose pid it leaves in outside.
const shop = `
stage "check" {
  command  = ["sh", "-c", <<-SCRIPT
    if [ -e hold ]; then (while [ ! -e $OUTSIDE/go ]; do sleep 0.05; done) & echo $! >$OUTSIDE/pid; wait; fi
    ! grep . errors.txt
    SCRIPT
  ]
  pass_env = ["OUTSIDE"]
  parser   = "lines"
}
parser "lines" { patterns = ["^(?P<path>[^:]+):(?P<line>\\d+): (?P<message>.*)$"] }
profile "show" {
  description = "Print the errors"
  risk        = "read"
  command     = ["cat", "errors.txt"]
  line        = ["cat", "errors.txt"]
}
profile "deploy" {
  risk    = "script"
  command = ["echo", "deployed"]
}
policy { script = "approve" }
`

// A place is a project with no repository.
type place struct {
	*testing.T
	settings project.Settings
	outside  string
}

func newPlace(t *testing.T) place {
	testenv.NeedPrograms(t, "git", "sh")
	p := place{T: t, outside: t.TempDir()}
	p.settings = project.Settings{
		Dir: t.TempDir(), StateDir: t.TempDir(), BuildDir: t.TempDir(),
		Sandbox: result.LevelNone,
		Env:     []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.outside, "OUTSIDE=" + p.outside},
	}
	p.write("verify.hcl", shop)
	p.write("errors.txt", "")
	return p
}

func (p place) write(name, text string) {
	p.Helper()
	p.must(os.WriteFile(filepath.Join(p.settings.Dir, name), []byte(text), 0o644))
}

func (p place) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// A session is a server and its client.
type session struct {
	place
	*sdk.ClientSession
	// vanish closes the server's input with no word, and waits for its end.
	vanish func()
}

type terms struct {
	revision    string
	detachAfter time.Duration
	client      sdk.ClientOptions
}

func (p place) connect(terms terms) session {
	if terms.detachAfter == 0 {
		terms.detachAfter = time.Hour
	}
	requests, toServer := io.Pipe()
	fromServer, replies := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		defer replies.Close()
		defer requests.Close()
		opts := mcp.Options{DetachAfter: terms.detachAfter}
		ended <- mcp.Serve(context.Background(), p.settings, opts, requests, replies)
	}()
	s := session{place: p, vanish: sync.OnceFunc(func() {
		if err := errors.Join(toServer.Close(), <-ended); err != nil {
			p.Errorf("the server ended with %v", err)
		}
	})}
	p.Cleanup(s.vanish)
	var err error
	transport := &sdk.IOTransport{Reader: fromServer, Writer: toServer}
	s.ClientSession, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, &terms.client).
		Connect(p.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: terms.revision})
	p.must(err)
	if got := s.InitializeResult().ProtocolVersion; terms.revision != "" && got != terms.revision {
		p.Fatalf("the revision is %s, want %s", got, terms.revision)
	}
	return s
}

// An answer is both forms of a tool's result.
type answer struct {
	text, json string
	isError    bool
}

// call may be used from any goroutine.
func (s session) call(tool, arguments string) answer {
	params := &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}
	params.SetProgressToken(tool)
	res, err := s.CallTool(s.Context(), params)
	if err != nil {
		return answer{text: "protocol error: " + err.Error()}
	}
	var data strings.Builder
	enc := json.NewEncoder(&data)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(res.StructuredContent)
	return answer{text: res.Content[0].(*sdk.TextContent).Text, json: data.String(), isError: res.IsError}
}

// says checks that each form holds every phrase, since a model is shown only one.
func (s session) says(a answer, phrases ...string) {
	s.Helper()
	for _, phrase := range phrases {
		hasPhrase := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(phrase)) }
		if a.isError || !hasPhrase(a.text) || !hasPhrase(a.json) {
			s.Fatalf("want %q in both of:\n%s\n%s", phrase, a.text, a.json)
		}
	}
}

func (s session) run(a answer) result.Run { return decode[result.Run](s.place, a, schemas.Run()) }

func (s session) command(a answer) result.Command {
	return decode[result.Command](s.place, a, schemas.Command())
}

// decode reads the structured form, which must be small and fit its schema.
func decode[T any](p place, a answer, schemaText []byte) (value T) {
	p.Helper()
	var schema jsonschema.Schema
	var document any
	p.must(json.Unmarshal(schemaText, &schema))
	p.must(errors.Join(json.Unmarshal([]byte(a.json), &document), json.Unmarshal([]byte(a.json), &value)))
	resolved, err := schema.Resolve(nil)
	p.must(err)
	if err := resolved.Validate(document); err != nil || len(a.json) > 8000 {
		p.Fatalf("%d bytes: %v\n%s\n%s", len(a.json), err, a.text, a.json)
	}
	return value
}

func (p place) await(what string, ready func() bool) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); !ready(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("%s never came", what)
		}
	}
}

func onBothRevisions(t *testing.T, test func(place, terms)) {
	t.Parallel()
	for _, revision := range []string{older, newest} {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			test(newPlace(t), terms{revision: revision})
		})
	}
}
