package remote_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/verify/dsl"
	"example.com/verify/internal/engine/cache/remote"
)

// A memory is a server, or a machine's local copies.
type memory struct {
	mu    sync.Mutex
	files map[string][]byte
}

func newMemory() *memory { return &memory{files: map[string][]byte{}} }

func (m *memory) Get(name string) []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.files[name]
}

func (m *memory) Put(name string, data []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.files[name] = data
}

func (m *memory) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch data := m.Get(r.URL.Path); {
	case r.Method == http.MethodPut:
		body, _ := io.ReadAll(r.Body)
		m.Put(r.URL.Path, body)
	case data == nil:
		http.NotFound(w, r)
	default:
		_, _ = w.Write(data)
	}
}

// machine returns the options of one that has a key of its own, and trusts only that.
func machine(t *testing.T, handler http.Handler) remote.Options {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	public, private, err := remote.GenerateKey("ci")
	if err != nil {
		t.Fatal(err)
	}
	return remote.Options{
		Cache: dsl.Cache{URL: server.URL, Trust: []string{public}}, Key: private,
		Patience: time.Minute, Copies: newMemory(),
	}
}

func write(t *testing.T, opts remote.Options, name, text string) (notes string) {
	c := remote.New(opts)
	c.Update(t.Context(), map[string]remote.Edit{name: func(old []byte) []byte { return append(old, text...) }})
	return strings.Join(c.Close(), "\n")
}

// readA returns the document "a", as a machine with no key gets it.
func readA(t *testing.T, opts remote.Options) (text, notes string) {
	const name = "a"
	opts.Key = ""
	c := remote.New(opts)
	c.Download(t.Context(), []string{name})
	for _, document := range c.Documents(name) {
		text += string(document.Content)
	}
	return text, strings.Join(c.Close(), "\n")
}

func TestADocumentComesBackAsItWasEdited(t *testing.T) {
	opts := machine(t, newMemory())
	opts.Key += "\r\n"
	if text, notes := readA(t, opts); text != "" || notes != "" {
		t.Errorf("one that is absent gives %q, and the notes %q", text, notes)
	}
	if notes := write(t, opts, "a", "one") + write(t, opts, "a", " two"); notes != "" {
		t.Error(notes)
	}
	if text, notes := readA(t, opts); text != "one two" || notes != "" {
		t.Errorf("got %q, and the notes %q", text, notes)
	}
}

func TestAnUntrustedWriterIsNotBelievedAndDisplacesNothing(t *testing.T) {
	trusted := machine(t, newMemory())
	other := trusted
	other.Key = machine(t, nil).Key // it has the same name
	write(t, trusted, "a", "true")
	notes := write(t, other, "a", "false")
	if text, _ := readA(t, trusted); text != "true" || !strings.Contains(notes, "does not trust") {
		t.Errorf("got %q, and the writer was told %q", text, notes)
	}
}

func TestACopyIsBelievedOnlyWhileItsKeyIsTrusted(t *testing.T) {
	opts := machine(t, newMemory())
	write(t, opts, "a", "text")
	readA(t, opts)
	before := remote.New(opts).Documents("a")
	opts.Trust = machine(t, nil).Trust
	if after := remote.New(opts).Documents("a"); len(before) != 1 || len(after) != 0 {
		t.Errorf("got %q, and with another key %q", before, after)
	}
}

func TestADamagedFileIsAMissUntilItIsWrittenAgain(t *testing.T) {
	elsewhere := newMemory()
	for name, damage := range map[string]func(data []byte) []byte{
		"cut short":        func(data []byte) []byte { return data[:len(data)/2] },
		"empty":            func([]byte) []byte { return []byte{} },
		"a login page":     func([]byte) []byte { return []byte("<html>") },
		"content changed":  func(data []byte) []byte { return bytes.Replace(data, []byte("H4sI"), []byte("H4sJ"), 1) },
		"another document": func([]byte) []byte { return onlyFile(elsewhere) },
	} {
		t.Run(name, func(t *testing.T) {
			server := newMemory()
			opts := machine(t, server)
			other := opts
			other.URL = machine(t, elsewhere).URL
			clear(elsewhere.files)
			write(t, other, "b", "text")
			write(t, opts, "a", "text")
			for file, data := range server.files {
				server.files[file] = damage(data)
			}
			if text, notes := readA(t, opts); text != "" || !strings.Contains(notes, "damaged") {
				t.Errorf("got %q, and the notes %q", text, notes)
			}
			write(t, opts, "a", "mended")
			if text, _ := readA(t, opts); text != "mended" {
				t.Errorf("got %q", text)
			}
		})
	}
}

func onlyFile(m *memory) []byte {
	for _, data := range m.files {
		return data
	}
	return nil
}

func TestAFaultyServerGivesOneNote(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(code)
		}
	}
	endless := func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 1<<20))
		}
	}
	hangsUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for want, handler := range map[string]http.HandlerFunc{
		"503 Service Unavailable":                     status(503),
		"401 Unauthorized (check VERIFY_CACHE_TOKEN)": status(401),
		"give the final address":                      status(302),
		"more than 8 MiB":                             endless,
		"could not be reached":                        hangsUp,
	} {
		c := remote.New(machine(t, handler))
		c.Download(t.Context(), []string{"a", "b", "c"})
		if notes := c.Close(); len(notes) != 1 || !strings.Contains(notes[0], want) {
			t.Errorf("got %q, want %q", notes, want)
		}
	}
}

func TestOnceItsPatienceIsSpentAClientSendsNothingMore(t *testing.T) {
	asked := make(chan string, 100)
	opts := machine(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	opts.Patience = 100 * time.Millisecond
	c := remote.New(opts)
	c.Download(t.Context(), []string{"a"})
	c.Download(t.Context(), []string{"b"})
	c.Update(t.Context(), map[string]remote.Edit{"c": func([]byte) []byte { return []byte("text") }})
	if notes := c.Close(); len(asked) > 1 || len(notes) != 2 || !strings.Contains(notes[0], "too slow") {
		t.Errorf("%d requests, and the notes %q", len(asked), notes)
	}
}

func TestTheTokenIsABearerTokenOrAUserAndPassword(t *testing.T) {
	for token, want := range map[string]string{"": "", "abc\n": "Bearer abc", "ci:a:b": "Basic Y2k6YTpi"} {
		sent := make(chan string, 1)
		opts := machine(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			sent <- r.Header.Get("Authorization")
		}))
		opts.Token = token
		readA(t, opts)
		if got := <-sent; got != want {
			t.Errorf("%q is sent as %q, want %q", token, got, want)
		}
	}
}

func TestAKeyThatIsMalformedIsNotShown(t *testing.T) {
	opts := machine(t, nil)
	opts.Key = opts.Key[:len(opts.Key)-4]
	c := remote.New(opts)
	if notes := c.Close(); c.CanSign() || len(notes) != 1 || strings.Contains(notes[0], opts.Key[len(opts.Key)-8:]) {
		t.Errorf("got %q", notes)
	}
}
