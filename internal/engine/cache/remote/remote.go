// Package remote keeps signed documents on a plain HTTP server. Start at [New].
//
// Each signer has its own copy of a document, so a writer whom nobody trusts displaces nothing.
// The server is trusted with nothing: whatever it does wrong becomes a note, within a bounded time.
// What the documents mean is left to package cache.
package remote

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/conc/pool"
	"golang.org/x/mod/sumdb/note"

	"example.com/verify/dsl"
)

const (
	// DefaultPatience leaves room for the rest of what a slow server costs a run, which is two seconds in all.
	DefaultPatience = 1500 * time.Millisecond
	// maxRequests is how many requests are under way at once.
	maxRequests = 16
)

// Options say which server to use, and as whom.
type Options struct {
	dsl.Cache
	// Key is this machine's private key. Without one, nothing is uploaded.
	Key string
	// Token is a bearer token, or USER:PASSWORD. It may be empty.
	Token string
	// Env is the caller's environment, which may name a proxy.
	Env []string
	// Patience is how long all the calls of one client may wait for the server, together.
	Patience time.Duration
	// Copies keeps what has been downloaded, for later runs.
	Copies Copies
}

// Copies is a local store of files. Its content is believed no more than the server's.
type Copies interface {
	// Get returns nil for a file that it lacks.
	Get(name string) []byte
	Put(name string, data []byte)
}

// A Document is content that a trusted key has signed.
type Document struct {
	// Signer is the name of the key.
	Signer  string
	Content []byte
}

// A Client serves one run. It is not safe for concurrent use.
type Client struct {
	server  *server
	copies  Copies
	trusted []note.Verifier
	// own is nil on a machine with no private key.
	own      *keyPair
	patience time.Duration
	// requested holds the names of the documents that have been asked for.
	requested map[string]bool

	mu sync.Mutex
	// downloaded holds the files whose signatures are good, in case no copy can be kept.
	downloaded map[string][]byte
	notes      []string
}

// New returns a client. It sends nothing yet.
func New(opts Options) *Client {
	c := &Client{
		server: newServer(opts), copies: opts.Copies, patience: opts.Patience,
		requested: map[string]bool{}, downloaded: map[string][]byte{},
	}
	for _, key := range opts.Trust {
		if verifier, err := note.NewVerifier(key); err == nil { // package dsl has refused the others
			c.trusted = append(c.trusted, verifier)
		}
	}
	if strings.TrimSpace(opts.Key) == "" {
		return c
	}
	own, err := parsePrivateKey(opts.Key)
	switch {
	case err != nil:
		c.note(dsl.CacheKeyVariable + " is not a private key from verify cache keygen, so nothing is uploaded")
	case !slices.Contains(opts.Trust, own.public):
		c.note("this machine signs with a key that the cache block does not trust; its public key is " + own.public)
	}
	c.own = own
	return c
}

// CanSign reports whether this machine has a private key.
func (c *Client) CanSign() bool { return c.own != nil }

// Documents returns the trusted signers' documents of a name, as far as they have been downloaded.
func (c *Client) Documents(name string) []Document {
	var documents []Document
	for _, key := range c.trusted {
		file := fileName(key, name)
		data, ok := c.downloaded[file]
		if !ok {
			data = c.copies.Get(file)
		}
		if content, err := unseal(data, file, key); err == nil {
			documents = append(documents, Document{key.Name(), content})
		}
	}
	return documents
}

// HasRequested reports whether [Client.Download] has been given a name.
func (c *Client) HasRequested(name string) bool { return c.requested[name] }

// Download fetches the trusted signers' documents of these names, each at most once in the client's life.
func (c *Client) Download(ctx context.Context, names []string) {
	var requests []request
	for _, name := range names {
		if c.requested[name] {
			continue
		}
		c.requested[name] = true
		for _, key := range c.trusted {
			requests = append(requests, func(ctx context.Context) error { return c.download(ctx, key, name) })
		}
	}
	c.send(ctx, requests, "so results were not taken from it")
}

func (c *Client) download(ctx context.Context, key note.Verifier, name string) error {
	file := fileName(key, name)
	data, err := c.server.get(ctx, file)
	if err != nil || data == nil {
		return err
	}
	if _, err := checkSignature(data, file, key); err != nil {
		return err
	}
	c.copies.Put(file, data)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.downloaded[file] = data
	return nil
}

// An Edit returns the new content of a document, or nil to leave it. It is given nil for one that is not there.
type Edit func(old []byte) []byte

// Update edits this machine's own documents, by name. Of two machines that edit one at once, the later wins.
func (c *Client) Update(ctx context.Context, edits map[string]Edit) {
	var requests []request
	for name, edit := range edits {
		requests = append(requests, func(ctx context.Context) error { return c.update(ctx, name, edit) })
	}
	c.send(ctx, requests, "so results were not uploaded")
}

func (c *Client) update(ctx context.Context, name string, edit Edit) error {
	file := fileName(c.own.verifier, name)
	data, err := c.server.get(ctx, file)
	if errors.As(err, new(unreachableError)) {
		return err
	}
	old, _ := unseal(data, file, c.own.verifier) // what cannot be read is replaced
	content := edit(old)
	if content == nil {
		return nil
	}
	if data, err = seal(content, file, c.own.signer); err != nil {
		return err
	}
	return c.server.put(ctx, file, data)
}

type request func(context.Context) error

// send makes requests side by side, in the time that is left. A failure is noted with its consequence.
func (c *Client) send(ctx context.Context, requests []request, consequence string) {
	if len(requests) == 0 {
		return
	}
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	running := pool.New().WithMaxGoroutines(maxRequests)
	for _, r := range requests {
		running.Go(func() {
			if err := r(ctx); err != nil {
				c.note("the shared cache " + err.Error() + ", " + consequence)
			}
		})
	}
	running.Wait()
	c.patience -= time.Since(began)
}

func (c *Client) note(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}

// Close ends the client's connections, and returns a note for each kind of thing that went wrong.
func (c *Client) Close() (notes []string) {
	c.server.client.CloseIdleConnections()
	return slices.Sorted(slices.Values(c.notes))
}
